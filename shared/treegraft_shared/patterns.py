"""Patterns: grammar points and transfer errors, written in YAML and found in parsed sentences.

A file is a list of patterns::

    - name: dropped-subject
      title: Missing subject
      kind: error
      l1s: [es, pt]
      explanation: Spanish can leave the subject out, but English needs one.
      match: (root (ADJ-P (cop@verb is) ... (ADJ) ...))
      correct: [insert "it" before verb]
      rewrites:
        - from: (root (ADJ-P (nsubj@subject it) (cop is) ... (ADJ) ...))
          edits: [delete subject]

`treegraft_shared.shapes` describes the trees, and `treegraft_shared.edits` the edits.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import yaml

from treegraft_shared.edits import Edit
from treegraft_shared.errors import InvalidArgument
from treegraft_shared.sentences import Sentence
from treegraft_shared.shapes import Occurrence, Searchable, Shape

KINDS = ("grammar", "error", "overuse", "underuse")
MAX_CHARACTERS = 1_000_000
_MAX_DEPTH = 8
_TEXTS = "name title kind description explanation level example mistake source".split()
_KEYS = (*_TEXTS, "l1s", "explanations", "words", "match", "correct", "rewrites", "practise")
_NAME = re.compile(r"[a-z0-9][a-z0-9-]{0,79}")


class Rewrite(NamedTuple):
    """Turns right English that has a shape into the learner's form."""

    shape: Shape
    edits: tuple[Edit, ...]


class Match(NamedTuple):
    """A pattern in a sentence. Offsets are those of the sentence's words."""

    pattern: "Pattern"
    occurrence: Occurrence
    start: int
    end: int
    spans: tuple[tuple[int, int], ...]
    """The runs of words to highlight: those with names, or else all that the shape spells out."""


@dataclass(frozen=True, eq=False)
class Pattern:
    name: str
    title: str = ""
    kind: str = "grammar"
    description: str = ""
    """What the form is, in plain words."""
    explanation: str = ""
    """One line for a learner. `explain` prefers that of the learner's L1."""
    explanations: Mapping[str, str] = field(default_factory=dict)
    l1s: tuple[str, ...] = ()
    level: str = ""
    example: str = ""
    """A sentence of right English that shows the point, or that a rewrite applies to."""
    mistake: str = ""
    """The example in the learner's form."""
    source: str = ""
    shapes: tuple[Shape, ...] = ()
    """The alternatives under ``match``. For an error they describe the learner's form."""
    correction: tuple[Edit, ...] = ()
    """Turns a match into right English."""
    rewrites: tuple[Rewrite, ...] = ()
    practise: tuple[str, ...] = ()
    """The patterns to practise instead of an overused one."""
    written: Mapping[str, Any] = field(default_factory=dict)
    """The mapping that this was read from."""

    @property
    def right_shapes(self) -> tuple[Shape, ...]:
        """What a generated sentence must show to practise this. Never an error's own form."""
        return tuple(r.shape for r in self.rewrites) if self.kind == "error" else self.shapes

    def explain(self, l1: str = "") -> str:
        return self.explanations.get(l1) or self.explanation or self.description

    def find(self, sentence: Sentence | Searchable) -> list[Match]:
        """Each occurrence, from left to right. What two alternatives both find counts once."""
        searchable = sentence if isinstance(sentence, Searchable) else Searchable(sentence)
        by_head: dict[int, Occurrence] = {}
        for shape in self.shapes:
            earlier = [each.named.items() for each in by_head.values()]
            for occurrence in searchable.find(shape):
                named = occurrence.named.items()
                if not (named and any(named <= other for other in earlier)):
                    by_head.setdefault(occurrence.head, occurrence)
        return [self._match(searchable, by_head[head]) for head in sorted(by_head)]

    def _match(self, sentence: Searchable, occurrence: Occurrence) -> Match:
        named = {n for x in occurrence.named.values() for n in range(x.first, x.last + 1)}
        shown = named or set(occurrence.words)
        spans: list[tuple[int, int]] = []
        for number in sorted(shown):
            word = sentence.words[number - 1]
            spans.append((spans.pop()[0] if number - 1 in shown else word.start, word.end))
        return Match(self, occurrence, spans[0][0], spans[-1][1], tuple(spans))

    def to_yaml(self) -> str:
        return yaml.safe_dump(dict(self.written), sort_keys=False, allow_unicode=True, width=1000)


def find_patterns(patterns: Iterable[Pattern], sentence: Sentence) -> list[Match]:
    """The occurrences of all these patterns, from left to right."""
    searchable = Searchable(sentence)
    matches = [match for pattern in patterns for match in pattern.find(searchable)]
    return sorted(matches, key=lambda match: (match.start, match.end))


def read_patterns(text: str, *, source: str = "The pattern") -> list[Pattern]:
    """The patterns of a YAML document: a list of them, or one.

    >>> read_patterns("{name: there-is, match: (VERB-P ... (expl there) ... (VERB) ...)}")[0].title
    'There is'
    """
    patterns = [pattern_from(written, source=source) for written in read_mappings(text, source)]
    names: set[str] = set()
    for pattern in patterns:
        if pattern.name in names:
            raise _bad(f'{source}: two patterns are named "{pattern.name}".')
        names.add(pattern.name)
    return patterns


