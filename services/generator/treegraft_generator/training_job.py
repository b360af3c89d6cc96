"""TrainGenerator: checking a request at once, and doing its work in an operation."""

import gc
from collections.abc import Iterator, Sequence
from dataclasses import asdict, fields
from typing import TYPE_CHECKING

from treegraft.v1 import generator_pb2 as pb
from treegraft_generator import feedback
from treegraft_generator.judge import Judge, extend, refit, train_judge
from treegraft_generator.levels import GradedWord, read_levels
from treegraft_generator.model import JUDGE, Model
from treegraft_generator.settings import GeneratorSettings
from treegraft_generator.shipped import KIND, open_generator, starter
from treegraft_generator.training import Recipe, gather, train
from treegraft_shared.artifacts import Artifact
from treegraft_shared.calls import Call
from treegraft_shared.checkpoints import Checkpoints
from treegraft_shared.corpora import Corpus, open_corpus
from treegraft_shared.errors import InvalidArgument
from treegraft_shared.names import check_name
from treegraft_shared.sentences import Sentence

if TYPE_CHECKING:
    from treegraft_shared.jobs import Job

WEIGHT_ON_A_BASE = 20  # a textbook is a thousandth of the starter's text


def checked(request: pb.TrainGeneratorRequest, call: Call) -> pb.TrainGeneratorRequest:
    """The request with the versions of its inputs pinned, or the error that it would end in."""
    check_name(request.name)
    _recipe(request)
    _levels(request)
    if not request.corpora and (not request.base or request.new_judge):
        raise InvalidArgument(
            "Name a corpus to learn from with --corpus. With --base alone, the judge of that "
            "model learns from feedback.",
            "NO_CORPUS",
        )
    if request.new_judge and request.judge_from:
        raise InvalidArgument("Choose either --new-judge or --judge-from.", "TWO_JUDGES")
    pinned = pb.TrainGeneratorRequest()
    pinned.CopyFrom(request)
    pinned.corpora[:] = [open_corpus(call.catalogue, name).name for name in request.corpora]
    for field in ("base", "judge_from"):
        if name := getattr(request, field):
            setattr(pinned, field, open_generator(call.catalogue, name).pinned)
    return pinned


def train_generator(request: pb.TrainGeneratorRequest, job: "Job") -> Artifact:
    recipe = _recipe(request)
    corpora = [open_corpus(job.catalogue, name) for name in request.corpora]
    base, judge_from = (
        Model(open_generator(job.catalogue, name)) if name else None
        for name in (request.base, request.judge_from)
    )
    shipped = starter()
    lender = base or (Model(shipped) if shipped else None)
    gc.disable()  # it would walk millions of small tuples again and again, and find no cycle
    material = gather(_sentences(corpora, request.where, job), recipe)
    if corpora and not material.texts:
        raise InvalidArgument("No text of these corpora matches --where.", "NO_SENTENCES")
    files, facts = train(
        material,
        recipe,
        base=base,
        lender=lender,
        levels=_levels(request),
        wordnet_folder=GeneratorSettings().wordnet,
        progress=job.progress,
    )
    gc.enable()
    inputs = [corpus.artifact for corpus in corpora]
    old = None if request.new_judge else judge_from or lender
    verdicts = feedback.labelled(job)
    checkpoints = job.checkpoints(repr((request.seed, request.hold_out, *request.where)), inputs[:])
    judge = _judge(material.texts, old, request.seed, checkpoints, job)
    files[JUDGE] = refit(judge, verdicts).to_bytes()
    inputs += dict.fromkeys(model.artifact for model in (base, old) if model)
    with job.catalogue.draft(KIND, request.name) as draft:
        for name, data in files.items():
            draft.write(name, data)
        published = draft.publish(
            settings=asdict(recipe) | {"where": list(request.where)},
            facts=facts | {"verdicts": len(verdicts)},
            seed=request.seed,
            inputs=list(dict.fromkeys(artifact.path for artifact in inputs)),
        )
    if not old:
        checkpoints.clear()
    return published


def _judge(
    texts: Sequence[str], old: Model | None, seed: int, checkpoints: Checkpoints, job: "Job"
) -> Judge:
    job.progress("Training the judge")
    if old:
        return extend(old.judge, texts) if texts else old.judge
    return train_judge(
        texts,
        seed=seed,
        progress=lambda done, total: job.progress("Training the judge", done, total),
        checkpoints=checkpoints,
    )


def _sentences(corpora: Sequence[Corpus], where: Sequence[str], job: "Job") -> Iterator[Sentence]:
    for corpus in corpora:
        for row, sentence in corpus.sentences(corpus.select(where)):
            job.progress(f"Reading {corpus.artifact.name}", row, len(corpus))
            yield sentence


def _recipe(request: pb.TrainGeneratorRequest) -> Recipe:
    given = {field.name: getattr(request, field.name) for field in fields(Recipe)}
    given["weight"] = request.weight or (WEIGHT_ON_A_BASE if request.base else 1)
    return Recipe(**{name: value for name, value in given.items() if value})


def _levels(request: pb.TrainGeneratorRequest) -> list[GradedWord] | None:
    if not request.HasField("levels"):
        return None
    return read_levels(request.levels.data, request.levels.name or "The graded word list")
