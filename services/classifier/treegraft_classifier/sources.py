"""From the corpora that a request names to a dataset."""

from treegraft.v1 import classifier_pb2 as pb
from treegraft_classifier.dataset import Role, Source
from treegraft_classifier.folds import MOST_FOLDS
from treegraft_shared.catalogue import Catalogue
from treegraft_shared.conditions import read_conditions
from treegraft_shared.corpora import open_corpus
from treegraft_shared.errors import InvalidArgument

MOST_CORPORA = 100


def open_sources(
    catalogue: Catalogue, texts: pb.TrainingTexts, hold_out: pb.HoldOut | None = None
) -> list[Source]:
    """The request's corpora, checked. Their names in the request are pinned to their versions."""
    hold_out = pb.HoldOut() if hold_out is None else hold_out
    _check(texts, hold_out)
    sources = []
    for names, where, role in (
        (texts.corpora, texts.where, Role.MAIN),
        (texts.extra_corpora, (), Role.EXTRA),
        (hold_out.test_corpora, hold_out.test_where, Role.TEST),
    ):
        corpora = {each.name: each for each in (open_corpus(catalogue, name) for name in names)}
        names[:] = corpora
        columns = [condition.column for condition in read_conditions(where)]
        if hold_out.leave_out and role == Role.MAIN:
            columns.append(hold_out.leave_out)
        for corpus in corpora.values():
            for column in columns:
                corpus.header.require(column)
            sources.append(Source(corpus, list(where), role))
    return sources


def _check(texts: pb.TrainingTexts, hold_out: pb.HoldOut) -> None:
    sampled = hold_out.train_per_l1 or hold_out.test_per_l1
    ways = [hold_out.folds or sampled, hold_out.leave_out, hold_out.test_corpora]
    fewest = 1 if sampled else 2
    if not texts.corpora:
        problem = "Name a corpus to learn from, with --corpus."
    elif len(texts.corpora) + len(texts.extra_corpora) + len(hold_out.test_corpora) > MOST_CORPORA:
        problem = f"A request may name at most {MOST_CORPORA} corpora."
    elif sum(map(bool, ways)) > 1:
        problem = "Hold texts out in one way: --folds (or --per-l1), --leave-out or --test."
    elif hold_out.folds and not fewest <= hold_out.folds <= MOST_FOLDS:
        problem = f"--folds is {hold_out.folds}. It must be from {fewest} to {MOST_FOLDS}."
    elif sampled and (hold_out.train_per_l1 < 2 or hold_out.test_per_l1 < 1):
        problem = "A sample needs at least 2 training texts and 1 test text of each L1."
    elif hold_out.test_where and not hold_out.test_corpora:
        problem = "--test-where filters a test corpus. Name one with --test."
    else:
        return
    raise InvalidArgument(problem, "BAD_TEXTS")
