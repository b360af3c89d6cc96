"""Reading a GenerateSentencesRequest: its limits, its word lists, and the answer to it."""

import re
import secrets
from collections.abc import Iterable, Sequence
from functools import lru_cache

from treegraft.v1 import generator_pb2 as pb
from treegraft_generator.candidates import Limits
from treegraft_generator.entries import Entry, parse_entry
from treegraft_generator.exercises.syllabuses import Taught, taught
from treegraft_generator.exercises.units import unit_numbers
from treegraft_generator.feedback import Rejected
from treegraft_generator.levels import LEVELS, level_number
from treegraft_generator.lexicon import Lexicon
from treegraft_generator.model import Model
from treegraft_generator.names import read_names
from treegraft_generator.points import point_name, untaught
from treegraft_generator.safety import SafetyFilter
from treegraft_generator.targets import Target
from treegraft_generator.vocabulary import Vocabulary
from treegraft_generator.wordlists import MAX_ENTRIES, read_word_list
from treegraft_generator.writer import Generated, Writer
from treegraft_shared.calls import Call
from treegraft_shared.errors import FailedPrecondition, InvalidArgument
from treegraft_shared.patterns import Pattern

MAX_SENTENCES = 1000
MAX_INCLUDED = 4
MAX_WORDS = 40
MAX_LISTS = 100
_MOST_REASONS = 3

_entries = lru_cache(maxsize=20_000)(parse_entry)


def listed_entries(
    words: Sequence[str], files: Sequence[pb.WordListFile], lexicon: Lexicon
) -> list[Entry]:
    """The entries of single words and of lists, in order."""
    _at_most(len(words), MAX_ENTRIES, "words")
    _at_most(len(files), MAX_LISTS, "word lists")
    entries = [entry for word in words for entry in _entries(word)]
    for file in files:
        entries += read_word_list(file.data, file.name or "The word list", lexicon.knows)
        _at_most(len(entries), MAX_ENTRIES, "words")
    return entries


def open_writer(
    request: pb.GenerateSentencesRequest, call: Call, model: Model, safety: SafetyFilter
) -> Writer:
    """A writer for all of a request but its words to include, its pattern and its count."""
    for field in ("exclude", "grammar", "names"):
        _at_most(len(getattr(request, field)), MAX_ENTRIES, f"entries in {field}")
    if request.real_first and model.real is None:
        raise FailedPrecondition(
            f'The model "{model.artifact.name}" holds counts only, and no real sentences. Train '
            "one on your texts with `treegraft generator train`, and name it with --model.",
            "NO_REAL_SENTENCES",
        )
    entries = listed_entries(request.words, request.word_lists, model.lexicon)
    course = Taught("", [], [], [])
    if request.syllabus:
        course = taught(call, request.syllabus, request.units)
    elif request.units:
        entries = _of_units(entries, request.units)
    levels = [LEVELS[level_number(level)] for level in (request.level, course.level) if level]
    vocabulary = Vocabulary(
        model.lexicon,
        level=max(levels, default=None),
        entries=[*course.entries, *entries],
        exclude=request.exclude,
        exact_forms=request.exact_forms,
        names=read_names(request.names),
    )
    named = [point_name(name) for name in dict.fromkeys(request.grammar)]
    grammar = [*(named or [request.level]), course.level, *course.grammar]
    banned = untaught(filter(None, grammar)) if any(grammar) else []
    return Writer(
        model,
        Limits(vocabulary, safety, tuple(banned), *_lengths(request)),
        seed=request.seed if request.HasField("seed") else secrets.randbits(32),
        rejected=Rejected(call),
        exact_forms=request.exact_forms,
        real_first=request.real_first,
        check=call.check,
    )


