#!/bin/sh
# Usage: package.sh BUILD_DIR
# Takes the project away in each of the three ways, and builds tools/checks/consumer outside the checkout.
set -eu

unset MAKEFLAGS MAKELEVEL MFLAGS
scratch=$(mktemp -d "${TMPDIR:-/tmp}/pool lessons.XXXXXX")
trap 'rm -rf "$scratch"' EXIT
cp -R tools/checks/consumer "$scratch/consumer"

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# consume NAME CMAKE_OPTION
consume() {
  out=$scratch/build-$1
  cmake -S "$scratch/consumer" -B "$out" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "$2" >/dev/null
  cmake --build "$out" >/dev/null
  "$out/consumer" || fail "$1: the consumer's sum is wrong"

  [ "$(grep -c '"file"' "$out/compile_commands.json")" -eq 1 ] || fail "$1: it builds our code too"
  ! grep -E -e ' -(W|O)|doctest' "$out/compile_commands.json" || fail "$1: it inherits our flags"
  grep -qx 'CMAKE_BUILD_TYPE:STRING=' "$out/CMakeCache.txt" || fail "$1: it inherits a build type"
  echo "ok: $1"
}

run_programs() {
  for lesson in [0-9][0-9]-*; do
    "$1/bin/$lesson" --items 100 >/dev/null || fail "$1/bin/$lesson"
  done
}

hidden() { "${CXX:-c++}" -std=c++20 -pthread -I. -fvisibility=hidden "$@"; }
hidden -shared -fPIC tools/checks/plugin/plugin.cpp -o "$scratch/plugin.so"
hidden tools/checks/plugin/program.cpp -o "$scratch/program" -ldl
timeout 60 "$scratch/program" "$scratch/plugin.so" || fail "a plugin does not know a pool's workers"
echo "ok: plugin"

make -s install BUILD_DIR="$1" PREFIX="$scratch/installed" >/dev/null
mv "$scratch/installed" "$scratch/moved"
run_programs "$scratch/moved"
consume install "-DCMAKE_PREFIX_PATH=$scratch/moved"

make -s package BUILD_DIR="$1" >/dev/null
mkdir "$scratch/unpacked"
tar -xzf "$1"/pool-lessons-*.tar.gz -C "$scratch/unpacked"
top=$scratch/unpacked/$(ls "$scratch/unpacked")
case $top in */pool-lessons-*) run_programs "$top" ;; *) fail "the archive's top is $top" ;; esac
consume package "-DCMAKE_PREFIX_PATH=$top"

# A repository of the files as they are now, committed or not.
mkdir "$scratch/origin"
cp -R CMakeLists.txt [0-9][0-9]-* common tools "$scratch/origin"
git -C "$scratch/origin" init -q -b main
git -C "$scratch/origin" add .
git -C "$scratch/origin" -c user.name=test -c user.email=test@example.invalid commit -q -m copy
consume git "-DPOOLS_GIT_URL=file://$scratch/origin"
