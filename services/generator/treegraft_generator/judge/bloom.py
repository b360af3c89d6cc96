"""A Bloom filter over 64-bit keys. It can say whether it holds a key, but cannot list any."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Keys = NDArray[np.uint64]


def mix(keys: Keys) -> Keys:
    """The finaliser of SplitMix64. Stored filters depend on it."""
    keys = (keys ^ (keys >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ (keys >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return keys ^ (keys >> np.uint64(31))


class BloomFilter(NamedTuple):
    bits: NDArray[np.uint8]
    probes: int

    @classmethod
    def of(cls, keys: Keys, probes: int) -> "BloomFilter":
        """A filter with half of its bits set, so that it wrongly holds one key in 2**probes."""
        keys = np.unique(keys)
        flags = np.zeros((int(len(keys) * probes / np.log(2)) // 8 + 64) * 8, bool)
        for part in np.array_split(keys, len(keys) // 200_000 + 1):
            flags[_places(part, probes, len(flags))] = True
        return cls(np.packbits(flags, bitorder="little"), probes)

    def holds(self, keys: Keys) -> NDArray[np.bool_]:
        places = _places(keys, self.probes, len(self.bits) * 8)
        return np.asarray((self.bits[places >> 3] >> (places & 7) & 1).all(axis=0))


def _places(keys: Keys, probes: int, size: int) -> NDArray[np.int64]:
    first = mix(keys)
    hashes = first + np.arange(probes, dtype=np.uint64)[:, None] * mix(first)
    return (hashes % np.uint64(size)).astype(np.int64)
