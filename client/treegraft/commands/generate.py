"""`treegraft generate`, and the options that `treegraft worksheet` shares with it."""

import os
from pathlib import Path
from typing import Annotated, Any

import typer

from treegraft.terminal import Seed, connect, printable, say, show
from treegraft_shared.errors import FailedPrecondition

_MOST_SHOWN = 20


def _option(metavar: str, text: str, *names: str, **limits: Any) -> Any:
    return typer.Option(*names, metavar=metavar, help=text, show_default=False, **limits)


Level = Annotated[
    str | None, _option("A1|A2|B1|B2", "Allow this level's words, and its grammar.", "--level")
]
Vocab = Annotated[
    list[Path] | None, _option("FILE", "Allow a list's words: text, CSV or xlsx. May be repeated.")
]
Words = Annotated[
    list[str] | None, _option("WORD", "Allow one more word. May be repeated.", "--word")
]
ExactForms = Annotated[
    bool, typer.Option("--exact-forms", help="Allow listed words only as they are listed.")
]
Exclude = Annotated[list[str] | None, _option("WORD", "Never use this word. May be repeated.")]
Grammar = Annotated[
    list[str] | None,
    _option("LEVEL_OR_POINT", "Use only the grammar taught. See `treegraft pattern list`."),
]
Syllabus = Annotated[str | None, _option("NAME", "Allow a stored syllabus's words and grammar.")]
Units = Annotated[str | None, _option("1-3,5", "The units of the syllabus or lists to take.")]
Include = Annotated[
    list[str] | None,
    _option("WORD", "Put this word or phrase in every sentence. May be repeated."),
]
Pattern = Annotated[str | None, _option("ID", "Make every sentence show this pattern.")]
MinWords = Annotated[int | None, _option("N", "The fewest words in a sentence (4).", min=1, max=40)]
MaxWords = Annotated[int | None, _option("N", "The most words in a sentence (14).", min=1, max=40)]
Names = Annotated[
    list[str] | None,
    _option("NAME[:he|she]", "Use these first names instead of the built-in ones.", "--name"),
]
RealFirst = Annotated[
    bool, typer.Option("--real-first", help="Start with real sentences of the model's own texts.")
]
Model = Annotated[str | None, _option("NAME", "A trained model, instead of the starter.")]


def command(
    level: Level = None,
    vocab: Vocab = None,
    words: Words = None,
    exact_forms: ExactForms = False,
    exclude: Exclude = None,
    grammar: Grammar = None,
    syllabus: Syllabus = None,
    units: Units = None,
    include: Include = None,
    each: Annotated[
        list[str] | None,
        _option("WORD_OR_FILE", "Write sentences for this word, or for each word of this list."),
    ] = None,
    pattern: Pattern = None,
    min_words: MinWords = None,
    max_words: MaxWords = None,
    names: Names = None,
    real_first: RealFirst = False,
    n: Annotated[
        int | None,
        _option("N", "How many sentences (10, or 1 for --each).", "-n", "--count", min=1, max=1000),
    ] = None,
    seed: Seed = None,
    model: Model = None,
) -> None:
    """Write practice sentences that use only the words a learner knows."""
    with connect() as tg:
        response = tg.generate_response(
            level=level,
            vocab=vocab,
            words=words,
            exact_forms=exact_forms,
            exclude=exclude,
            grammar=grammar,
            syllabus=syllabus,
            units=units,
            include=include,
            each=[given for given in each or () if not names_a_file(given)],
            each_file=[given for given in each or () if names_a_file(given)],
            pattern=pattern,
            min_words=min_words,
            max_words=max_words,
            names=names,
            real_first=real_first,
            n=n,
            seed=seed,
            model=model,
        )

    def plain() -> None:
        for sentence in response.sentences:
            word = f"{sentence.word}\t" if sentence.word else ""
            print(printable(word + sentence.text + "\t(real)" * (sentence.source == "real")))

    show(response, plain)
    if donors := [donor for sentence in response.sentences for donor in sentence.donors]:
        borrowed = sum(bool(sentence.donors) for sentence in response.sentences)
        like = ", ".join(list(dict.fromkeys(donors))[:_MOST_SHOWN])
        say(f"Check these: {borrowed} of them are borrowed from similar words ({like}).")
    if unknown := response.unknown_words:
        more = f" and {len(unknown) - _MOST_SHOWN} more" * (len(unknown) > _MOST_SHOWN)
        say(f"The model does not know: {', '.join(unknown[:_MOST_SHOWN])}{more}.")
    if not response.sentences:
        raise FailedPrecondition(response.shortfall)
    if response.shortfall:
        say(response.shortfall)


def names_a_file(given: str) -> bool:
    """Whether a WORD_OR_FILE is a file. A list's name counts even if mistyped, to be reported."""
    endings = (".txt", ".csv", ".tsv", ".xlsx")
    return given.lower().endswith(endings) or (not given.isalpha() and os.path.isfile(given))
