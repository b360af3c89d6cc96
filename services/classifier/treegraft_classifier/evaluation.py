"""Testing systems on held-out texts. Each fold is an operation of its own."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from google.longrunning.operations_proto_pb2 import Operation

from treegraft.v1 import classifier_pb2 as pb
from treegraft_classifier.abstaining import Reason
from treegraft_classifier.confounds import confound_warnings
from treegraft_classifier.dataset import load_dataset
from treegraft_classifier.fold_work import Outcome, join, unpack_outcomes
from treegraft_classifier.folds import Split
from treegraft_classifier.holdout import plan_splits, unseen_splits
from treegraft_classifier.induction import Induction
from treegraft_classifier.presets import recipe_for, system_name
from treegraft_classifier.recipes import STORED_GRAMMAR, Recipe
from treegraft_classifier.sources import open_sources
from treegraft_classifier.summary import Truth, summarise
from treegraft_shared.jobs import Job
from treegraft_shared.kernels import IntArray

StartFold = Callable[[pb.FoldTask], Operation]


class Trial:
    """A dataset and its splits, on which any number of systems can be tested."""

    def __init__(
        self, job: Job, request: pb.EvaluateRequest | pb.RerunPapersRequest, start: StartFold
    ) -> None:
        job.progress("Reading the texts")
        self._job, self._request, self._start = job, request, start
        self.dataset = load_dataset(open_sources(job.catalogue, request.texts, request.hold_out))
        self.plan = plan_splits(self.dataset, request.hold_out, request.seed)
        self.tested = np.concatenate([split.test for split in self.plan.splits])
        self.truth = self.truth_of(self.tested)
        self.warnings = [
            *confound_warnings(self.dataset),
            *self.dataset.warnings,
            *self.plan.warnings,
        ]

    def truth_of(self, rows: IntArray) -> Truth:
        return Truth(self.dataset.l1s, self.dataset.labels[rows], self.dataset.authors[rows])

    def test(self, recipes: Sequence[Recipe], redundancy: Sequence[int] = ()) -> list[Outcome]:
        """Each system's outcome on `tested`."""
        folds = self.run(self.plan.splits, recipes, redundancy, "Training and testing")
        return list(map(join, zip(*folds, strict=True)))

    def run(
        self,
        splits: Sequence[Split],
        recipes: Sequence[Recipe],
        redundancy: Sequence[int],
        stage: str,
    ) -> list[list[Outcome]]:
        request = self._request
        Induction(self._job, self.dataset, request.seed).make_shared_views(recipes)
        tasks = (
            pb.FoldTask(
                texts=request.texts,
                hold_out=request.hold_out,
                recipes=[recipe.model_dump_json() for recipe in recipes],
                train=split.train.tolist(),
                test=split.test.tolist(),
                seed=request.seed,
                redundancy=redundancy,
            )
            for split in splits
        )
        results = self._job.wait_all(list(map(self._start, tasks)), pb.FoldResult, stage)
        return [unpack_outcomes(result.arrays) for result in results]


def evaluate(job: Job, request: pb.EvaluateRequest, start: StartFold) -> pb.Evaluation:
    trial = Trial(job, request, start)
    unseen = unseen_splits(trial.dataset) if request.unseen else []
    recipe = recipe_for(request.system)
    rivals = {name: recipe_for(pb.ClassifierSystem(preset=name)) for name in request.compare}
    ablated = {f"without {f}": recipe.without(f) for f in recipe.features if request.ablate}
    outcome, *others = trial.test([recipe, *rivals.values(), *ablated.values()])

    truth, guesses = trial.truth, [each.guesses for each in others]
    result = summarise(recipe, truth, outcome)
    result.system, result.method = system_name(request.system), trial.plan.method
    result.warnings.extend([*trial.warnings, *grammar_warnings(recipe)])
    result.comparisons.extend(truth.scores(list(rivals), guesses[: len(rivals)], outcome.guesses))
    result.ablations.extend(truth.scores(list(ablated), guesses[len(rivals) :], outcome.guesses))
    splits = trial.plan.splits
    folds = np.repeat([split.name for split in splits], [len(split.test) for split in splits])
    for name in dict.fromkeys(split.name for split in splits):
        result.folds.append(truth.select(folds == name).score(name, outcome.guesses[folds == name]))
    result.predictions.extend(_predictions(trial, folds.tolist(), outcome))
    if unseen:
        outcomes = trial.run(unseen, [recipe], (), "Training without each L1")
        for split, (found,) in zip(unseen, outcomes, strict=True):
            abstained = (found.reasons != Reason.ANSWERED).astype(float)
            share = trial.truth_of(split.test).share(abstained)
            result.unseen_abstentions[split.name].CopyFrom(share)
    return result


def grammar_warnings(recipe: Recipe) -> Iterator[str]:
    for feature in recipe.features:
        method, _, name = feature.partition(":")
        if method == STORED_GRAMMAR:
            yield (
                f'The grammar "{name}" was made beforehand. If it was induced from the tested '
                "texts, the scores may flatter it. `--preset btsg` induces one in each fold."
            )


def _predictions(
    trial: Trial, folds: list[str], outcome: Outcome
) -> Iterator[pb.HeldOutPrediction]:
    dataset, ids = trial.dataset, trial.dataset.column("id")
    for place in np.argsort(trial.tested, kind="stable").tolist():
        text = trial.tested[place]
        yield pb.HeldOutPrediction(
            corpus=dataset.sources[dataset.source_of[text]].corpus.artifact.name,
            id=ids[text],
            fold=folds[place],
            l1=dataset.l1s[dataset.labels[text]],
            probabilities=outcome.probabilities[place].tolist(),
            reason=Reason(outcome.reasons[place]).label,
        )
