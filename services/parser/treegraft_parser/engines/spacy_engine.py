"""The default engine: spaCy, with its English annotation converted to Universal Dependencies."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import numpy as np
import spacy
from spacy.attrs import DEP, HEAD, IDX, LENGTH, SENT_START, TAG
from spacy.tokens import Doc

from treegraft_parser.engines.base import Engine, first_line
from treegraft_parser.english.morphology import Inflections, Morphology
from treegraft_parser.english.nodes import link
from treegraft_parser.english.relations import convert
from treegraft_parser.passages import Layout, Passage
from treegraft_shared.errors import FailedPrecondition
from treegraft_shared.sentences import Sentence, Word

CONVERSION = 1
"""Raise this when the same text would give other trees, so that stored models notice."""

_SHOUTING = re.compile(r"\b[A-Z][A-Z']*\b(?:[^A-Za-z]{1,4}[A-Z][A-Z']*\b){2,}")
_LONE_I = re.compile(r"(?<![^\s,.\"(])i(?=[ '])")
_SENTENCE_START = re.compile(r"(?:^|[.!?] )[\"'(]?[a-z]")

Span = Callable[[int, int], tuple[int, int]]


class SpacyEngine(Engine):
    """Runs an English model, or any model whose own labels are Universal Dependencies."""

    def __init__(self, location: str) -> None:
        super().__init__()
        try:
            self.nlp = spacy.load(location, exclude=["ner", "senter"])
        except (ImportError, OSError, ValueError) as error:
            raise FailedPrecondition(
                f"The spaCy model {location} is damaged, or needs a package that is not "
                f"installed ({first_line(error)}).",
                "UNSUPPORTED_MODEL",
            ) from error
        name = f"{self.nlp.meta['lang']}_{self.nlp.meta['name']}"
        self.identity = f"spacy:{name}@{self.nlp.meta['version']}-{CONVERSION}"
        labels = self.nlp.pipe_labels.get("parser", ())
        self._morphology = None
        if "pobj" in labels and self.nlp.lang == "en" and self.nlp.has_pipe("lemmatizer"):
            self._morphology = Morphology(self._inflections())
            # Their work is done on the converted tree, where it is both better and quicker.
            self.nlp.select_pipes(disable=["attribute_ruler", "lemmatizer"])
        elif not {"nsubj", "obj", "case"} <= set(labels):
            raise FailedPrecondition(
                f"The spaCy model {name} does not parse into Universal Dependencies. "
                f"Use --engine stanza:{self.nlp.lang}.",
                "UNSUPPORTED_MODEL",
            )

    def _inflections(self) -> Inflections:
        lookups = self.nlp.get_pipe("lemmatizer").lookups
        lemmas, irregular, suffixes = (
            {
                part: lookups.get_table(table).get(part, ())
                for part in ("noun", "verb", "adj", "adv")
            }
            for table in ("lemma_index", "lemma_exc", "lemma_rules")
        )
        return Inflections(
            {part: set(known) for part, known in lemmas.items()}, irregular, suffixes
        )

    def _parse_passages(self, passages: Sequence[Passage], layout: Layout) -> list[list[Sentence]]:
        if self.nlp.has_pipe("lemmatizer"):
            # Its rules remember every word, in a zone too.
            getattr(self.nlp.get_pipe("lemmatizer"), "cache", {}).clear()
        # Outside a zone, spaCy keeps every word that it has ever seen.
        with self.nlp.memory_zone():
            docs = [self._tokenize(passage.text, layout) for passage in passages]
            parsed = self.nlp.pipe(docs, batch_size=len(docs))
            return [
                list(self.sentences(doc, passage.text, passage.span))
                for doc, passage in zip(parsed, passages, strict=True)
            ]

    def _tokenize(self, text: str, layout: Layout) -> Doc:
        if self._morphology:
            text = _usual_case(text)
        if layout == "tokens":
            doc = Doc(self.nlp.vocab, words=text.split(" "))
        else:
            doc = self.nlp.make_doc(text)
        if layout != "prose":
            starts = np.full((len(doc), 1), -1)
            starts[0] = 1
            doc.from_array([SENT_START], starts.astype(np.uint64))
        return doc

    def sentences(
        self, doc: Doc, text: str, span: Span = lambda start, end: (start, end)
    ) -> Iterator[Sentence]:
        """The sentences of a parsed ``doc``, with their words spelled as in ``text``."""
        strings = self.nlp.vocab.strings
        table = doc.to_array([TAG, DEP, HEAD, IDX, LENGTH, SENT_START])
        tags, labels = ([strings[key] for key in keys] for keys in table[:, :2].T.tolist())
        arcs, starts, lengths, begins = table[:, 2:].astype(np.int64).T.tolist()
        places = [(start, start + length) for start, length in zip(starts, lengths, strict=True)]
        bounds = [0, *(i for i in range(1, len(doc)) if begins[i] == 1), len(doc)]
        for first, stop in pairwise(bounds):
            forms = [text[start:end] for start, end in places[first:stop]]
            spans = [span(start, end) for start, end in places[first:stop]]
            heads = _heads(arcs[first:stop])
            if self._morphology is None:
                yield _as_parsed(doc[first:stop], heads, spans)
                continue
            lower = [form.lower() for form in forms]
            nodes = link(lower, tags[first:stop], heads, labels[first:stop])
            convert(nodes)
            words = []
            for node, form, (start, end) in zip(nodes[1:], forms, spans, strict=True):
                lemma, upos, feats = self._morphology.analyse(node, form)
                head = node.head.index
                words.append(Word(form, lemma, upos, node.tag, feats, head, node.label, start, end))
            yield Sentence(words)


def _heads(arcs: list[int]) -> list[int]:
    """Heads counted from 1, with any word that spaCy left unattached hung from the first root."""
    heads = [i + arc if arc and 0 < i + arc <= len(arcs) else 0 for i, arc in enumerate(arcs, 1)]
    root = heads.index(0) + 1
    return [head or (root if i != root else 0) for i, head in enumerate(heads, 1)]


def _as_parsed(
    tokens: "spacy.tokens.Span", heads: list[int], spans: list[tuple[int, int]]
) -> Sentence:
    words = []
    for token, head, span in zip(tokens, heads, spans, strict=True):
        label = token.dep_.replace("ROOT", "dep") if head else "root"
        tags = (token.pos_, token.tag_, str(token.morph))
        words.append(Word(token.text, token.lemma_, *tags, head, label, *span))
    return Sentence(words)


def _usual_case(text: str) -> str:
    """The text with the capitals that the model knows: it takes a line in capitals for names.

    >>> _usual_case("MY DOG IS BIG. YES, i LOVE THE USA")
    'My dog is big. Yes, I love the usa'
    """

    def calm(run: re.Match[str]) -> str:
        if run.group().count(",") > run.group().count(" ") - 1 or not run.group().isascii():
            return run.group()
        opens = run.start() == 0 or text[max(0, run.start() - 2)] in ".!?"
        return _SENTENCE_START.sub(
            lambda start: start.group().upper() if opens or start.start() else start.group(),
            run.group().lower(),
        )

    return _LONE_I.sub("I", _SHOUTING.sub(calm, text))
