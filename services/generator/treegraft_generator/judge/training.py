"""Training a judge, and teaching an existing one more text or teachers' verdicts."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from importlib.util import find_spec
from typing import NamedTuple

import numpy as np

from treegraft_generator.datafiles import table as data_table
from treegraft_generator.judge.features import Matrix
from treegraft_generator.judge.ngrams import Evidence
from treegraft_generator.judge.storage import read_weights
from treegraft_generator.judge.verdicts import Judge, logistic
from treegraft_generator.judge.wordtable import WordTable
from treegraft_shared.checkpoints import Checkpoints
from treegraft_shared.errors import FailedPrecondition, InvalidArgument

# The precision of the Gaussian prior on each weight: a few dozen verdicts move a judge a little.
PRIOR_STRENGTH = 4.0


class Labelled(NamedTuple):
    """A sentence that someone approved or rejected."""

    text: str
    approved: bool
    given: tuple[str, ...] = ()


def train_judge(
    texts: Sequence[str],
    *,
    seed: int = 0,
    epochs: int = 7,
    width: int = 192,
    hidden: int = 512,
    progress: Callable[[int, int], None] | None = None,
    checkpoints: Checkpoints | None = None,
) -> Judge:
    """A judge for a body of sentences. `progress` gets the steps done, and their total."""
    if not texts:
        raise InvalidArgument("There are no sentences to train a judge on.", reason="NO_SENTENCES")
    if find_spec("torch") is None:
        raise FailedPrecondition(
            'Training a judge needs torch. Install Treegraft\'s "judge" extra, or take the judge'
            " of an existing model with --judge-from.",
            reason="TORCH_MISSING",
        )
    from treegraft_generator.judge.network_training import train_network

    table = WordTable.count(texts)
    network = train_network(
        table,
        texts,
        width=width,
        hidden=hidden,
        epochs=epochs,
        seed=seed,
        progress=progress or (lambda done, total: None),
        checkpoints=checkpoints,
    )
    return Judge(table, network, (Evidence.of(table, texts),), *read_weights(data_table("judge")))


def extend(judge: Judge, texts: Sequence[str]) -> Judge:
    """The judge with more sentences as evidence. Its network stays as it is, so no torch."""
    new = [text for text, known in zip(texts, judge.attests(texts), strict=True) if not known]
    if not new:
        return judge
    return replace(judge, evidence=(*judge.evidence, Evidence.of(judge.table, new)))


def refit(judge: Judge, feedback: Sequence[Labelled]) -> Judge:
    """The judge after teachers' verdicts: they move its weights, and approvals become evidence.

    It starts from the shipped weights, so feedback is not counted again at each retraining.
    """
    if not feedback:
        return judge
    features = labelled_features(judge, feedback)
    approved = np.array([item.approved for item in feedback])
    screening, weights = (
        _fit_to_feedback(features[:, : len(prior)], approved, prior)
        for prior in read_weights(data_table("judge"))
    )
    refitted = replace(judge, screening_weights=screening, weights=weights)
    return extend(refitted, [item.text for item in feedback if item.approved])


def _fit_to_feedback(features: Matrix, approved: np.ndarray, prior: Matrix) -> Matrix:
    """Learn what tells the approved from the rejected, but not how many there are of each.

    Teachers mostly press "reject" and leave good sentences alone, so the share of rejections says
    nothing. It goes into a term of its own, which is then dropped.
    """
    centre = features.mean(axis=0)
    free = np.full((len(features), 1), 100.0)  # scaled up, so that the prior hardly holds it
    fitted = fit_weights(np.hstack([features - centre, free]), approved, np.append(prior, 0))[:-1]
    fitted[0] += centre @ (prior - fitted)  # the average sentence keeps its score
    return fitted


def labelled_features(judge: Judge, labelled: Sequence[Labelled]) -> Matrix:
    rows = [
        (judge.evidence_features([text], given), judge.network_features([text], given))
        for text, _, given in labelled
    ]
    return np.block([list(row) for row in rows])


def fit_weights(
    features: Matrix, approved: np.ndarray, prior: Matrix, strength: float = PRIOR_STRENGTH
) -> Matrix:
    """Logistic regression with a Gaussian prior centred on `prior`."""
    from scipy.optimize import minimize

    def loss(weights: Matrix) -> tuple[float, Matrix]:
        logits, shift = features @ weights, weights - prior
        value = (np.logaddexp(0, logits) - approved * logits).sum() + strength * shift @ shift / 2
        return value, features.T @ (logistic(logits) - approved) + strength * shift

    return np.asarray(minimize(loss, prior, jac=True, method="L-BFGS-B").x)
