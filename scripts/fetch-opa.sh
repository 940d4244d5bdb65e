#!/usr/bin/env bash
# Installs the Open Policy Agent that the tests drive, from conda-forge, as .deps/opa/bin/opa.
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/lib/fetch.sh

readonly version=1.17.0
compgen -G ".deps/opa/conda-meta/opa-$version-*.json" >/dev/null && exit

umask 022
# With no micromamba, test.sh leaves out the tests against OPA, and says so.
from_conda .deps/opa "opa=$version" || ! command -v micromamba >/dev/null
