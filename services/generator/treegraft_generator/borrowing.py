"""How likely a sentence is to stay right when a requested word takes its donor's place."""

from collections.abc import Sequence

import numpy as np

from treegraft_generator.datafiles import table
from treegraft_generator.donors import Donors, Kinship
from treegraft_generator.finish import render
from treegraft_generator.inflection import inflect
from treegraft_generator.judge import Judge
from treegraft_generator.judge.features import Matrix
from treegraft_generator.judge.verdicts import logistic
from treegraft_generator.tokens import Token

FEATURES = (
    *(kinship.value for kinship in Kinship),
    "noun",
    "plural",
    "after_the",
    "worst_donor",
    "mean_donor",
    "other_content",
    "log_length",
    "own_fit",
    "concrete",
)
_CONTENT = frozenset({"NOUN", "VERB", "ADJ", "ADV", "ADP"})
# These say little of their object, so that they seldom clash with it.
_LIGHT_VERBS = frozenset("be have like love want need see know think buy find".split())


def chances(features: Matrix) -> Matrix:
    weights = table("judge")["borrowing"]
    return logistic(features @ np.array([weights[name] for name in FEATURES]))


def borrowing_features(
    judge: Judge,
    donors: Donors,
    sentences: Sequence[Sequence[Token]],
    rewritten: Sequence[Sequence[Token]],
    places: Sequence[int],
    *,
    concrete: bool,
) -> Matrix:
    """A row of FEATURES for each sentence, in which a donor stands at its place.

    A short sentence that fits every donor says nothing that is true of only one of them.
    """
    texts = [
        render([_as(donor, token) if n == at else token for n, token in enumerate(tokens)])
        for tokens, at in zip(sentences, places, strict=True)
        for donor in donors.words
    ]
    scores = judge.assess(texts).score.reshape(len(sentences), len(donors.words))
    rows = [
        [
            *(donors.kinship == kinship for kinship in Kinship),
            donors.word_class == "noun",
            tokens[at].xpos == "NNS",
            at > 0 and tokens[at - 1].form == "the",
            (row.min() - 0.8) * 4,
            (row.mean() - 0.8) * 4,
            sum(
                token.upos in _CONTENT and token.lemma not in _LIGHT_VERBS
                for token in (*tokens[:at], *tokens[at + 1 :])
            ),
            np.log(len(tokens) / 6),
        ]
        for tokens, at, row in zip(sentences, places, scores, strict=True)
    ]
    own = judge.network_features([render(tokens) for tokens in rewritten])[:, 1]
    return np.column_stack([np.array(rows, float), np.maximum(own, -4) / 2, [concrete] * len(rows)])


def _as(donor: str, token: Token) -> Token:
    return token._replace(form=inflect(donor, token.xpos) or donor)
