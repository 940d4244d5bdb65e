#!/usr/bin/env bash
# Installs the Open Policy Agent that the tests drive, from conda-forge, as .deps/opa/bin/opa.
set -euo pipefail

readonly version=1.17.0
target=$(cd "$(dirname "$0")/.." && pwd -P)/.deps/opa

compgen -G "$target/conda-meta/opa-$version-*.json" >/dev/null && exit

if ! command -v micromamba >/dev/null; then
  echo "fetch-opa: OPA comes from conda-forge, and micromamba is not installed" >&2
  exit
fi

umask 022
echo "Installing OPA $version into .deps/opa" >&2
micromamba create --yes --quiet --prefix "$(realpath -m "$target")" --override-channels \
  --channel conda-forge "opa=$version" >&2
chmod -R a+rX "$target"
