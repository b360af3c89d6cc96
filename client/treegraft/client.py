"""The Python client."""

from treegraft.api.artifacts import ArtifactApi
from treegraft.api.classifier import ClassifierApi
from treegraft.api.exercises import ExerciseApi
from treegraft.api.generator import GeneratorApi
from treegraft.api.inducer import InducerApi
from treegraft.api.parser import ParserApi
from treegraft.api.patterns import PatternApi
from treegraft.api.transfer import TransferApi


class Treegraft(
    ParserApi,
    InducerApi,
    TransferApi,
    ClassifierApi,
    GeneratorApi,
    ExerciseApi,
    PatternApi,
    ArtifactApi,
):
    """Treegraft, in this process or on a server. Every failure is a TreegraftError.

    >>> with Treegraft() as tg:  # or Treegraft("host:port", api_key=...)
    ...     sentences = tg.generate(level="A1", include=["umbrella"], n=5)
    """
