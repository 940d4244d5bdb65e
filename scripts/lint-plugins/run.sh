#!/usr/bin/env bash
# Runs tsc and eslint over the harnesses' plugins, and eslint over the tests' JavaScript. The first
# time, it puts them and a Node that is new enough for them in .deps/lint-plugins.
set -euo pipefail
cd "$(dirname "$0")/../.."
. scripts/lib/fetch.sh
pins=scripts/lint-plugins
tools=$(realpath -m .deps/lint-plugins)
PATH=$tools/node_modules/.bin:$tools/node/bin:$PATH

[[ -x $tools/node/bin/node ]] || from_conda "$tools/node" nodejs=24
from_npm "$tools" "$pins"

tsc --project "$pins"
eslint --config "$pins/eslint.config.mjs" --max-warnings 0 profiles/harnesses/plugins/*.mjs \
  tests/e2e/mcp/*.mjs
