#!/bin/sh
# Usage: platforms.sh BUILD_DIR [--quick|--lessons] [PLATFORM...]
# Builds and runs the lessons with other compilers and for other systems: docs/platforms.md.
# It installs nothing. A platform whose tools are missing is skipped, with what to install.
# --lessons leaves out the doctest programs and the exercises' solutions.
# --quick does too, takes fewer lessons, and treats a skip as a failure.
set -u

all='crlf windows libc++ arm64 musl macos oldest-g++ newest-g++'
mkdir -p "$1/platforms"
home=$(cd "$1/platforms" && pwd)
shift
quick='' tests=yes
case ${1:-} in
  --quick) quick=yes tests='' && shift ;;
  --lessons) tests='' && shift ;;
esac
[ $# -gt 0 ] || [ -z "$quick" ] || set -- crlf windows libc++
# shellcheck disable=SC2086 # The list is several words.
[ $# -gt 0 ] || set -- $all

skipped=77
# needs 'HOW TO GET THEM' COMMAND...
needs() {
  advice=$1
  shift
  for tool; do
    command -v "$tool" >/dev/null || { echo "$tool is missing: $advice" && exit $skipped; }
  done
}

# The quick part takes the lessons that depend most on the system: they start and count threads.
lessons() { if [ -n "$quick" ]; then echo 0[02]-*; else echo [0-9][0-9]-*; fi; }

# build 'CMAKE OPTIONS' TARGET...
build() {
  options=$1
  shift
  for lesson in $(lessons); do set -- "$@" "$lesson" "$lesson-one-page"; done
  sh common/cmake/build.sh "$dir" "-DPOOLS_WERROR=ON $options" "$@"
}

# build_and_run 'CMAKE OPTIONS' native|all [PROGRAM_SUFFIX]
build_and_run() {
  if [ -z "$tests" ]; then
    build "$1"
  else
    build "$1 -DPOOLS_TESTS=ON" "tests-$2"
    ctest --test-dir "$dir" --output-on-failure --no-tests=error -LE "programs$([ "$2" = all ] || echo '|schedules')"
  fi
  for lesson in $(lessons); do
    timeout 600 sh common/harness/tests/end_to_end.sh "$dir/bin/$lesson${3:-}"
    timeout 600 ${EMULATOR:+"$EMULATOR"} "$dir/one-page/$lesson${3:-}" 1000
  done
}

# A correct answer must pass with every library that the exercises accept.
solutions_pass() {
  [ -n "$tests" ] || return 0
  rm -rf "$dir/solutions" && mkdir -p "$dir/solutions"
  for solution in [0-9][0-9]-*/exercises/*/solution.hpp; do
    cp "$solution" "$dir/solutions/$(echo "$solution" | sed 's|^\(..\).*/exercises/\(.\).*|\1\2.hpp|')"
  done
  make grade SUBMISSION="$dir/solutions" ONLY=all BUILD_DIR="$dir"
  if grep -F 'not yet' "$dir/feedback.txt"; then exit 1; fi
}

# With any other, the learner must be told where to go, and get no verdict.
exercises_refuse() {
  make exercise-00a ANSWERS="$dir/answers" BUILD_DIR="$dir" 2>&1 | grep 'need.*dev container or WSL'
}

# cross SYSTEM PROCESSOR: CMake's options to build for it.
cross() {
  echo "-DCMAKE_SYSTEM_NAME=$1 -DCMAKE_SYSTEM_PROCESSOR=$2 -DCMAKE_CROSSCOMPILING_EMULATOR=${EMULATOR:-env}"
}

# A compiler for another system must not see the headers that stand beside doctest's.
isolate_doctest() {
  mkdir -p "$home/include"
  cp -pR "$(sh common/cmake/find_doctest.sh "$home")/doctest" "$home/include/"
  export DOCTEST_INCLUDE_DIR="$home/include"
}

check() {
  dir=$home/$1
  case $1 in
    crlf) # The last commit, cloned as Git for Windows clones it.
      needs 'sudo apt install git' git
      [ -e .git ] || { echo 'this copy is not a git clone' && exit $skipped; }
      rm -rf "$dir"
      git -c core.autocrlf=true clone --quiet . "$dir"
      if git -C "$dir" ls-files --eol | grep '^i/lf *w/crlf'; then exit 1; fi
      make -C "$dir" one-page-01 hint-00a BUILD_DIR=build ARGS=1000
      ;;
    windows)
      export CXX=x86_64-w64-mingw32-g++-posix EMULATOR=wine
      needs 'sudo apt install g++-mingw-w64-x86-64-posix wine wine64' $CXX wine wineserver
      export WINEPREFIX="$home/wine" WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe='
      mkdir -p "$WINEPREFIX"
      wineserver --persistent # Without it, every program would start Wine's services again.
      trap 'wineserver --kill' EXIT
      wine wineboot --init
      build_and_run "$(cross Windows AMD64)" native .exe
      ;;
    libc++)
      export CXX=clang++-19 CXXFLAGS=-stdlib=libc++
      advice='sudo apt install clang-19 libc++-19-dev libc++abi-19-dev'
      needs "$advice" $CXX
      echo '#include <version>' | $CXX $CXXFLAGS -xc++ -fsyntax-only - || needs "$advice" libc++
      exercises_refuse
      build_and_run '' native
      ;;
    arm64)
      export CXX=aarch64-linux-gnu-g++ EMULATOR=qemu-aarch64 QEMU_LD_PREFIX=/usr/aarch64-linux-gnu
      needs 'sudo apt install g++-aarch64-linux-gnu qemu-user' $CXX $EMULATOR
      build_and_run "$(cross Linux aarch64)" native
      ;;
    musl)
      needs 'put zig 0.15 on the PATH' zig
      export CXX='zig c++ -target x86_64-linux-musl -fno-sanitize=undefined' # zig's default at -O0
      exercises_refuse
      build_and_run "$(cross Linux x86_64)" native
      ;;
    macos)
      needs 'put zig 0.15 on the PATH' zig
      for lesson in $(lessons); do
        for source in main one_page; do
          zig c++ -target aarch64-macos -std=c++20 -Wall -Wextra -Werror -I. \
            "$lesson/$source.cpp" -o "$dir-program"
        done
      done
      ;;
    oldest-g++)
      export CXX=g++-11
      needs 'sudo apt install g++-11' $CXX
      build_and_run '' all
      solutions_pass
      ;;
    newest-g++)
      export CXX="${NEWEST_CXX:-g++-16}"
      needs 'install g++ 16, and name it with NEWEST_CXX=' "$CXX"
      build_and_run '' all
      solutions_pass
      ;;
  esac
}

for platform; do
  case " $all " in
    *" $platform "*) ;;
    *) echo "There is no platform '$platform'. The platforms are: $all" >&2 && exit 2 ;;
  esac
done

unset CXX CXXFLAGS EMULATOR
[ -z "$tests" ] || isolate_doctest
worst=0
for platform; do
  printf '%-12s' "$platform"
  log=$home/$platform.log
  (
    set -e
    check "$platform"
  ) >"$log" 2>&1
  case $?:$platform in
    0:macos) echo 'compiled and linked, but not run' ;;
    0:*) echo passed ;;
    "$skipped":*) echo "skipped: $(tail -n 1 "$log")" && [ -n "$quick" ] && worst=1 ;;
    *) echo "FAILED: the end of $log is" && tail -n 40 "$log" && worst=1 ;;
  esac
done
exit $worst
