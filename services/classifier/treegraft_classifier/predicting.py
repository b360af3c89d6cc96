"""From raw texts to predictions: parsing them, scoring them, and saying why not."""

from collections.abc import Sequence

import numpy as np
from prometheus_client import Counter

from treegraft.v1 import classifier_pb2 as pb
from treegraft_classifier.abstaining import Reason
from treegraft_classifier.dataset import counted
from treegraft_classifier.essays import Essays
from treegraft_classifier.evidence import strongest_clues
from treegraft_classifier.finders import WordFinder
from treegraft_classifier.scorers import Reading, Space
from treegraft_classifier.spelling import is_english
from treegraft_classifier.storage import StoredModel
from treegraft_classifier.weighting import Weighting
from treegraft_shared.brackets import read_brackets
from treegraft_shared.calls import Call
from treegraft_shared.errors import FailedPrecondition, InvalidArgument
from treegraft_shared.fragments import Fragments
from treegraft_shared.kernels import FloatArray
from treegraft_shared.languages import l1_name
from treegraft_shared.matching import Matcher
from treegraft_shared.sentences import Sentence, Word
from treegraft_shared.views import parse_texts

Request = pb.PredictRequest | pb.StreamPredictRequest

MOST_TEXTS = 1000
MOST_EVIDENCE = 100
# The parser's answer is some fifty times the size of its texts, and must fit in one message.
_CHARACTERS_AT_ONCE = 100_000

_PREDICTIONS = Counter("treegraft_predictions", "Texts that were sent to be scored.", ["outcome"])


def predict(call: Call, stored: StoredModel, request: Request) -> pb.PredictResponse:
    _check(stored, request)
    response = pb.PredictResponse(classifier=stored.name)
    texts = [each.text for each in request.texts]
    predictions = [response.predictions.add(id=each.id, abstained=True) for each in request.texts]
    start = size = 0
    for stop, text in enumerate(texts, 1):
        size += len(text)
        if stop == len(texts) or size + len(texts[stop]) > _CHARACTERS_AT_ONCE:
            _fill(call, stored, request, texts[start:stop], predictions[start:stop])
            start, size = stop, 0
    for each in predictions:
        _PREDICTIONS.labels(
            "failed" if each.error else "abstained" if each.reason else "answered"
        ).inc()
    return response


def warm_up() -> None:
    """Load the word list and compile the kernels, so that the first caller need not wait."""
    is_english("warm")
    trees = read_brackets("(S (NN rain))")
    Matcher(Fragments.from_treebank(trees)).find(trees)
    word = Word("rain", "rain", "NOUN", "NN", "", 0, "root", 0, 4)
    reading, finder = (
        Reading(Essays.from_sentences(["rain"], [[Sentence([word])]])),
        WordFinder("word:1"),
    )
    keys = reading.cells(finder, "text").keys
    reading.features(Space(finder, "text", keys, Weighting("tf-idf", np.ones(1, np.float32), 1.0)))


def _check(stored: StoredModel, request: Request) -> None:
    if len(request.texts) > MOST_TEXTS:
        raise InvalidArgument(
            f"The request has {len(request.texts):,} texts, and the limit is {MOST_TEXTS:,}. Send "
            "several, or use StreamPredict.",
            "TOO_MANY_TEXTS",
        )
    if not 0 <= request.evidence <= MOST_EVIDENCE:
        raise InvalidArgument(
            f"evidence is {request.evidence}. It must be from 0 to {MOST_EVIDENCE}."
        )
    if not 0 <= request.min_probability <= 1:
        raise InvalidArgument(
            f"min_probability is {request.min_probability}. It must be from 0 to 1."
        )
    if not stored.parser:
        raise FailedPrecondition(
            f"{stored.name} was trained on imported trees, which no parser here would give a new "
            "text. Add its training texts as plain text, and train it again.",
            "PARSER_MISMATCH",
        )


def _fill(
    call: Call,
    stored: StoredModel,
    request: Request,
    texts: Sequence[str],
    predictions: Sequence[pb.Prediction],
) -> None:
    model, specs = stored.model, stored.model.views
    parsed = parse_texts(call, texts, parser=stored.parser, views=specs)
    essays = Essays.from_sentences(texts, parsed.documents)
    essays = essays.with_views(lambda spec: parsed.views[specs.index(spec)])
    for prediction, text, error, words in zip(
        predictions, texts, parsed.errors, essays.lengths, strict=True
    ):
        if error and text.strip():
            prediction.error = error
        elif not words:
            _abstain(prediction, Reason.TOO_SHORT, stored, 0)
    rows = np.flatnonzero(essays.lengths)
    if not len(rows):
        return
    reading = Reading(essays.select(rows))
    least = request.min_probability if request.HasField("min_probability") else None
    probabilities, reasons = model.judge(reading, least)
    clues = request.evidence and strongest_clues(model, reading, probabilities, request.evidence)
    for place, row in enumerate(rows.tolist()):
        prediction, reason = predictions[row], Reason(reasons[place])
        if reason not in (Reason.NOT_ENGLISH, Reason.TOO_SHORT):
            _score(prediction, stored.l1s, probabilities[place])
            for clue in clues[place] if clues else ():
                prediction.evidence.add(text=texts[row][clue.start : clue.end], **clue._asdict())
        if reason:
            _abstain(prediction, reason, stored, int(essays.lengths[row]))
        else:
            prediction.l1, prediction.abstained = prediction.scores[0].l1, False


def _score(prediction: pb.Prediction, l1s: Sequence[str], probabilities: FloatArray) -> None:
    for label in np.argsort(-probabilities, kind="stable").tolist():
        prediction.scores.add(l1=l1s[label], probability=probabilities[label])


def _abstain(prediction: pb.Prediction, reason: Reason, stored: StoredModel, words: int) -> None:
    if reason == Reason.TOO_SHORT:
        needed = max(stored.model.recipe.min_words, 1)
        explanation = f"The text has {counted(words, 'word')}, and a guess needs {needed}."
    elif reason == Reason.NOT_ENGLISH:
        explanation = "Too few of the text's words are English."
    elif reason == Reason.UNFAMILIAR:
        explanation = (
            "The text is unlike those that the classifier learned from, perhaps in its topic, so "
            "its scores cannot be trusted."
        )
    else:
        best = prediction.scores[0]
        explanation = f"The likeliest L1, {l1_name(best.l1)}, has only {best.probability:.0%}."
    prediction.reason, prediction.explanation = reason.name, explanation
