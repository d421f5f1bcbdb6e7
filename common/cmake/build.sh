#!/bin/sh
# Usage: build.sh BUILD_DIR 'CMAKE OPTIONS' TARGET...
# The Makefile's way to call CMake: it configures when needed, and is quiet unless something fails.
set -eu

dir=$1
options=$2
shift 2

# The caller's make flags and variables are not meant for the makefiles that CMake generates.
unset MAKEFLAGS MAKELEVEL MFLAGS
mkdir -p "$dir"

remembered() { cat "$dir/$1" 2>/dev/null; }

quietly() {
  "$@" >"$dir/last.log" 2>&1 || {
    cat "$dir/last.log" >&2
    exit 1
  }
}

# CMake's cache holds on to the source folder and the compiler, so a change of either starts afresh.
toolchain="$(pwd) ${CXX:-} ${CXXFLAGS:-}"
if [ "$(remembered toolchain)" != "$toolchain" ]; then
  rm -rf "$dir/CMakeCache.txt" "$dir/CMakeFiles"
  printf '%s\n' "$toolchain" >"$dir/toolchain"
fi

if [ ! -f "$dir/CMakeCache.txt" ] || [ "$(remembered options)" != "$options" ]; then
  echo "Setting up $dir ..." >&2
  rm -f "$dir/options"
  # shellcheck disable=SC2086 # The options are several words.
  quietly cmake -S . -B "$dir" -DPOOLS_TESTS=OFF -DPOOLS_BENCH=OFF $options
  printf '%s\n' "$options" >"$dir/options"
fi

case $* in
  tests-*) echo "Building the tests; the first time, this takes some minutes ..." >&2 ;;
esac
quietly cmake --build "$dir" --parallel "${JOBS:-$(getconf _NPROCESSORS_ONLN)}" --target "$@"
