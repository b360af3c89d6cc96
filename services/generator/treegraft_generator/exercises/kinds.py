"""The kinds of item."""

from collections.abc import Iterable

from treegraft_shared.errors import InvalidArgument

# In the order in which a sheet has them: from recognising a word to writing with it.
INSTRUCTIONS = {
    "choice": "Choose the word or words for the gap.",
    "cloze": "Write the missing word or words.",
    "order": "Put the words in order.",
    "spot": "Which sentence has a grammar mistake?",
    "correct": "Correct the mistake. Write the whole sentence.",
    "translate": "Translate the sentence.",
}
AUTOMATIC = tuple(kind for kind in INSTRUCTIONS if kind != "translate")


def check_kind(kind: str) -> str:
    if kind.strip().lower() not in INSTRUCTIONS:
        raise InvalidArgument(
            f'"{kind[:40]}" is no kind of item. Choose from: {", ".join(INSTRUCTIONS)}.',
            "UNKNOWN_KIND",
        )
    return kind.strip().lower()


def read_kinds(kinds: Iterable[str]) -> tuple[str, ...]:
    """The kinds asked for, or those that are marked automatically."""
    asked = {check_kind(kind) for text in kinds for kind in text.split(",")}
    return tuple(kind for kind in INSTRUCTIONS if kind in asked) or AUTOMATIC
