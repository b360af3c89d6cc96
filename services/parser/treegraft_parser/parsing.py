"""Giving texts their sentences, and sentences their messages."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby

from treegraft.v1 import parser_pb2 as pb
from treegraft_parser.engines import load_engine
from treegraft_parser.engines.base import Parsed
from treegraft_parser.intake import Entry
from treegraft_shared.brackets import write_brackets
from treegraft_shared.views import View

BATCH_CHARACTERS = 30_000
"""Workers end up to one batch apart, and each batch costs a few calls to the store."""
_BATCH_TEXTS = 1000


def batches(entries: Iterable[Entry]) -> Iterator[list[Entry]]:
    """Runs of texts that take about a second to parse, and are all parsed or all not."""
    for _, alike in groupby(entries, key=lambda entry: entry.sentences is None):
        batch, size = [], 0
        for entry in alike:
            batch.append(entry)
            size += len(entry.text)
            if size >= BATCH_CHARACTERS or len(batch) >= _BATCH_TEXTS:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch


def parse_entries(entries: Iterable[Entry], parser: str) -> Iterator[Parsed]:
    """The engine is loaded only if a text needs it."""
    for (is_parsed, layout), alike in groupby(
        entries, lambda e: (e.sentences is not None, e.layout)
    ):
        if is_parsed:
            yield from (Parsed(entry.sentences or [], 0) for entry in alike)
        else:
            texts = (entry.text for entry in alike)
            yield from load_engine(parser).parse_counting_cuts(texts, layout or "prose")


def parsed_texts(
    documents: Sequence[Parsed], views: Iterable[View], rows: Sequence[int] = ()
) -> list[pb.ParsedText]:
    """Each text's message, with its trees. ``rows`` are the texts' rows in the views, rising."""
    rows = rows or range(len(documents))
    messages = []
    for sentences, cuts in documents:
        message = pb.ParsedText(cuts=cuts)
        for sentence in sentences:
            add_word = message.sentences.add(text=sentence.text).words.add
            for form, lemma, upos, xpos, feats, head, deprel, start, end in sentence.words:
                add_word(
                    form=form, lemma=lemma, upos=upos, xpos=xpos, feats=feats,
                    head=head, deprel=deprel, start=start, end=end,
                )  # fmt: skip
        messages.append(message)
    for view in views if rows else ():
        first, stop = view.rows.searchsorted([rows[0], rows[-1] + 1])
        places = zip(
            view.rows[first:stop].tolist(), view.sentences[first:stop].tolist(), strict=True
        )
        trees = dict(zip(places, write_brackets(view.trees.slice(first, stop)), strict=True))
        for row, message in zip(rows, messages, strict=True):
            for place, parsed in enumerate(message.sentences):
                parsed.trees.append(trees.get((row, place), ""))
    return messages


def describe(message: pb.ParsedText | pb.CorpusText, columns: Mapping[str, str]) -> None:
    """Give a message its text's id, wording and other columns."""
    message.id, message.text = columns["id"], columns["text"]
    message.columns.update({k: v for k, v in columns.items() if k not in ("id", "text")})
