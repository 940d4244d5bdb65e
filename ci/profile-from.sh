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
export GIT_NO_REPLACE_OBJECTS=1
commit=$(git -c core.warnAmbiguousRefs=true \
  rev-parse --verify --end-of-options "$revision^{commit}" 2>&1) || {
  echo "profile-from: this clone lacks $revision; fetch it first" >&2
  exit 2
}
# Git would take a tag named origin/main for the branch, with no more than a warning.
[[ $commit != *[!0-9a-f]* ]] || {
  echo "profile-from: give $revision in full, from refs/ on, since git says: ${commit%%$'\n'*}" >&2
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
