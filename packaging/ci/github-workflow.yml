# Copy this to .github/workflows/meshledger.yml, and make `gate` a required check.
name: meshledger

on:
  # Unlike pull_request, this takes the workflow from the default branch, so a change cannot edit
  # its own check. Never add a step that checks out or runs the pull request's code.
  pull_request_target:
    # List only protected branches. Any other could have a policy that passes the same commit.
    branches: [main]
    types: [opened, reopened, synchronize, edited]
  # These runs remember the ledger's checkpoints. GitHub drops a cache that is unused for a week.
  push:
    branches: [main]
  schedule:
    - cron: "17 4 * * *"

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      # Name the repository that has meshledger's source, and a commit of it.
      - uses: OWNER/meshledger/packaging/ci@COMMIT
