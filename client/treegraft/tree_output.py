"""What `parse` and `corpus export` share: the options of a view, and the formats of trees."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Annotated, Literal

import typer

from treegraft.connection import read_file, write_file
from treegraft.terminal import printable, say
from treegraft.v1.parser_pb2 import ParsedSentence, ParsedText, ViewSpec
from treegraft_shared.function_words import UNK

_LEAF = re.compile(r"([^ ()]+)\)")

Format = Literal["conllu", "penn", "tree", "svg"]

To = Annotated[
    Format | None,
    typer.Option(help="By default conllu, or penn with any option of a view. tree and svg draw."),
]
Output = Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE")]
Representation = Annotated[
    str,
    typer.Option(
        metavar="bp|bps|km|dp|dpa|penn|given", help="By default penn, and dp for drawings."
    ),
]
Unk = Annotated[
    str,
    typer.Option(metavar="none|function-words|signatures|threshold", help="Which words to hide."),
]
KeepWords = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="The words that UNKing keeps, as text or a table."),
]
MinCount = Annotated[
    int,
    typer.Option(min=0, max=10**9, help="signatures and threshold hide rarer words. By default 2."),
]
ClausesOnly = Annotated[bool, typer.Option("--clauses-only", help="Leave out sentence fragments.")]
MaxWords = Annotated[int, typer.Option(min=0, max=10**9, help="Leave out longer sentences.")]
MergeNames = Annotated[bool, typer.Option("--merge-names", help="Keep one word of each name.")]
Splits = Annotated[str, typer.Option(metavar="NAME", help="For bps: learned split symbols.")]


def choose_views(
    to: Format | None, spec: ViewSpec, keep_words: Path | None
) -> tuple[Format, list[ViewSpec]]:
    if keep_words:
        words = _listed_words(keep_words)
        if not words:
            raise typer.BadParameter(f"{keep_words} has no words.")
        spec.kept_words.extend(words)
        spec.unk = spec.unk or "function-words"
    is_plain = spec.unk in ("", "none") and not {f.name for f, _ in spec.ListFields()} - {"unk"}
    to = to or ("conllu" if is_plain else "penn")
    if not spec.representation and (spec.splits or to == "penn"):
        spec.representation = "bps" if spec.splits else "penn"
    if to == "conllu" and (spec.representation not in ("", "dp") or spec.merge_names):
        raise typer.BadParameter("CoNLL-U cannot hold that view. Use --to penn.")
    return to, [] if to == "conllu" and is_plain else [spec]


def _listed_words(path: Path) -> list[str]:
    from treegraft_shared.tables import decode, read_rows

    data, name = read_file(path), str(path)
    if path.suffix.lower() in (".csv", ".tsv", ".xlsx"):
        return [word for row in read_rows(data, name) for cell in row for word in cell.split()]
    return re.findall(r"[^\s,;]+", decode(data, name))


def write_trees(texts: Iterable[ParsedText], to: Format, output: Path | None) -> None:
    texts = _unfiltered(texts)
    pieces = _conllu(texts) if to == "conllu" else _trees(texts, to)
    if output:
        write_file(output, (piece.encode() for piece in pieces))
    else:
        for piece in pieces:
            print(printable(piece), end="")


def _trees(texts: Iterable[ParsedText], to: Format) -> Iterator[str]:
    trees = (sentence.trees[0] for text in texts for sentence in text.sentences)
    if to == "penn":
        yield from (tree + "\n" for tree in trees)
    else:
        from treegraft_shared.brackets import read_brackets
        from treegraft_shared.drawing import draw_svg, draw_text

        nested = (read_brackets(tree).nested(0) for tree in trees)
        yield from (
            [draw_svg(*nested) + "\n"] if to == "svg" else (draw_text(t) + "\n\n" for t in nested)
        )


def _unfiltered(texts: Iterable[ParsedText]) -> Iterator[ParsedText]:
    filtered = 0
    for text in texts:
        for place in reversed(range(len(text.sentences))):
            if text.sentences[place].trees == [""]:
                del text.sentences[place]
                filtered += 1
        yield text
    if filtered:
        say(f"Sentences that the filters left out: {filtered:,}")


def _conllu(texts: Iterable[ParsedText]) -> Iterator[str]:
    for text in texts:
        identifier = " ".join(text.id.split())
        if text.sentences:
            yield f"# newdoc id = {identifier}\n"
            for name in ("l1", "author", "prompt", "level"):
                if value := " ".join(text.columns.get(name, "").split()):
                    yield f"# {name} = {value}\n"
        for number, sentence in enumerate(text.sentences, 1):
            name = identifier.replace(" ", "_")
            yield f"# sent_id = {name}-{number}\n{_conllu_sentence(sentence, text.text)}\n"


def _conllu_sentence(sentence: ParsedSentence, source: str) -> str:
    """Words are spelled as they were typed, and those that share a span get a line for it."""
    hidden = set()
    for tree in sentence.trees:
        for word, leaf in zip(sentence.words, _LEAF.findall(tree), strict=True):
            if leaf.startswith(UNK):
                word.form, word.lemma = leaf, ""
                hidden.add(word.start)
    numbered = enumerate(sentence.words, 1)
    tokens = [
        (span, list(words)) for span, words in groupby(numbered, lambda n: (n[1].start, n[1].end))
    ]
    lines, surface = [], ""
    for place, ((start, end), words) in enumerate(tokens, 1):
        typed = " ".join(source[start:end].split())
        if start in hidden or (len(words) == 1 and len(typed) != len(words[0][1].form)):
            typed = "".join(word.form for _, word in words)
        is_joined = place < len(tokens) and tokens[place][0][0] == end
        misc = "SpaceAfter=No|" * is_joined + f"TokenRange={start}:{end}"
        surface += typed + " " * (not is_joined)
        if len(words) > 1:
            lines.append("\t".join([f"{words[0][0]}-{words[-1][0]}", typed, *"_" * 7, misc]))
        for number, w in words:
            form, rest = (typed, misc) if len(words) == 1 else (w.form, "")
            head = str(w.head) if w.deprel else ""
            cells = (str(number), form, w.lemma, w.upos, w.xpos, w.feats, head, w.deprel, "", rest)
            lines.append("\t".join([cell or "_" for cell in cells]))
    return f"# text = {surface.rstrip()}\n" + "\n".join(lines) + "\n"
