"""Function-word clusters (thesis §3.4.2): the words of each L1 that stand for an English one."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from treegraft_shared.errors import InvalidArgument
from treegraft_shared.function_words import FUNCTION_WORDS, UNK
from treegraft_shared.languages import l1_code
from treegraft_shared.sentences import Sentence
from treegraft_shared.shapes import plain
from treegraft_shared.spreadsheets import csv_pieces
from treegraft_shared.tables import read_table

COLUMNS = ("l1", "english", "words")
BUILT_IN = Path(__file__).with_name("clusters.csv")

_MARKS = {mark: mark for mark in ",.;:?!"} | dict(
    zip("،、，。；؛：？؟！", ",,,.;;:??!", strict=True)
)


class Cluster(NamedTuple):
    l1: str
    english: tuple[str, ...]
    words: tuple[str, ...]


class Lexicon:
    """The leaf for each word of each language: its cluster's English words, a mark, or UNK.

    English words that share a cluster in every language become one leaf, such as ``a|an``. Where
    the languages disagree, a cluster stands for its first English word.
    """

    def __init__(self, clusters: Sequence[Cluster] = ()) -> None:
        companions: dict[str, dict[str, set[str]]] = {}
        for cluster in clusters:
            known = companions.setdefault(cluster.l1, {})
            known |= {word: set(cluster.english) for word in cluster.english}
        english = {word: word for word in FUNCTION_WORDS}
        for word in english if companions else ():
            shared = set.intersection(*(each.get(word, {word}) for each in companions.values()))
            english[word] = "|".join(sorted(shared))
        self._leaves = {"en": english | _MARKS}
        for cluster in clusters:
            leaves = self._leaves.setdefault(cluster.l1, dict(_MARKS))
            leaves |= dict.fromkeys(cluster.words, english[cluster.english[0]])

    def leaves(self, sentence: Sentence, language: str) -> list[str]:
        known = self._leaves.get(language, _MARKS)
        return [known.get(plain(word.form), UNK) for word in sentence.words]

    def in_english(self, sentence: Sentence, language: str) -> Sentence:
        """The sentence with English words in place of its own, for a shape to be found in."""
        leaves = zip(sentence.words, self.leaves(sentence, language), strict=True)
        return Sentence([word._replace(form=leaf.partition("|")[0]) for word, leaf in leaves])

    def has(self, language: str) -> bool:
        return language in self._leaves

    def translatable(self, fragments: Iterable[str], language: str) -> list[bool]:
        """Whether a language has a word for each leaf of each fragment, and so could show it."""
        missing = set(self._leaves["en"].values())
        missing -= set(self._leaves.get(language, _MARKS).values())
        return [missing.isdisjoint(re.findall(r"[ =]([^\s()=]+)", text)) for text in fragments]


def read_clusters(data: bytes, name: str = "The table of clusters") -> list[Cluster]:
    table = read_table(data, name, COLUMNS)
    clusters = []
    owners: dict[tuple[str, str], tuple[str, ...]] = {}
    for l1, english, words in zip(*map(table.column, COLUMNS), strict=True):
        cluster = Cluster(l1_code(l1), _words(english), _words(words))
        if not (cluster.l1 and cluster.english and cluster.words) or cluster.l1 == "en":
            raise _bad(f"{name}: each row needs an L1, English words and that L1's words", cluster)
        if unknown := sorted(set(cluster.english) - FUNCTION_WORDS):
            raise _bad(f'{name}: "{unknown[0][:40]}" is no English function word', cluster)
        for word in (*cluster.words, *(f"English {word}" for word in cluster.english)):
            if owners.setdefault((cluster.l1, word), cluster.english) != cluster.english:
                raise _bad(f'{name}: "{word[:40]}" is in two clusters', cluster)
        clusters.append(cluster)
    if not clusters:
        raise InvalidArgument(f"{name} has no rows.", "BAD_CLUSTERS")
    return clusters


def write_clusters(clusters: Iterable[Cluster]) -> str:
    rows = [(l1, " ".join(english), " ".join(words)) for l1, english, words in clusters]
    return b"".join(csv_pieces([COLUMNS, *rows])).decode()


@cache
def built_in_clusters() -> list[Cluster]:
    return read_clusters(BUILT_IN.read_bytes(), BUILT_IN.name)


def clusters_for(l1s: Iterable[str], own: Sequence[Cluster] = ()) -> list[Cluster]:
    """These languages' clusters: the user's where there are any, or else the built-in ones."""
    wanted, replaced = set(l1s), {cluster.l1 for cluster in own}
    others = (cluster for cluster in built_in_clusters() if cluster.l1 not in replaced)
    return [cluster for cluster in (*own, *others) if cluster.l1 in wanted]


def _words(cell: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\s,;|]+", plain(cell)))


def _bad(problem: str, cluster: Cluster) -> InvalidArgument:
    row = " ".join((cluster.l1, *cluster.english))[:60]
    return InvalidArgument(f'{problem}. See the row "{row}".', "BAD_CLUSTERS")
