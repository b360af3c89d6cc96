"""A teacher's changes to an item. The key follows them."""

import random
import re
from collections.abc import Callable, Sequence
from itertools import takewhile
from operator import eq

from treegraft.v1 import exercises_pb2 as pb
from treegraft_generator.entries import parse_entry
from treegraft_generator.exercises.checker import Checker
from treegraft_generator.exercises.hints import letters_hint, mask
from treegraft_generator.exercises.items import NO_MISTAKE, shuffled, start_hint, whole
from treegraft_generator.exercises.kinds import INSTRUCTIONS
from treegraft_generator.exercises.marking import words_only
from treegraft_generator.exercises.mistakes import repair_hint
from treegraft_generator.exercises.orders import opening
from treegraft_generator.exercises.reading import occurrences
from treegraft_generator.exercises.sources import capitalised
from treegraft_generator.exercises.spellings import spellings
from treegraft_shared.errors import InvalidArgument

MAX_CHARACTERS = 500
MAX_CHOICES = 7
MAX_ANSWERS = 50

_TAKES = {
    "wrong_sentence": ("correct", "spot"),
    "distractors": ("choice", "spot"),
    "answers": ("cloze", "order", "correct", "translate"),
}


def edited(old: pb.Item, request: pb.EditItemRequest, checker: Callable[[], Checker]) -> pb.Item:
    """The item as a request changes it. `checker` is called only if a model is needed."""
    _check(old.kind, request)
    item = pb.Item()
    item.CopyFrom(old)
    item.kept = True
    rng = random.Random(old.id + request.sentence)
    sentence, wrong = tidy(request.sentence), tidy(request.wrong_sentence)
    distractors = list(filter(None, map(tidy, request.distractors)))
    cleared = set(request.clear.paths)
    if sentence == old.sentence:
        sentence = ""
    if old.kind in ("cloze", "choice") and sentence:
        _move_gap(item, sentence, checker)
    elif old.kind in ("correct", "spot") and (sentence or wrong):
        _change_mistake(item, sentence or old.sentence, wrong)
    elif sentence:
        _change_sentence(item, sentence, checker, rng)
    if item.choices:
        _set_choices(item, distractors, rng)
    if old.feedback == whole(old.sentence):
        item.feedback = whole(item.sentence)
    if "answers" in cleared and item.answers and not item.choices:
        item.answers[:] = spellings(item.answers[0])
    _add_answers(item, list(filter(None, map(tidy, request.answers))))
    for field in ("hint", "feedback"):
        if (given := tidy(getattr(request, field))) or field in cleared:
            setattr(item, field, given)
    return item


def correction(rejected: pb.Item, fix: str) -> pb.Item:
    """An item that asks for a rejected sentence to be put right."""
    item = pb.Item(id=rejected.id, kind="correct", word=rejected.word, kept=True)
    item.instruction = INSTRUCTIONS["correct"]
    _change_mistake(item, tidy(fix), rejected.sentence)
    return item


def tidy(text: str) -> str:
    if len(text) > MAX_CHARACTERS:
        raise _refused(f'"{text[:40]}…" is longer than {MAX_CHARACTERS} characters.')
    return " ".join(text.split())


def _check(kind: str, request: pb.EditItemRequest) -> None:
    for field, kinds in _TAKES.items():
        if getattr(request, field) and kind not in kinds:
            raise _refused(f"A {kind} item has no {field} to set. Only {', '.join(kinds)} have.")
    if unknown := set(request.clear.paths) - {"hint", "feedback", "answers"}:
        raise _refused(f'"{min(unknown)[:40]}" cannot be cleared. Hint, feedback and answers can.')
    if len(request.distractors) > MAX_CHOICES or len(request.answers) > MAX_ANSWERS:
        raise _refused(f"Give at most {MAX_CHOICES} wrong choices and {MAX_ANSWERS} answers.")


def _move_gap(item: pb.Item, sentence: str, checker: Callable[[], Checker]) -> None:
    before = item.answers[0]
    text, start, end = _find_gap(item, sentence)
    answer = text[start:end]
    item.text = item.sentence = text
    item.gap.CopyFrom(pb.Gap(start=start, end=end))
    if answer != before:
        item.answers[:] = spellings(answer) if item.kind == "cloze" else [answer]
    if item.kind == "cloze":
        opening_letters = " + ".join(mask(word, {0}) for word in answer.split())
        item.hint = letters_hint(text, start, end, checker()) or opening_letters
    elif answer.lower() != before.lower():
        item.pattern = item.l1 = ""
        item.feedback = whole(text)
    for choice in item.choices:
        # The reasons were about the old sentence.
        choice.feedback = ""
        if answer[0].isupper() != before[0].isupper():
            lowered = choice.text[0].lower() + choice.text[1:]
            choice.text = capitalised(lowered) if answer[0].isupper() else lowered


