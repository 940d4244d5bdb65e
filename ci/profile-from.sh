#!/usr/bin/env bash
# Prints what to give -p so that a profile, and all that it extends, is as a revision has it. That is
# a copy in DIRECTORY, or PROFILE itself if it is shipped or lies outside the repository.
#
#   profile-from.sh REVISION DIRECTORY PROFILE
set -euo pipefail
revision=$1 copy=$(realpath -m "$2") profile=$3

top=$(git rev-parse --show-toplevel)
# The repository's links are not followed, but one that leads to the repository is.
rest=$(realpath --no-symlinks --canonicalize-missing -- "$profile") reached=
while [[ -n $rest && $reached/ != "$top"/* ]]; do
  rest=${rest#/}
  reached=$(realpath -m "$reached/${rest%%/*}")
  rest=${rest#"${rest%%/*}"}
done
if [[ $reached/ != "$top"/* || $profile == '~'/* || ($profile != */* && $profile != *.toml) ]]; then
  echo "$profile"
  exit
fi

inside=${reached#"$top"}$rest
commit=$(git rev-parse --verify --quiet --end-of-options "$revision^{commit}") || {
  echo "profile-from: this clone lacks $revision; fetch it first" >&2
  exit 2
}
# With a work tree and an index of its own, so that the checkout's attributes have no say.
mkdir -p "$copy/tree"
git_directory=$(git rev-parse --absolute-git-dir)
GIT_INDEX_FILE=$copy/index git -C "$copy/tree" --git-dir="$git_directory" --work-tree=. \
  -c core.hooksPath=/dev/null -c core.fsmonitor=false -c core.sparseCheckout=false \
  restore --source="$commit" -- '*.toml' ":(literal)${inside#/}" >&2 || {
  echo "profile-from: $revision lacks $profile; merge the profile before you use it" >&2
  exit 2
}
echo "$copy/tree$inside"
