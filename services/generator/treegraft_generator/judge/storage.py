"""A judge as one safetensors file: matrices in 8 bits, and a JSON header for the rest."""

import json
import zlib
from collections.abc import Sequence

import numpy as np
import safetensors.numpy

from treegraft_generator.judge.bloom import BloomFilter
from treegraft_generator.judge.features import EVIDENCE_FEATURES, NETWORK_FEATURES, Matrix
from treegraft_generator.judge.network import Network
from treegraft_generator.judge.ngrams import Evidence
from treegraft_generator.judge.wordtable import WordTable
from treegraft_shared.errors import FailedPrecondition

FORMAT = 1
_ALL_FEATURES = EVIDENCE_FEATURES + NETWORK_FEATURES


def dump(
    table: WordTable,
    network: Network,
    evidence: Sequence[Evidence],
    screening_weights: Matrix,
    weights: Matrix,
) -> bytes:
    header = {
        "format": FORMAT,
        "words": table.words,
        "counts": table.counts.tolist(),
        "probes": [[bloom.probes for bloom in body] for body in evidence],
        "screening": dict(zip(EVIDENCE_FEATURES, screening_weights.tolist(), strict=True)),
        "verdict": dict(zip(_ALL_FEATURES, weights.tolist(), strict=True)),
    }
    arrays = {"header": np.frombuffer(zlib.compress(json.dumps(header).encode(), 9), np.uint8)}
    for name, values in network._asdict().items():
        if values.ndim == 2:
            scale = np.abs(values).max(axis=1, keepdims=True) / 127 + np.float32(1e-12)
            arrays[f"{name}.scale"] = scale
            values = np.rint(values / scale).astype(np.int8)
        arrays[name] = values
    for number, body in enumerate(evidence):
        arrays |= {f"{kind}.{number}": bloom.bits for kind, bloom in body._asdict().items()}
    return safetensors.numpy.save(arrays)


def load(data: bytes) -> tuple[WordTable, Network, tuple[Evidence, ...], Matrix, Matrix]:
    arrays = safetensors.numpy.load(data)
    header = json.loads(zlib.decompress(arrays["header"].tobytes()))
    if header["format"] > FORMAT:
        raise FailedPrecondition("This judge was made by a later Treegraft. Upgrade to open it.")
    network = Network(*(arrays[name] * arrays.get(f"{name}.scale", 1) for name in Network._fields))
    evidence = tuple(
        Evidence(
            BloomFilter(arrays[f"ngrams.{number}"], ngram_probes),
            BloomFilter(arrays[f"sentences.{number}"], sentence_probes),
        )
        for number, (ngram_probes, sentence_probes) in enumerate(header["probes"])
    )
    table = WordTable(header["words"], header["counts"])
    return table, network, evidence, *read_weights(header)


def read_weights(named: dict[str, dict[str, float]]) -> tuple[Matrix, Matrix]:
    """Weights are stored by name, so a feature added later has none in an older judge."""
    return (
        np.array([named["screening"].get(name, 0.0) for name in EVIDENCE_FEATURES]),
        np.array([named["verdict"].get(name, 0.0) for name in _ALL_FEATURES]),
    )
