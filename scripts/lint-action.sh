#!/usr/bin/env bash
# Runs actionlint on the example workflows, with this checkout's action in place of OWNER/cordon, and
# on the action's own steps, which it reads only in the shape of a workflow.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd -P)

project=$(mktemp -d)
trap 'rm -rf "$project"' EXIT
cd "$project"
git init -q
mkdir -p .github/workflows
cp "$checkout/action.yml" .

for example in "$checkout"/examples/ci/github-*.yml; do
  sed 's|uses: OWNER/cordon@COMMIT|uses: ./|' "$example" >".github/workflows/${example##*/}"
done
{
  printf 'on:\n  workflow_call:\n'
  sed -n '/^inputs:/,/^$/{s/^    default:/    type: string\n&/;s/^./    &/;s/\n/&    /;p}' action.yml
  printf 'jobs:\n  action:\n    runs-on: ubuntu-24.04\n    outputs:\n'
  sed -n '/^outputs:/,/^$/{/^    value:/{=;p}}' action.yml | paste - - |
    sed 's/\(.*\)\t *value/      line\1/'
  sed -n '/^  steps:/,$s/^./  &/p' action.yml
} >.github/workflows/action.yml
"$checkout/.deps/actionlint/bin/actionlint"
