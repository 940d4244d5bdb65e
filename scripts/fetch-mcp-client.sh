#!/usr/bin/env bash
# Installs the pinned official MCP client, with which the tests drive `cordon mcp`, into
# .deps/mcp-client.
set -euo pipefail

checkout=$(cd "$(dirname "$0")/.." && pwd -P)
pins=$checkout/tests/e2e/mcp
target=$(realpath -m "$checkout/.deps/mcp-client")

cmp -s "$pins/package-lock.json" "$target/installed.json" && exit

umask 022
echo "Installing the MCP client into .deps/mcp-client" >&2
mkdir -p "$target"
cp "$pins"/package{,-lock}.json "$target"
npm ci --prefix "$target" --ignore-scripts --no-audit --no-fund --loglevel=error >&2
chmod -R a+rX "$target"
# The copy is made last, so an interrupted installation is done again.
cp "$pins/package-lock.json" "$target/installed.json"
