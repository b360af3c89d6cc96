"""A right sentence that an item is made from, and the wrong versions of it."""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from treegraft_generator.names import STANDARD_NAME, read_names
from treegraft_shared.sentences import Word

_SETTING_WORDS = 3


class Change(NamedTuple):
    """Words that make a sentence wrong when they take the place of its ``text[start:end]``."""

    start: int
    end: int
    words: str
    feedback: str
    pattern: str = ""
    l1: str = ""
    # No other word of the sentence could be changed to repair it.
    forced: bool = False


class Source(NamedTuple):
    """A sentence, with the words that it practises at the places `first` to `last`."""

    text: str
    words: Sequence[Word]
    word: str  # as the teacher wrote it
    first: int
    last: int
    score: float = 1.0

    @property
    def start(self) -> int:
        return self.words[self.first].start

    @property
    def end(self) -> int:
        return self.words[self.last].end

    @property
    def answer(self) -> str:
        return self.text[self.start : self.end]

    @property
    def head(self) -> int:
        """The practised word that the others of its phrase hang from."""
        places = range(self.first, self.last + 1)
        return next(at for at in places if self.words[at].head - 1 not in places)

    @property
    def settings(self) -> set[tuple[str, ...]]:
        """Each run of three words around the practised ones, as in *a kind of ___*."""
        lemmas = [word.lemma for word in self.words[:-1]]
        lemmas[self.first : self.last + 1] = ["_"]
        starts = range(max(self.first - _SETTING_WORDS, 0), self.first + 1)
        runs = (tuple(lemmas[start : start + _SETTING_WORDS + 1]) for start in starts)
        return {run for run in runs if len(run) > _SETTING_WORDS}

    def changed(self, change: Change) -> str:
        return self.text[: change.start] + change.words + self.text[change.end :]

    def replacing(self, at: int, form: str, feedback: str, *, forced: bool = False) -> Change:
        """Another word in one word's place, with its capital if it opens the sentence."""
        word = self.words[at]
        form = form if word.start else capitalised(form)
        return Change(word.start, word.end, form, feedback, forced=forced)

    def dependents(self, at: int, *relations: str) -> list[Word]:
        return [self.words[place] for place in self.below(at, relations)]

    def below(self, at: int, relations: Collection[str] = ()) -> list[int]:
        """The places of a word's dependents. A relation stands for its subtypes too."""
        return [
            place
            for place, word in enumerate(self.words)
            if word.head == at + 1
            and (not relations or word.deprel in relations or relation(word) in relations)
        ]

    def phrase(self, at: int) -> list[int]:
        """The places of a word and of all that is below it."""
        return sorted([at, *(place for child in self.below(at) for place in self.phrase(child))])

    def form(self, at: int) -> str:
        """A word in lower case, or "" past either end of the sentence."""
        return self.words[at].form.lower() if 0 <= at < len(self.words) else ""


def relation(word: Word) -> str:
    return word.deprel.partition(":")[0]


def with_standard_names(text: str, names: Iterable[str]) -> str:
    """A sentence with Tom and Mary in place of a request's own first names."""
    for pronoun, own in read_names(names)._asdict().items():
        for name in own:
            text = re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", STANDARD_NAME[pronoun], text)
    return text


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
