"""An entry of a word list, matched to a lexicon's tokens and found in sentences."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from treegraft_generator.entries import OBJECT, POSSESSIVE, REFLEXIVE, SLOTS, Entry
from treegraft_generator.inflection import forms
from treegraft_generator.lexicon import Lexicon
from treegraft_generator.tokens import Token, full_form, is_possessive_ending
from treegraft_generator.wordclasses import OPEN_CLASSES, WORD_CLASSES
from treegraft_shared.function_words import FUNCTION_WORDS

_POSSESSIVES = frozenset("my your his her its our their".split())
_NOUN_PHRASE_TAGS = frozenset({"DET", "PRON", "NOUN", "PROPN", "ADJ", "NUM"})
_LONGEST_GAP = 3


class Step(NamedTuple):
    """One word of a phrase, or a slot."""

    word: str
    ids: frozenset[int]


class Term:
    """The tokens that an entry stands for. A phrase has one step for each word.

    `head` is the step that inflects: the verb of *look after*, the last noun of *ice cream*.
    """

    def __init__(self, lexicon: Lexicon, entry: Entry, *, inflected: bool = True) -> None:
        self.lexicon, self.entry, self.inflected = lexicon, entry, inflected
        whole = entry.headword.replace("' ", "'")
        is_one = OBJECT not in entry.words and (lexicon.knows(whole) or entry.words[0] == "'")
        words = [whole] if is_one else list(entry.words)
        if len(words) > 1 and words[0] == OBJECT:
            del words[0]
        words = [word if word in SLOTS else self._spelling(word) for word in words]
        self.head, self.classes = self._head(words)
        self.steps = [
            Step(word, frozenset(self._head_ids(word, inflected) if n == self.head else ids))
            for n, word in enumerate(words)
            for ids in [self._plain_ids(word)]
        ]
        self.is_verb = "verb" in self.classes

    @property
    def word_steps(self) -> list[Step]:
        return [step for step in self.steps if step.word not in SLOTS]

    @property
    def headword(self) -> str:
        return Entry("", tuple(step.word for step in self.steps)).headword

    @property
    def count(self) -> int:
        """How often its rarest word was seen."""
        return min(int(self.lexicon.counts[list(step.ids)].sum()) for step in self.word_steps)

    @property
    def is_phrase(self) -> bool:
        return len(self.word_steps) > 1

    @property
    def is_known(self) -> bool:
        """Whether the lexicon has every word of it."""
        return all(step.ids for step in self.word_steps)

    @property
    def ids(self) -> list[int]:
        return sorted({number for step in self.steps for number in step.ids})

    def positions(self, tokens: Sequence[Token]) -> set[int]:
        """Where its words stand in a sentence, over all its occurrences. Empty if it has none."""
        ids = [self.lexicon.ids.get(token, -1) for token in tokens]
        if not self.is_phrase:
            return {at for at, number in enumerate(ids) if number in self.steps[self.head].ids}
        return {
            at
            for start in range(len(tokens))
            for match in self._matches(tokens, ids, 0, start)
            for at in match
        }

    def _matches(
        self, tokens: Sequence[Token], ids: list[int], step: int, at: int
    ) -> Iterator[tuple[int, ...]]:
        """The ways in which the steps from `step` on match the tokens from `at` on."""
        if step == len(self.steps):
            yield ()
            return
        word, wanted = self.steps[step]
        if word == OBJECT and step == len(self.steps) - 1:
            if _has_object(tokens, at):
                yield ()
        elif at == len(tokens):
            return
        elif ids[at] in wanted:
            for gap in self._gaps(tokens, step, at + 1):
                for rest in self._matches(tokens, ids, step + 1, at + 1 + gap):
                    yield (at, *rest)
        else:
            for length in self._fillers(tokens, word, at):
                yield from self._matches(tokens, ids, step + 1, at + length)

    def _fillers(self, tokens: Sequence[Token], word: str, at: int) -> Iterator[int]:
        """The lengths of what can fill a slot. In a verb phrase, *your* is a slot too."""
        if word == OBJECT:
            yield from (n for n in range(_LONGEST_GAP + 1) if _is_noun_phrase(tokens[at : at + n]))
        elif word == POSSESSIVE or (self.is_verb and word in _POSSESSIVES):
            if tokens[at].xpos == "PRP$":
                yield 1
            elif at + 1 < len(tokens) and is_possessive_ending(tokens[at + 1]):
                yield 2
        elif word in (REFLEXIVE, "yourself") and tokens[at].form.endswith(("self", "selves")):
            yield 1

    def _gaps(self, tokens: Sequence[Token], step: int, at: int) -> Iterator[int]:
        """How many tokens may follow a verb before its phrase goes on: turn *it* off."""
        yield 0
        if not (self.is_verb and step == self.head):
            return
        for length in range(1, min(_LONGEST_GAP + 1, len(tokens) - at)):
            gap = tokens[at : at + length]
            if self.steps[step].word == "be":
                if all(token.upos in ("ADV", "PART", "PRON", "PROPN") for token in gap):
                    yield length
            elif tokens[at + length].xpos == "RP" and _is_noun_phrase(gap):
                yield length

    def _spelling(self, word: str) -> str:
        if word == "an" or self.lexicon.knows(word):
            return self.lexicon.spelling(word)
        return word.lower() if self.lexicon.everyday_classes(word.lower()) else word

    def _head(self, words: list[str]) -> tuple[int, tuple[str, ...]]:
        given = self.entry.classes
        plain = [number for number, word in enumerate(words) if word not in SLOTS]
        first = words[plain[0]]
        if len(plain) == 1:
            takes_object = len(words) > 1 and self.lexicon.find(first, "verb")
            return plain[0], given or (("verb",) if takes_object else self._classes(first))
        if not given and tuple(words) in self.lexicon.compounds:
            given = ("noun",)
        if "verb" in given or "modal" in given or (not given and self._opens_with_verb(words)):
            return plain[0], ("verb",)
        last = words.index("of") - 1 if "of" in words[1:-1] else plain[-1]
        nominal = "noun" in (given or self.lexicon.everyday_classes(words[last]))
        unseen = not given and not self.lexicon.knows(words[last])
        if (nominal or unseen) and (given or first.lower() not in FUNCTION_WORDS):
            return last, ("noun",)
        return -1, given

    def _opens_with_verb(self, words: list[str]) -> bool:
        """*watch TV* and *take part* do; *phone number* and *swimming pool* do not."""
        first = words[0]
        classes = self.lexicon.everyday_classes(first)
        if first.endswith("ing") and not self.lexicon.find(first + "ing", "verb"):
            return False
        if words[1] in SLOTS or words[1].lower() in FUNCTION_WORDS - {"of"}:
            return bool(classes) and classes[0] in ("noun", "verb") and self._is_verb(first)
        return classes[:1] == ("verb",) and words[1] != "-"

    def _is_verb(self, word: str) -> bool:
        return any(self.lexicon.tokens[n].xpos == "VB" for n in self.lexicon.written(word))

    def _classes(self, word: str) -> tuple[str, ...]:
        everyday = self.lexicon.everyday_classes(word)
        if everyday and everyday[0] not in OPEN_CLASSES:
            # Tags part a function word's uses more finely than a learner's list does.
            closed = (name for name in WORD_CLASSES if name not in OPEN_CLASSES)
            return tuple(dict.fromkeys((*everyday, "adverb", *closed)))
        return everyday

    def _head_ids(self, word: str, inflected: bool) -> list[int]:
        if word[0] == "'":
            return self._plain_ids(word)
        find = self.lexicon.find
        headwords = [word] if inflected else [word, *self.entry.forms]
        ids = [n for c in self.classes for w in headwords for n in find(w, c, inflected=inflected)]
        if inflected and self.classes:
            upos = (*WORD_CLASSES[self.classes[0]].tags, "")[0]
            regular = {form for cell in forms(word, upos).values() for form in cell}
            for form in set(self.entry.forms) - regular:
                ids += find(form, self.classes[0], inflected=False)
        return ids

    def _plain_ids(self, word: str) -> list[int]:
        if word in SLOTS:
            return []
        # A clitic is written as itself, but filed under the words that it stands for.
        words = {"'s": ("is", "has", "us", "'s"), "'d": ("would", "had")}.get(word)
        if words:
            found = [number for full in words for number in self.lexicon.written(full)]
            return [number for number in found if self.lexicon.tokens[number].form == word]
        return self.lexicon.written(full_form(Token(word.lower(), "", "", "")))


def _has_object(tokens: Sequence[Token], at: int) -> bool:
    """Whether a phrase that ends before `at` has an object: after it, inside it, or moved away."""
    follows = at < len(tokens) and tokens[at].upos not in ("ADP", "PUNCT", "CCONJ")
    inside = tokens[at - 1].xpos == "RP" and _is_noun_phrase(tokens[at - 2 : at - 1])
    return follows or inside or any(token.xpos in ("WP", "WDT", "VBN") for token in tokens[:at])


def _is_noun_phrase(tokens: Sequence[Token]) -> bool:
    return all(token.upos in _NOUN_PHRASE_TAGS or is_possessive_ending(token) for token in tokens)
