#!/bin/sh
# Usage: cksum.sh PROGRAM FOLDER
# Compares the example with the system's cksum: on FOLDER, and on a tree of awkward files.
set -eu

program=$1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# The same lines in the same order: find, too, takes a folder's files as the system lists them.
compare() {
  find "$1" -type f -exec cksum {} + >"$scratch/theirs"
  "$program" "$1" >"$scratch/ours"
  diff "$scratch/theirs" "$scratch/ours" || fail "$1: the lines differ"
  echo "ok: $(wc -l <"$scratch/ours") files under $1"
}

compare "$2"

tree=$scratch/tree
mkdir -p "$tree/empty folder" "$tree/a/b"
: >"$tree/empty"
printf '\377\000\r\n\032' >"$tree/a/b/二 进制"
for size in 255 256 16384 16385 3000000; do yes | head -c $size >"$tree/a/$size"; done
ln -s a "$tree/link to a folder"
ln -s empty "$tree/link to a file"
ln -s nowhere "$tree/broken link"
mkfifo "$tree/pipe"
compare "$tree"

! "$program" "$scratch/missing" 2>"$scratch/error" || fail "a missing folder is no error"
grep -q missing "$scratch/error" || fail "the missing folder is not named"
chmod 0 "$tree/empty"
if [ ! -r "$tree/empty" ]; then # root can read anything
  ! "$program" "$tree" >/dev/null 2>"$scratch/error" || fail "an unreadable file is no error"
  grep -q 'cannot read .*/empty$' "$scratch/error" || fail "the unreadable file is not named"
fi
