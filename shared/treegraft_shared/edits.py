"""The steps of a rewrite, as a reviewer writes them. The generator carries them out."""

import re
from collections.abc import Collection
from typing import NamedTuple

from treegraft_shared.errors import InvalidArgument

TAGS = ("NN", "NNS", "VB", "VBP", "VBZ", "VBD", "VBN", "VBG", "JJ", "JJR", "JJS")
"""The forms that `inflect` makes, as Penn tags."""

_NAME, _WORDS, _SIDE = r"(?P<name>[\w-]+)", r'"(?P<words>[^"]+)"', r"(?P<side>before|after)"
_FORMS = {
    "delete NAME": rf"delete {_NAME}",
    'insert "WORDS" before|after NAME': rf"insert {_WORDS} {_SIDE} {_NAME}",
    'replace NAME with "WORDS"': rf"replace {_NAME} with {_WORDS}",
    "move NAME before|after NAME": rf"move {_NAME} {_SIDE} (?P<other>[\w-]+)",
    "inflect NAME as TAG": rf"inflect {_NAME} as (?P<words>{'|'.join(TAGS)})",
    "inflect NAME like NAME": rf"inflect {_NAME} like (?P<other>[\w-]+)",
}


class Edit(NamedTuple):
    """One step. ``inflect`` changes a phrase's head; the others act on all that a name covers."""

    action: str
    name: str
    words: str = ""
    """What is inserted or put in place, or the tag to inflect to."""
    side: str = ""
    other: str = ""

    @staticmethod
    def parse(line: str, names: Collection[str]) -> "Edit":
        """Read one step, which may use these names.

        >>> Edit.parse('insert "," before clause', ["clause"])
        Edit(action='insert', name='clause', words=',', side='before', other='')
        """
        line = " ".join(line.split())
        found = next(filter(None, (re.fullmatch(form, line) for form in _FORMS.values())), None)
        if found is None or found.groupdict().get("words") == " ":
            raise InvalidArgument(
                f"Cannot read the edit: {line[:80]}. Write one of: {'; '.join(_FORMS)}. "
                f"The tags are {', '.join(TAGS)}.",
                "BAD_PATTERN",
            )
        edit = Edit(line.split()[0], **found.groupdict())
        for name in filter(None, (edit.name, edit.other)):
            if name not in names:
                raise InvalidArgument(
                    f'The edit "{line}" uses a name that its tree lacks. '
                    f"Name a part of the tree, as in (obj@{name}).",
                    "BAD_PATTERN",
                )
        return edit
