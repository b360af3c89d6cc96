"""One fold of an evaluation: training every system, and running them on the held-out texts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load

from treegraft.v1 import classifier_pb2 as pb
from treegraft_classifier.dataset import load_dataset
from treegraft_classifier.induction import Induction
from treegraft_classifier.metrics import mean_pmi
from treegraft_classifier.recipes import Recipe
from treegraft_classifier.scorers import Reading
from treegraft_classifier.sources import open_sources
from treegraft_classifier.trainer import Trained, Trainer
from treegraft_shared.artifacts import pack_arrays
from treegraft_shared.jobs import Job
from treegraft_shared.kernels import FloatArray, IntArray


class Outcome(NamedTuple):
    """What one system made of some held-out texts. Classes are those of the whole dataset."""

    probabilities: FloatArray
    reasons: IntArray
    member_guesses: IntArray
    """Texts by members."""
    redundancy: FloatArray
    """One figure for each fold in which it was measured."""

    @property
    def guesses(self) -> IntArray:
        return np.asarray(self.probabilities.argmax(axis=1))


def join(outcomes: Sequence[Outcome]) -> Outcome:
    return Outcome(*map(np.concatenate, zip(*outcomes, strict=True)))


def pack_outcomes(outcomes: Sequence[Outcome]) -> bytes:
    return pack_arrays(
        {f"{i}.{name}": v for i, each in enumerate(outcomes) for name, v in each._asdict().items()}
    )


def unpack_outcomes(data: bytes) -> list[Outcome]:
    arrays = load(data)
    systems = range(len(arrays) // len(Outcome._fields))
    return [Outcome(*(arrays[f"{i}.{name}"] for name in Outcome._fields)) for i in systems]


def run_fold(job: Job, task: pb.FoldTask) -> pb.FoldResult:
    dataset = load_dataset(open_sources(job.catalogue, task.texts, task.hold_out))
    recipes = [Recipe.model_validate_json(recipe) for recipe in task.recipes]
    train, test, seed = np.array(task.train), np.array(task.test), task.seed
    induction = Induction(job, dataset, seed)
    trainer = Trainer(dataset, train, induction, seed, job.progress)
    systems = trainer.train(recipes)

    def outcome(system: Trained, reading: Reading) -> Outcome:
        verdicts = system.model.judge(reading)
        probabilities = np.zeros((len(reading.essays), len(dataset.l1s)), np.float32)
        probabilities[:, trainer.classes] = verdicts.probabilities
        guesses = trainer.classes[system.member_guesses(system.model.margins(reading))]
        return Outcome(
            probabilities, verdicts.reasons.astype(np.int8), guesses.astype(np.int8), np.zeros(0)
        )

    readings = map(Reading, induction.essays.select(test).batches())
    batches = [[outcome(system, reading) for system in systems] for reading in readings]
    outcomes = list(map(join, zip(*batches, strict=True)))
    for place in task.redundancy:
        finder = induction.finder(recipes[place].features[0], recipes[place], train)
        presence = finder.matcher.count(induction.essays.select(train).view(finder.view).trees)
        outcomes[place] = outcomes[place]._replace(
            redundancy=np.array([mean_pmi(presence, seed=seed)])
        )
    return pb.FoldResult(arrays=pack_outcomes(outcomes))
