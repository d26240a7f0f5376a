# Prepares a release: two audits side by side, then the notes, then a last review.
#
#     meshledger run examples/release.yaml
#
# local-demo is no model: it counts the words of each task and reports it achieved. To have the work
# done, name your host as the runtime: opencode-cli, claude-cli or codex-cli.
runtime: local-demo
access: read
max_concurrency: 2
timeout_ms: 1200000
failure_mode: collect_all

goal:
  statement: Make the main branch ready to be released.
  success_criteria:
    - The release notes name every change that a user can see.
    - No known fault is left unmentioned.
  constraints:
    - Do not tag, push or publish anything.

tasks:
  - key: changes
    description: List the changes
    objective: Read the commits since the last tag, and list what a user would notice.
    acceptance_criteria:
      - Each entry cites its commit.
      - Breaking changes are marked.

  - key: dependencies
    description: Audit the dependencies
    objective: Compare the declared dependencies with those that the code uses.
    acceptance_criteria:
      - Unused and undeclared dependencies are named, or there are none.
    max_attempts: 2

  - key: notes
    description: Write the release notes
    objective: Write the notes for the next version, with the steps to upgrade.
    acceptance_criteria:
      - Every listed change is covered.
    expected_outputs:
      - The notes, in the changelog.
    depends_on: [changes, dependencies]
    # Notes without the audit are better than none. The agent is told what is missing.
    dependency_failure: partial
    # With a real host, add `isolation: worktree` here and below, and the review starts from the
    # commit that this task leaves.
    access: write

  - key: review
    description: Review the notes
    objective: Check each claim of the notes against the code.
    acceptance_criteria:
      - No claim is unsupported.
    depends_on: [notes]
    dependency_failure: skip
