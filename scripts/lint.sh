#!/usr/bin/env bash
# Runs clang-format, shellcheck, actionlint, flake8, mypy, tsc, eslint and clang-tidy.
#
#   lint.sh [--fix] [DIRECTORY...]
#
# With directories, such as src/paths tests/paths, clang-tidy checks only what they build.
# --fix reformats files instead of reporting them.
set -euo pipefail
cd "$(dirname "$0")/.."
tools=.deps/lint/bin

format=(--dry-run --Werror)
if [[ ${1-} == --fix ]]; then
  format=(-i)
  shift
fi

tracked() { git ls-files -z --cached --others --exclude-standard -- "$@"; }
tracked '*.cc' '*.h' | xargs -0 "$tools/clang-format" "${format[@]}"
tracked '*.sh' .ci/run packaging/debian '*/stand-ins/*' | xargs -0 shellcheck --external-sources
tracked '*.py' | xargs -0 /usr/bin/python3 -m flake8 --max-line-length 100
tracked '*.py' | xargs -0 /usr/bin/python3 -m mypy --cache-dir build-lint/mypy --no-error-summary
scripts/lint-plugins/run.sh
scripts/lint-action.sh

# A unity build, so that library headers are parsed once a module.
cmake -S . -B build-lint -G Ninja -DCORDON_TESTS=ON --log-level=WARNING >/dev/null
cmake --build build-lint --target seccomp_filters >/dev/null
sed -n 's/^ *"file": "\(.*\.c\(c\|xx\)\)",\?$/\1/p' build-lint/compile_commands.json | sort -u |
  grep -E "/($(IFS='|' && echo "${*:-src|tests|bench}"))/" | tr '\n' '\0' |
  xargs -0 -n 1 -P "$(nproc)" "$tools/clang-tidy" -p build-lint --quiet --config-file=.clang-tidy \
    --extra-arg=-Wno-unknown-warning-option --extra-arg=-Wno-shadow --extra-arg=-Wno-c2y-extensions
