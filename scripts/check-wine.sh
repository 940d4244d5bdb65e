#!/usr/bin/env bash
# Compares `cordon path --flavor windows` with GetFullPathNameW under Wine, on every combination of
# the pieces below. Not part of the default test run. It needs Debian's wine, wine64 and
# gcc-mingw-w64-x86-64-win32.
#
#   scripts/isolated.sh scripts/check-wine.sh [CORDON]
set -euo pipefail
cordon=$(realpath "${1:-build/cordon}")
cd "$(dirname "$0")/.."
. scripts/lib/check.sh

readonly root='C:\work\tree'
# None is a lone "/": Wine takes a path that begins so for one of Linux's, on drive Z:.
readonly starts=('' './' \\ 'C:' 'c:/' 'C:\WORK\Tree/' 'D:/' '\\host\share/' '//host/share/'
  '\\?\C:\work\tree' '\\.\C:\work\tree/' '//?/C:/work/tree/' '\\?\UNC\host\share')
readonly middles=('a' '..' '.' '\a\..' '../../..' '..\tree' 'a//b' 'a.' 'a b' '\é')
readonly ends=('' '/' '\x.c' '\..' '\.' '\x.' '\x ' '\...' '\nul' '\con.txt' '\x:s' '\GIT~1')

require wine:wine x86_64-w64-mingw32-gcc:gcc-mingw-w64-x86-64-win32
scratch=$(mktemp -d)
export WINEPREFIX=$scratch/prefix WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml='
trap 'wineserver --kill || true; rm -rf "$scratch"' EXIT

for start in "${starts[@]}"; do
  for middle in "${middles[@]}"; do
    printf '%s\n' "${ends[@]/#/"$start$middle"}"
  done
done >"$scratch/spellings"

x86_64-w64-mingw32-gcc -municode -o "$scratch/full_path.exe" tests/paths/wine_full_path.c
mkdir -p "$WINEPREFIX"
wine wineboot --init >/dev/null 2>&1
mkdir -p "$WINEPREFIX/drive_c/work/tree"
wine "$scratch/full_path.exe" "$root" <"$scratch/spellings" >"$scratch/answers"

# Drops what Wine keeps and Cordon does not: a device prefix, and a separator doubled after a share
# or left at the end.
comparable() {
  local path=${1/#\\\\[?.]\\UNC/\\}
  path=${path#\\\\[?.]\\}
  path=${path/share\\\\/share\\}
  path=${path%\\}
  printf -v "$2" %s "${path,,}"
}

agreed=0 unsafe=0 differed=0 ours='' theirs=''
while IFS= read -r spelling && IFS= read -r answer <&3; do
  status=0
  normal=$("$cordon" path --flavor windows --root "$root" "$spelling" 2>"$scratch/why") || status=$?
  if [[ $(<"$scratch/why") == *unsafe:* ]]; then
    unsafe=$((unsafe + 1))
    continue
  fi
  comparable "$normal" ours
  comparable "$answer" theirs
  expected=1
  [[ $theirs\\ != "${root,,}"\\* ]] || expected=0
  if [[ $ours == "$theirs" && $status == "$expected" ]]; then
    agreed=$((agreed + 1))
  else
    differed=$((differed + 1))
    printf '%s: Cordon says %s (exit %s), Wine says %s\n' "$spelling" "$normal" "$status" "$answer"
  fi
done <"$scratch/spellings" 3<"$scratch/answers"

echo "$agreed agree, $differed differ, and Cordon refuses $unsafe as unsafe"
((differed == 0 && agreed > 0 && agreed + unsafe == $(wc -l <"$scratch/spellings")))
