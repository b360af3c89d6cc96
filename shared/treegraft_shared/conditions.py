"""Choosing texts by their columns, as ``--where COLUMN=VALUE`` does."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field

from treegraft_shared.errors import InvalidArgument
from treegraft_shared.languages import l1_code
from treegraft_shared.tables import column_key


@dataclass
class Condition:
    """A column must have one of the wanted values, if there are any, and no unwanted one."""

    column: str
    wanted: set[str] = field(default_factory=set)
    unwanted: set[str] = field(default_factory=set)

    def holds(self, value: str) -> bool:
        value = self.comparable(value)
        return value not in self.unwanted and (value in self.wanted or not self.wanted)

    def comparable(self, value: str) -> str:
        if column_key(self.column) == "l1":
            value = l1_code(value)
        return unicodedata.normalize("NFKC", value).strip().casefold()


def read_conditions(where: Iterable[str]) -> list[Condition]:
    """One condition for each column. Letter case does not matter, nor how an L1 is spelled.

    >>> (condition,) = read_conditions(["L1=Spanish", "l1=de"])
    >>> condition.holds("es"), condition.holds("fr")
    (True, False)
    """
    conditions: dict[str, Condition] = {}
    for clause in where:
        left, sign, value = clause.partition("=")
        column = left.removesuffix("!").strip()
        if not sign or not column:
            raise InvalidArgument(
                f'Write the filter "{clause}" as COLUMN=VALUE or COLUMN!=VALUE.', "BAD_FILTER"
            )
        condition = conditions.setdefault(column_key(column), Condition(column))
        values = condition.unwanted if left.endswith("!") else condition.wanted
        values.add(condition.comparable(value))
    return list(conditions.values())
