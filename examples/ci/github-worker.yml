# .github/workflows/cordon-worker.yml: gives an agent a task, and pushes its branch if that passes.
name: Cordon worker

on:
  workflow_dispatch:
    inputs:
      task:
        description: What the agent should do
        required: true

permissions:
  contents: write

jobs:
  work:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: npm install --global @anthropic-ai/claude-code
      - run: git switch --create "agent/$GITHUB_RUN_ID"

      - uses: OWNER/cordon@COMMIT
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        with:
          command: run
          profile: |
            claude
            .cordon/agent.toml
          prompt: ${{ inputs.task }}
          options: |
            --time=30m
            --spend=5

      - run: cordon check --base "$GITHUB_SHA" -p .cordon/agent.toml --committed
      - run: git push origin HEAD
