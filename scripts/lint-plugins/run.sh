#!/usr/bin/env bash
# Runs tsc and eslint over the harnesses' plugins, and eslint over the tests' JavaScript. The first
# time, it puts them and a Node that is new enough for them in .deps/lint-plugins.
set -euo pipefail
cd "$(dirname "$0")/../.."
pins=scripts/lint-plugins
tools=$(realpath -m .deps/lint-plugins)
PATH=$tools/node_modules/.bin:$tools/node/bin:$PATH

if ! cmp -s "$pins/package-lock.json" "$tools/installed.json"; then
  [[ -x $tools/node/bin/node ]] ||
    micromamba create --quiet --yes --prefix "$tools/node" --override-channels \
      --channel conda-forge nodejs=24
  cp "$pins"/package{,-lock}.json "$tools"
  npm ci --prefix "$tools" --ignore-scripts --no-audit --no-fund --loglevel=error
  cp "$pins/package-lock.json" "$tools/installed.json"
fi

tsc --project "$pins"
eslint --config "$pins/eslint.config.mjs" --max-warnings 0 profiles/harnesses/plugins/*.mjs \
  tests/e2e/mcp/*.mjs
