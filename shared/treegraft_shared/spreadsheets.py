"""Writing CSV in which users' text stays text when a spreadsheet opens it."""

import csv
import io
import re
from collections.abc import Iterable, Iterator

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[+-]?[0-9]+(\.[0-9]+)?")
_PIECE_CHARACTERS = 1 << 18


def as_text(cell: str) -> str:
    """The cell, after an apostrophe if a spreadsheet would run it as a formula.

    >>> as_text("=SUM(A1)"), as_text("-1.5")
    ("'=SUM(A1)", '-1.5')
    """
    return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def csv_pieces(rows: Iterable[Iterable[object]]) -> Iterator[bytes]:
    """A CSV file in UTF-8, in pieces. All text is quoted, so no other separator can split it."""
    file = io.StringIO()
    # Excel reads UTF-8 only after a byte order mark.
    file.write("\ufeff")
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    for row in rows:
        writer.writerow([as_text(cell) if isinstance(cell, str) else cell for cell in row])
        if file.tell() >= _PIECE_CHARACTERS:
            yield file.getvalue().encode()
            file.seek(0)
            file.truncate()
    yield file.getvalue().encode()
