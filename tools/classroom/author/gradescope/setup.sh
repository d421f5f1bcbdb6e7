#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the autograder's image.
set -euo pipefail

export DEBIAN_FRONTEND=noninteractive
apt-get update
apt-get install --yes --no-install-recommends g++-12 doctest-dev python3

# Build what all checks share and try each check now, and not again for every submission.
cd "${AUTOGRADER_SOURCE:-/autograder/source}"
CXX=${CXX:-g++-12} python3 -m tools.classroom prepare --jobs=1 --only="$(cat assigned.txt)"
