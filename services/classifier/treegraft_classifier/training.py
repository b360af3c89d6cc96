"""Training a classifier for the store, with its own scores."""

import numpy as np
from google.protobuf.json_format import MessageToDict

from treegraft.v1 import classifier_pb2 as pb
from treegraft_classifier.confounds import confound_warnings
from treegraft_classifier.dataset import load_dataset
from treegraft_classifier.evaluation import grammar_warnings
from treegraft_classifier.fold_work import Outcome
from treegraft_classifier.induction import Induction
from treegraft_classifier.presets import recipe_for, system_name
from treegraft_classifier.sources import open_sources
from treegraft_classifier.storage import write_model
from treegraft_classifier.summary import Truth, summarise
from treegraft_classifier.trainer import Trainer
from treegraft_shared.artifacts import Artifact
from treegraft_shared.jobs import Job


def train(job: Job, request: pb.TrainClassifierRequest) -> Artifact:
    job.progress("Reading the texts")
    recipe = recipe_for(request.system)
    dataset = load_dataset(open_sources(job.catalogue, request.texts))
    induction = Induction(job, dataset, request.seed)
    trainer = Trainer(dataset, np.arange(len(dataset.rows)), induction, request.seed, job.progress)
    (trained,) = trainer.train([recipe], scored=True)

    job.progress("Scoring the classifier")
    rows, verdicts, member_guesses = trainer.held_out_verdicts(trained)
    truth = Truth(dataset.l1s, dataset.labels[rows], dataset.authors[rows])
    evaluation = summarise(recipe, truth, Outcome(*verdicts, member_guesses, np.zeros(0)))
    evaluation.system = system_name(request.system)
    evaluation.method = "each training text scored with its author held out"
    evaluation.warnings.extend(
        [*confound_warnings(dataset), *dataset.warnings, *grammar_warnings(recipe)]
    )
    if evaluation.balanced_accuracy.low <= evaluation.chance:
        evaluation.warnings.append("The classifier is not clearly better than chance. Add authors.")
    if not dataset.parser:
        evaluation.warnings.append("Its trees were imported, so it cannot score plain text.")

    with job.catalogue.draft("classifiers", request.name) as draft:
        write_model(draft, trained.model.merged())
        facts = {
            "l1s": dataset.l1s,
            "preset": request.system.preset or "default",
            "parser": dataset.parser,
            "texts": MessageToDict(request.texts, preserving_proto_field_name=True),
            "evaluation": MessageToDict(evaluation, preserving_proto_field_name=True),
        }
        return draft.publish(
            settings=recipe.model_dump(mode="json"),
            facts=facts,
            seed=request.seed,
            inputs=[*(source.corpus.artifact for source in dataset.sources), *induction.inputs],
        )
