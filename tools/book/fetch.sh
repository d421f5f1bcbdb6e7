#!/bin/sh
# Usage: fetch.sh FOLDER
# Puts the book's generator there, unless it is there already.
set -eu

wanted=$(cat tools/book/environment.yml "$0" | cksum)
[ "$(cat "$1/fetched" 2>/dev/null)" != "$wanted" ] || exit 0

conda=$(command -v micromamba || command -v mamba || command -v conda) || {
  echo "make book fetches its generator with micromamba, mamba or conda: install one, and run it again." >&2
  exit 1
}
echo "Fetching the book's generator into $1, which happens once ..."
mkdir -p "$1"
folder=$(cd "$1" && pwd)
rm -rf "$folder/env" "$folder/fetched"
"$conda" env create --quiet --yes --prefix "$folder/env" --file tools/book/environment.yml

# The theme would load these two from another host: the diagrams, and search in a book on disk.
cd "$folder"
mkdir -p scripts
unpack() {
  archive=$(PATH="$folder/env/bin:$PATH" npm pack --silent "$1")
  tar -xzOf "$archive" "package/$2" >"scripts/${1%@*}.js"
  tar -xzOf "$archive" package/LICENSE >"scripts/${1%@*}.license.txt"
  rm "$archive"
}
unpack mermaid@11.17.2 dist/mermaid.min.js
unpack iframe-worker@1.0.4 shim/index.js
echo "$wanted" >fetched
