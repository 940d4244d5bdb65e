#!/usr/bin/env bash
# Installs the pinned harnesses that the tests and the demonstration drive. Their programs are then
# in .deps/harnesses/node_modules/.bin.
set -euo pipefail

checkout=$(cd "$(dirname "$0")/.." && pwd -P)
pins=$checkout/tests/e2e/harnesses
target=$checkout/.deps/harnesses

# The copy is made last, so an interrupted installation is done again.
cmp -s "$pins/package-lock.json" "$target/installed.json" && exit

umask 022
mkdir -p "$target"
rm -f "$target/installed.json"
cp "$pins/package.json" "$pins/package-lock.json" "$target"
echo "Installing the harnesses into .deps/harnesses" >&2
npm ci --prefix "$(realpath "$target")" --no-audit --no-fund --loglevel=error >&2
chmod -R a+rX "$target"
cp "$pins/package-lock.json" "$target/installed.json"
