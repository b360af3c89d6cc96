"""Words and sentences, annotated in Universal Dependencies (UD)."""

from collections.abc import Sequence
from typing import NamedTuple


class Word(NamedTuple):
    """One syntactic word. An annotation that its source lacks is the empty string.

    ``feats`` is spelled as in CoNLL-U (``Number=Sing|Person=3``). ``head`` counts the sentence's
    words from 1 and is 0 for the root. ``text[start:end]`` is the word as its writer typed it;
    the words of a contraction such as French *du* share one span.
    """

    form: str
    lemma: str
    upos: str
    xpos: str
    feats: str
    head: int
    deprel: str
    start: int
    end: int

    def feature(self, name: str) -> str:
        """The value of one feature, or the empty string.

        >>> Word("is", "be", "AUX", "VBZ", "Person=3|Tense=Pres", 0, "root", 0, 2).feature("Tense")
        'Pres'
        """
        for pair in self.feats.split("|"):
            key, _, value = pair.partition("=")
            if key == name:
                return value
        return ""


class Sentence(NamedTuple):
    """The words of one sentence, with its Penn brackets if its source gave them.

    A sentence imported from brackets alone has no dependencies: every ``deprel`` is empty.
    """

    words: Sequence[Word]
    brackets: str = ""

    @property
    def text(self) -> str:
        """The words in order, with one space wherever the writer left any, and inside *du*."""
        pieces: list[str] = []
        end = self.words[0].start if self.words else 0
        for word in self.words:
            pieces.append(" " + word.form if word.start != end else word.form)
            end = word.end
        return "".join(pieces)

    @property
    def has_dependencies(self) -> bool:
        return bool(self.words) and bool(self.words[0].deprel)

    def dependents(self) -> list[list[int]]:
        """For each head (0 is the root's), the numbers of its dependents, left to right."""
        dependents: list[list[int]] = [[] for _ in range(len(self.words) + 1)]
        for number, word in enumerate(self.words, 1):
            dependents[word.head].append(number)
        return dependents
