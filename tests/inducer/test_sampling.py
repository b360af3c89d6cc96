import random
from math import inf
from xml.etree import ElementTree

import numpy as np
import pytest
from tests.inducer.oracles import random_tree

from treegraft_inducer import sampling
from treegraft_inducer.chain import Problem
from treegraft_inducer.layouts import preset
from treegraft_inducer.sampling import merge, run_chain
from treegraft_inducer.schedule import Schedule
from treegraft_inducer.traces import Trace, plot
from treegraft_shared.brackets import read_brackets
from treegraft_shared.checkpoints import Checkpoints
from treegraft_shared.errors import Cancelled
from treegraft_shared.store import Store
from treegraft_shared.trees import Treebank

PLANTED = "(VP (V think) (CLAUSE (PUNCT ,) (MARK that) (S )))"


def sentence(rng, depth=2, planted=False):
    """From a CFG, which has all the planted fragment's productions but no liking for them."""

    def pick(label, words):
        return f"({label} {rng.choice(words.split())})"

    def noun_phrase():
        return f"(NP {pick('D', 'a the my')} {pick('N', 'dog cat bus sea map')})"

    rest = noun_phrase()
    if depth and (planted or rng.random() < 0.3):
        comma, mark = pick("PUNCT", ", : ;"), pick("MARK", "that if when why")
        if planted:
            comma, mark = "(PUNCT ,)", "(MARK that)"
        rest = f"(CLAUSE {comma} {mark} {sentence(rng, depth - 1)})"
    verb = "(V think)" if planted else pick("V", "think see know ask say")
    return f"(S {noun_phrase()} (VP {verb} {rest}))"


@pytest.mark.parametrize("model", ["m2", "m3"])
@pytest.mark.parametrize("seed", range(3))
def test_a_fragment_planted_in_one_l1_is_found_in_its_grammar(model, seed):
    rng = random.Random(seed)
    l1s = ["de", "es", "fr"] * 600
    planted = [l1 == "de" and rng.random() < 0.15 for l1 in l1s]
    trees = read_brackets("".join(sentence(rng, planted=each) for each in planted))
    layout, types = preset(model, l1s, [rng.choice("ab") for _ in l1s])
    problem = Problem.of(trees, types, layout.priors)
    grammar = merge(problem, layout, [run_chain(problem, Schedule(sweeps=150), seed=seed)])

    # The sampler may join the planted fragment to what stands above or below it.
    holders = [PLANTED.partition(" (S ")[0] in line for line in grammar.fragments.lines()]
    uses = dict(zip(grammar.grammars, grammar.uses[holders].sum(0), strict=True))
    assert uses["l1=de"] > sum(planted) / 2
    assert max(uses["l1=es"], uses["l1=fr"]) < uses["l1=de"] / 5
    scores = grammar.scorer.log_probabilities(trees.select(planted)).mean(0)
    assert grammar.data_types[scores.argmax()].startswith("de")


@pytest.fixture(scope="module")
def task():
    rng = random.Random(0)
    layout, types = preset("m3", ["de", "es"] * 100, ["a"] * 100 + ["b"] * 100)
    trees = Treebank.from_nested(random_tree(rng) for _ in types)
    return Problem.of(trees, types, layout.priors), layout


def test_an_interrupted_chain_ends_as_an_unbroken_one(task, tmp_path, monkeypatch):
    monkeypatch.setattr(sampling, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(sampling, "_WORK_PER_SAVE", 0)
    schedule = Schedule(sweeps=12, resample=("alpha", "beta", "gamma"))
    checkpoints, seen = Checkpoints(Store(str(tmp_path), "default"), "key", []), []

    def stop_twice(stage, done, total, **figures):
        seen.append(done)
        if done in (3, 8):
            raise Cancelled("Stopped.")

    def run():
        return run_chain(task[0], schedule, seed=5, checkpoints=checkpoints, progress=stop_twice)

    for _ in range(2):
        with pytest.raises(Cancelled):
            run()
    unbroken = run_chain(task[0], schedule, seed=5).to_bytes()
    assert run().to_bytes() == run().to_bytes() == unbroken
    assert seen == list(range(1, 13))
    assert run_chain(task[0], schedule, seed=6).to_bytes() != unbroken


@pytest.mark.parametrize("gamma", [3, inf])
def test_merged_chains_add_their_uses_and_give_whole_distributions(task, gamma):
    problem, layout = task
    chains = [run_chain(problem, Schedule(sweeps=4, gamma=gamma), number=n) for n in range(3)]
    merged = merge(problem, layout, chains)
    expected = {}
    for part in (merge(problem, layout, [chain]) for chain in chains):
        for line, uses in zip(part.fragments.lines(), part.uses, strict=True):
            expected[line] = expected.get(line, 0) + uses
    assert merged.uses.tolist() == [expected[line].tolist() for line in merged.fragments.lines()]
    assert len(merged.fragments) == len(expected) > len(chains[0].state.customers)
    assert (np.diff(merged.counts) <= 0).all()
    for number, symbol in enumerate(problem.symbols):
        cached = merged.weights.cached[merged.fragments.roots == symbol].sum(0)
        assert cached + merged.weights.novelty[number] == pytest.approx(1, abs=1e-5)


def test_a_chain_stops_on_a_plateau_unless_its_sweeps_are_given():
    rising, level = [-1000.0 + i for i in range(60)], [-1000.0] * 60
    assert not Schedule().is_over(rising)
    assert not Schedule().is_over(level[:49])
    assert Schedule().is_over(level)
    assert not Schedule(sweeps=100).is_over(level)
    assert Schedule(sweeps=100, plateau=0.1).is_over(rising)
    assert Schedule(sweeps=60).is_over(rising)


@pytest.mark.parametrize("copies", [1, 10_000])
def test_identical_trees(copies):
    tree = "(S (A x) (B (A y)))"
    layout, types = preset("m1", [""] * copies, [""] * copies)
    problem = Problem.of(read_brackets(tree).select([0] * copies), types, layout.priors)
    grammar = merge(problem, layout, [run_chain(problem, Schedule(sweeps=60))])
    assert grammar.counts @ grammar.fragments.sizes == 4 * copies
    if copies > 1:
        assert np.exp(grammar.scorer.log_probabilities(read_brackets(tree))) > 0.95


@pytest.mark.parametrize("sweeps", [1, 5000])
def test_the_plot_has_a_line_for_each_measure_and_chain_inside_its_panel(sweeps):
    trace = Trace([-1e6 / (1 + i) for i in range(sweeps)], [7] * sweeps, [1.0] * sweeps)
    lines = ElementTree.fromstring(plot([trace, trace])).findall(".//{*}polyline")
    points = np.array([p.split(",") for line in lines for p in line.get("points").split()], float)
    assert len(lines) == 6
    assert (points >= 0).all()
    assert (points <= [600, 150]).all()
