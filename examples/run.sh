#!/bin/sh
# A tour of the four services on the model-written examples, in a store that it then removes.
set -eu
cd "$(dirname "$0")"
TREEGRAFT_STORE=$(mktemp -d)
export TREEGRAFT_STORE
unset TREEGRAFT_SERVER
trap 'rm -rf "$TREEGRAFT_STORE"' EXIT

step() {
    printf '\n$ treegraft %s\n' "$*"
    treegraft "$@"
}

echo "The first run fetches a parser model and compiles the kernels, which takes a few minutes."
step corpus add essays essays.jsonl
step grammar induce fragments --corpus essays --method bayesian --sweeps 50 --seed 1
step nli train l1 --corpus essays
step worksheet --level A1 --practise umbrella --practise bicycle --l1 es --format html -o "$TREEGRAFT_STORE/sheet.html"
step generate --level A1 --include umbrella
