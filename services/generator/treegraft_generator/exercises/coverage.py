"""Checking a text against a syllabus."""

from treegraft.v1 import exercises_pb2 as pb
from treegraft_generator.entries import SLOTS
from treegraft_generator.exercises import syllabuses
from treegraft_generator.exercises.reading import Reader, inflections, pieces_of
from treegraft_generator.lexicon import Lexicon
from treegraft_generator.vocabulary import Vocabulary
from treegraft_shared.calls import Call
from treegraft_shared.errors import InvalidArgument

MAX_CHARACTERS = 200_000


def check_text(request: pb.CheckTextRequest, call: Call, lexicon: Lexicon) -> pb.CheckTextResponse:
    if len(request.text) > MAX_CHARACTERS:
        raise InvalidArgument(
            f"The text is longer than {MAX_CHARACTERS:,} characters. Check it in parts.",
            "TEXT_TOO_LONG",
        )
    count = sum(any(map(str.isalnum, piece.written)) for piece in pieces_of(request.text))
    if not count:
        raise InvalidArgument("The text has no words.", "EMPTY_TEXT")
    course = syllabuses.taught(call, request.name, request.units)
    level = Vocabulary(lexicon, level=course.level) if course.level else None
    reader = Reader(lexicon, level, course.entries)
    units = _units(syllabuses.load(call, request.name))
    new_words = []
    for lemma, pieces in reader.new_words(request.text).items():
        word, unit = units.get(lemma) or units.get(pieces[0].word) or (lemma, 0)
        places = [pb.Gap(start=piece.start, end=piece.end) for piece in pieces]
        new_words.append(pb.NewWord(word=word, places=places, unit=unit, level=reader.level(word)))
    known = count - sum(len(word.places) for word in new_words)
    return pb.CheckTextResponse(new_words=new_words, word_count=count, coverage=known / count)


def _units(syllabus: pb.Syllabus) -> dict[str, tuple[str, int]]:
    """For each form of a single word, that word and the first unit that teaches it."""
    return {
        form: (words[0], unit.number)
        for unit in reversed(syllabus.units)
        for entry in syllabuses.entries_of(unit.words)
        if len(words := [word for word in entry.words if word not in SLOTS]) == 1
        for form in inflections(entry, words[0])
    }
