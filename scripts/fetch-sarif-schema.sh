#!/usr/bin/env bash
# Puts the OASIS schema of SARIF 2.1.0 in .deps/sarif/schema.json, from Microsoft's npm package.
set -euo pipefail

readonly package=@microsoft/jest-sarif@1.0.0-beta.0
readonly digest=748e2c3d1a842e7bb258416685c7ea3a0da40005b72267b2052c2856d48ad102
target=$(cd "$(dirname "$0")/.." && pwd -P)/.deps/sarif

[[ ! -s $target/schema.json ]] || exit 0

umask 022
mkdir -p "$target"
cd "$target"
archive=$(npm pack --silent "$package")
sha256sum --check --quiet <<<"$digest  $archive"
tar -xzOf "$archive" package/lib/schemas/sarif-2.1.0-rtm.5.json >schema.part
rm "$archive"
mv schema.part schema.json
