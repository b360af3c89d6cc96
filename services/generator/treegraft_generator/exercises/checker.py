"""What exercises ask of a model: which words may be shown, and which sentences are wrong."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from treegraft_generator.exercises.sources import Change, Source
from treegraft_generator.judge import Judge
from treegraft_generator.lexicon import Lexicon
from treegraft_generator.safety import SafetyFilter
from treegraft_generator.thesaurus import Thesaurus
from treegraft_generator.tokens import Token
from treegraft_generator.vocabulary import Vocabulary
from treegraft_shared.patterns import Pattern

# A word is taken to have a class only if this share of its uses do; the rest are tagging errors.
STRAY_SHARE = 0.02

# An inflection has been taught once any of its grammar points has.
_POINTS_OF_TAG = {
    "VBD": {"past-simple"},
    "VBN": {"present-perfect", "passive"},
    "VBG": {"present-continuous", "past-continuous", "gerund", "going-to"},
    "VBZ": {"third-person-s"},
    "JJR": {"comparative"},
    "JJS": {"superlative"},
}


class Checker(NamedTuple):
    judge: Judge
    vocabulary: Vocabulary
    safety: SafetyFilter
    # Every form of the practised words, in lower case. They are always allowed.
    practised: frozenset[str] = frozenset()
    # The Penn tags of the inflections that have not been taught.
    untaught: frozenset[str] = frozenset()
    thesaurus: Thesaurus = Thesaurus()

    @property
    def lexicon(self) -> Lexicon:
        return self.vocabulary.lexicon

    def allows(self, form: str, upos: str = "") -> bool:
        """Whether the learner knows a word, in one class if that is given, and it may be shown."""
        lexicon, on_request = self.lexicon, _on_request(self.safety, self.lexicon)
        tokens = (lexicon.tokens[n] for n in lexicon.written(form) if not on_request[n])
        known = form.lower() in self.practised or any(
            upos in ("", token.upos) and self.vocabulary.permits([token]) for token in tokens
        )
        return known and not self.safety.objection([Token(form, form, upos, "")])

    def classes(self, form: str) -> frozenset[str]:
        return word_classes(self.lexicon, form.lower())

    def fits(self, texts: Sequence[str]) -> NDArray[np.float64]:
        """log P(sentence) less the log rates of its words, so that rare words cost nothing."""
        batch = self.judge.table.batch(texts)
        rates = np.bincount(batch.owners, self.judge.table.log_rates[batch.ids], len(texts))
        return self.judge.log_probabilities(texts) - rates

    def confirmed(self, source: Source, changes: Sequence[Change], margin: float) -> list[Change]:
        """The changes that the judge fails, and that fit worse than the sentence by `margin`.

        The worst come first.
        """
        if not changes:
            return []
        texts = [source.changed(change) for change in changes]
        right, *fits = self.fits([source.text, *texts])
        worse = np.argsort(fits, kind="stable")[: (right - np.array(fits) >= margin).sum()]
        if not len(worse):
            return []
        verdicts = self.judge.assess([texts[at] for at in worse])
        return [changes[at] for at in worse[~verdicts.passed & ~verdicts.attested]]

    def doubts(self, source: Source, change: Change, margin: float) -> bool:
        """Whether the judge fails a change, or finds that it fits worse by `margin`.

        One sign is enough for a change that a rule already calls wrong. The judge passes many
        small slips, such as *He want to go*.
        """
        text = source.changed(change)
        verdicts = self.judge.assess([text])
        if verdicts.attested[0] or not verdicts.passed[0]:
            return not verdicts.attested[0]
        right, wrong = self.fits([source.text, text])
        return bool(right - wrong >= margin)


def untaught_tags(points: Sequence[Pattern]) -> frozenset[str]:
    names = {point.name for point in points}
    return frozenset(tag for tag, teaching in _POINTS_OF_TAG.items() if teaching <= names)


_on_request = lru_cache(maxsize=4)(SafetyFilter.on_request)


@lru_cache(maxsize=50_000)
def word_classes(lexicon: Lexicon, form: str) -> frozenset[str]:
    """The parts of speech that a form really has. Empty for a form that the model never saw."""
    uses: Counter[str] = Counter()
    for number in lexicon.written(form):
        uses[lexicon.tokens[number].upos] += int(lexicon.counts[number])
    return frozenset(upos for upos, n in uses.items() if n >= STRAY_SHARE * uses.total())
