"""Learning split symbols from stored corpora."""

import numpy as np

from treegraft.v1.parser_pb2 import TrainSplitsRequest, ViewSpec
from treegraft_parser.splits.split_merge import split_merge
from treegraft_parser.splits.stored import FILE, KIND
from treegraft_parser.stored_views import corpus_view
from treegraft_shared.artifacts import Artifact
from treegraft_shared.corpora import open_corpus
from treegraft_shared.errors import InvalidArgument
from treegraft_shared.jobs import Job
from treegraft_shared.trees import Treebank


def learn_splits(request: TrainSplitsRequest, job: Job) -> Artifact:
    rounds, max_trees = request.rounds or 3, request.max_trees or 10_000
    corpora = [open_corpus(job.catalogue, name) for name in request.corpora]
    spec = ViewSpec(representation="bp")
    views = [corpus_view(c, spec, job).of_rows(c.select(request.where)) for c in corpora]
    trees = Treebank.concatenate([view.trees for view in views])
    if not len(trees):
        raise InvalidArgument("No text matches, so there is nothing to learn from.", "NO_TEXTS")
    trees = trees.select(
        np.sort(np.random.default_rng(request.seed).permutation(len(trees))[:max_trees])
    )
    grammar = split_merge(
        trees,
        rounds=rounds,
        seed=request.seed,
        progress=lambda done, total, fit: job.progress(
            "Splitting", done, total, log_likelihood=fit
        ),
    )
    with job.catalogue.draft(KIND, request.name) as draft:
        draft.write_arrays(FILE, grammar.to_arrays())
        return draft.publish(
            settings={"rounds": rounds, "max_trees": max_trees, "where": list(request.where)},
            facts={
                "trees": len(trees),
                "symbols": len(grammar.symbols) - 1,
                "subsymbols": int(grammar.widths.sum()) - 1,
            },
            seed=request.seed,
            inputs=[corpus.artifact for corpus in corpora],
        )
