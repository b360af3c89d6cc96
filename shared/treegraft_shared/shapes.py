"""Shapes: DP fragments that may leave things open, and their occurrences in a sentence.

Any DP fragment is a shape, and matches as it does in a grammar. A shape may also hold:

====================================  =============================================================
``...``                               any dependents here, or none
``nsubj|expl``, ``*``, ``ANY``        alternatives in a label or word; any relation; any class
``(AUX lemma=have xpos!=VBD)``        tests of a word: see `FIELDS`, or a feature such as ``Mood``
``(aux has|have)``, ``(aux xpos=MD)`` a dependent whose head passes the tests, whatever is below it
``(!obj)``, ``(!aux xpos=MD)``        the phrase has no such dependent, anywhere
``(obj@thing)``, ``(VERB@verb)``      a name for a whole phrase, or for one word
====================================  =============================================================

A relation without a subtype stands for its subtypes too. Words are compared in lower case;
``*ing`` is any word with that ending, and ``UNK`` any word that is no function word.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple

from treegraft_shared.dependency_form import PHRASE, ROOT, projective_heads
from treegraft_shared.errors import InvalidArgument
from treegraft_shared.function_words import FUNCTION_WORDS, UNK
from treegraft_shared.sentences import Sentence, Word

GAP: Literal["..."] = "..."
HEAD: Literal["head"] = "head"

FIELDS = ("form", "lemma", "upos", "xpos", "deprel", "previous", "next")
"""What a test can read. The last two are the neighbours' forms, or ``-`` if there is none."""

_UPOS = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X"
_RELATIONS = """acl advcl advmod amod appos aux case cc ccomp clf compound conj cop csubj dep det
    discourse dislocated expl fixed flat goeswith iobj list mark nmod nsubj nummod obj obl orphan
    parataxis punct reparandum root vocative xcomp"""
UPOS, RELATIONS = frozenset(_UPOS.split()), frozenset(_RELATIONS.split())
MAX_BRACKETS = 200

_TOKEN = re.compile(r"[()]|[^\s()]+")
_TEST = re.compile(r"([A-Za-z]+)(!?=)(.+)")
_STEPS = {"previous": -1, "next": 1}
_SPELLINGS = {"-lrb-": "(", "-rrb-": ")"}


def plain(form: str) -> str:
    """A word as shapes compare it."""
    return form.lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")


@dataclass(frozen=True)
class Test:
    """That one field of a word has one of these values, or none of them."""

    field: str
    values: frozenset[str]
    negated: bool = False

    @cached_property
    def _endings(self) -> tuple[str, ...]:
        return tuple(value[1:] for value in self.values if value.startswith("*") and value != "*")

    def accepts(self, value: str) -> bool:
        """Whether a word passes, given the value of its field."""
        if self.field == "deprel":
            found = value in self.values or value.partition(":")[0] in self.values
        elif self.field in ("upos", "xpos") or self.field not in FIELDS:
            found = value in self.values
        else:
            word = plain(value)
            found = (
                word in self.values
                or word.endswith(self._endings)
                or (UNK in self.values and word not in FUNCTION_WORDS)
            )
        return found != self.negated


@dataclass(frozen=True)
class Shape:
    """One word, with what is asked of it and of its dependents.

    >>> shape = Shape.parse("(VERB-P ... (aux lemma=have) ... (VERB xpos=VBN) ...)")
    >>> [sorted(test.values) for test in shape.dependents[0].tests]
    [['aux'], ['have']]
    """

    tests: tuple[Test, ...] = ()
    parts: tuple[Shape | Literal["...", "head"], ...] = (GAP, HEAD, GAP)
    """The phrase from left to right: dependents, gaps and, once, the word itself."""
    absent: tuple[Shape, ...] = ()
    """No dependent may match any of these."""
    phrase_name: str = ""
    word_name: str = ""

    @staticmethod
    def parse(brackets: str) -> Shape:
        try:
            return _shape(nest(brackets))
        except _Malformed as problem:
            quoted = " ".join(brackets.split())[:120]
            raise InvalidArgument(f"{problem}, in: {quoted}", "BAD_PATTERN") from None

    @property
    def dependents(self) -> list[Shape]:
        return [part for part in self.parts if isinstance(part, Shape)]

    def walk(self) -> Iterator[Shape]:
        """This word and all that must be below it."""
        yield self
        for dependent in self.dependents:
            yield from dependent.walk()

    def names(self) -> list[str]:
        return [name for s in self.walk() for name in (s.phrase_name, s.word_name) if name]

    def accepts(self, form: str, lemma: str, upos: str, xpos: str, deprel: str = "") -> bool:
        """Whether a word with these fields could stand here. Tests of other fields are passed."""
        known = {"form": form, "lemma": lemma, "upos": upos, "xpos": xpos, "deprel": deprel}
        return all(test.accepts(known[test.field]) for test in self.tests if known.get(test.field))


