#!/usr/bin/env bash
# Puts clang-format and clang-tidy in .deps/lint, and actionlint in .deps/actionlint. The version is
# pinned because each formats a little differently, and this one skips system headers.
set -euo pipefail
cd "$(dirname "$0")/.."

readonly version=22.1.0 actionlint=1.7.12

# fetch DIRECTORY PROGRAM VERSION PACKAGE...
fetch() {
  if ".deps/$1/bin/$2" --version 2>/dev/null | grep -qF "$3"; then return; fi
  if ! command -v micromamba >/dev/null; then
    echo "fetch-lint: $2 $3 comes from conda-forge; install micromamba first" >&2
    exit 1
  fi
  micromamba create --quiet --yes --prefix "$PWD/.deps/$1" --channel conda-forge "${@:4}"
}

fetch lint clang-tidy "$version" "clang-tools=$version" "clang-${version%%.*}=$version"
fetch actionlint actionlint "$actionlint" "actionlint=$actionlint"
