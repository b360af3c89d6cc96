"""For words that a model saw seldom or never, the common words that WordNet puts nearest."""

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache, cached_property

from treegraft_generator.lexicon import Lexicon
from treegraft_generator.wordclasses import OPEN_CLASSES, WORD_CLASSES
from treegraft_generator.wordnet import Synset, WordNet
from treegraft_shared.function_words import FUNCTION_WORDS

COMMON_COUNT = 25  # a word seen this often can lend its contexts
WELL_KNOWN_COUNT = 400  # and one seen this often needs no others
DONORS = 4

_CLASS_OF = {WORD_CLASSES[name].tags[0]: name for name in OPEN_CLASSES}
# Steps up from the word, and down to its donor. Sister nouns are alike; sister verbs are not.
_REACH = {"NOUN": (4, 2), "VERB": (1, 0), "ADJ": (1, 1), "ADV": (0, 0)}
_CONCRETE = frozenset(f"noun.{name}" for name in "animal artifact food person plant".split())


class Thesaurus:
    """Stored as compressed lines of word, class and donors, and unpacked at the first look-up."""

    def __init__(self, data: bytes = b"") -> None:
        self._data = data

    @classmethod
    def build(cls, wordnet: WordNet, lexicon: Lexicon) -> "Thesaurus":
        uses: Counter[tuple[str, str]] = Counter()
        for token, count in zip(lexicon.tokens, lexicon.counts.tolist(), strict=True):
            uses[token.lemma, token.upos] += count
        hypernyms = cache(wordnet.hypernyms)

        def ancestors(sense: Synset, limit: int) -> Iterator[tuple[int, Synset]]:
            layer = [sense]
            for steps in range(limit + 1):
                yield from ((steps, synset) for synset in layer)
                layer = [above for synset in layer for above in hypernyms(synset)]

        below: dict[Synset, list[tuple[int, str, str]]] = defaultdict(list)
        for (lemma, upos), count in uses.items():
            if count >= COMMON_COUNT and upos in _REACH and lemma not in FUNCTION_WORDS:
                for sense in wordnet.senses(lemma, upos)[:1] if lemma.islower() else ():
                    for steps, synset in ancestors(sense, _REACH[upos][1]):
                        below[synset].append((steps, lemma, wordnet.lexname(sense)))

        def donors(lemma: str, upos: str) -> list[str]:
            sense = wordnet.senses(lemma, upos)[0]
            if lemma not in wordnet.lemmas(sense):  # it has a capital there: a name
                return []
            field = wordnet.lexname(sense)
            near = sorted(
                (up + down, -uses[donor, upos], donor)
                for up, synset in ancestors(sense, _REACH[upos][0])
                for down, donor, donor_field in below.get(synset, ())
                if donor != lemma and (donor_field == field or up + down < 2)
            )
            return list(dict.fromkeys(donor for _, _, donor in near))[:DONORS]

        lines = []
        for lemma, upos in wordnet.entries():
            words = lemma.split()
            usable = len(words) == 1 or all(map(lexicon.knows, words))
            if usable and uses[lemma, upos] < WELL_KNOWN_COUNT and (found := donors(lemma, upos)):
                senses = wordnet.senses(lemma, upos)
                flag = "\tconcrete" * (wordnet.lexname(senses[0]) in _CONCRETE)
                lines.append((lemma, -len(senses), f"{_CLASS_OF[upos]}\t{' '.join(found)}{flag}"))
        text = "".join(f"\n{lemma}\t{row}" for lemma, _, row in sorted(lines)) + "\n"
        return cls(zlib.compress(text.encode(), 9))

    def similar(self, word: str) -> dict[str, list[str]]:
        """Donors for each class of a word, the class with the most senses first."""
        return {word_class: donors.split() for word_class, donors, *_ in self._rows(word)}

    def is_concrete(self, word: str) -> bool:
        """Whether it names a thing, a creature or a food, which has much in common with its kin."""
        return any("concrete" in row[2:] for row in self._rows(word))

    def single_words(self) -> list[tuple[str, str]]:
        """Each headword of plain letters, with its class."""
        return re.findall(r"\n([a-z]+)\t(\w+)", self._lines.decode())

    def _rows(self, word: str) -> Iterator[list[str]]:
        key, at = f"\n{word.lower()}\t".encode(errors="replace"), 0
        while (at := self._lines.find(key, at)) >= 0:
            start, at = at + len(key), self._lines.index(b"\n", at + 1)
            yield self._lines[start:at].decode().split("\t")

    @cached_property
    def _lines(self) -> bytes:
        return zlib.decompress(self._data) if self._data else b""

    def to_bytes(self) -> bytes:
        return self._data

    @classmethod
    def from_bytes(cls, data: bytes) -> "Thesaurus":
        return cls(data)
