"""The classifier service, from Python."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TypedDict, Unpack

from treegraft.arguments import Strings, StrPath, listed
from treegraft.connection import Connection, pages, write_file
from treegraft.v1 import classifier_pb2 as pb
from treegraft.v1.classifier_pb2_grpc import ClassifierServiceStub

Text = str | tuple[str, str]
"""A text, or its id and the text."""

_TEXTS_AT_ONCE = 200
_CHARACTERS_AT_ONCE = 500_000


class HoldOut(TypedDict, total=False):
    """Which texts to test on. Without any of these, five folds split by author."""

    folds: int
    leave_out: str
    test: Strings
    test_where: Strings
    per_l1: tuple[int, int]
    """Draw `folds` random samples, with these numbers of training and test texts of each L1."""


class ClassifierApi(Connection):
    """`features` and `settings` replace the preset's. `extra` corpora are never tested on."""

    @cached_property
    def classifier(self) -> ClassifierServiceStub:
        return ClassifierServiceStub(self.channel)

    def train_classifier(
        self,
        name: str,
        corpus: Strings,
        *,
        where: Strings = (),
        extra: Strings = (),
        preset: str = "",
        features: Strings = (),
        settings: Mapping[str, object] | None = None,
        seed: int = 0,
    ) -> pb.Classifier:
        request = pb.TrainClassifierRequest(
            name=name,
            texts=_texts(corpus, where, extra),
            system=_system(preset, features, settings),
            seed=seed,
        )
        return self.wait(self.classifier.TrainClassifier(request), pb.Classifier)

    def list_classifiers(self) -> list[pb.Classifier]:
        request = pb.ListClassifiersRequest()
        return list(pages(self.classifier.ListClassifiers, request, "classifiers"))

    def get_classifier(self, name: str) -> pb.Classifier:
        return self.classifier.GetClassifier(pb.GetClassifierRequest(name=name))

    def list_presets(self) -> list[pb.ClassifierPreset]:
        return list(self.classifier.ListPresets(pb.ListPresetsRequest()).presets)

    def predict_text(
        self, name: str, text: str, *, evidence: int = 0, min_probability: float | None = None
    ) -> pb.Prediction:
        """The likely L1 of one text's writer, or the reason for giving none."""
        request = pb.PredictTextRequest(
            name=name, text=text, evidence=evidence, min_probability=min_probability
        )
        return self.classifier.PredictText(request)

    def predict(
        self,
        name: str,
        texts: Iterable[Text],
        *,
        evidence: int = 0,
        min_probability: float | None = None,
    ) -> pb.PredictResponse:
        """A prediction for each of any number of texts, in order, all from one version."""
        whole = pb.PredictResponse(classifier=name)
        for batch in _batches([texts] if isinstance(texts, str) else texts):
            request = pb.PredictRequest(
                name=whole.classifier,
                texts=batch,
                evidence=evidence,
                min_probability=min_probability,
            )
            whole.MergeFrom(self.classifier.Predict(request))
        return whole

    def predict_stream(
        self,
        name: str,
        texts: Iterable[Text],
        *,
        evidence: int = 0,
        min_probability: float | None = None,
    ) -> Iterator[pb.Prediction]:
        """Each text's prediction as soon as it is ready, while `texts` may still be coming."""
        requests = (
            pb.StreamPredictRequest(
                name=name, texts=[text], evidence=evidence, min_probability=min_probability
            )
            for text in _numbered(texts)
        )
        for response in self.classifier.StreamPredict(requests):
            yield from response.predictions

    def evaluate(
        self,
        corpus: Strings,
        *,
        where: Strings = (),
        extra: Strings = (),
        preset: str = "",
        features: Strings = (),
        settings: Mapping[str, object] | None = None,
        ablate: bool = False,
        compare: Strings = (),
        unseen: bool = False,
        seed: int = 0,
        **hold_out: Unpack[HoldOut],
    ) -> pb.Evaluation:
        """Train and test a system on texts of different authors."""
        request = pb.EvaluateRequest(
            texts=_texts(corpus, where, extra),
            system=_system(preset, features, settings),
            hold_out=_hold_out(**hold_out),
            ablate=ablate,
            compare=listed(compare),
            unseen=unseen,
            seed=seed,
        )
        return self.wait(self.classifier.Evaluate(request), pb.Evaluation)

    def export_evaluation(self, evaluation: pb.Evaluation, path: StrPath, format: str = "") -> None:
        """Write the report ("html") or the predictions ("csv"). By default, as the path ends."""
        request = pb.ExportEvaluationRequest(
            evaluation=evaluation, format=format or Path(path).suffix[1:].lower()
        )
        write_file(path, self.classifier.ExportEvaluation(request).content)

    def rerun_papers(
        self,
        corpus: Strings,
        *,
        where: Strings = (),
        extra: Strings = (),
        tables: Strings = (),
        settings: Mapping[str, object] | None = None,
        seed: int = 0,
        **hold_out: Unpack[HoldOut],
    ) -> pb.RerunPapersResponse:
        """The comparison tables of the thesis and of NAIST's paper, on these texts."""
        request = pb.RerunPapersRequest(
            texts=_texts(corpus, where, extra),
            hold_out=_hold_out(**hold_out),
            tables=listed(tables),
            settings=_spelled(settings),
            seed=seed,
        )
        return self.wait(self.classifier.RerunPapers(request), pb.RerunPapersResponse)

    def evaluate_cross_language(
        self, transfer: str, *, sentences: Sequence[int] = (), seed: int = 0
    ) -> pb.CrossLanguageEvaluation:
        """How well transfer patterns, weighed on the L1s' treebanks, tell learners apart."""
        request = pb.EvaluateCrossLanguageRequest(transfer=transfer, sentences=sentences, seed=seed)
        return self.wait(self.classifier.EvaluateCrossLanguage(request), pb.CrossLanguageEvaluation)