def read_mappings(text: str, source: str) -> list[dict[str, Any]]:
    """A YAML document's patterns, unchecked. Every value is text, so *no* and *on* are words."""
    if len(text) > MAX_CHARACTERS:
        raise _bad(f"{source} is longer than {MAX_CHARACTERS:,} characters.")
    try:
        _check_structure(text, source)
        documents = list(yaml.load_all(text, yaml.CBaseLoader))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise _bad(
            f"{source}, line {line} is not YAML: {error.problem}. Use plain spaces, not tabs, and "
            "put text in quotes if it holds a colon or starts with a mark."
        ) from None
    except yaml.YAMLError as error:
        raise _bad(f"{source} is not YAML: {' '.join(str(error).split())}") from None
    items = [item for d in documents if d for item in (d if isinstance(d, list) else [d])]
    if not items or not all(isinstance(item, dict) for item in items):
        raise _bad(f'{source} holds no pattern. A pattern has lines such as "name:" and "match:".')
    return [{key.lower(): value for key, value in item.items()} for item in items]


def _check_structure(text: str, source: str) -> None:
    """Refuse aliases and deep nesting, which cost time, and repeated keys, which lose text."""
    open_nodes: list[list[str] | None] = []
    for event in yaml.parse(text, yaml.CBaseLoader):
        where = f"{source}, line {event.start_mark.line + 1}"  # type: ignore[union-attr]
        if isinstance(event, yaml.AliasEvent) or len(open_nodes) > _MAX_DEPTH:
            raise _bad(f"{where}: a pattern has no aliases and no deep nesting.")
        if isinstance(event, yaml.NodeEvent) and open_nodes and open_nodes[-1] is not None:
            items, value = open_nodes[-1], getattr(event, "value", "").lower()
            if len(items) % 2 == 0 and (value in items[::2] or len(items) > 200):
                raise _bad(f'{where}: "{value}" is given twice, or there are over 100 keys.')
            items.append(value)
        if isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append([] if isinstance(event, yaml.MappingStartEvent) else None)
        elif isinstance(event, yaml.CollectionEndEvent):
            open_nodes.pop()


def pattern_from(written: Mapping[str, Any], *, source: str = "The pattern") -> Pattern:
    """Check and compile one pattern."""
    try:
        return _pattern(written)
    except InvalidArgument as error:
        name = written.get("name")
        where = f'{source}, "{name[:80]}"' if name and isinstance(name, str) else source
        raise _bad(f"{where}: {error.message}") from None


def _pattern(written: Mapping[str, Any]) -> Pattern:
    if unknown := [key for key in written if key not in _KEYS]:
        raise _bad(f'There is no key "{unknown[0]}". The keys are: {", ".join(_KEYS)}.')
    texts = {key: _text(written[key], key) for key in _TEXTS if written.get(key)}
    if not _NAME.fullmatch(texts.get("name", "")):
        raise _bad("Give it a name of lower-case letters, digits and hyphens.")
    texts.setdefault("title", texts["name"].replace("-", " ").capitalize())
    texts["kind"] = texts.get("kind", "error" if written.get("rewrites") else "grammar").lower()
    if texts["kind"] not in KINDS:
        raise _bad(f"Its kind must be one of: {', '.join(KINDS)}.")
    words = {
        k: "|".join(v.replace(",", " ").split()) for k, v in _texts_by_key(written, "words").items()
    }
    shapes = tuple(_shape(text, words) for text in _texts(written, "match"))
    rewrites = tuple(_rewrite(item, words) for item in _listed(written.get("rewrites")))
    if not shapes and not rewrites:
        raise _bad('It needs a tree under "match", or "rewrites".')
    if rewrites and texts["kind"] != "error":
        raise _bad('Only an error has rewrites. Write "kind: error", or remove them.')
    shared_names = set.intersection(*(set(s.names()) for s in shapes)) if shapes else set()
    return Pattern(
        **texts,  # type: ignore[arg-type]
        explanations=_texts_by_key(written, "explanations"),
        l1s=tuple(_texts(written, "l1s")),
        shapes=shapes,
        correction=tuple(Edit.parse(line, shared_names) for line in _texts(written, "correct")),
        rewrites=rewrites,
        practise=tuple(_texts(written, "practise")),
        written=written,
    )


def _shape(text: str, words: Mapping[str, str]) -> Shape:
    def listed(reference: re.Match[str]) -> str:
        if reference[1] not in words:
            raise _bad(f'There is no list "{reference[1]}" under "words".')
        return words[reference[1]]

    return Shape.parse(re.sub(r"\$([a-z][\w-]*)", listed, text))


def _rewrite(written: object, words: Mapping[str, str]) -> Rewrite:
    if not isinstance(written, dict) or set(written) != {"from", "edits"} or not written["edits"]:
        raise _bad('A rewrite has a tree of right English under "from", and a list of "edits".')
    shape = _shape(_text(written["from"], "from"), words)
    edits = (Edit.parse(line, shape.names()) for line in _texts(written, "edits"))
    return Rewrite(shape, tuple(edits))


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [value] if value else []


def _text(value: object, key: str) -> str:
    if not isinstance(value, str):
        raise _bad(f'"{key}" takes text. Put it in quotes if it holds a colon.')
    return " ".join(value.split())


def _texts(written: Mapping[str, Any], key: str) -> list[str]:
    return [_text(value, key) for value in _listed(written.get(key))]


def _texts_by_key(written: Mapping[str, Any], key: str) -> dict[str, str]:
    mapping = written.get(key) or {}
    if not isinstance(mapping, dict):
        raise _bad(f'"{key}" takes lines of the form "key: text".')
    return {name: " ".join(_texts(mapping, name)) for name in mapping}


def _bad(message: str) -> InvalidArgument:
    return InvalidArgument(message, "BAD_PATTERN")
