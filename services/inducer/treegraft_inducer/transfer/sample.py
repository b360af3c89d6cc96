"""A run's sentences, in one form for every language: DP trees over English function words."""

from array import array
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from treegraft_inducer.transfer.clusters import Lexicon
from treegraft_shared.dependency_form import add_dependency_tree, projective_heads
from treegraft_shared.errors import FailedPrecondition
from treegraft_shared.function_words import UNK
from treegraft_shared.languages import l1_name
from treegraft_shared.sentences import Sentence
from treegraft_shared.shapes import RELATIONS, UPOS
from treegraft_shared.trees import Int32Array, Treebank, TreebankBuilder

ENGLISH = "en"
MIN_WORDS, MAX_WORDS = 2, 40
"""Of a sentence, punctuation aside. Longer ones are mostly run together (thesis §3.3.1)."""
TREEBANK_BLOCK = 10
"""A treebank names no writers, so each run of this many sentences stands for one."""
_FOREIGN_LABELS = 0.03


class Group(NamedTuple):
    source: str
    """Learners' English ("learner"), native English ("native"), or a treebank ("l1")."""
    l1: str

    @property
    def label(self) -> str:
        name = l1_name(self.l1)
        labels = {"learner": f"{name} speakers' English", "native": "Native English"}
        return labels.get(self.source, f"{name} treebank")

    @property
    def in_prose(self) -> str:
        """The label as it stands inside a sentence."""
        return {"native": "native English", "l1": f"the {self.label}"}.get(self.source, self.label)

    @property
    def language(self) -> str:
        return self.l1 if self.source == "l1" else ENGLISH


class Text(NamedTuple):
    group: Group
    writer: str
    factors: Mapping[str, str]
    """Its value in each column that comparisons are made within."""
    sentences: Sequence[Sentence]
    origin: tuple[int, int] = (0, 0)
    """Its corpus's number, and its row there."""


class Factor(NamedTuple):
    values: list[str]
    codes: Int32Array
    """[sentence]"""


class Words(NamedTuple):
    """All words in order. Labels are indices into `symbols`, whose first is UNK."""

    symbols: list[str]
    sentence: Int32Array
    head: Int32Array
    """An index into these arrays, or −1."""
    relation: Int32Array
    upos: Int32Array
    xpos: Int32Array
    leaf: Int32Array


@dataclass(frozen=True, eq=False)
class Sample:
    """The arrays have an element for each sentence."""

    groups: list[Group]
    group: Int32Array
    writers: list[str]
    writer: Int32Array
    factors: dict[str, Factor]
    lengths: Int32Array
    origins: Int32Array
    """Rows of (corpus, row, place in the text)."""
    trees: Treebank
    words: Words
    lexicon: Lexicon
    skipped: int

    def __len__(self) -> int:
        return len(self.group)

    def numbers(self, source: str) -> list[int]:
        return [number for number, group in enumerate(self.groups) if group.source == source]

    def number(self, source: str, l1: str) -> int | None:
        return self.groups.index(Group(source, l1)) if (source, l1) in self.groups else None


class _Interned(dict):  # type: ignore[type-arg]
    def __missing__(self, key: object) -> int:
        self[key] = len(self)
        return len(self) - 1


def read_sample(texts: Iterable[Text], factors: Sequence[str], lexicon: Lexicon) -> Sample:
    groups, writers, symbols = _Interned(), _Interned(), _Interned({UNK: 0})
    values = [_Interned() for _ in factors]
    sentence_rows, word_rows = array("i"), array("i")
    builder, skipped = TreebankBuilder(), 0
    seen: Counter[Group] = Counter()
    labels: dict[Group, Counter[tuple[str, str]]] = {}
    for text in texts:
        codes = [known[text.factors[name]] for name, known in zip(factors, values, strict=True)]
        for place, given in enumerate(text.sentences):
            labels.setdefault(text.group, Counter()).update((w.upos, w.deprel) for w in given.words)
            length = sum(word.upos != "PUNCT" for word in given.words)
            if not MIN_WORDS <= length <= MAX_WORDS or not given.has_dependencies:
                skipped += 1
                continue
            is_treebank = text.group.source == "l1"
            name = str(seen[text.group] // TREEBANK_BLOCK) if is_treebank else text.writer
            seen[text.group] += 1
            sentence = _universal(given)
            leaves = lexicon.leaves(sentence, text.group.language)
            number, first = len(builder), len(word_rows) // 6
            for word, leaf in zip(sentence.words, leaves, strict=True):
                word_rows.extend((number, first + word.head - 1 if word.head else -1))
                word_rows.extend(
                    map(symbols.__getitem__, (word.deprel, word.upos, word.xpos, leaf))
                )
            add_dependency_tree(builder, sentence, leaves)
            writer = writers[f"{text.group.source} {text.group.l1} {name}"]
            sentence_rows.extend((groups[text.group], writer, length, *text.origin, place, *codes))
    for group, counts in labels.items():
        _check_scheme(group, counts)
    columns = np.array(sentence_rows, np.int32).reshape(-1, 6 + len(factors)).T
    return Sample(
        groups=list(groups),
        group=columns[0],
        writers=list(writers),
        writer=columns[1],
        factors={
            n: Factor(list(v), c) for n, v, c in zip(factors, values, columns[6:], strict=True)
        },
        lengths=columns[2],
        origins=columns[3:6].T,
        trees=builder.build(),
        words=Words(list(symbols), *np.array(word_rows, np.int32).reshape(-1, 6).T.copy()),
        lexicon=lexicon,
        skipped=skipped,
    )


def _universal(sentence: Sentence) -> Sentence:
    """Without crossing arcs, and without subtypes, which differ from treebank to treebank."""
    heads = projective_heads([word.head for word in sentence.words])
    words = []
    for word, head in zip(sentence.words, heads, strict=True):
        relation = word.deprel.partition(":")[0]
        relation = relation if relation in RELATIONS else "dep"
        upos = word.upos if word.upos in UPOS else "X"
        words.append(word._replace(head=head, deprel=relation, upos=upos))
    return Sentence(words)


def _check_scheme(group: Group, counts: Counter[tuple[str, str]]) -> None:
    foreign: Counter[str] = Counter()
    for (upos, relation), count in counts.items():
        if relation.partition(":")[0] not in RELATIONS:
            foreign[relation or "no relation"] += count
        elif upos not in UPOS:
            foreign[upos or "no part of speech"] += count
    if foreign.total() > _FOREIGN_LABELS * counts.total():
        examples = ", ".join(label[:20] for label, _ in foreign.most_common(4))
        remedy = (
            "Convert it, or leave out its --native: patterns can still be found in the learners' "
            "English, but not traced to the L1."
            if group.source == "l1"
            else "Add the texts without their trees, so that they are parsed."
        )
        raise FailedPrecondition(
            f"The {group.label} is not in Universal Dependencies 2: "
            f"{foreign.total() / counts.total():.0%} of its words have other labels ({examples}), "
            f"so its trees cannot be compared. {remedy}",
            "NOT_UNIVERSAL_DEPENDENCIES",
        )
