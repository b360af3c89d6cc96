"""The generator service, from Python."""

import warnings
from functools import cached_property
from pathlib import Path
from typing import Any

from treegraft.arguments import Paths, Strings, StrPath, listed, listed_paths
from treegraft.connection import Connection, pages, read_file
from treegraft.v1 import generator_pb2 as pb
from treegraft.v1.common_pb2 import Artifact
from treegraft.v1.generator_pb2_grpc import GeneratorServiceStub


def generate_request(
    *,
    level: str | None = None,
    vocab: Paths = None,
    words: Strings = None,
    exact_forms: bool = False,
    exclude: Strings = None,
    grammar: Strings = None,
    syllabus: str | None = None,
    units: str | None = None,
    include: Strings = None,
    each: Strings = None,
    each_file: Paths = None,
    pattern: str | None = None,
    min_words: int | None = None,
    max_words: int | None = None,
    names: Strings = None,
    real_first: bool = False,
    n: int | None = None,
    seed: int | None = None,
    model: str | None = None,
) -> pb.GenerateSentencesRequest:
    """The request that the options of `treegraft generate` make. `vocab` names local files."""
    return pb.GenerateSentencesRequest(
        level=level,
        word_lists=word_list_files(vocab),
        words=listed(words),
        exact_forms=exact_forms,
        exclude=listed(exclude),
        grammar=listed(grammar),
        syllabus=syllabus,
        units=units,
        include=listed(include),
        each=listed(each),
        each_lists=word_list_files(each_file),
        pattern=pattern,
        min_words=min_words,
        max_words=max_words,
        names=listed(names),
        real_first=real_first,
        count=n,
        seed=seed,
        model=model,
    )


class GeneratorApi(Connection):
    @cached_property
    def generator(self) -> GeneratorServiceStub:
        return GeneratorServiceStub(self.channel)

    def generate(self, **options: Any) -> list[pb.GeneratedSentence]:
        """Sentences, for the options of `generate_request`. A shortfall raises a warning."""
        response = self.generate_response(**options)
        if response.shortfall:
            warnings.warn(response.shortfall, stacklevel=2)
        return list(response.sentences)

    def generate_response(self, **options: Any) -> pb.GenerateSentencesResponse:
        """The same sentences with their seed, the unknown words and any shortfall."""
        return self.generator.GenerateSentences(generate_request(**options))

    def approve(self, sentence: str) -> pb.Feedback:
        """Record that a sentence, given by its text or its id, is good."""
        request = pb.CreateFeedbackRequest(sentence=sentence, approved=True)
        return self.generator.CreateFeedback(request)

    def reject(self, sentence: str) -> pb.Feedback:
        """Record that a sentence is bad. It does not return in this project."""
        request = pb.CreateFeedbackRequest(sentence=sentence, approved=False)
        return self.generator.CreateFeedback(request)

    def list_feedback(self) -> list[pb.Feedback]:
        return list(pages(self.generator.ListFeedback, pb.ListFeedbackRequest(), "feedback"))

    def delete_feedback(self, sentence: str) -> None:
        self.generator.DeleteFeedback(pb.DeleteFeedbackRequest(sentence=sentence))

    def train_generator(
        self,
        name: str,
        corpora: Strings = None,
        *,
        where: Strings = None,
        levels: StrPath | None = None,
        **settings: Any,
    ) -> Artifact:
        """Train a model. `settings` are the other fields of TrainGeneratorRequest."""
        request = pb.TrainGeneratorRequest(
            name=name,
            corpora=listed(corpora),
            where=listed(where),
            levels=word_list_files(levels)[0] if levels else None,
            **settings,
        )
        return self.wait(self.generator.TrainGenerator(request), Artifact)

    def get_generator(self, name: str) -> Artifact:
        return self.generator.GetGenerator(pb.GetGeneratorRequest(name=name))

    def list_generators(self) -> list[Artifact]:
        return list(pages(self.generator.ListGenerators, pb.ListGeneratorsRequest(), "generators"))


def word_list_files(given: Paths) -> list[pb.WordListFile]:
    paths = listed_paths(given)
    return [pb.WordListFile(name=Path(path).name, data=read_file(path)) for path in paths]
