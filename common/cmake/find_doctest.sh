#!/bin/sh
# Usage: find_doctest.sh BUILD_DIR
# Prints the include folder that holds doctest/doctest.h. If none is installed, it first fetches
# the header into BUILD_DIR, which needs no root.
set -eu

upstream=https://raw.githubusercontent.com/doctest/doctest/v2.5.2/doctest/doctest.h
upstream_sha256=1f2978b948f5958d5b6ee8dc16d8284317715d6e4fafb47956b1578198d19f66

mkdir -p "$1/doctest"
home=$(cd "$1/doctest" && pwd)

for folder in ${DOCTEST_INCLUDE_DIR:+"$DOCTEST_INCLUDE_DIR"} /usr/include /usr/local/include \
  /opt/homebrew/include "$home/include"; do
  if [ -f "$folder/doctest/doctest.h" ]; then
    echo "$folder"
    exit 0
  fi
done

scratch=$(mktemp -d "$home/fetch.XXXXXX")
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# apt keeps its lists and cache in the scratch folder, so the system's are left alone.
private_apt() {
  apt-get -o "Dir::State::Lists=$scratch/lists" -o "Dir::Cache=$scratch/cache" \
    -o Debug::NoLocking=true "$@"
}

from_apt() {
  mkdir -p lists/partial cache/archives/partial || return
  private_apt update || true # One unreachable source need not matter.
  private_apt download doctest-dev &&
    dpkg-deb -x doctest-dev*.deb unpacked &&
    mv unpacked/usr/include/doctest/doctest.h doctest.h
}

from_upstream() {
  cat >download.cmake <<EOF
file(DOWNLOAD $upstream doctest.h EXPECTED_HASH SHA256=$upstream_sha256 TLS_VERIFY ON TIMEOUT 60)
EOF
  cmake -P download.cmake
}

echo "doctest is not installed: fetching its header into $home" >&2
if { from_apt || from_upstream; } >"$home/fetch.log" 2>&1; then
  mkdir -p "$home/include/doctest"
  mv doctest.h "$home/include/doctest/"
  echo "$home/include"
else
  cat >&2 <<EOF
Could not fetch doctest (details in $home/fetch.log).
Install it and try again: 'sudo apt install doctest-dev', 'sudo dnf install doctest-devel' or
'brew install doctest'. Or set DOCTEST_INCLUDE_DIR to a folder that holds doctest/doctest.h.
EOF
  exit 1
fi
