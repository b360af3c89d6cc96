"""The classroom filter: words and turns of phrase that no sentence may hold."""

import re
import tomllib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treegraft_generator.datafiles import table
from treegraft_generator.inflection import forms
from treegraft_generator.lexicon import Lexicon
from treegraft_generator.names import PRONOUN_OF, STANDARD_NAME
from treegraft_generator.tokens import Token, full_form
from treegraft_generator.wording import split
from treegraft_shared.errors import FailedPrecondition

_ENTRY = re.compile(r"(.+?)(?:\s*\((v|n)\))?")
_TAGS = {"v": "VERB", "n": "NOUN"}


class SafetyFilter:
    """Each method that objects gives the name of the category, such as "violence"."""

    def __init__(self, changes: dict[str, Any] | None = None) -> None:
        """The built-in filter, with an operator's changes to it."""
        built_in, changes = dict(table("safety")), dict(changes or {})
        sets = {name: _listed(words, None) for name, words in built_in.pop("sets").items()}
        for name, words in changes.pop("sets", {}).items():
            sets[name] = sets.get(name, []) + _listed(words, None)
        allowed = {word.lower() for word in _listed(changes.pop("allow", []))}
        for category in _listed(changes.pop("off", [])):
            if built_in.pop(category, None) is None:
                raise ValueError(f'"{category}" is none of: {", ".join(built_in)}')

        sensitive = [*_listed(built_in.pop("on_request")), *_listed(changes.pop("on_request", []))]
        self._on_request = {key for entry in sensitive for key in _keys(entry.lower(), allowed)}
        self._words: dict[tuple[str, str], str] = {}  # (form, its tag or "") -> category
        self._patterns: list[tuple[str, re.Pattern[str]]] = []
        for category, rules in (*built_in.items(), *changes.items()):
            if not isinstance(rules, dict) or set(rules) - {"words", "patterns"}:
                raise ValueError(f'"{category}" should be a table of "words" and "patterns"')
            patterns = [_expand(p, sets) for p in _listed(rules.get("patterns", []), "\n")]
            for entry in map(str.lower, _listed(rules.get("words", []))):
                phrase, _ = _parts(entry)
                if len(words := split(phrase)) == 1:
                    self._words |= dict.fromkeys(_keys(entry, allowed), category)
                elif phrase not in allowed:
                    patterns.append(" ".join(_any_of(_spellings(word)) for word in words))
            if patterns:
                whole_words = rf"(?<!\S)(?:{'|'.join(patterns)})(?!\S)"
                self._patterns.append((category, re.compile(whole_words)))

    @classmethod
    def load(cls, path: str | Path | None = None) -> "SafetyFilter":
        """The filter as an operator's TOML file changes it. A faulty file is never ignored."""
        if not path:
            return cls()
        try:
            return cls(tomllib.loads(Path(path).read_text(encoding="utf-8-sig")))
        except (OSError, ValueError, re.error) as error:
            raise FailedPrecondition(
                f"The safety filter {path} cannot be used: {error}.", reason="BAD_SAFETY_FILTER"
            ) from error

    def blocked(self, lexicon: Lexicon) -> NDArray[np.bool_]:
        """For each token of a lexicon, whether it is blocked in any sentence."""
        return _mask(lexicon, self._words)

    def on_request(self, lexicon: Lexicon) -> NDArray[np.bool_]:
        """For each token of a lexicon, whether it appears only in sentences that must hold it."""
        return _mask(lexicon, self._on_request)

    def blocks_word(self, word: str, upos: str = "") -> str | None:
        """Why a requested word or phrase cannot be practised, if it cannot."""
        words = split(word.lower())
        tokens = [Token(w, w, upos if len(words) == 1 else "", "") for w in words]
        if category := next(filter(None, map(self._category, tokens)), None):
            return category
        # Wrapped, so that what is wrong only at the start or end of a sentence does not match.
        return self._pattern_category(f"the the {' '.join(words)} …") if len(words) > 1 else None

    def objection(self, tokens: Sequence[Token]) -> str | None:
        """What is wrong with a sentence, if anything."""
        if category := next(filter(None, map(self._category, tokens)), None):
            return category
        words = (
            STANDARD_NAME[PRONOUN_OF[t.form]] if t.form in PRONOUN_OF else full_form(t)
            for t in tokens
        )
        return self._pattern_category(" ".join(words).lower())

    def _category(self, token: Token) -> str | None:
        for word in token.form.lower().split():
            if category := self._words.get((word, "")) or self._words.get((word, token.upos)):
                return category
        return None

    def _pattern_category(self, text: str) -> str | None:
        return next((name for name, pattern in self._patterns if pattern.search(text)), None)


def _parts(entry: str) -> tuple[str, str]:
    """An entry's word or phrase, and the tag that it is limited to, if any."""
    word, label = _ENTRY.fullmatch(entry).groups()  # type: ignore[union-attr]
    return word, _TAGS.get(label, "")


def _keys(entry: str, allowed: set[str]) -> set[tuple[str, str]]:
    """Each form of a word, with its tag or the empty string."""
    word, upos = _parts(entry)
    spellings = set() if word in allowed else _spellings(word, upos) - allowed
    return {(spelling, upos) for spelling in spellings}


def _mask(lexicon: Lexicon, keys: Iterable[tuple[str, str]]) -> NDArray[np.bool_]:
    mask = np.zeros(len(lexicon), np.bool_)
    for form, upos in keys:
        mask[[n for n in lexicon.written(form) if upos in ("", lexicon.tokens[n].upos)]] = True
    return mask


def _spellings(word: str, upos: str = "") -> set[str]:
    tags = [upos] if upos else _TAGS.values()
    found = {spelling for tag in tags for cell in forms(word, tag).values() for spelling in cell}
    # Not the comparative, which would make "butter" a form of "butt".
    return found if upos else found.union(forms(word, "ADJ").get("JJS", ()))


def _any_of(words: Iterable[str]) -> str:
    return f"(?:{'|'.join(map(re.escape, sorted(words)))})"


def _listed(value: object, separator: str | None = ",") -> list[str]:
    """A TOML list of strings, or one string of them."""
    items = value.split(separator) if isinstance(value, str) else value
    if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
        raise ValueError(f"{value!r} should be a list of strings")
    return [item.strip() for item in items if item.strip()]


def _expand(pattern: str, sets: dict[str, list[str]]) -> str:
    def members(name: re.Match[str]) -> str:
        if name[1] not in sets:
            raise ValueError(f"there is no set {name[0]}")
        return _any_of(sets[name[1]])

    return re.sub(r"\{([a-z]+)\}", members, pattern)
