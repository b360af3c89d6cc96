"""From a request's way of holding texts out to the splits that can be trained and tested."""

from typing import NamedTuple

import numpy as np

from treegraft.v1.classifier_pb2 import HoldOut
from treegraft_classifier.dataset import MIN_AUTHORS, Dataset, Role, authors_by_l1, counted
from treegraft_classifier.folds import Split, apart_from, by_author, by_sampling, by_value
from treegraft_shared.errors import FailedPrecondition

DEFAULT_FOLDS = 5


class Plan(NamedTuple):
    method: str
    splits: list[Split]
    warnings: list[str]


def plan_splits(dataset: Dataset, hold_out: HoldOut, seed: int) -> Plan:
    labels, authors = dataset.labels, dataset.authors
    method, wanted, warnings = _wanted(dataset, hold_out, seed)
    splits = []
    for name, train, test in wanted:
        train = np.union1d(train, apart_from(dataset.having(Role.EXTRA), test, authors))
        learnable = (
            authors_by_l1(labels[train], authors[train], len(dataset.l1s)) >= MIN_AUTHORS - 1
        )
        if learnable.sum() < 2:
            warnings.append(f"Could not test on {name}: without it, fewer than two L1s are left.")
            continue
        if len(lost := test[~learnable[labels[test]]]):
            listed = ", ".join(dataset.l1s[label] for label in np.unique(labels[lost]))
            warnings.append(
                f"Could not test {counted(len(lost), 'text')} of {name}: without it, too few "
                f"authors are left of {listed}."
            )
        if len(lost) < len(test):
            splits.append(Split(name, train[learnable[labels[train]]], np.setdiff1d(test, lost)))
    warnings = list(dict.fromkeys(warnings))
    if not splits:
        why = " ".join((dataset.warnings + warnings)[:4])
        raise FailedPrecondition(f"Nothing can be tested with {method}. {why}", "NOTHING_TO_TEST")
    return Plan(method, splits, warnings)


def unseen_splits(dataset: Dataset) -> list[Split]:
    """For each L1, its texts and those of all the others."""
    if len(dataset.l1s) < 3:
        raise FailedPrecondition(
            f"Training without an L1 needs three or more, and the texts have {len(dataset.l1s)}. "
            "Drop --unseen.",
            "TOO_FEW_L1S",
        )
    rows = np.flatnonzero(dataset.roles != Role.TEST)
    return [
        Split(l1, rows[dataset.labels[rows] != label], rows[dataset.labels[rows] == label])
        for label, l1 in enumerate(dataset.l1s)
    ]


def _wanted(dataset: Dataset, hold_out: HoldOut, seed: int) -> Plan:
    main, labels, authors = dataset.having(Role.MAIN), dataset.labels, dataset.authors
    folds = hold_out.folds or DEFAULT_FOLDS
    if hold_out.test_corpora:
        test = dataset.having(Role.TEST)
        train = apart_from(main, test, authors)
        names = ", ".join(name.partition("@")[0] for name in hold_out.test_corpora)
        shared = (
            f"Did not train on {counted(len(main) - len(train), 'text')} whose author has the same "
            "name and L1 as an author of the test texts."
        )
        return Plan(
            f"a test on {names}", [Split(names, train, test)], [shared][: len(main) - len(train)]
        )
    if hold_out.leave_out:
        values = dataset.column(hold_out.leave_out)
        splits = list(by_value(main, values, labels, authors, seed))
        return Plan(f"each {hold_out.leave_out} left out, with the tested authors", splits, [])
    if hold_out.train_per_l1:
        sizes = hold_out.train_per_l1, hold_out.test_per_l1
        method = (
            f"{counted(folds, 'sample')} of up to {sizes[0]} training and {sizes[1]} test texts of "
            "each L1, by different authors"
        )
        return Plan(method, list(by_sampling(main, labels, authors, sizes, folds, seed)), [])
    splits = by_author(main, labels, authors, folds, seed)
    return Plan(f"{len(splits)} folds split by author", splits, [])
