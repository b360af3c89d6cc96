"""The words that a request allows: a level and lists, less exclusions."""

from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache

import numpy as np

from treegraft_generator.entries import Entry, parse_entry
from treegraft_generator.levels import UNGRADED, level_number
from treegraft_generator.lexicon import Lexicon
from treegraft_generator.names import DEFAULT_NAMES, PRONOUN_OF, Names
from treegraft_generator.terms import Term
from treegraft_generator.tokens import Token, is_name, is_possessive_ending
from treegraft_generator.wordclasses import WORD_CLASSES
from treegraft_generator.wording import split
from treegraft_shared.errors import FailedPrecondition

# Nearly every sentence needs one of these.
_FUNCTION_WORDS = ("the", "a", "is", "I", "you", "to")


class Vocabulary:
    """What may be printed.

    With neither a level nor entries, that is every word but the proper nouns that may be people.

    Attributes:
        allowed: for each token of the lexicon, whether a sentence may hold it. The words of a
            phrase are among them, though `permits` accepts those only inside their phrase.
        unknown: the entries that the model cannot use, as the teacher wrote them.
        missing_function_words: the commonest function words, if most of them are not allowed.
        names: the first names to print.
    """

    def __init__(
        self,
        lexicon: Lexicon,
        *,
        level: str | None = None,
        entries: Sequence[Entry] = (),
        exclude: Iterable[str] = (),
        exact_forms: bool = False,
        names: Names = DEFAULT_NAMES,
    ) -> None:
        self.lexicon = lexicon
        listed = [_term(lexicon, entry, not exact_forms) for entry in entries]
        usable = {term.entry.text for term in listed if term.is_known}
        self.unknown = list(dict.fromkeys(e.text for e in entries if e.text not in usable))
        terms = [term for term in listed if term.is_known]

        self._alone = np.full(len(lexicon), not level and not entries)
        self._alone[lexicon.strangers] = False
        if level:
            terms += self._add_level(level)
        self._alone[[n for term in terms if not term.is_phrase for n in term.ids]] = True

        unwanted = [entry for text in exclude for entry in parse_entry(text)]
        dropped = {entry.headword.lower() for entry in unwanted}
        self.names = Names(*(tuple(n for n in ns if n.lower() not in dropped) for ns in names))
        self._add_unlexical(possessive=bool(level) or not exact_forms)

        self._phrases: dict[int, list[Term]] = {}
        for term in terms:
            for number in term.ids if term.is_phrase else ():
                self._phrases.setdefault(number, []).append(term)
        self.allowed = self._alone.copy()
        self.allowed[list(self._phrases)] = True
        self._excluded_phrases: list[Term] = []
        for entry in unwanted:
            self._exclude(entry)

        missing = [w for w in _FUNCTION_WORDS if not self._alone[lexicon.written(w)].any()]
        self.missing_function_words = missing if len(missing) * 2 > len(_FUNCTION_WORDS) else []

    def permits(self, tokens: Sequence[Token], requested: Collection[int] = ()) -> bool:
        """Whether a sentence keeps to the vocabulary, the tokens at `requested` positions aside."""
        for at, token in enumerate(tokens):
            number = self.lexicon.ids.get(token)
            if at in requested or (number is not None and self._alone[number]):
                continue
            if number is None or not self.allowed[number]:
                return False
            if not any(at in phrase.positions(tokens) for phrase in self._phrases[number]):
                return False
        return not any(phrase.positions(tokens) for phrase in self._excluded_phrases)

    def _add_level(self, level: str) -> list[Term]:
        """Allow a level's words, and return its phrases."""
        highest, lexicon = level_number(level), self.lexicon
        if lexicon.levels.min() == UNGRADED:
            raise FailedPrecondition(
                "This model's words have no CEFR levels. Give a word list instead of a level.",
                reason="NO_LEVELS",
            )
        self._alone |= lexicon.levels <= highest
        entries = (
            Entry(row.headword, tuple(split(row.headword)), (row.word_class,))
            for row in lexicon.phrases
            if row.level <= highest
        )
        return [_term(lexicon, entry, True) for entry in entries]

    def _add_unlexical(self, *, possessive: bool) -> None:
        for number in self.lexicon.unlexical:
            token = self.lexicon.tokens[number]
            if is_name(token):
                self._alone[number] = bool(self.names.taking(PRONOUN_OF[token.form]))
            else:
                self._alone[number] = possessive or not is_possessive_ending(token)

    def _exclude(self, entry: Entry) -> None:
        """Forbid a phrase, or a word in every form and, unless one is given, part of speech."""
        term = Term(self.lexicon, entry)
        if term.is_phrase:
            self._excluded_phrases.append(term)
            return
        word = term.steps[term.head].word
        ids = term.ids
        if not entry.classes:
            ids += self.lexicon.written(word)
            ids += [n for word_class in WORD_CLASSES for n in self.lexicon.find(word, word_class)]
            # Parsers take "swimming" for a noun and "tired" for an adjective.
            ids += [n for m in ids for n in self.lexicon.written(self.lexicon.tokens[m].form)]
        ids = [number for number in ids if not is_name(self.lexicon.tokens[number])]
        self._alone[ids] = self.allowed[ids] = False


# A class sends much the same list with every request.
@lru_cache(maxsize=10_000)
def _term(lexicon: Lexicon, entry: Entry, inflected: bool) -> Term:
    return Term(lexicon, entry, inflected=inflected)