class Named(NamedTuple):
    """Words ``first`` to ``last``, counted from 1 and both included, and their head."""

    head: int
    first: int
    last: int


@dataclass
class Occurrence:
    """Where a shape lies. Words are counted from 1."""

    head: int
    words: list[int] = field(default_factory=list)
    """The words and neighbours that the shape asks for, but no head that may be any word."""
    named: dict[str, Named] = field(default_factory=dict)


class Searchable:
    """A sentence, arranged once for any number of shapes."""

    def __init__(self, sentence: Sentence) -> None:
        self.words = sentence.words
        heads = projective_heads([word.head for word in self.words])
        self._phrases: list[list[int]] = [[] for _ in range(len(heads) + 1)]
        for number, head in enumerate(heads, 1):
            self._phrases[head].append(number)
            self._phrases[number].append(number)

    def find(self, shape: Shape) -> list[Occurrence]:
        """The leftmost occurrence at each word that heads one."""
        known: dict[tuple[int, int], Occurrence | None] = {}
        found = (self._at(shape, number, known) for number in range(1, len(self.words) + 1))
        return [occurrence for occurrence in found if occurrence]

    def _at(
        self, shape: Shape, number: int, known: dict[tuple[int, int], Occurrence | None]
    ) -> Occurrence | None:
        for test in shape.tests:
            if not test.accepts(self._field(number, test.field)):
                return None
        key = id(shape), number
        if key not in known:
            known[key] = self._below(shape, number, known)
        return known[key]

    def _below(
        self, shape: Shape, number: int, known: dict[tuple[int, int], Occurrence | None]
    ) -> Occurrence | None:
        phrase = self._phrases[number]
        for absent in shape.absent:
            if any(word != number and self._at(absent, word, known) for word in phrase):
                return None
        # For each number of the phrase's words that the parts so far can cover, one way to do it.
        ways: dict[int, list[Occurrence]] = {0: []}
        for part in shape.parts:
            reached: dict[int, list[Occurrence]] = {}
            for place, way in ways.items():
                if part == GAP:
                    while place not in reached:
                        reached[place] = way
                        place += place < len(phrase) and phrase[place] != number
                elif place < len(phrase) and (part == HEAD) == (phrase[place] == number):
                    if not isinstance(part, Shape):
                        reached[place + 1] = way
                    elif found := self._at(part, phrase[place], known):
                        reached[place + 1] = [*way, found]
            ways = reached
        if len(phrase) not in ways:
            return None
        beside = [_STEPS[t.field] for t in shape.tests if t.field in _STEPS and not t.negated]
        is_open = all(test.field == "deprel" for test in shape.tests)
        near = (
            number + step for step in (beside if is_open and shape.dependents else [0, *beside])
        )
        occurrence = Occurrence(number, [n for n in near if 0 < n <= len(self.words)])
        for below in ways[len(phrase)]:
            occurrence.words += below.words
            occurrence.named |= below.named
        if shape.word_name:
            occurrence.named[shape.word_name] = Named(number, number, number)
        if shape.phrase_name:
            edges = self._edge(number, 0), self._edge(number, -1)
            occurrence.named[shape.phrase_name] = Named(number, *edges)
        return occurrence

    def _edge(self, number: int, side: int) -> int:
        while self._phrases[number][side] != number:
            number = self._phrases[number][side]
        return number

    def _field(self, number: int, name: str) -> str:
        if name in Word._fields:
            return str(getattr(self.words[number - 1], name))
        if name not in FIELDS:
            return self.words[number - 1].feature(name)
        neighbour = number + _STEPS[name] - 1
        return self.words[neighbour].form if 0 <= neighbour < len(self.words) else "-"


class _Malformed(Exception):
    pass


class Bracket(NamedTuple):
    label: str
    name: str
    items: list[Bracket | str]


