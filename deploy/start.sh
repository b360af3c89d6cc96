#!/bin/sh
# The image's entry point: start.sh [--in-place] COMMAND...
set -eu

# Kernels are cached for one kind of processor, and the image runs on others than it was built on.
# On x86-64 this asks for AVX2.
case $(uname -m) in
x86_64) : "${NUMBA_CPU_NAME:=x86-64-v3}" ;;
*) : "${NUMBA_CPU_NAME:=generic}" ;;
esac
export NUMBA_CPU_NAME NUMBA_CPU_FEATURES=""

if [ "$1" = --in-place ]; then
    shift
else
    # numba reads no cache that it cannot write, and the root is read-only.
    writable=${TMPDIR:-/tmp}/treegraft-cache
    mkdir -p "$writable"
    cp -R "$TREEGRAFT_CACHE/." "$writable"
    export TREEGRAFT_CACHE="$writable"
fi
exec "$@"
