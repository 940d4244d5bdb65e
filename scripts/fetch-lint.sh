#!/usr/bin/env bash
# Puts clang-format and clang-tidy in .deps/lint, and actionlint in .deps/actionlint. The version is
# pinned because each formats a little differently, and this one skips system headers.
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/lib/fetch.sh

readonly version=22.1.0 actionlint=1.7.12

# fetch DIRECTORY PROGRAM VERSION PACKAGE...
fetch() {
  ".deps/$1/bin/$2" --version 2>/dev/null | grep -qF "$3" || from_conda ".deps/$1" "${@:4}"
}

fetch lint clang-tidy "$version" "clang-tools=$version" "clang-${version%%.*}=$version"
fetch actionlint actionlint "$actionlint" "actionlint=$actionlint"
