"""Checking a request's options, before any work starts."""

from collections.abc import Sequence

from treegraft.v1.inducer_pb2 import InduceGrammarRequest
from treegraft_inducer.schedule import Schedule, check_range
from treegraft_shared.errors import InvalidArgument
from treegraft_shared.names import check_name
from treegraft_shared.views import REPRESENTATIONS, UNKINGS, ViewSpec

METHODS = ("bayesian", "double-dop", "cfg")
MODELS = ("m1", "m2", "m3", "m4")
TRIMMINGS = ("frequency", "information-gain")
MAX_CHAINS, MAX_WORKERS = 64, 1024

_SAMPLER_ONLY = ("alpha", "beta", "gamma", "resample", "plateau", "model", "dataset", "layout")


def choose(name: str, value: str, choices: Sequence[str]) -> str:
    """One of the choices, in any letter case. The first is the default."""
    chosen = value.lower() or choices[0]
    if chosen not in choices:
        raise InvalidArgument(
            f'There is no {name} "{value[:80]}". Choose from: {", ".join(choices)}.', "BAD_SETTING"
        )
    return chosen


def checked(given: InduceGrammarRequest) -> InduceGrammarRequest:
    """The request with its defaults filled in, or an error if its settings are impossible."""
    request = InduceGrammarRequest()
    request.CopyFrom(given)
    check_name(request.name)
    require_corpora(request.corpora)
    request.method = choose("method", request.method, METHODS)
    request.trim_by = choose("trimming", request.trim_by, TRIMMINGS)
    for name in ("max_trees", "max_fragments", "min_count"):
        check_range(name, getattr(request, name), 0, 2**31 - 1)
    check_range("workers", request.workers, 0, MAX_WORKERS)
    check_range("chains", request.chains, 0, MAX_CHAINS)
    check_view(request.view)
    schedule_of(request)
    if request.trim_by != "frequency" and not request.max_fragments:
        raise _conflict("Trimming by information gain needs a size. Give it with --max-fragments")
    if request.method != "bayesian":
        named = [field.name for field, _ in request.ListFields() if field.name in _SAMPLER_ONLY]
        if unused := named + ["chains"] * (request.chains > 1):
            raise _conflict(f"{unused[0]} is a setting of the method bayesian. Leave it out")
        return request
    if request.layout and request.model:
        raise _conflict("A layout takes the place of a model. Give only one of the two")
    if not request.layout:
        request.model = choose("model", request.model, MODELS)
    if request.dataset and request.model not in ("m3", "m4"):
        raise _conflict("Only the models m3 and m4 have datasets. Choose one with --model")
    request.chains = request.chains or 1
    return request


def check_view(view: ViewSpec) -> None:
    choose("representation", view.representation, REPRESENTATIONS)
    choose("UNKing", view.unk, UNKINGS)


def require_corpora(names: Sequence[str]) -> None:
    if not names:
        raise InvalidArgument("No corpus is named. Name one with --corpus.", "BAD_SETTING")


def schedule_of(request: InduceGrammarRequest) -> Schedule:
    optional = ("plateau", "alpha", "beta", "gamma")
    given = {field.name: value for field, value in request.ListFields() if field.name in optional}
    return Schedule(sweeps=request.sweeps, resample=tuple(request.resample), **given)


def _conflict(message: str) -> InvalidArgument:
    return InvalidArgument(f"{message}.", "BAD_SETTING")
