"""A trained generator, loaded from its artifact."""

import hashlib
import json
import zlib
from functools import cached_property
from typing import TYPE_CHECKING

from treegraft_generator.grammar.pruning import Distribution, prune
from treegraft_generator.judge import Judge
from treegraft_generator.lexicon import Lexicon
from treegraft_generator.spinedep.compiled import compiled_grammar
from treegraft_generator.spinedep.counts import Counts
from treegraft_generator.spinedep.smoothing import Grammar
from treegraft_generator.symbols import Symbols
from treegraft_generator.thesaurus import Thesaurus
from treegraft_shared.artifacts import Artifact
from treegraft_shared.kernels import BoolArray
from treegraft_shared.loaded import Cache

if TYPE_CHECKING:
    from treegraft_generator.real import RealSentences

COUNTS, LEXICON, FEATURES = "counts.xz", "lexicon.zlib", "features.zlib"
JUDGE, THESAURUS = "judge.safetensors", "thesaurus.zlib"
REAL = "real.safetensors"

# Shared by all models, since each distribution of a large one takes some 14 MB.
_distributions: Cache[Distribution] = Cache("vocabularies", 5)


class Model:
    """Each part is read when it is first needed."""

    def __init__(self, artifact: Artifact) -> None:
        self.artifact, self.name = artifact, artifact.pinned
        self._digest = str(artifact.manifest["files"][COUNTS]["sha256"])

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon.from_bytes(self.artifact.read(LEXICON))

    @cached_property
    def features(self) -> list[str]:
        """Each token's features, as CoNLL-U spells them."""
        return list(json.loads(zlib.decompress(self.artifact.read(FEATURES))))

    @cached_property
    def judge(self) -> Judge:
        return Judge.from_bytes(self.artifact.read(JUDGE))

    @cached_property
    def thesaurus(self) -> Thesaurus:
        return Thesaurus.from_bytes(self.artifact.read(THESAURUS))

    @cached_property
    def grammar(self) -> Grammar:
        return compiled_grammar(self._digest, lambda: self.artifact.read(COUNTS))

    @cached_property
    def symbols(self) -> Symbols:
        return Symbols(self.grammar, self.lexicon)

    @cached_property
    def real(self) -> "RealSentences | None":
        """The sentences of its own texts, unless it holds counts only."""
        if REAL not in self.artifact.files:
            return None
        from treegraft_generator.real import RealSentences

        return RealSentences(self.artifact.read(REAL))

    def counts(self) -> Counts:
        return Counts.from_bytes(self.artifact.read(COUNTS))

    def distribution(self, allowed: BoolArray) -> Distribution:
        """The distribution of its sentences of allowed symbols."""
        store = self.artifact.store
        key = (store and store.project, self._digest, hashlib.sha256(allowed.tobytes()).digest())
        return _distributions.get(key, lambda: prune(self.grammar.rules, allowed))
