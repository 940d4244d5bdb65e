#!/usr/bin/env bash
# Validates every record of every *.jsonl in a directory against docs/journal.schema.json.
#
#   validate-journals.sh DIRECTORY
set -euo pipefail
shopt -s nullglob

if (($# != 1)); then
  echo "usage: $0 DIRECTORY" >&2
  exit 2
fi
schema=$(cd "$(dirname "$0")/.." && pwd -P)/docs/journal.schema.json
pieces=$(mktemp -d)
trap 'rm -rf "$pieces"' EXIT

# The validator reads one document a file, so each record becomes a file named after its line.
for journal in "$1"/*.jsonl; do
  # wc leaves out a last line that was still being written when the journal was copied.
  head -n "$(wc -l <"$journal")" "$journal" |
    split --lines=1 --numeric-suffixes=1 --suffix-length=7 - "$pieces/${journal##*/}:"
done

cd "$pieces"
records=(*)
if ((${#records[@]} == 0)); then
  echo "there are no journal records in $1" >&2
  exit 1
fi
# Debian's own Python, which is the one that python3-jsonschema installs for.
printf -- '--instance=%s\0' "${records[@]}" |
  xargs -0 /usr/bin/python3 -X utf8 -W ignore::DeprecationWarning -m jsonschema "$schema" \
    --error-format $'{file_name}: {error.json_path}: {error.message:.300}\n' || exit 1
echo "${#records[@]} records are valid"
