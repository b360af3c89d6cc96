"""A sentence's id holds its text, since nothing is stored until a teacher gives a verdict."""

import base64
from contextlib import suppress

_PREFIX = "s-"


def id_of(text: str) -> str:
    return _PREFIX + base64.urlsafe_b64encode(text.encode()).decode().rstrip("=")


def text_of(sentence: str) -> str:
    """The text of a sentence that is given by its id or by its text.

    >>> text_of(id_of("It rains.")), text_of("It rains.")
    ('It rains.', 'It rains.')
    """
    if sentence.startswith(_PREFIX) and " " not in sentence:
        with suppress(ValueError):
            return base64.urlsafe_b64decode(sentence.removeprefix(_PREFIX) + "==").decode()
    return sentence