def nest(text: str) -> Bracket:
    if text.count("(") > MAX_BRACKETS:
        raise _Malformed(f"A pattern may have at most {MAX_BRACKETS} brackets")
    tokens = iter(_TOKEN.findall(text))
    stack = [Bracket("", "", [])]
    for token in tokens:
        if token == "(":
            label, _, name = next(tokens, ")").partition("@")
            if label in "()":
                raise _Malformed("A label must follow each opening bracket")
            bracket = Bracket(label, name, [])
            stack[-1].items.append(bracket)
            stack.append(bracket)
        elif token != ")":
            stack[-1].items.append(token)
        elif len(stack) == 1:
            raise _Malformed("There is a closing bracket too many")
        else:
            stack.pop()
    if len(stack) > 1:
        raise _Malformed("A closing bracket is missing")
    if len(stack[0].items) != 1 or isinstance(top := stack[0].items[0], str):
        raise _Malformed("Write one tree in brackets, such as (VERB-P ... (VERB) (obj) ...)")
    return top


def _is_relation(label: str) -> bool:
    return label.lstrip("!")[:1].islower() or label.lstrip("!") == "*"


def _shape(bracket: Bracket) -> Shape:
    if bracket.label == ROOT and len(bracket.items) == 1 and not isinstance(bracket.items[0], str):
        return _shape(bracket.items[0])
    if bracket.label.endswith(PHRASE):
        return _phrase(bracket)
    if not _is_relation(bracket.label):
        return Shape(_label("upos", bracket.label) + _tests(bracket), word_name=bracket.name)
    below = [item for item in bracket.items if not isinstance(item, str)]
    if len(below) > 1 or any(not item.label.endswith(PHRASE) for item in below):
        raise _Malformed(f"({bracket.label}) may hold one phrase, such as (NOUN-P ...), and tests")
    shape = _phrase(below[0]) if below else Shape()
    words = bracket._replace(items=[item for item in bracket.items if isinstance(item, str)])
    tests = _label("deprel", bracket.label.lstrip("!")) + _tests(words) + shape.tests
    return replace(shape, tests=tests, phrase_name=bracket.name or shape.phrase_name)


def _phrase(bracket: Bracket) -> Shape:
    tests = _label("upos", bracket.label.removesuffix(PHRASE))
    if not bracket.items:
        return Shape(tests, phrase_name=bracket.name)
    parts: list[Shape | Literal["...", "head"]] = []
    absent, word_name = [], ""
    for item in bracket.items:
        if item == GAP:
            parts.append(GAP)
        elif isinstance(item, str):
            raise _Malformed(f'"{item}" needs brackets of its own, as in (NOUN {item})')
        elif item.label.startswith("!"):
            absent.append(_shape(item))
        elif _is_relation(item.label):
            parts.append(_shape(item))
        else:
            parts.append(HEAD)
            tests += _label("upos", item.label) + _tests(item)
            word_name = item.name
    if parts.count(HEAD) != 1:
        raise _Malformed(f"({bracket.label}) needs exactly one head word, such as (NOUN) or (ANY)")
    return Shape(tuple(dict.fromkeys(tests)), tuple(parts), tuple(absent), bracket.name, word_name)


def _label(field: str, label: str) -> tuple[Test, ...]:
    if label in ("*", "ANY"):
        return ()
    known, kind = (UPOS, "part of speech") if field == "upos" else (RELATIONS, "relation")
    for value in label.split("|"):
        if value.partition(":")[0] not in known:
            raise _Malformed(f'"{value}" is no {kind} of Universal Dependencies')
    return (Test(field, frozenset(label.split("|"))),)


def _tests(bracket: Bracket) -> tuple[Test, ...]:
    tests = []
    for item in bracket.items:
        if not isinstance(item, str):
            raise _Malformed(f"({bracket.label}) is one word; a phrase is ({bracket.label}-P ...)")
        written = _TEST.fullmatch(item)
        name, sign, listed = written.groups() if written else ("form", "=", item)
        if name not in FIELDS and not name[0].isupper():
            raise _Malformed(f'"{name}" is none of {", ".join(FIELDS)}, and no feature')
        values = listed.split("|")
        if name in ("form", "lemma", "previous", "next"):
            values = [v if v == UNK else _SPELLINGS.get(plain(v), plain(v)) for v in values]
        tests.append(Test(name, frozenset(values), sign == "!="))
    return tuple(tests)
