"""Finding the columns that hold a text, its writer, L1, prompt and level."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import PurePosixPath
from statistics import fmean

import regex

from treegraft.v1.parser_pb2 import IntakeOptions
from treegraft_parser.intake.entries import Report
from treegraft_parser.passages import plain_text
from treegraft_shared.errors import InvalidArgument
from treegraft_shared.languages import l1_code, l1_name
from treegraft_shared.tables import Header, column_key

_USUAL = {
    "text": """text, essay, essay text, full text, answer, answer text, response, response text,
        online text, writing, composition, content, body, submission, original text, sentence""",
    "l1": """l1, native language, mother tongue, first language, native lang, l1 language,
        first language (l1), native language (l1), home language, language, lang""",
    "author": """author, author id, writer, writer id, student id, student number, student,
        learner id, learner, anon id, participant id, participant, candidate id, candidate, user id,
        username, user, pupil, speaker, email, email address, student name, full name, name""",
    "prompt": """prompt, prompt id, prompt name, task title, task, task id, topic, topic id,
        question id, question, assignment""",
    "level": """level, cefr, cefr level, proficiency, proficiency level, level id, score level""",
    "id": """id, text id, essay id, answer id, response id, submission id, doc id, document id,
        filename, file, document, path""",
    "corpus": "corpus, dataset",
}
USUAL_NAMES = {
    role: [" ".join(n.split()) for n in names.split(",")] for role, names in _USUAL.items()
}
"""For each of a corpus's own columns, what files call it, likeliest first."""

_FILE_NAME = re.compile(r"[^\n]{1,200}\.(txt|docx|conllu?|mrg|ptb)", re.IGNORECASE)
_CEFR_LEVEL = re.compile(r"([ABC][12]\+?)( \(.*\))?", re.IGNORECASE)
_UNKNOWN = frozenset({"", "n/a", "na", "#n/a", "nan", "null", "none", "unknown", "-", "?"})
# L1, age, years of study and initials: what stays the same in one writer's file names.
_COREFL_WRITER = regex.compile(
    r"^([A-Z]{2})_(?:WR|SP)_(?:[ABC][12]_([^_]+)_([^_]+)|([^_]+))_\d+_([^_]+)$"
)
_ASKS_FOR_L1 = re.compile(r"\b(native language|mother tongue|first language)\b", re.IGNORECASE)
_WHOLE_NUMBER = re.compile(r"(\d+)\.0")
_PROSE_WORDS = 12
_PATTERN_SECONDS = 1


def named_columns(options: IntakeOptions) -> dict[str, str]:
    """The columns that the user chose, by role."""
    chosen = {role: getattr(options, f"{role}_column", "") for role in USUAL_NAMES}
    return {role: name for role, name in chosen.items() if name}


def tidy_label(value: str) -> str:
    r"""A writer, an id or the like, without what tells its spellings apart but does not show.

    >>> tidy_label("Ana\xa0 Ruiz\u200b"), tidy_label("12.0")
    ('Ana Ruiz', '12')
    """
    if value.isascii() and value.isalnum():
        return value
    # pandas writes the whole numbers of a column with gaps as decimals.
    number = _WHOLE_NUMBER.fullmatch(value)
    return number[1] if number else unicodedata.normalize("NFC", plain_text(value))


def names_files(values: Sequence[str]) -> bool:
    return any(values) and all(_FILE_NAME.fullmatch(value) for value in values if value)


def find_text_column(header: Header, sample: Sequence[Sequence[str]], chosen: str) -> int | None:
    """The column of texts. A table without one describes the texts of other files."""
    if chosen:
        return header.find(chosen)
    cells = [[row[place] for row in sample] for place in range(len(header.columns))]
    words = [fmean([len(cell.split()) for cell in column if cell] or [0]) for column in cells]
    found = [header.find(name) for name in USUAL_NAMES["text"]]
    named = [place for place in found if place is not None and not names_files(cells[place])]
    if named:
        # "Essay" may hold a number or a title, beside "Content".
        most = max(words[place] for place in named)
        return next(place for place in named if words[place] >= most / 2)
    # A form's export heads its column with the question that was asked, and a quiz's "Response 1".
    prose = [
        place
        for place, name in enumerate(header.columns)
        if words[place] >= _PROSE_WORDS
        and (len(name.split()) > 3 or set(name.casefold().split()) & set(USUAL_NAMES["text"]))
    ]
    if len(prose) != 1:
        return None
    if _is_a_text(header, prose[0], words[prose[0]]):
        raise InvalidArgument(
            f"{header.name} seems to start with a text. Add a row that names the columns, such as "
            "text, l1 and author.",
            "MISSING_COLUMN",
        )
    return prose[0]


def _is_a_text(header: Header, place: int, usual_words: float) -> bool:
    """Whether what heads a column of prose is one more text, because there is no header."""
    name = header.columns[place]
    is_named = header.find("timestamp", *chain(*USUAL_NAMES.values())) is not None
    is_long = len(name.split()) >= min(max(usual_words / 2, _PROSE_WORDS / 2), 3 * _PROSE_WORDS)
    return is_long and not is_named and not name.endswith("?")


