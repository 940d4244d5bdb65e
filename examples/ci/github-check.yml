# .github/workflows/cordon-check.yml: checks each pull request against the base branch's profile.
name: Cordon check

on: pull_request

permissions:
  contents: read
  security-events: write

jobs:
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false

      - id: cordon
        uses: OWNER/cordon@COMMIT
        with:
          profile: .cordon/agent.toml

      - if: ${{ !cancelled() && contains(fromJSON('["0", "1"]'), steps.cordon.outputs.status) }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: ${{ steps.cordon.outputs.result }}
