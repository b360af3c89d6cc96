"""Making and changing a syllabus, from messages and from teachers' files."""

import re
from collections.abc import Callable, Iterable, Iterator, MutableSequence, Sequence
from itertools import groupby

from google.protobuf.json_format import MessageToDict

from treegraft.v1 import exercises_pb2 as pb
from treegraft.v1.generator_pb2 import WordListFile
from treegraft_generator.entries import Entry, parse_entry
from treegraft_generator.exercises.syllabuses import KIND, from_record, l1_codes
from treegraft_generator.exercises.units import MAX_UNIT
from treegraft_generator.levels import LEVELS, level_number
from treegraft_generator.points import point_name
from treegraft_generator.wordclasses import read_classes
from treegraft_generator.wordlists import MAX_ENTRIES, read_word_list
from treegraft_shared.calls import Call
from treegraft_shared.errors import AlreadyExists, InvalidArgument
from treegraft_shared.records import Data, Record
from treegraft_shared.tables import read_tables

MAX_FILES = 200
MAX_TITLE_CHARACTERS = 200

_GRAMMAR_COLUMNS = ("grammar point", "grammar points", "grammar")

Knows = Callable[[str], bool]


def create(call: Call, request: pb.CreateSyllabusRequest, knows: Knows) -> pb.Syllabus:
    syllabus = pb.Syllabus(name=request.syllabus.name)
    _add(syllabus, request.syllabus)
    _add_files(syllabus, request.files, knows)

    def first(data: Data | None) -> Data:
        if data is None:
            return {"syllabus": MessageToDict(syllabus), "request_id": request.request_id}
        if request.request_id and data["request_id"] == request.request_id:
            return data
        raise AlreadyExists(
            f'There is already a syllabus "{syllabus.name}". Change it with `treegraft syllabus'
            " edit`, or choose another name.",
            "SYLLABUS_EXISTS",
        )

    return from_record(call.records(KIND).change(syllabus.name, first))


def update(call: Call, request: pb.UpdateSyllabusRequest, knows: Knows) -> pb.Syllabus:
    def changed(data: Data | None) -> Data:
        syllabus = from_record(Record(request.name, 0, data))
        syllabus.ClearField("etag")
        _remove(syllabus, request.remove)
        _add(syllabus, request.add)
        _add_files(syllabus, request.files, knows)
        return (data or {}) | {"syllabus": MessageToDict(syllabus)}

    return from_record(call.records(KIND).change(request.name, changed, etag=request.etag))


def _add(syllabus: pb.Syllabus, more: pb.Syllabus) -> None:
    if _size(syllabus) + _size(more) > MAX_ENTRIES:
        raise InvalidArgument(f"A syllabus holds at most {MAX_ENTRIES:,} words.", "TOO_MANY_WORDS")
    if more.level.strip():
        syllabus.level = LEVELS[level_number(more.level)]
    syllabus.l1s[:] = l1_codes([*syllabus.l1s, *more.l1s])
    _join(syllabus.added_words, _checked(more.added_words))
    units = {unit.number: unit for unit in syllabus.units}
    for given in more.units:
        if not 0 <= given.number <= MAX_UNIT or len(given.title) > MAX_TITLE_CHARACTERS:
            raise InvalidArgument(
                f"Unit {given.number}: a unit has a number up to {MAX_UNIT}, and a title of at most"
                f" {MAX_TITLE_CHARACTERS} characters.",
                "BAD_UNITS",
            )
        if given.number not in units:
            units[given.number] = syllabus.units.add(number=given.number)
        unit = units[given.number]
        unit.title = " ".join(given.title.split()) or unit.title
        _join(unit.words, _checked(given.words))
        _join(unit.grammar, map(point_name, given.grammar))
    syllabus.units.sort(key=lambda unit: unit.number)


def _remove(syllabus: pb.Syllabus, less: pb.Syllabus) -> None:
    if less.level:
        _take_out(syllabus, [syllabus.level], [less.level.strip().upper()])
        syllabus.level = ""
    _take_out(syllabus, syllabus.l1s, l1_codes(less.l1s))
    _take_out_words(
        syllabus, [syllabus.added_words, *(u.words for u in syllabus.units)], less.added_words
    )
    for given in less.units:
        unit = next((unit for unit in syllabus.units if unit.number == given.number), None)
        if unit is None:
            raise _lacks(syllabus, f"unit {given.number}")
        _take_out_words(syllabus, [unit.words], given.words)
        _take_out(syllabus, unit.grammar, list(map(point_name, given.grammar)))
        if not given.words and not given.grammar:
            syllabus.units.remove(unit)


