#!/bin/sh
# Usage: lint.sh lint|format BUILD_DIR
# `format` applies clang-format. `lint` checks all code, tests too, and any warning is an error.
set -eu

files() {
  find [0-9][0-9]-* common tools -name "$1" | sort
}

require() {
  for tool; do
    command -v "$tool" >/dev/null || {
      echo "$tool is not installed: sudo apt install $tool" >&2
      exit 1
    }
  done
}

require clang-format
if [ "$1" = format ]; then
  files '*.[ch]pp' | xargs clang-format -i docs/play/puzzles/*/*.cpp
  exit
fi
require clang clang-tidy shellcheck flake8 mypy eslint
command -v tsc >/dev/null || require node-typescript

echo "clang-format, shellcheck, flake8, mypy"
files '*.[ch]pp' | xargs clang-format --dry-run --Werror docs/play/puzzles/*/*.cpp
{ files '*.sh' && files run_autograder && find . -path ./.ci/run -o -path ./.devcontainer/setup.sh; } | xargs shellcheck
flake8 tools
mypy --strict --cache-dir "$2/mypy" --exclude /tests/ --explicit-package-bases tools

echo "eslint, tsc"
# Debian keeps eslint's modules in a folder that only its own build of Node looks in.
NODE_PATH=/usr/share/nodejs eslint --format unix --no-eslintrc --config tools/pages/eslint.json \
  --ignore-pattern puzzles.js docs/play tools/book/theme
tsc --project tools/pages/jsconfig.json

# Each line is a source file and one flag. Headers are checked through the files that include them.
tidy_jobs() {
  for file in $(files '*.cpp'); do
    case $file in
      */exercises/*)
        answer=${file%/*}/solution.hpp
        [ -f "$answer" ] || answer=${file%/*}/starter.hpp # The handout has no solutions.
        echo "$file '-DANSWER=\"$answer\"'"
        echo "${file%/*}/starter.hpp -pthread"
        ;;
      tools/bench/moodycamel.cpp) echo "$file -isystem/usr/include/concurrentqueue" ;;
      *) echo "$file -pthread" ;;
    esac
  done
}

echo "clang-tidy, which needs the benchmark's peers too, and takes several minutes"
doctest=$(sh common/cmake/find_doctest.sh "$2")
# A file that passes leaves a stamp, named after all that it includes, and is not checked again.
mkdir -p "$2/tidy"
# shellcheck disable=SC2016 # The inner shell expands these.
tidy_jobs | xargs -n 2 -P "${JOBS:-$(getconf _NPROCESSORS_ONLN)}" sh -c '
  stamps=$1 file=$3
  set -- -std=c++20 -I"$PWD" -idirafter "$2" -fsized-deallocation \
    -Wall -Wextra -Wpedantic -Wshadow -Wconversion "$4"
  stamp=$stamps/$({ echo "$@"; clang-tidy --version; cat .clang-tidy
    clang++ -E -frewrite-includes "$@" "$file" 2>&1 || date; } | sha256sum | cut -c1-32)
  [ -e "$stamp" ] || said=$(clang-tidy --quiet "$file" -- "$@" 2>&1) ||
    { printf "%s\n" "$said"; exit 1; }
  touch "$stamp"
' sh "$2/tidy" "$doctest"
