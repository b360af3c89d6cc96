"""First names, and the pronoun that each takes."""

from collections.abc import Iterable
from typing import NamedTuple

from treegraft_generator.datafiles import table
from treegraft_shared.errors import InvalidArgument

PRONOUN_OF: dict[str, str] = {
    name: pronoun
    for group in ("printed", "known")
    for pronoun, names in table("names")[group].items()
    for name in names.split()
}

# A model knows two people. They get other names only when a sentence is printed.
STANDARD_NAME = {"he": "Tom", "she": "Mary"}


class Names(NamedTuple):
    """The first names that sentences may use, by pronoun."""

    he: tuple[str, ...]
    she: tuple[str, ...]

    def taking(self, pronoun: str) -> tuple[str, ...]:
        return self.he if pronoun == "he" else self.she


DEFAULT_NAMES = Names(*(tuple(table("names")["printed"][key].split()) for key in Names._fields))


def read_names(entries: Iterable[str]) -> Names:
    """Names as a teacher gives them. With none, the default list.

    >>> read_names(["Pablo", "Noor:she"])
    Names(he=('Pablo',), she=('Noor',))
    """
    pronouns: dict[str, str] = {}
    for entry in entries:
        name, _, pronoun = (part.strip() for part in entry.partition(":"))
        name = name[:1].upper() + name[1:]
        pronouns[name] = pronoun.lower() or PRONOUN_OF.get(name, "")
        if not name or pronouns[name] not in Names._fields:
            raise InvalidArgument(
                f'The name "{entry}" needs its pronoun. Write {name}:he or {name}:she.',
                reason="NAME_WITHOUT_PRONOUN",
            )
    if not pronouns:
        return DEFAULT_NAMES
    return Names(*(tuple(n for n, p in pronouns.items() if p == key) for key in Names._fields))