def _take_out(syllabus: pb.Syllabus, items: MutableSequence[str], unwanted: list[str]) -> None:
    for item in unwanted:
        if item not in items:
            raise _lacks(syllabus, f'"{item}"')
        items.remove(item)


def _take_out_words(
    syllabus: pb.Syllabus, lists: Sequence[MutableSequence[str]], unwanted: Sequence[str]
) -> None:
    """A line goes if it has the same headword, however the two were written."""
    absent = {key: word for word in unwanted for key in _headwords(word)}
    keys = set(absent)
    for lines in lists if keys else ():
        going = {line: found for line in lines if (found := _headwords(line) & keys)}
        lines[:] = [line for line in lines if line not in going]
        for key in (key for found in going.values() for key in found):
            absent.pop(key, None)
    if absent:
        raise _lacks(syllabus, f'"{next(iter(absent.values()))}"')


def _add_files(syllabus: pb.Syllabus, files: Sequence[WordListFile], knows: Knows) -> None:
    """A list that names no units is one unit: that of its file's name, or else the next."""
    if len(files) > MAX_FILES:
        raise InvalidArgument(f"Give at most {MAX_FILES} files at once.", "TOO_MANY_FILES")
    for file in files:
        name = file.name or "The word list"
        entries = read_word_list(file.data, name, knows)
        named = re.search(
            r"(?:\b|_)(?:unit|lesson|chapter|module|week|u)[\W_]*(\d{1,4})\b", name.lower()
        )
        numbers = _numbers(syllabus, [entry.unit for entry in entries], named[1] if named else "")
        more = pb.Syllabus()
        for label, group in groupby(entries, key=lambda entry: entry.unit):
            lines = [_line(entry) for entry in group]
            if label in numbers:
                title = "" if re.search(r"\d", label) else label[:MAX_TITLE_CHARACTERS]
                more.units.add(number=numbers[label], title=title, words=lines)
            else:
                more.added_words.extend(lines)
        for label, point in _grammar(file.data, name):
            numbers = _numbers(syllabus, [label], "") | numbers
            more.units.add(number=numbers[label], grammar=[point])
        _add(syllabus, more)


def _numbers(syllabus: pb.Syllabus, labels: list[str], own: str) -> dict[str, int]:
    """The unit of each label, such as "3", "3b" or "Food". In a list with units, "" has none."""
    written = {label: re.search(r"\d{1,9}", label or own) for label in labels}
    if len(written) > 1:
        written.pop("", None)
    numbers = {label: int(found[0]) for label, found in written.items() if found}
    titled = {unit.title: unit.number for unit in syllabus.units if unit.title}
    for label in written:
        taken = [0, *numbers.values(), *(unit.number for unit in syllabus.units)]
        numbers.setdefault(label, titled.get(label, max(taken) + 1))
    return numbers


def _grammar(data: bytes, name: str) -> Iterator[tuple[str, str]]:
    """Each unit's label with a point of a table's grammar column. Parts of speech are no points."""
    if not data.startswith(b"PK") and b"grammar" not in data[:20_000].lower().replace(b"\0", b""):
        return
    for table in read_tables(data, name, ["unit", *_GRAMMAR_COLUMNS]):
        unit, grammar = table.find("unit", "lesson", "chapter"), table.find(*_GRAMMAR_COLUMNS)
        label = ""
        for row in table.rows if unit is not None and grammar is not None else ():
            label, cell = row[unit or 0] or label, row[grammar or 0]
            if label and row != table.columns and not read_classes(cell):
                yield from ((label, point) for point in re.split("[,;\n]", cell) if point.strip())


def _line(entry: Entry) -> str:
    """An entry as one line, with what its table's other columns said of it."""
    line = entry.text
    (own, *_) = parse_entry(line) or [entry]
    if entry.forms and not own.forms:
        line = " – ".join([line, *entry.forms])
    if entry.translation and not own.translation:
        line += f" – {entry.translation[:80]}"
    if entry.classes and not own.classes:
        line += f" – {', '.join(entry.classes)}"
    return line


def _checked(words: Iterable[str]) -> Iterator[str]:
    return (" ".join(word.split()) for word in words if parse_entry(word))


def _headwords(line: str) -> set[str]:
    return {entry.headword.lower() for entry in parse_entry(line)}


def _join(items: MutableSequence[str], more: Iterable[str]) -> None:
    items[:] = list(dict.fromkeys([*items, *more]))


def _size(syllabus: pb.Syllabus) -> int:
    return len(syllabus.added_words) + sum(len(unit.words) + 1 for unit in syllabus.units)


def _lacks(syllabus: pb.Syllabus, what: str) -> InvalidArgument:
    return InvalidArgument(
        f'The syllabus "{syllabus.name}" has no {what} to remove. Nothing was changed.',
        "NOT_IN_SYLLABUS",
    )
