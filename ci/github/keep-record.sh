#!/usr/bin/env bash
# Exports the step's journals for the artifact, and puts the run's report in the job's summary.
set -euo pipefail
# shellcheck source=ci/github/common.sh
source "$(dirname "$0")/common.sh"

[[ $INPUT_JOURNAL != none && -d $CORDON_STATE_DIR/runs ]] || exit 0
place=$(mktemp -d -p "$RUNNER_TEMP")
detail=()
[[ $INPUT_JOURNAL != whole ]] || detail=(--whole)
"$CORDON" export --all "${detail[@]}" -o "$place/record"
[[ -d $place/record ]] || fail "the run has not ended, so there is no record to keep"

# The report is made from the export, so that it shows no more than the artifact does.
export CORDON_STATE_DIR=$place/state
runs=$("$CORDON" import "$place/record" --key "$place/record/key.pem")
run=${runs%%$'\n'*}
output directory "$place/record"
output name "cordon-$run"
"$CORDON" report "$run" --format markdown -o "$place/report.md"
# GitHub drops a summary of over 1 MiB.
head -c 900K "$place/report.md" >>"$GITHUB_STEP_SUMMARY"

echo "The artifact's journals verify with this key:"
cat "$place/record/key.pem"
