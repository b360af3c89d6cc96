"""Printed text as plain tokens, with no parser."""

import re

from treegraft_generator.names import PRONOUN_OF

NAME_MARKS = {"he": "<he>", "she": "<she>"}
NUMBER_MARK = "<number>"

_TOKEN = re.compile(
    r"""
      [^\W\d_]+?(?=n't\b) | n't\b | (?<=\w)'(?:s|m|d|re|ve|ll)\b | can(?=not\b)
    | [ap]\.m\. | (?:mrs?|ms|dr|mt|st)\. | o'clock
    | \d+(?:[.,:]\d+)* | [^\W\d_]+ | \S
    """,
    re.VERBOSE | re.IGNORECASE,
)
_MARKS = {name: NAME_MARKS[pronoun] for name, pronoun in PRONOUN_OF.items()}


def split(text: str) -> list[str]:
    """Tokens as written, with clitics apart.

    >>> split("Tom can't come.")
    ['Tom', 'ca', "n't", 'come', '.']
    """
    return _TOKEN.findall(text.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))


def fold(token: str) -> str:
    """A token without what is chosen at printing: its case, a or an, which name, which number."""
    if token in _MARKS:
        return _MARKS[token]
    if token[0].isdigit():
        return NUMBER_MARK
    lower = token.lower()
    return "a" if lower == "an" else lower


def wording(text: str) -> str:
    """What two sentences share if they differ only in names, case and punctuation.

    >>> wording("Tom ran.") == wording("Mary ran!")
    True
    """
    words = (token for token in split(text) if token[-1].isalnum() or len(token) > 1)
    return " ".join("<name>" if word in _MARKS else word.lower() for word in words)