def _find_gap(item: pb.Item, sentence: str) -> tuple[str, int, int]:
    """The words in square brackets, or else the old answer, or else any form of the word."""
    if marked := re.search(r"\[([^\[\]\s](?:[^\[\]]*[^\[\]\s])?)\]", sentence):
        text = sentence[: marked.start()] + marked[1] + sentence[marked.end() :]
        return text, marked.start(), marked.start() + len(marked[1])
    same = re.search(rf"(?<!\w){re.escape(item.answers[0])}(?!\w)", sentence, re.IGNORECASE)
    places = [same.span()] if same else []
    places += [place for entry in parse_entry(item.word) for place in occurrences(entry, sentence)]
    if not places:
        raise _refused(
            f'The sentence no longer has "{item.answers[0]}". Put square brackets round the words'
            " for the gap, as in: I [like] tea."
        )
    return sentence, *places[0]


def _change_mistake(item: pb.Item, sentence: str, wrong: str) -> None:
    before = item.text if item.kind == "correct" else item.answers[0]
    carried = not wrong or wrong == before
    wrong = wrong or _carried(item.sentence, before, sentence)
    if not sentence or wrong in spellings(sentence):
        raise _refused("The wrong sentence and the right one must differ in more than spelling.")
    if not carried or wrong == before:
        item.pattern = item.l1 = ""
        item.feedback = whole(sentence)
    item.feedback = item.feedback.replace(whole(item.sentence), whole(sentence))
    item.sentence = sentence
    if item.kind == "correct":
        item.text, item.hint = wrong, repair_hint(wrong, sentence)
        item.answers[:] = spellings(sentence)
    else:
        item.answers[:] = [wrong]


def _carried(right: str, wrong: str, sentence: str) -> str:
    """The same mistake in a new sentence that still has the words that it touched."""
    old, new = (re.findall(r"[\w']+|[^\w']", text) for text in (right, wrong))
    first = _shared(old, new)
    tail = _shared(old[first:][::-1], new[first:][::-1])
    if first + tail == len(old):  # something was put in, so the word before it marks the place
        first = max(first - 2, 0)
    touched, mistaken = ("".join(words[first : len(words) - tail]) for words in (old, new))
    edges = r"(?<!\w)" * touched[:1].isalnum(), r"(?!\w)" * touched[-1:].isalnum()
    places = list(re.finditer(edges[0] + re.escape(touched) + edges[1], sentence))
    if len(places) != 1:
        raise _refused(
            "The old mistake does not fit the new sentence. Give the wrong sentence too."
        )
    return sentence[: places[0].start()] + mistaken + sentence[places[0].end() :]


def _shared(these: list[str], those: list[str]) -> int:
    return sum(takewhile(bool, map(eq, these, those)))


def _change_sentence(
    item: pb.Item, sentence: str, checker: Callable[[], Checker], rng: random.Random
) -> None:
    if item.kind == "translate" and item.text == item.sentence:
        item.text = sentence
        del item.answers[:]
    else:
        item.answers[:] = spellings(sentence)
    item.sentence = sentence
    if item.kind == "order":
        tiles = sentence.rstrip(".?! ").split()
        if len(set(tiles)) < 2:
            raise _refused("A sentence to put in order needs two words or more.")
        tiles[0] = opening(tiles[0], checker())
        item.hint = start_hint(tiles)
        item.tiles[:] = shuffled(tiles, rng)


def _set_choices(item: pb.Item, texts: Sequence[str], rng: random.Random) -> None:
    answer = item.answers[0]
    old = {choice.text: choice.feedback for choice in item.choices if not choice.answer}
    if any(text.casefold() == answer.casefold() for text in texts):
        raise _refused(f'"{answer}" is the answer, so it cannot be one of the other choices too.')
    others = [text for text in dict.fromkeys(texts or old) if text.casefold() != answer.casefold()]
    if not others:
        raise _refused("The item needs at least one other choice.")
    reason = f"{NO_MISTAKE} {item.feedback}" if item.kind == "spot" else ""
    choices = [pb.Choice(text=text, feedback=reason or old.get(text, "")) for text in others]
    place = next(at for at, choice in enumerate(item.choices) if choice.answer)
    if len(others) != len(old):
        place = rng.randrange(len(others) + 1)
    choices.insert(place, pb.Choice(text=answer, answer=True))
    del item.choices[:]
    item.choices.extend(choices)


def _add_answers(item: pb.Item, answers: list[str]) -> None:
    for answer in answers:
        if item.kind == "correct" and answer == item.text:
            raise _refused("The sentence with the mistake cannot also be an answer.")
        if item.kind == "order" and answer not in item.answers:
            tiles = sorted(words_only(" ".join(item.tiles)).split())
            if sorted(words_only(answer).split()) != tiles:
                raise _refused(f'"{answer}" cannot be made from the words of this item.')
    added = (spelling for answer in answers for spelling in spellings(answer))
    item.answers[:] = list(dict.fromkeys([*item.answers, *added]))


def _refused(message: str) -> InvalidArgument:
    return InvalidArgument(message, "BAD_EDIT")
