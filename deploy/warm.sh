#!/bin/sh
# Use each part once, so that the image holds the parser's model and compiled kernels.
set -eu
cd "$(dirname "$0")/../examples"
TREEGRAFT_STORE=$(mktemp -d)
export TREEGRAFT_STORE
trap 'rm -rf "$TREEGRAFT_STORE"' EXIT

treegraft corpus add essays essays.jsonl
treegraft splits learn splits --corpus essays --rounds 1
treegraft grammar induce dop --corpus essays --method double-dop --representation bps
treegraft grammar count --corpus essays --grammar dop --top 3
treegraft transfer discover habits --corpus essays
treegraft nli train syntax --corpus essays --preset syntax-only
treegraft nli predict syntax essays.jsonl --where author=w01 --evidence 1
treegraft generator train school --corpus essays --where l1=en
sh run.sh
