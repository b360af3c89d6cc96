"""A class's stored units, and what it has been taught after some of them."""

from collections.abc import Iterable
from typing import NamedTuple

from google.protobuf.json_format import ParseDict

from treegraft.v1 import exercises_pb2 as pb
from treegraft_generator.entries import Entry, parse_entry
from treegraft_generator.exercises.units import unit_numbers
from treegraft_shared.calls import Call
from treegraft_shared.errors import InvalidArgument, NotFound
from treegraft_shared.languages import l1_code
from treegraft_shared.records import Record

KIND = "syllabuses"
MAX_L1S = 50


class Taught(NamedTuple):
    """What a class knows. `level` is what it knew before its first unit, or ""."""

    level: str
    entries: list[Entry]
    grammar: list[str]
    l1s: list[str]


def taught(call: Call, name: str, units: str = "") -> Taught:
    """The words and grammar of some units, such as "1-3,5", or of all, with the added words."""
    syllabus = load(call, name)
    chosen = chosen_units(syllabus, units)
    words = [*(word for unit in chosen for word in unit.words), *syllabus.added_words]
    grammar = list(dict.fromkeys(point for unit in chosen for point in unit.grammar))
    return Taught(syllabus.level, entries_of(words), grammar, list(syllabus.l1s))


def entries_of(words: Iterable[str]) -> list[Entry]:
    return [entry for word in words for entry in parse_entry(word)]


def l1_codes(labels: Iterable[str]) -> list[str]:
    """The codes of a class's L1s. One label may list several."""
    parts = [part for label in labels for part in label.split(",") if part.strip()]
    if len(parts) > MAX_L1S or any(len(part) > 100 for part in parts):
        raise InvalidArgument(
            f"Give at most {MAX_L1S} first languages, each by its name or code.", "BAD_L1S"
        )
    return list(dict.fromkeys(map(l1_code, parts)))


def chosen_units(syllabus: pb.Syllabus, units: str) -> list[pb.Unit]:
    """A range may span units that the syllabus skips, but must not reach past its ends."""
    if not units.strip():
        return list(syllabus.units)
    numbers, present = unit_numbers(units), {unit.number for unit in syllabus.units}
    ends = {n for n in numbers if n - 1 not in numbers or n + 1 not in numbers}
    if absent := sorted(ends - present):
        raise InvalidArgument(
            f'The syllabus "{syllabus.name}" has no unit {absent[0]}. Its units are: '
            f"{', '.join(map(str, sorted(present))) or 'none yet'}.",
            "UNKNOWN_UNIT",
        )
    return [unit for unit in syllabus.units if unit.number in numbers]


def load(call: Call, name: str) -> pb.Syllabus:
    return from_record(call.records(KIND).read(name))


def from_record(record: Record) -> pb.Syllabus:
    if record.data is None:
        raise NotFound(
            f'There is no syllabus "{record.name}". Make one with `treegraft syllabus add`.',
            "NO_SYLLABUS",
        )
    return ParseDict(record.data["syllabus"], pb.Syllabus(etag=record.etag))
