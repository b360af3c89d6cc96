"""GeneratorService. What needs numba or a model is imported by the calls that use it."""

from functools import cached_property
from typing import TYPE_CHECKING

from google.longrunning.operations_proto_pb2 import Operation
from google.protobuf.empty_pb2 import Empty

from treegraft.v1 import generator_pb2 as pb
from treegraft.v1.common_pb2 import Artifact as ArtifactMessage
from treegraft_generator import feedback
from treegraft_generator.sentence_ids import text_of
from treegraft_generator.settings import GeneratorSettings
from treegraft_generator.shipped import KIND, STARTER, open_generator, starter
from treegraft_shared.artifacts import Artifact
from treegraft_shared.calls import Call
from treegraft_shared.errors import InvalidArgument
from treegraft_shared.loaded import Models
from treegraft_shared.paging import page

if TYPE_CHECKING:
    from treegraft_generator.model import Model
    from treegraft_generator.safety import SafetyFilter
    from treegraft_generator.writer import Writer
    from treegraft_shared.jobs import Job


def _load(artifact: Artifact) -> "Model":
    from treegraft_generator.model import Model

    return Model(artifact)


class GeneratorServicer:
    def __init__(self) -> None:
        self._models = Models("generators", _load, size=3)

    @cached_property
    def safety(self) -> "SafetyFilter":
        from treegraft_generator.safety import SafetyFilter

        return SafetyFilter.load(GeneratorSettings().safety_filter)

    def model(self, name: str, call: Call) -> "Model":
        return self._models.of(open_generator(call.catalogue, name))

    def writer(self, request: pb.GenerateSentencesRequest, call: Call) -> "Writer":
        """A writer with the request's model and limits, for this service and its siblings."""
        from treegraft_generator.requests import open_writer

        return open_writer(request, call, self.model(request.model, call), self.safety)

    def warm(self, call: Call) -> None:
        request = pb.GenerateSentencesRequest(level="A1", include=["book"], count=1)
        self.GenerateSentences(request, call)

    def GenerateSentences(
        self, request: pb.GenerateSentencesRequest, call: Call
    ) -> pb.GenerateSentencesResponse:
        from treegraft_generator.requests import answer

        pattern = None
        if request.pattern:
            from treegraft_generator.patterns.library import find_pattern

            pattern = find_pattern(call, request.pattern)
        return answer(request, self.writer(request, call), pattern)

    def CreateFeedback(self, request: pb.CreateFeedbackRequest, call: Call) -> pb.Feedback:
        if not request.HasField("approved"):
            raise InvalidArgument('Set "approved" to true or false.', "NO_VERDICT")
        text = text_of(request.sentence)
        return _verdict(
            feedback.save(call, text, request.approved, request.include, comment=request.comment)
        )

    def ListFeedback(self, request: pb.ListFeedbackRequest, call: Call) -> pb.ListFeedbackResponse:
        items, token = page(
            lambda after: feedback.listed(call, after=after),
            lambda item: item.id,
            request.page_size,
            request.page_token,
        )
        return pb.ListFeedbackResponse(feedback=map(_verdict, items), next_page_token=token)

    def DeleteFeedback(self, request: pb.DeleteFeedbackRequest, call: Call) -> Empty:
        feedback.delete(call, text_of(request.sentence))
        return Empty()

    def TrainGenerator(self, request: pb.TrainGeneratorRequest, call: Call) -> Operation:
        from treegraft_generator.training_job import checked

        return call.start(self.train, checked(request, call))

    def train(self, request: pb.TrainGeneratorRequest, job: "Job") -> ArtifactMessage:
        from treegraft_generator.training_job import train_generator

        return train_generator(request, job).message()

    def GetGenerator(self, request: pb.GetGeneratorRequest, call: Call) -> ArtifactMessage:
        return open_generator(call.catalogue, request.name).message()

    def ListGenerators(
        self, request: pb.ListGeneratorsRequest, call: Call
    ) -> pb.ListGeneratorsResponse:
        def models(after: str) -> list[Artifact]:
            shipped = {STARTER: found} if (found := starter()) and after < STARTER else {}
            named = shipped | {model.name: model for model in call.catalogue.all(KIND, after=after)}
            return [named[name] for name in sorted(named)]

        found, token = page(models, lambda m: m.name, request.page_size, request.page_token)
        messages = [model.message() for model in found]
        return pb.ListGeneratorsResponse(generators=messages, next_page_token=token)


def _verdict(item: feedback.Feedback) -> pb.Feedback:
    return pb.Feedback(text=item.text, approved=item.approved, comment=item.comment, time=item.time)
