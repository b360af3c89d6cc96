"""Native languages (L1s), named by their ISO 639 codes."""

import re
import unicodedata
from functools import lru_cache

_TAG = re.compile(r"[a-z]{2,3}([-_]([a-z]{2}|[a-z]{4}|\d{3}))*")
_NOT_LANGUAGES = frozenset({"na", "nan", "und", "mul", "mis", "zxx", "nil"})
_OTHER_NAMES = {
    "farsi": "fa",
    "mandarin": "zh",
    "taiwanese": "zh",
    "castilian": "es",
    "castellano": "es",
}


@lru_cache(maxsize=4096)
def l1_code(label: str) -> str:
    """The code of a language given by a code, its English name or its own. Other labels stay.

    >>> [l1_code(label) for label in ("ES", "spa", "Spanish", "Español", "pt-BR", "Class B")]
    ['es', 'es', 'es', 'es', 'pt', 'Class B']
    """
    from langcodes import Language, tag_is_valid

    key = " ".join(unicodedata.normalize("NFKC", label).casefold().split()).rstrip(".")
    if not key or key in _NOT_LANGUAGES:
        return label.strip()
    if _TAG.fullmatch(key) and tag_is_valid(key):
        return Language.get(key).prefer_macrolanguage().language or label.strip()
    return _OTHER_NAMES.get(key) or _code_of_name(key) or label.strip()


def _code_of_name(name: str) -> str | None:
    from langcodes import Language, find
    from language_data.names import normalize_name

    for written_in in ("en", None):
        try:
            found = find(name, written_in)
        except LookupError:
            continue
        # `find` also takes a prefix, and names in any language, so it finds too much.
        language = Language.get(found.language or "und")
        names = (found.language_name(), found.display_name(), found.autonym(), language.autonym())
        if normalize_name(name) in map(normalize_name, names) or _is_english_name(name):
            return language.prefer_macrolanguage().language
    return None


def _is_english_name(name: str) -> bool:
    from language_data.names import load_trie, normalize_name
    from language_data.util import data_filename

    return normalize_name(name) in load_trie(data_filename("trie/en/name_to_language.marisa"))


def l1_name(code: str) -> str:
    """The English name of a language, or the label itself if it is no language's code."""
    from langcodes import Language, tag_is_valid

    is_code = re.fullmatch("[a-z]{2,3}", code) and tag_is_valid(code) and code not in _NOT_LANGUAGES
    return Language.get(code).display_name() if is_code else code
