#!/usr/bin/env bash
# Names the cache entry for the program that this copy of the action builds.
set -euo pipefail
cd "$(dirname "$0")/../.."
source ci/github/common.sh

digest=$(find CMakeLists.txt cmake include profiles src -type f -print0 | LC_ALL=C sort -z |
  xargs -0 sha256sum | sha256sum | cut -c1-32)
key=cordon-$(uname -m)-$digest
output key "$key"
output directory "$RUNNER_TEMP/$key"