def answer(
    request: pb.GenerateSentencesRequest, writer: Writer, pattern: Pattern | None
) -> pb.GenerateSentencesResponse:
    _at_most(len(request.include), MAX_INCLUDED, "words to include in every sentence")
    include = [writer.target(word) for word in dict.fromkeys(request.include)]
    _refuse_excluded(include, request.exclude)
    each = _each(request, writer)
    if request.count < 0:
        raise InvalidArgument(f"The count is {request.count}. It cannot be negative.")
    count = request.count or (1 if each else 10)
    _at_most(count * max(len(each), 1), MAX_SENTENCES * (2 if each else 1), "sentences")

    response = pb.GenerateSentencesResponse(
        seed=writer.seed, model=writer.model.name, unknown_words=writer.vocabulary.unknown
    )
    response.blocked_words.extend(target.text for target in each if writer.blocked(target))
    usable = [target for target in each if not writer.blocked(target)]
    writer.allow(usable)
    reasons = []
    for own in [[target] for target in usable] if each else [[]]:
        sentences, shortfall = writer.write(count, include + own, pattern)
        response.sentences.extend(_message(s, own[0].text if own else "") for s in sentences)
        reasons += [shortfall] * bool(shortfall)
    if len(reasons) > _MOST_REASONS:
        reasons[_MOST_REASONS:] = [f"{len(reasons) - _MOST_REASONS} more words are short too."]
    if response.blocked_words:
        reasons.append(f"The classroom filter blocks: {', '.join(response.blocked_words)}.")
    response.shortfall = " ".join(reasons)
    return response


def _each(request: pb.GenerateSentencesRequest, writer: Writer) -> list[Target]:
    """A target for each word. Of a line's several spellings, the commonest is taken."""
    entries = listed_entries((), request.each_lists, writer.model.lexicon)
    _at_most(len(request.each) + len(entries), 2 * MAX_SENTENCES, "words to write for")
    targets: dict[str, Target] = {}
    for target in (*map(writer.target, request.each), *map(writer.target, entries)):
        if target.text not in targets or target.term.count > targets[target.text].term.count:
            targets[target.text] = target
    _refuse_excluded(targets.values(), request.exclude)
    return list(targets.values())


def _refuse_excluded(targets: Iterable[Target], exclude: Sequence[str]) -> None:
    excluded = {entry.headword.lower() for text in exclude for entry in _entries(text)}
    for target in targets:
        if target.term.headword.lower() in excluded:
            raise InvalidArgument(
                f'"{target.text}" is both asked for and excluded. Remove one of the two.',
                "INCLUDED_AND_EXCLUDED",
            )


def _of_units(entries: Sequence[Entry], units: str) -> list[Entry]:
    """The entries of these units, and those that belong to none."""
    wanted = unit_numbers(units)
    numbers = [int(found[0]) if (found := re.search(r"\d{1,9}", e.unit)) else None for e in entries]
    if wanted.isdisjoint(numbers):
        raise InvalidArgument(
            f"No word list has units {units}. Give a list with a unit column, or a syllabus.",
            "UNKNOWN_UNIT",
        )
    return [e for e, unit in zip(entries, numbers, strict=True) if unit is None or unit in wanted]


def _lengths(request: pb.GenerateSentencesRequest) -> tuple[int, int]:
    """A default gives way to the other limit: --max-words 3 works, as does --min-words 15."""
    shortest = request.min_words or min(Limits.min_words, (request.max_words or MAX_WORDS) - 1) or 1
    longest = request.max_words or min(max(Limits.max_words, shortest + 4), MAX_WORDS)
    if not 0 < shortest <= longest <= MAX_WORDS:
        raise InvalidArgument(
            f"No sentence has from {request.min_words or shortest} to {longest} words. Both "
            f"limits must be from 1 to {MAX_WORDS}, with min_words no greater than max_words.",
            "BAD_LENGTH",
        )
    return shortest, longest


def _at_most(number: int, limit: int, what: str) -> None:
    if number > limit:
        raise InvalidArgument(
            f"The request has {number:,} {what}, and the limit is {limit:,}.", "REQUEST_TOO_LARGE"
        )


def _message(sentence: Generated, word: str) -> pb.GeneratedSentence:
    requested = {at for places in sentence.places for at in places}
    tokens = [
        pb.GeneratedToken(**token._asdict(), requested=at in requested)
        for at, token in enumerate(sentence.sentence.words)
    ]
    return pb.GeneratedSentence(
        id=sentence.id,
        text=sentence.text,
        score=round(sentence.score, 4),
        tokens=tokens,
        source=sentence.source,
        word=word,
        donors=sentence.donors,
    )
