"""The layouts of TOEFL11 and ICLE, the licensed corpora of the two papers."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from treegraft.connection import read_file
from treegraft_shared.errors import InvalidArgument
from treegraft_shared.tables import column_key, decode, read_rows

_INDEX_COLUMNS = {
    "id": ("filename", "testtakerid"),
    "prompt": ("prompt", "essayprompt"),
    "l1": ("language", "l1"),
    "level": ("scorelevel",),
}

# A file's first two letters name its national subcorpus, and not a language.
_ICLE_L1S = {
    "BG": "bg", "BR": "pt", "CN": "zh", "CZ": "cs", "DB": "nl", "DN": "nl", "FI": "fi", "FR": "fr",
    "GE": "de", "GR": "el", "HU": "hu", "IR": "fa", "IT": "it", "JP": "ja", "KR": "ko", "LT": "lt",
    "MD": "mk", "NO": "no", "PA": "Pakistani", "PO": "pl", "RU": "ru", "SE": "sr", "SP": "es",
    "SW": "sv", "TR": "tr", "TS": "tn",
}  # fmt: skip
_ICLE_NAME = re.compile(r"[A-Z]{4}[A-Z0-9]\d{3}")
# The header names the country. The marks stand for quotations, references and illegible words.
# A mark takes its space with it, which would otherwise pass for the writer's own way of spacing.
_ICLE_MARKS = re.compile(r"<ICLE-[^<>\n]*>| ?<[*R?]>", re.IGNORECASE)


class Loaded(NamedTuple):
    texts: list[dict[str, str]]
    notes: list[str]


def read_toefl11(folder: Path) -> Loaded:
    """The essays that the index files list, in the layout of the LDC or of either shared task."""
    files = _files(folder)
    # Untokenised essays come last, and so take the place of their tokenised copies.
    essays = {
        path.stem: path
        for path in sorted(files, key=lambda path: path.parent.name.lower() == "original")
        if path.suffix.lower() == ".txt"
        and not any("speech" in part.lower() for part in path.relative_to(folder).parts)
    }
    texts: dict[str, dict[str, str]] = {}
    for path in files:
        if path.suffix.lower() == ".csv" and path.name.lower().startswith(("index", "labels")):
            for entry in _index(path):
                texts.setdefault(entry["id"], {"corpus": "toefl11", "split": ""}).update(entry)
    if not texts:
        raise _not_that_layout(
            folder, "TOEFL11", "index file that lists essays, such as data/text/index.csv"
        )
    for name, entry in texts.items():
        if name not in essays or "l1" not in entry:
            problem = (
                "no index gives it a language, in a column called Language or L1"
                if name in essays
                else f"{folder} lacks the file {name}.txt"
            )
            raise InvalidArgument(f"The index lists essay {name}, but {problem}.", "BAD_LAYOUT")
        entry |= {"author": name, "text": _text(essays[name])}
    unlisted = sum(name.isdigit() for name in essays.keys() - texts.keys())
    notes = [f"Essays that no index lists, and that were left out: {unlisted}."] if unlisted else []
    return Loaded(list(texts.values()), notes)


def read_icle(folder: Path) -> Loaded:
    """The essays with names such as BGSU1001.txt, without their headers and editors' marks."""
    texts, unknown = [], set()
    for path in _files(folder):
        name = path.stem.upper()
        if path.suffix.lower() == ".txt" and _ICLE_NAME.fullmatch(name):
            if name[:2] not in _ICLE_L1S:
                unknown.add(name[:2])
            text = _ICLE_MARKS.sub("", _text(path)).strip()
            l1 = _ICLE_L1S.get(name[:2], f"ICLE-{name[:2]}")
            texts.append({"id": name, "author": name, "l1": l1, "corpus": "icle", "text": text})
    if not texts:
        raise _not_that_layout(folder, "ICLE", "essay with a name such as BGSU1001.txt")
    notes = [f"The subcorpus {code} is unknown. Its L1 is ICLE-{code}." for code in sorted(unknown)]
    return Loaded(texts, notes)


LAYOUTS: dict[str, Callable[[Path], Loaded]] = {"toefl11": read_toefl11, "icle": read_icle}


def _index(path: Path) -> Iterator[dict[str, str]]:
    """An index's entries. Without a header, its columns are file, prompt, language and level."""
    split = re.search("train|dev|test", path.name.lower())
    places = {column: place for place, column in enumerate(_INDEX_COLUMNS)}
    for cells in read_rows(read_file(path), path.name):
        keys = [column_key(cell) for cell in cells]
        if any(name in keys for name in _INDEX_COLUMNS["id"]):
            places = {
                column: keys.index(name)
                for column, names in _INDEX_COLUMNS.items()
                for name in names
                if name in keys
            }
            continue
        entry = {
            column: value
            for column, place in places.items()
            if place < len(cells) and (value := cells[place].strip())
        }
        if number := re.fullmatch(r"(\d+)(\.txt)?", entry.get("id", ""), re.IGNORECASE):
            yield entry | {"id": number[1]} | ({"split": split[0]} if split else {})


def _files(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise InvalidArgument(f"{folder} is no folder. Name the unpacked corpus.", "UNREADABLE")
    return sorted(path for path in folder.rglob("*") if path.is_file())


def _text(path: Path) -> str:
    return decode(read_file(path), str(path))


def _not_that_layout(folder: Path, corpus: str, lack: str) -> InvalidArgument:
    return InvalidArgument(f"{folder} is not laid out as {corpus}: it has no {lack}.", "BAD_LAYOUT")
