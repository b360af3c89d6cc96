"""A model's word forms, with their counts and CEFR levels, looked up by headword."""

import json
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

import numpy as np

from treegraft_generator.datafiles import table
from treegraft_generator.inflection import forms, irregular_lemmas
from treegraft_generator.levels import UNGRADED, GradedWord, read_levels
from treegraft_generator.tokens import Token, full_form, is_name, is_possessive_ending, normalise
from treegraft_generator.wordclasses import OPEN_CLASSES, WORD_CLASSES
from treegraft_generator.wording import split
from treegraft_shared.errors import FailedPrecondition
from treegraft_shared.function_words import FUNCTION_WORDS

__all__ = ["Lexicon", "Token", "normalise", "read_levels"]

FORMAT = 1
TAGGED_COUNT = 5  # a word seen less often may have been mistagged every time
_UNINFLECTED_TAGS = frozenset({"VB", "VBP", "NN", "NNP", "JJ", "RB"})
_TIME_ADVERBS = frozenset({"today", "tomorrow", "tonight", "yesterday", "o'clock", "a.m.", "p.m."})


class Lexicon:
    """Tokens by id.

    Attributes:
        levels: for each token, an index into LEVELS.
        phrases: the graded multiword entries.
        unseen: the class of each graded word that no token has in any of its graded classes.
    """

    def __init__(
        self,
        tokens: Sequence[Token],
        counts: Iterable[int],
        levels: Iterable[int],
        phrases: Sequence[GradedWord] = (),
        unseen: Mapping[str, str] | None = None,
    ) -> None:
        self.tokens = list(tokens)
        self.counts = np.fromiter(counts, np.int64)
        self.levels = np.fromiter(levels, np.int8)
        self.phrases, self.unseen = list(phrases), dict(unseen or {})
        self._by_word: dict[str, list[int]] = {}
        for number, token in enumerate(self.tokens):
            self._by_word.setdefault(full_form(token).lower(), []).append(number)

    @classmethod
    def build(
        cls,
        tokens: Sequence[Token],
        counts: Iterable[int],
        levels: Sequence[GradedWord] | None = None,
    ) -> "Lexicon":
        """Give each token the level of its headword in its part of speech."""
        lexicon = cls(tokens, counts, [UNGRADED] * len(tokens))
        rows = defaultdict(list)
        for row in levels or ():
            rows[row.headword].append(row)
            words = split(row.headword)
            if len(words) > 1 and all(map(lexicon.knows, words)):
                lexicon.phrases.append(row)
        for headword, senses in rows.items():
            # "before" is an A1 preposition, but has its own row as a conjunction, at A2.
            claimed = {tag for row in senses for tag in WORD_CLASSES[row.word_class].tags}
            for row in senses:
                for number in lexicon.find(headword, row.word_class):
                    upos = tokens[number].upos
                    if upos in WORD_CLASSES[row.word_class].tags or upos not in claimed:
                        lexicon.levels[number] = min(lexicon.levels[number], row.level)
            if headword.isalpha() and not any(lexicon.find(headword, r.word_class) for r in senses):
                lexicon.unseen[headword] = min(senses, key=lambda row: row.level).word_class
        return lexicon

    def __len__(self) -> int:
        return len(self.tokens)

    @cached_property
    def ids(self) -> dict[Token, int]:
        return {token: number for number, token in enumerate(self.tokens)}

    @cached_property
    def compounds(self) -> frozenset[tuple[str, ...]]:
        """The words of each noun that the graded list has as a phrase: *ice cream*."""
        nouns = (row.headword for row in self.phrases if row.word_class == "noun")
        return frozenset(tuple(noun.split()) for noun in nouns)

    @cached_property
    def strangers(self) -> list[int]:
        """Proper nouns that may be people: all but first names, places, peoples and dates."""
        known = frozenset(table("names")["proper"]["nouns"].split())
        return [
            number
            for number, token in enumerate(self.tokens)
            if (token.upos == "PROPN" or (token.upos == "NOUN" and token.form.istitle()))
            and self.levels[number] == UNGRADED
            and not (token.form in known or is_name(token))
        ]

    @cached_property
    def disguised(self) -> list[int]:
        """Past forms that the parser took for the present, and that no ban on a tense would see."""
        return [
            number
            for form, lemma in irregular_lemmas().items()
            for number in self.written(form)
            if self.tokens[number].xpos in ("VB", "VBP")
            and self.tokens[number].lemma == form != lemma
            and self._is_inflected(self.tokens[number], base_seen=True)
        ]

    @cached_property
    def unlexical(self) -> list[int]:
        """Punctuation, names and the possessive ending: what no word list holds."""
        keys = (*'.,?!";:', "tom", "mary", "'s", "'")
        return [
            number
            for key in keys
            for number in self.written(key)
            if is_name(token := self.tokens[number])
            or is_possessive_ending(token)
            or (token.upos == "PUNCT" and key[0] != "'")
        ]

    def written(self, word: str) -> list[int]:
        """The tokens written so, in any case or part of speech, with their contractions."""
        lower = word.lower()
        return self._by_word.get("a" if lower == "an" else lower, [])

    def knows(self, word: str) -> bool:
        return bool(self.written(word))

    def spelling(self, word: str) -> str:
        """A word in its right case, however it was typed: Monday, apple, but both May and may."""
        uses: Counter[str] = Counter()
        for number in self.written(word):
            form = full_form(self.tokens[number])
            if form == word and self.levels[number] != UNGRADED:
                return word
            uses[form] += int(self.counts[number])
        if not uses or uses[word] * 4 >= uses.total():
            return word
        return uses.most_common(1)[0][0]

    def find(self, headword: str, word_class: str, *, inflected: bool = True) -> list[int]:
        """The tokens of a headword in one class.

        They are matched by spelling and tag, since parsers' lemmas are less reliable.
        """
        _, tags, borrowed = WORD_CLASSES[word_class]
        if headword in _TIME_ADVERBS:
            borrowed = (*borrowed, "NOUN")
        elif headword == "as":  # the first of "as tall as" is tagged as an adverb
            borrowed = (*borrowed, "ADV")
        found = [
            number
            for number in self._spelled(headword)
            if self.tokens[number].upos in tags + borrowed
        ]
        if not inflected:
            return [number for number in found if self.tokens[number].form == headword]
        # With no adjective "bet" or noun "your", "better" and "yours" are not their forms.
        seen_only_inflected = word_class in ("noun", "verb") and headword not in FUNCTION_WORDS
        if word_class in OPEN_CLASSES and (found or seen_only_inflected):
            found += [
                number
                for spelling in {s for cell in forms(headword, tags[0]).values() for s in cell}
                if spelling != headword
                for number in self._spelled(spelling)
                if (token := self.tokens[number]).upos in tags
                and (token.lemma == headword or self._is_inflected(token, base_seen=bool(found)))
                and not self._is_mistagged(number)
            ]
        return sorted(found)

    def everyday_classes(self, headword: str) -> tuple[str, ...]:
        """What a word means in a list that gives no part of speech, commonest first.

        That is its commonest class, and those that it has at its lowest level: *book* is a noun,
        not also the later verb.
        """
        uses, levels = {}, {}
        for word_class, row in WORD_CLASSES.items():
            found = [n for n in self.find(headword, word_class) if self.tokens[n].upos in row.tags]
            if word_class == "modal":
                found = [n for n in found if self.tokens[n].xpos == "MD"]
            elif word_class == "verb":
                found = [n for n in found if self.tokens[n].xpos != "MD"]
            if found:
                uses[word_class] = sum(self._weight(number, headword) for number in found)
                levels[word_class] = min(int(self.levels[number]) for number in found)
        is_rare = sum(uses.values()) < TAGGED_COUNT
        if is_rare and headword in self.unseen:
            return (self.unseen[headword],)
        ranked = sorted(uses, key=lambda name: (is_rare and levels[name] == UNGRADED, -uses[name]))
        lowest = min(levels.values(), default=UNGRADED)
        return tuple(
            word_class
            for word_class in ranked
            if word_class == ranked[0]
            or levels[word_class] == lowest != UNGRADED
            or (lowest == UNGRADED and uses[word_class] * 4 >= sum(uses.values()))
        )

    def _weight(self, number: int, headword: str) -> float:
        """A list seldom means another verb's past: *rose* is a flower, and *left* a side."""
        token = self.tokens[number]
        is_past = token.xpos in ("VBD", "VBN") and token.form == headword != token.lemma
        return float(self.counts[number]) * (0.1 if is_past else 1)

    def _is_mistagged(self, number: int) -> bool:
        """A verb *books*, among hundreds of the noun, is most likely the parser's error."""
        token = self.tokens[number]
        uses = self.counts[self.written(token.form)].sum()
        return token.xpos == "VBZ" and bool(self.counts[number] * 30 < uses)

    def _is_inflected(self, token: Token, *, base_seen: bool) -> bool:
        """A parser takes *swam* for a verb of its own. *Found* is one, since it has *founding*."""
        if not base_seen and token.lemma != token.form and self.knows(token.lemma):
            return False  # "added" is no form of "ad"
        if token.xpos in ("VB", "VBP") and token.form in irregular_lemmas():
            return not self.knows(forms(token.form, "VERB")["VBG"][0])
        return token.xpos not in _UNINFLECTED_TAGS

    def _spelled(self, word: str) -> list[int]:
        return [number for number in self.written(word) if full_form(self.tokens[number]) == word]

    def to_bytes(self) -> bytes:
        """Compressed JSON, a list for each column."""
        columns = {field: [getattr(t, field) for t in self.tokens] for field in Token._fields}
        columns |= {"counts": self.counts.tolist(), "levels": self.levels.tolist()}
        stored = {"format": FORMAT, "phrases": self.phrases, "unseen": self.unseen, **columns}
        return zlib.compress(json.dumps(stored).encode(), 9)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Lexicon":
        stored = json.loads(zlib.decompress(data))
        if stored["format"] > FORMAT:
            raise FailedPrecondition(
                "This lexicon was made by a later Treegraft. Upgrade to open it."
            )
        tokens = list(map(Token._make, zip(*(stored[f] for f in Token._fields), strict=True)))
        phrases = [GradedWord(*row) for row in stored["phrases"]]
        return cls(tokens, stored["counts"], stored["levels"], phrases, stored.get("unseen"))
