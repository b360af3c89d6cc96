"""The sampler's settings."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from statistics import fmean

from treegraft_shared.errors import InvalidArgument

HYPERPARAMETERS = ("alpha", "beta", "gamma")
MAX_SWEEPS = 1_000_000
PLATEAU_SWEEPS = 25

_SWEEPS, _PLATEAU, _GAMMA = 1000, 0.0005, 1000.0
_LEAST, _MOST = 1e-6, 1e9


@dataclass(frozen=True)
class Schedule:
    """Where a chain starts, what it resamples and when it stops. The defaults are the thesis's."""

    sweeps: int = 0
    """With 0, it runs to a plateau, and for at most 1,000."""
    plateau: float | None = None
    """Stop once PLATEAU_SWEEPS raise the mean log-likelihood by less than this share of it."""
    alpha: float = 100.0
    beta: float = 0.5
    gamma: float | None = None
    """By default 1,000 for several grammars, and infinite for one."""
    resample: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        check_range("sweeps", self.sweeps, 0, MAX_SWEEPS)
        check_range("plateau", self.plateau or 0, 0, 1)
        check_range("alpha", self.alpha, _LEAST, _MOST)
        check_range("beta", self.beta, _LEAST, 1 - _LEAST)
        if self.gamma is not None and (self.gamma != inf or "gamma" in self.resample):
            check_range("gamma", self.gamma, _LEAST, _MOST)
        for name in self.resample:
            if name not in HYPERPARAMETERS:
                raise InvalidArgument(
                    f'"{name}" cannot be resampled. Choose from: {", ".join(HYPERPARAMETERS)}.',
                    "BAD_SETTING",
                )

    @property
    def most_sweeps(self) -> int:
        return self.sweeps or _SWEEPS

    def first_gamma(self, grammars: int) -> float:
        if self.gamma is not None:
            return self.gamma
        return _GAMMA if grammars > 1 or "gamma" in self.resample else inf

    def is_over(self, log_likelihoods: Sequence[float]) -> bool:
        """Whether a chain with this history has run far enough."""
        if len(log_likelihoods) >= self.most_sweeps:
            return True
        plateau = _PLATEAU if self.plateau is None and not self.sweeps else self.plateau
        if not plateau or len(log_likelihoods) < 2 * PLATEAU_SWEEPS:
            return False
        before = fmean(log_likelihoods[-2 * PLATEAU_SWEEPS : -PLATEAU_SWEEPS])
        return fmean(log_likelihoods[-PLATEAU_SWEEPS:]) - before <= plateau * abs(before)


def check_range(name: str, value: float, least: float, most: float) -> None:
    if not least <= value <= most:
        raise InvalidArgument(
            f"{name} is {value:,.10g}. It must be from {least:,.10g} to {most:,.10g}.",
            "BAD_SETTING",
        )
