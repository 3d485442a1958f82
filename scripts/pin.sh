#!/bin/sh
# Write the requirements files from pyproject.toml. Needs uv. Versions stay as they are; pass --upgrade to move them.
set -eu
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
pin() { uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate pyproject.toml "$@"; }

# Everything is resolved together first, so that the files agree on what they share.
cat requirements*.txt >"$work/all.txt"
pin --all-extras --group dev --output-file "$work/all.txt" "$@"
pin --constraints "$work/all.txt" --output-file "$work/base.txt"
cp "$work/base.txt" requirements.txt
for part in group=dev extra=mysql extra=ocr extra=feeds; do
    name=${part#*=}
    pin "--$part" --constraints "$work/all.txt" --output-file "$work/$name.txt"
    grep -vxFf requirements.txt "$work/$name.txt" >"requirements-$name.txt"
done
