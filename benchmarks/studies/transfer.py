"""The thesis's comparisons of figures 3.3, 3.5 and 3.7 to 3.9, on COREFL.

The datasets are its two shared tasks, and the L1s German and Spanish at the levels that they
share. Corpora are kept in $TREEGRAFT_STORE if that is set, and parsed into a new store if not.
"""

import os
import tempfile
from functools import cache
from itertools import combinations
from pathlib import Path

import numpy as np
from scipy.special import chdtrc
from sklearn.linear_model import LogisticRegression

from treegraft import Treegraft
from treegraft.terminal import table
from treegraft.v1.transfer_pb2 import DiscoverTransferRequest
from treegraft_inducer.transfer import metrics
from treegraft_inducer.transfer.candidates import count_candidates, sample_fragments
from treegraft_inducer.transfer.redundancy import MEASURES, families
from treegraft_inducer.transfer.sources import Sources
from treegraft_inducer.transfer.tallies import Tallies, summing
from treegraft_shared.catalogue import Catalogue
from treegraft_shared.corpora import open_corpus
from treegraft_shared.store import DEFAULT_PROJECT, Store

DATA = Path(os.environ.get("TREEGRAFT_DATA", "../shared/data"))
SWEEPS, CHAINS = 100, 3
TOPS = (10, 25, 50, 100, 200)
LEVELS = (0.1, 0.05, 0.01, 0.001)


@cache
def _temporary():
    return tempfile.TemporaryDirectory()


def study_store():
    return os.environ.get("TREEGRAFT_STORE") or _temporary().name


def catalogue(tg):
    return Catalogue(Store(tg.settings.store, DEFAULT_PROJECT))


def corpus(tg, name):
    """One of the learner corpora, added to the store unless it is there."""
    if not catalogue(tg).find("corpora", name):
        folder = DATA / "learner" / name
        if name == "corefl":
            tg.add_corpus(name, sorted(folder.glob("*.csv")), where="Medium=Written")
        else:
            tg.add_corpus(name, folder / f"{name}.jsonl")
    return open_corpus(catalogue(tg), name)


class Study:
    def __init__(self, sample, design):
        self.sample, self.design = sample, design
        self.tallies = Tallies(sample, design)
        self.tasks = sample.factors["prompt"].codes
        self.l1s = np.searchsorted(design.classes, sample.group).clip(max=1)

    def candidates(self, model, seed=0):
        sampled = sample_fragments(self.sample, self.design, sweeps=SWEEPS, seed=seed, model=model)
        return count_candidates(self.sample, self.design, sampled, windows=False)

    def counts(self, presence, chosen):
        by_l1 = summing(self.l1s, chosen, 2)
        return (by_l1 @ presence).toarray().T, by_l1.sum(1)

    def folds(self):
        compared = self.design.compared
        for task in np.unique(self.tasks[compared]):
            yield compared & (self.tasks != task), compared & (self.tasks == task)

    def ranked(self, candidates, chosen, measure, redundancy="su"):
        """The best distinct features on the chosen sentences."""
        scores = metrics.RELEVANCE[measure](*self.counts(candidates.presence, chosen))
        order = np.argsort(-scores, kind="stable")
        if redundancy is None:
            return order[: TOPS[-1]]
        columns = candidates.presence[:, order].tocsr()[chosen].tocsc()
        fragments = [candidates.fragments[n] for n in order]
        return order[list(families(columns, fragments, redundancy, most=TOPS[-1]))]

    def loss_by_feature(self, candidates, measure):
        rows = []
        for training, test in self.folds():
            best = candidates.presence[:, self.ranked(candidates, training, measure)]
            rates = [np.divide(*self.counts(best, chosen)) for chosen in (training, test)]
            losses = np.where(rates[1].sum(1) > 0, metrics.expected_loss(*rates), np.nan)
            rows.append([np.nanmean(losses[:top]) for top in TOPS])
        return np.mean(rows, axis=0)

    def loss_together(self, candidates, redundancy):
        rows = []
        for training, test in self.folds():
            order = self.ranked(candidates, training, "chi2", redundancy)
            best, truth = candidates.presence[:, order].tocsr(), self.l1s[test]
            rows.append([])
            for top in TOPS:
                model = LogisticRegression(class_weight="balanced", max_iter=500)
                model.fit(best[training][:, :top], self.l1s[training])
                chances = model.predict_proba(best[test][:, :top])
                rows[-1].append(1 - np.mean([chances[truth == l1, l1].mean() for l1 in (0, 1)]))
        return np.mean(rows, axis=0)

    def dependent_shares(self, candidates):
        """Of the distinct fragments that pass the filter, the share that depends on the L1."""
        presence, compared = candidates.presence, self.design.compared
        dependence = metrics.dataset_dependence(*self.tallies.by_fold(presence.astype(float)))
        scores = metrics.chi_square(*self.counts(presence, compared))
        order = np.argsort(-scores, kind="stable")
        order = order[chdtrc(1, dependence[order]) >= 0.01]
        kept = order[list(families(presence[:, order].tocsr()[compared].tocsc(), []))]
        return [100 * (chdtrc(1, scores[kept]) < level).mean() for level in LEVELS] + [len(kept)]


def show(title, header, rows, form):
    print(f"\n{title}")
    table(header, [(name, *(format(value, form) for value in values)) for name, values in rows])


def main():
    with Treegraft(store=study_store()) as tg:
        corpus(tg, "corefl")
        study = Study(*Sources(DiscoverTransferRequest(corpora=["corefl"]), catalogue(tg)).read())
    runs = {m: [study.candidates(m, seed) for seed in range(CHAINS)] for m in "m1 m2 m3 m4".split()}
    candidates = runs["m3"][0]
    counts, sizes = study.counts(candidates.presence, study.design.compared)
    scores = {name: measure(counts, sizes) for name, measure in metrics.RELEVANCE.items()}
    tops = [f"n = {top}" for top in TOPS]

    rows = [(name, [np.corrcoef(values, counts.sum(1))[0, 1]]) for name, values in scores.items()]
    show(f"3.3: correlation with frequency, over {len(counts):,} fragments", ("", "r"), rows, ".2f")
    orders = {name: np.argsort(-values) for name, values in scores.items()}
    rows = [
        (f"{a} and {b}", [len(set(orders[a][:top]) & set(orders[b][:top])) for top in TOPS])
        for a, b in combinations(orders, 2)
    ]
    show("3.5: fragments in the top n of both", ("", *tops), rows, "d")
    rows = [(name, study.loss_by_feature(candidates, name)) for name in scores]
    show("3.7: mean expected loss of the top n, on the other task", ("", *tops), rows, ".3f")
    rows = [(name or "none", study.loss_together(candidates, name)) for name in (*MEASURES, None)]
    show("3.8: expected loss of a classifier on the top n", ("", *tops), rows, ".3f")
    rows = [
        (model, np.mean([study.dependent_shares(each) for each in chains], axis=0))
        for model, chains in runs.items()
    ]
    header = ("", *(f"p < {level}" for level in LEVELS), "Fragments")
    show(f"3.9: % of fragments that depend on the L1, mean of {CHAINS} chains", header, rows, ".1f")


if __name__ == "__main__":
    main()
