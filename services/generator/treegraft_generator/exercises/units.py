"""A choice of a course's units, as a teacher writes it."""

import re

from treegraft_shared.errors import InvalidArgument

MAX_UNIT = 9999

_RANGE = re.compile(r"(\d{1,4})(?:\s*(?:[-–—]|to|\.\.)\s*(\d{1,4}))?")


def unit_numbers(text: str) -> set[int]:
    """The units that a text names.

    >>> sorted(unit_numbers("1-3,5")), sorted(unit_numbers("Units 1 to 3 and 5"))
    ([1, 2, 3, 5], [1, 2, 3, 5])
    """
    plain = re.sub(r"\bunits?|\band\b|[,;]", " ", text[:1000].lower())
    ranges = [(int(first), int(last or first)) for first, last in _RANGE.findall(plain)]
    unread = _RANGE.sub("", plain).strip() or re.search(r"\d{5}", plain) or text[1000:]
    if unread or not ranges or any(first > last for first, last in ranges):
        raise InvalidArgument(
            f'"{text[:60]}" does not name units. Write them as 1-3,5.', "BAD_UNITS"
        )
    return {number for first, last in ranges for number in range(first, last + 1)}
