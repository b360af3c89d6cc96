"""treegraft.v1.ClassifierService.

The modules that do the work are imported by the methods that need them, so that listing
classifiers does not wait for scipy and numba.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from google.longrunning.operations_proto_pb2 import Operation
from google.protobuf.json_format import ParseDict

from treegraft.v1 import classifier_pb2 as pb
from treegraft_shared.artifacts import Artifact
from treegraft_shared.calls import Call
from treegraft_shared.errors import InvalidArgument
from treegraft_shared.jobs import Job
from treegraft_shared.loaded import Models
from treegraft_shared.names import check_name
from treegraft_shared.paging import page

if TYPE_CHECKING:
    from treegraft_classifier.storage import StoredModel

KIND = "classifiers"


class ClassifierServicer:
    def __init__(self) -> None:
        self._models = Models("classifiers", _load)

    def warm(self, call: Call) -> None:
        from treegraft_classifier.predicting import warm_up

        warm_up()

    def TrainClassifier(self, request: pb.TrainClassifierRequest, call: Call) -> Operation:
        from treegraft_classifier.presets import recipe_for
        from treegraft_classifier.sources import open_sources

        check_name(request.name)
        recipe_for(request.system)
        open_sources(call.catalogue, request.texts)
        return call.start(self.train, request)

    def train(self, request: pb.TrainClassifierRequest, job: Job) -> pb.Classifier:
        from treegraft_classifier.training import train

        return _message(train(job, request))

    def ListClassifiers(
        self, request: pb.ListClassifiersRequest, call: Call
    ) -> pb.ListClassifiersResponse:
        found, token = page(
            lambda after: call.catalogue.all(KIND, after=after),
            lambda artifact: artifact.name,
            request.page_size,
            request.page_token,
        )
        return pb.ListClassifiersResponse(classifiers=map(_message, found), next_page_token=token)

    def GetClassifier(self, request: pb.GetClassifierRequest, call: Call) -> pb.Classifier:
        return _message(call.catalogue.open(KIND, request.name))

    def Predict(self, request: pb.PredictRequest, call: Call) -> pb.PredictResponse:
        return next(self.StreamPredict(iter([request]), call))

    def PredictText(self, request: pb.PredictTextRequest, call: Call) -> pb.Prediction:
        batch = pb.PredictRequest(
            name=request.name,
            texts=[pb.TextToClassify(text=request.text)],
            evidence=request.evidence,
            min_probability=request.min_probability
            if request.HasField("min_probability")
            else None,
        )
        return self.Predict(batch, call).predictions[0]

    def StreamPredict(
        self, requests: Iterator[pb.PredictRequest | pb.StreamPredictRequest], call: Call
    ) -> Iterator[pb.PredictResponse]:
        from treegraft_classifier.predicting import predict

        stored = None
        for request in requests:
            stored = stored or self._models.of(call.catalogue.open(KIND, request.name))
            yield predict(call, stored, request)

    def ListPresets(self, request: pb.ListPresetsRequest, call: Call) -> pb.ListPresetsResponse:
        from treegraft_classifier.presets import PRESETS

        response = pb.ListPresetsResponse()
        for name, (description, recipe) in PRESETS.items():
            preset = response.presets.add(name=name, description=description)
            preset.settings.update(recipe.model_dump(mode="json"))
        return response

    def Evaluate(self, request: pb.EvaluateRequest, call: Call) -> Operation:
        from treegraft_classifier.presets import recipe_for
        from treegraft_classifier.sources import open_sources

        if len(recipe_for(request.system).features) < 2 and request.ablate:
            raise InvalidArgument("--ablate needs a system with two or more kinds of feature.")
        for preset in request.compare:
            recipe_for(pb.ClassifierSystem(preset=preset))
        open_sources(call.catalogue, request.texts, request.hold_out)
        return call.start(self.evaluate, request)

    def evaluate(self, request: pb.EvaluateRequest, job: Job) -> pb.Evaluation:
        from treegraft_classifier.evaluation import evaluate

        return evaluate(job, request, lambda task: job.start(self.fold, task))

    def fold(self, task: pb.FoldTask, job: Job) -> pb.FoldResult:
        from treegraft_classifier.fold_work import run_fold

        return run_fold(job, task)

    def ExportEvaluation(
        self, request: pb.ExportEvaluationRequest, call: Call
    ) -> pb.ExportEvaluationResponse:
        from treegraft_classifier import report

        writers = {"html": report.to_html, "csv": report.to_csv}
        if request.format not in writers:
            raise InvalidArgument(
                f'format is "{request.format}". Choose from: html, csv.', "BAD_FORMAT"
            )
        return pb.ExportEvaluationResponse(
            content=writers[request.format](request.evaluation),
            media_type=f"text/{request.format}; charset=utf-8",
        )

    def RerunPapers(self, request: pb.RerunPapersRequest, call: Call) -> Operation:
        from treegraft_classifier.papers import check_request
        from treegraft_classifier.sources import open_sources

        check_request(request)
        open_sources(call.catalogue, request.texts, request.hold_out)
        return call.start(self.rerun_papers, request)

    def rerun_papers(self, request: pb.RerunPapersRequest, job: Job) -> pb.RerunPapersResponse:
        from treegraft_classifier.papers import rerun

        return rerun(job, request, lambda task: job.start(self.fold, task))

    def EvaluateCrossLanguage(
        self, request: pb.EvaluateCrossLanguageRequest, call: Call
    ) -> Operation:
        from treegraft_classifier.cross_language import check_request

        transfer = call.catalogue.open("transfers", request.transfer)
        check_request(transfer, request.sentences)
        request.transfer = transfer.pinned
        return call.start(self.cross_language, request)

    def cross_language(
        self, request: pb.EvaluateCrossLanguageRequest, job: Job
    ) -> pb.CrossLanguageEvaluation:
        from treegraft_classifier.cross_language import evaluate_cross_language, read_sentences

        job.progress("Learning from the treebanks")
        sentences = read_sentences(job.catalogue.open("transfers", request.transfer))
        return evaluate_cross_language(sentences, request.sentences, request.seed)


def _load(artifact: Artifact) -> "StoredModel":
    from treegraft_classifier.storage import read_model

    return read_model(artifact)


def _message(artifact: Artifact) -> pb.Classifier:
    facts, stored = artifact.facts, artifact.message()
    return pb.Classifier(
        name=artifact.name,
        version=artifact.version,
        create_time=stored.create_time,
        l1s=facts["l1s"],
        preset=facts["preset"],
        settings=stored.settings,
        parser=facts["parser"],
        evaluation=ParseDict(facts["evaluation"], pb.Evaluation()),
    )