def _spelled(settings: Mapping[str, object] | None) -> dict[str, str]:
    return {
        name: ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
        for name, value in (settings or {}).items()
    }


def _texts(corpus: Strings, where: Strings, extra: Strings) -> pb.TrainingTexts:
    return pb.TrainingTexts(
        corpora=listed(corpus), where=listed(where), extra_corpora=listed(extra)
    )


def _system(
    preset: str, features: Strings, settings: Mapping[str, object] | None
) -> pb.ClassifierSystem:
    return pb.ClassifierSystem(
        preset=preset, features=listed(features), settings=_spelled(settings)
    )


def _hold_out(
    folds: int = 0,
    leave_out: str = "",
    test: Strings = (),
    test_where: Strings = (),
    per_l1: tuple[int, int] = (0, 0),
) -> pb.HoldOut:
    return pb.HoldOut(
        folds=folds,
        leave_out=leave_out,
        test_corpora=listed(test),
        test_where=listed(test_where),
        train_per_l1=per_l1[0],
        test_per_l1=per_l1[1],
    )


def _numbered(texts: Iterable[Text]) -> Iterator[pb.TextToClassify]:
    """A text without an id gets its number, counted from 1."""
    for number, each in enumerate(texts, 1):
        identifier, text = (str(number), each) if isinstance(each, str) else each
        yield pb.TextToClassify(id=identifier, text=text)


def _batches(texts: Iterable[Text]) -> Iterator[list[pb.TextToClassify]]:
    """At least one batch, so that an unknown classifier is an error even with no texts."""
    batch: list[pb.TextToClassify] = []
    size = 0
    for each in _numbered(texts):
        size += len(each.text)
        if batch and (len(batch) == _TEXTS_AT_ONCE or size > _CHARACTERS_AT_ONCE):
            yield batch
            batch, size = [], len(each.text)
        batch.append(each)
    yield batch
