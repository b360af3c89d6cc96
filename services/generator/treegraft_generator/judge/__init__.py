"""The judge, which drops implausible sentences and scores the rest. See docs/judge.md."""

from treegraft_generator.judge.training import Labelled, extend, refit, train_judge
from treegraft_generator.judge.verdicts import Judge, Verdicts

__all__ = ["Judge", "Labelled", "Verdicts", "extend", "refit", "train_judge"]
