#!/usr/bin/env bash
# Prints the copyright notices and licences of the packages that the given files belong to. They are
# the build machine's own, so they are those of the code that was really linked.
#
#   third-party-notices.sh FILE...
set -euo pipefail

heading() { printf '\n\n%s\n%s\n\n' "$1" "${1//?/=}"; }

echo "Cordon contains code from the following. Each package's source is in its distribution's archive."
notices=()
packages=()
declare -A seen
for file; do
  if owner=$(dpkg-query --search "$(realpath "$file")" 2>/dev/null); then
    packages+=("${owner%%: *}")
  else
    echo "third-party-notices: no package owns $file; add its notice before you distribute" >&2
    heading "${file##*/} (its notice was not on the build machine)"
  fi
done

for package in $(printf '%s\n' "${packages[@]}" | sort -u); do
  # Packages from one source have one notice.
  origin=$(dpkg-query --show --showformat '${source:Package} ${source:Version}' "$package")
  [[ -z ${seen[$origin]-} ]] || continue
  seen[$origin]=yes
  notices+=("/usr/share/doc/${package%:*}/copyright")
  heading "$origin"
  cat "${notices[-1]}"
done

# Debian's notices only point to the commonest licences.
{ grep -ohE '/usr/share/common-licenses/[-.[:alnum:]]*[[:alnum:]]' /dev/null "${notices[@]}" || true; } |
  sort -u | while read -r licence; do
  [[ -f $licence ]] || continue
  heading "$licence"
  cat "$licence"
done
