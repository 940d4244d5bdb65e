#!/usr/bin/env bash
# Puts clang-format and clang-tidy in .deps/lint. The version is pinned because each formats a
# little differently, and this one does not spend its time on system headers.
set -euo pipefail
cd "$(dirname "$0")/.."

readonly version=22.1.0
if .deps/lint/bin/clang-tidy --version 2>/dev/null | grep -qF "$version"; then exit 0; fi
if ! command -v micromamba >/dev/null; then
  echo "fetch-lint: clang-tidy $version comes from conda-forge; install micromamba first" >&2
  exit 1
fi
micromamba create --quiet --yes --prefix "$PWD/.deps/lint" --channel conda-forge \
  "clang-tools=$version" "clang-${version%%.*}=$version"
