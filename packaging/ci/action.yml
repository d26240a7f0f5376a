name: meshledger gate
description: >-
  Fails unless a pull request has the approvals, tests and reviews that its target's policy asks
  for. On any other event it checks the ledger's checkpoints, and remembers them for later runs.
  It needs the clone that actions/checkout makes, and runs nothing of the pull request's.

inputs:
  accept-restore:
    description: The id of a restore of the ledger from a backup that its operator has confirmed
    default: ""

runs:
  using: composite
  steps:
    - name: Look for meshledger
      id: program
      shell: bash
      run: |
        if command -v meshledger; then exit; fi
        cd "$GITHUB_ACTION_PATH/../.."
        digest=$(find . -type f -print0 | sort -z | xargs -0 sha256sum /etc/os-release | sha256sum)
        echo "key=meshledger-package-$RUNNER_ARCH-${digest%% *}" >> "$GITHUB_OUTPUT"

    - name: Restore its package
      id: package
      if: steps.program.outputs.key != ''
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/meshledger-package
        key: ${{ steps.program.outputs.key }}

    - name: Build its package
      if: steps.program.outputs.key != '' && steps.package.outputs.cache-hit != 'true'
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH/../.."
        ./dev package
        install -Dt "$RUNNER_TEMP/meshledger-package" build/release/*.deb

    - name: Install its package
      if: steps.program.outputs.key != ''
      shell: bash
      run: |
        as_root=()
        if ((EUID != 0)); then as_root=(sudo); fi
        "${as_root[@]}" apt-get update -qq
        "${as_root[@]}" apt-get install -qq --no-install-recommends "$RUNNER_TEMP"/meshledger-package/*.deb

    - name: Restore the witnessed checkpoints
      uses: actions/cache/restore@v4
      with:
        path: .git/meshledger/witnessed
        key: meshledger-witnessed-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: meshledger-witnessed-

    - name: Judge
      shell: bash
      env:
        COMMIT: ${{ github.event.pull_request.head.sha }}
        TARGET: ${{ github.event.pull_request.base.ref || github.event.repository.default_branch || github.ref_name }}
        ACCEPT_RESTORE: ${{ inputs.accept-restore }}
      run: |
        # A commit's subject is printed, and must not be read as a command to the runner.
        resume=$(cat /proc/sys/kernel/random/uuid)
        echo "::stop-commands::$resume"
        trap 'echo "::$resume::"' EXIT

        # In full, since anyone can push a tag named origin/main.
        base=refs/remotes/origin/$TARGET
        # This depth is git's word for the whole history, and suits a shallow clone and a full one.
        git fetch -q --no-tags --depth=2147483647 origin "+refs/heads/$TARGET:$base" ${COMMIT:+"$COMMIT"}
        git symbolic-ref refs/remotes/origin/HEAD "$base"
        if [ -n "$ACCEPT_RESTORE" ]; then git config meshledger.acceptRestore "$ACCEPT_RESTORE"; fi

        if [ -n "$COMMIT" ]; then
          meshledger gate --commit "$COMMIT" --base "$base"
        else
          meshledger sync origin
        fi

    # A pull request's run may not write the cache that other runs read.
    - name: Save the witnessed checkpoints
      if: github.event.pull_request == null
      uses: actions/cache/save@v4
      with:
        path: .git/meshledger/witnessed
        key: meshledger-witnessed-${{ github.run_id }}-${{ github.run_attempt }}
