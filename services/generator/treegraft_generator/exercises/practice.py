"""The words that a request asks to practise."""

import re

from treegraft.v1 import exercises_pb2 as pb
from treegraft.v1.generator_pb2 import GenerateSentencesRequest, WordListFile
from treegraft_generator.entries import Entry
from treegraft_generator.exercises import syllabuses
from treegraft_generator.exercises.supply import Practised
from treegraft_generator.exercises.units import unit_numbers
from treegraft_generator.lexicon import Lexicon
from treegraft_generator.requests import listed_entries
from treegraft_generator.writer import Writer
from treegraft_shared.errors import InvalidArgument

MAX_WORDS = 1000


def sentence_options(
    request: pb.CreateWorksheetRequest, syllabus: pb.Syllabus
) -> GenerateSentencesRequest:
    """A practised unit has been taught. Unless the request says otherwise, no later one has."""
    options = GenerateSentencesRequest()
    options.CopyFrom(request.sentences)
    if request.practise_units.strip() and options.units.strip():
        options.units += f",{request.practise_units}"
    elif request.practise_units.strip() and (syllabus.units or options.word_lists):
        first = min((unit.number for unit in syllabus.units), default=0)
        last = max(unit_numbers(request.practise_units))
        options.units = f"{min(first, last)}-{last}"
    return options


def practised_words(
    request: pb.CreateWorksheetRequest, syllabus: pb.Syllabus, writer: Writer
) -> list[Practised]:
    """Each word once, in the request's order. Of a line's spellings, the commonest is taken."""
    lexicon = writer.model.lexicon
    entries = _listed(request, lexicon) + _of_units(request, syllabus, lexicon)
    if len(entries) > MAX_WORDS:
        raise InvalidArgument(
            f"There are {len(entries):,} words to practise, and the limit is {MAX_WORDS:,}.",
            "TOO_MANY_ITEMS",
        )
    lines: dict[tuple[str, tuple[str, ...]], list[Entry]] = {}
    for entry in entries:
        lines.setdefault((entry.text, entry.classes), []).append(entry)
    found: dict[tuple[str, tuple[str, ...]], Practised] = {}
    for (text, _), spellings in lines.items():
        # "kayak=boat" names the word whose sentences to borrow; "dog = perro" is a translation.
        lends = re.search(r"\S=\S", text) and lexicon.knows(spellings[0].translation)
        targets = [writer.target(text if lends else e._replace(translation="")) for e in spellings]
        target = max(targets, key=lambda target: target.term.count)
        headword, classes = target.term.headword, target.term.classes[:1]
        word = headword if re.fullmatch(r"[\w' .,-]+", headword) else text
        if any(word == other.word for other in found.values()):
            word = f"{word} ({', '.join(classes)})"
        translation = "" if lends else spellings[0].translation
        found.setdefault((headword, classes), Practised(word, target, translation))
    return list(found.values())


def _listed(request: pb.CreateWorksheetRequest, lexicon: Lexicon) -> list[Entry]:
    options = request.sentences
    texts = [text for text in (*request.practise, *options.each) if text.strip()]
    pasted = {text: None for text in texts if re.search(r"[\n\t]|,[^,]*,", text.strip())}
    files = [WordListFile(name="The pasted list", data=text.encode()) for text in pasted]
    files += [*request.practise_files, *options.each_lists]
    entries = listed_entries([text for text in texts if text not in pasted], files, lexicon)
    if texts and not entries:
        raise InvalidArgument(f'"{texts[0][:60]}" has no word to practise.', "EMPTY_WORD")
    return entries


def _of_units(
    request: pb.CreateWorksheetRequest, syllabus: pb.Syllabus, lexicon: Lexicon
) -> list[Entry]:
    """The words of the practised units: the syllabus's, or else those of the vocabulary's lists."""
    if not request.practise_units.strip():
        return []
    if request.sentences.syllabus:
        units = syllabuses.chosen_units(syllabus, request.practise_units)
        entries = syllabuses.entries_of(word for unit in units for word in unit.words)
    else:
        wanted = unit_numbers(request.practise_units)
        listed = listed_entries((), request.sentences.word_lists, lexicon)
        numbered = ((entry, re.search(r"\d{1,9}", entry.unit)) for entry in listed)
        entries = [entry for entry, number in numbered if number and int(number[0]) in wanted]
    if not entries:
        raise InvalidArgument(
            f"Unit {request.practise_units} has no words to practise. Give a syllabus, or a word"
            " list with a unit column, that has some.",
            "UNKNOWN_UNIT",
        )
    return entries
