"""The hashes that stand for features. Stored models hold them, so they must never change."""

from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

Hashes = NDArray[np.uint64]

ROW_BITS = np.uint64(21)
"""A feature's key is its hash without these low bits, which leaves room for a row's number."""

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)


def hash_string(string: str) -> int:
    return int.from_bytes(blake2b(string.encode(errors="replace"), digest_size=8).digest())


def extend(prefixes: Hashes | np.uint64, items: Hashes) -> Hashes:
    """The hash of each sequence that is a prefix followed by one more item."""
    mixed = (prefixes ^ items) * _MULTIPLIER
    mixed ^= mixed >> _HALF
    mixed *= _MULTIPLIER
    return mixed


def hash_tuples(kind: str, *columns: Hashes) -> Hashes:
    """The hash of each row of some columns. Rows of different kinds get different hashes."""
    hashes = extend(np.uint64(hash_string(kind)), columns[0])
    for column in columns[1:]:
        hashes = extend(hashes, column)
    return hashes
