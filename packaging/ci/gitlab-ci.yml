# Fails unless a merge request has the approvals, tests and reviews that its target's policy asks
# for. On the default branch it only checks the ledger's checkpoints.
#
# Set the variable GATE_IMAGE to an image that has git and meshledger. After a restore of the ledger
# from a backup, set GATE_ACCEPT_RESTORE to the id that its operator confirms.
meshledger-gate:
  image: $GATE_IMAGE
  needs: []
  # The project's default before_script could run the merge request's code.
  inherit:
    default: false
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  variables:
    GIT_DEPTH: "0"
    GIT_SUBMODULE_STRATEGY: none
  # The witnessed checkpoints. No commit can bring files into this folder.
  cache:
    key: meshledger-witnessed
    paths: [.git/meshledger/witnessed]
    when: always
  script:
    - |
      if [ "${CI_MERGE_REQUEST_PROJECT_ID:-$CI_PROJECT_ID}" != "$CI_PROJECT_ID" ]; then
        echo "A fork has its own policy. Run this pipeline in the parent project." >&2
        exit 2
      fi
      target=${CI_MERGE_REQUEST_TARGET_BRANCH_NAME:-$CI_DEFAULT_BRANCH}
      # In full, since anyone can push a tag named origin/main.
      base=refs/remotes/origin/$target
      # This depth is git's word for the whole history, and suits a shallow clone and a full one.
      git fetch -q --no-tags --depth=2147483647 origin "+refs/heads/$target:$base" "$CI_COMMIT_SHA"
      git symbolic-ref refs/remotes/origin/HEAD "$base"
      if [ -n "$GATE_ACCEPT_RESTORE" ]; then
        git config meshledger.acceptRestore "$GATE_ACCEPT_RESTORE"
      fi

      if [ -n "$CI_MERGE_REQUEST_TARGET_BRANCH_NAME" ]; then
        # With merged results, CI_COMMIT_SHA is a trial merge that nobody has tested.
        meshledger gate --commit "${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-$CI_COMMIT_SHA}" --base "$base"
      else
        meshledger sync origin
      fi
