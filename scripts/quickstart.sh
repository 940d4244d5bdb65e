#!/usr/bin/env bash
# Installs what is needed, builds Cordon, and shows it supervising real Claude Code against a
# scripted model. With arguments, runs `cordon` on them instead, in the current directory.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)

# Standard input and output belong to the command that follows.
{
  if (($# > 0)); then "$checkout/scripts/setup.sh"; else "$checkout/scripts/setup.sh" demo; fi
  if [[ ! -e $checkout/build/CMakeCache.txt ]]; then
    echo "quickstart: building Cordon, which takes a few minutes the first time"
    cmake -S "$checkout" -B "$checkout/build" -DCMAKE_BUILD_TYPE=Release -G Ninja --log-level=WARNING
  fi
  cmake --build "$checkout/build" --target cordon --parallel "$(nproc)"
} </dev/null >&2

if (($# > 0)); then exec "$checkout/build/cordon" "$@"; fi
exec "$checkout/scripts/demo.sh" "$checkout/build"
