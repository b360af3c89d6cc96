"""One item of each kind, from a sentence. A maker returns None if the sentence does not suit it."""

import random
from collections.abc import Sequence
from itertools import pairwise

from treegraft.v1 import exercises_pb2 as pb
from treegraft_generator.exercises.checker import Checker
from treegraft_generator.exercises.distractors import distractors
from treegraft_generator.exercises.hints import FORM_NAMES, letters_hint
from treegraft_generator.exercises.kinds import INSTRUCTIONS
from treegraft_generator.exercises.marking import words_only
from treegraft_generator.exercises.mistakes import repair_hint
from treegraft_generator.exercises.orders import tiles_for
from treegraft_generator.exercises.sources import Change, Source
from treegraft_generator.exercises.spellings import spellings
from treegraft_generator.inflection import forms

NO_MISTAKE = "That sentence is right."


def cloze(source: Source, checker: Checker, rng: random.Random, translation: str) -> pb.Item | None:
    """`translation` is the practised word in the L1, if the teacher's list has it."""
    if not _can_be_hidden(source):
        return None
    word = source.words[source.head]
    paradigm = forms(word.lemma, word.upos)
    is_inflected = word.form != word.lemma and word.form in paradigm.get(word.xpos, ())
    asks_form = is_inflected and word.xpos in FORM_NAMES and source.first == source.last
    hint = "" if asks_form and rng.random() < 0.5 else _letters(source, checker)
    if hint and translation:
        hint = f"{translation}: {hint}"
    if not hint and asks_form and word.lemma != "be":
        hint = f"{word.lemma}, {FORM_NAMES[word.xpos]}"
    if not hint:
        return None
    return _item(
        "cloze",
        source,
        text=source.text,
        gap=pb.Gap(start=source.start, end=source.end),
        hint=hint,
        answers=spellings(source.answer, _verbs(source)),
    )


def choice(
    source: Source, transfer: Change | None, checker: Checker, rng: random.Random, *, easy: bool
) -> pb.Item | None:
    if not _can_be_hidden(source):
        return None
    wrong = distractors(source, transfer, checker, rng, easy=easy)
    if not wrong:
        return None
    start, end = wrong[0].start, wrong[0].end
    answer = source.text[start:end]
    choices = [pb.Choice(text=change.words, feedback=change.feedback) for change in wrong]
    choices.insert(rng.randrange(len(choices) + 1), pb.Choice(text=answer, answer=True))
    cause = next((change for change in wrong if change.pattern), None)
    return _item(
        "choice",
        source,
        cause,
        text=source.text,
        gap=pb.Gap(start=start, end=end),
        choices=choices,
        answers=[answer],
    )


def order(source: Source, checker: Checker, rng: random.Random) -> pb.Item | None:
    tiles = tiles_for(source, checker)
    if len(set(tiles)) < 3:
        return None
    return _item(
        "order",
        source,
        hint=start_hint(tiles),
        tiles=shuffled(tiles, rng),
        answers=spellings(source.text, _verbs(source)),
    )


def correct(source: Source, mistake: Change) -> pb.Item | None:
    wrong = source.changed(mistake)
    hint = (
        "Change the form of one word."
        if mistake.forced
        else repair_hint(wrong, source.text, source)
    )
    if hint.count("+") > 2:
        return None
    answers = spellings(source.text, _verbs(source))
    return _item("correct", source, mistake, text=wrong, hint=hint, answers=answers)


def spot(source: Source, mistake: Change, others: Sequence[str], rng: random.Random) -> pb.Item:
    wrong = source.changed(mistake)
    item = _item("spot", source, mistake, answers=[wrong])
    item.feedback = f"{mistake.feedback} {whole(source.text)}"
    choices = [pb.Choice(text=other, feedback=f"{NO_MISTAKE} {item.feedback}") for other in others]
    choices.insert(rng.randrange(len(choices) + 1), pb.Choice(text=wrong, answer=True))
    item.choices.extend(choices)
    return item


def translate(source: Source) -> pb.Item:
    return _item("translate", source, text=source.text, feedback="")


def translate_pair(pair: pb.TranslationPair, word: str) -> pb.Item:
    return pb.Item(
        kind="translate",
        instruction="Translate the sentence into English.",
        text=pair.translation,
        answers=spellings(pair.english),
        sentence=pair.english,
        word=word,
        l1=pair.l1,
        feedback=whole(pair.english),
    )


def whole(sentence: str) -> str:
    return f'The right sentence is: "{sentence}"'


def start_hint(tiles: Sequence[str]) -> str:
    return f'Start with "{tiles[0]}".'


def shuffled(tiles: Sequence[str], rng: random.Random) -> list[str]:
    """Of a few shuffles, the one that leaves the fewest neighbours together."""
    pairs = set(pairwise(tiles))
    tries = [rng.sample(tiles, len(tiles)) for _ in range(10)] + [list(tiles)[::-1]]
    return min(tries, key=lambda t: sum(pair in pairs for pair in pairwise(t)))


def _item(kind: str, source: Source, cause: Change | None = None, **fields: object) -> pb.Item:
    fields.setdefault("feedback", cause.feedback if cause else whole(source.text))
    return pb.Item(
        kind=kind,
        instruction=INSTRUCTIONS[kind],
        sentence=source.text,
        word=source.word,
        pattern=cause.pattern if cause else "",
        l1=cause.l1 if cause else "",
        **fields,  # type: ignore[arg-type]
    )


def _letters(source: Source, checker: Checker) -> str:
    return letters_hint(source.text, source.start, source.end, checker)


def _verbs(source: Source) -> tuple[tuple[str, str], ...]:
    """Each verb's lemma with its tag, or with "AUX" if it helps another."""
    return tuple(
        (word.lemma, "AUX" if word.deprel == "aux" else word.xpos)
        for word in source.words
        if word.upos in ("VERB", "AUX")
    )


def _can_be_hidden(source: Source) -> bool:
    """Whether the practised words are whole words, and stand nowhere else in the sentence."""
    before, after = source.text[: source.start], source.text[source.end :]
    joined = before[-1:].strip(' "(') or after[:1].strip(' ".,?!;:)')
    return not joined and f" {words_only(source.answer)} " not in f" {words_only(before + after)} "
