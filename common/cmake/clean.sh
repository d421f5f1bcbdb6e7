#!/bin/sh
# Usage: clean.sh BUILD_DIR
# Removes what the project can make again. It goes by a list of those things, so that grades, a
# download or anything else that somebody keeps in the folder stays.
set -eu

[ -d "$1" ] || exit 0
for kept in "$(pwd -P)" "$(pwd -P)/answers"; do
  case "$kept/" in "$(cd "$1" && pwd -P | sed 's|/$||')"/*)
    echo "BUILD_DIR holds $kept, so it stays." >&2
    exit 2
  esac
done
answers=$(cd "$1" && find . \( -name .progress -o -name platforms \) -prune -o -type f \
  \( -path '*/answers/*' -o -iname '[0-9][0-9][a-z].hpp' -o -name '[0-9][0-9][a-z]-*.hpp' \) -print)
if [ -n "$answers" ]; then
  printf '%s\n' "$1 stays until you move these answers out of it:" "$answers" >&2
  exit 2
fi

clean() (
  cd "$1"
  for inner in */; do # such as the sanitizers' builds
    [ ! -f "$inner/CMakeCache.txt" ] || [ -L "${inner%/}" ] || clean "./$inner"
  done
  rm -rf CMakeCache.txt CMakeFiles Makefile Testing ./*.cmake _CPack_Packages compile_commands.json \
    build.ninja .ninja_* install_manifest.txt empty.cpp ./*.a ./*.so pool-lessons-*.tar.gz \
    toolchain options last.log classroom.log common tools doctest bin tests one-page go go-pages \
    bench baseline bench-peers.json soak platforms mypy tidy book book-tools examples \
    classroom story verdicts grading autograder.zip
  [ -e handout/.git ] || rm -rf handout
  for lesson in "$root"/[0-9][0-9]-*; do rm -rf "./${lesson##*/}"; done
  cd "$OLDPWD"
  [ -L "${1%/}" ] || [ -n "$(ls -A "$1")" ] || rmdir "$1"
)

root=$(pwd)
clean "$1"
[ ! -d "$1" ] || printf '%s\n' "These stay in $1, because make cannot make them again:" "$(ls -A "$1")"