def text_first(columns: dict[str, str], text_column: str) -> dict[str, str]:
    """The columns, with that of the texts named "text"."""
    text = columns.pop(text_column)
    if "text" in columns:
        columns["text (original)"] = columns.pop("text")
    return {"text": text} | columns


def find_role(header: Header, role: str) -> int | None:
    """The likeliest column for one of `USUAL_NAMES`. A form asks for the L1 in a sentence."""
    place = header.find(*USUAL_NAMES[role])
    if place is None and role == "l1":
        return next((n for n, c in enumerate(header.columns) if _ASKS_FOR_L1.search(c)), None)
    return place


class Roles:
    """Gives each text the columns that every corpus has, beside those of its own file."""

    def __init__(self, options: IntakeOptions, report: Report) -> None:
        self._chosen = named_columns(options)
        self._l1 = l1_code(options.l1)
        self._report = report
        self._plans: dict[tuple[str, ...], tuple[dict[str, str], dict[str, str]]] = {}
        self._spellings: dict[str, str] = {}
        self._unfound = {role: name for role, name in self._chosen.items() if role != "text"}
        try:
            self._pattern = (
                regex.compile(options.author_pattern) if options.author_pattern else None
            )
        except (regex.error, RecursionError) as error:
            raise InvalidArgument(
                f"--author-pattern is no regular expression: {error}.", "BAD_PATTERN"
            ) from None

    @property
    def columns(self) -> list[str]:
        """The files' own columns so far."""
        return list(self._spellings.values())

    def assign(self, found: Mapping[str, str], default_id: str) -> dict[str, str]:
        """A text's columns. ``found`` has its text under "text", and the rest as in its file."""
        roles, kept = self._plan(tuple(found))
        columns = dict.fromkeys(("id", "text", *USUAL_NAMES), "")
        for role, name in roles.items():
            label = found[name] if name == "file" else tidy_label(found[name])
            columns[role] = "" if label.casefold() in _UNKNOWN else label
        columns["text"] = found["text"]
        columns["id"] = columns["id"] or default_id
        columns["l1"] = l1_code(columns["l1"]) or self._l1 or self._folder_l1(found)
        if level := _CEFR_LEVEL.fullmatch(columns["level"]):
            columns["level"] = level[1].upper()
        columns["author"] = self._author(columns["author"], columns["id"])
        return columns | {stored: found[name] for name, stored in kept.items()}

    def check_chosen(self, source: str) -> None:
        """Raise if no file had a column that the user chose."""
        for role, name in self._unfound.items():
            seen = dict.fromkeys(column for names in self._plans for column in names)
            Header(source, list(seen)).require(name, f"--{role}-column")

    def _plan(self, names: tuple[str, ...]) -> tuple[dict[str, str], dict[str, str]]:
        """The column that fills each role, and the name under which each other one is stored."""
        if names not in self._plans:
            header = Header("", [name for name in names if name != "text"])
            roles = {}
            for role in USUAL_NAMES:
                place = header.find(self._chosen[role]) if role in self._chosen else None
                if place is not None:
                    self._unfound.pop(role, None)
                elif role != "text":
                    place = find_role(header, role)
                if place is not None and role != "text":
                    roles[role] = name = header.columns[place]
                    if column_key(name) not in (role, "file"):
                        self._report.note(f'The column "{name}" gives the {role}.')
            kept = {}
            for name in header.columns:
                key = column_key(name)
                if roles.get(key) != name:
                    stored = f"{name} (original)" if key in USUAL_NAMES else name
                    kept[name] = self._spellings.setdefault(column_key(stored), stored)
            if len(self._plans) > 1000:
                self._plans.clear()
            self._plans[names] = roles, kept
        return self._plans[names]

    def _author(self, author: str, identifier: str) -> str:
        if self._pattern is None:
            corefl = None if author else _COREFL_WRITER.match(identifier)
            if corefl:
                self._report.note("Writers were taken from COREFL's file names.")
            return "_".join(filter(None, corefl.groups())) if corefl else author
        whole = author or identifier
        try:
            match = self._pattern.search(whole, timeout=_PATTERN_SECONDS)
            match = match or self._pattern.search(
                PurePosixPath(whole).name, timeout=_PATTERN_SECONDS
            )
        except TimeoutError:
            raise InvalidArgument(
                "--author-pattern is too slow. Simplify it.", "BAD_PATTERN"
            ) from None
        if match is None:
            self._report.note(
                f'--author-pattern does not match "{whole[:80]}", so that is the writer.'
            )
            return whole
        return "_".join(filter(None, match.groups())) or match.group()

    def _folder_l1(self, found: Mapping[str, str]) -> str:
        for folder in reversed(found.get("file", "").split("/")[:-1]):
            code = l1_code(folder)
            # Most short words, such as "raw" and "new", are some small language's code or name.
            is_language = re.fullmatch("[a-z]{2}", code) or (code != folder and len(folder) > 6)
            if is_language and l1_name(code) != code:
                self._report.note(f'The folder "{folder}" gives the L1 {code}.')
                return code
        return ""
