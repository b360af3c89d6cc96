"""Double-DOP on 100,000 parsed sentences, and the sampler on 500,000 trees, as whole commands.

    python -m benchmarks.studies.induction_scale [double-dop|sampler [STORE]]

The sentences are all of written COREFL, EWT and CEFR-SP, filled up from the Tanaka corpus. The
trees are copies of the reference treebank under four L1s. In each copy a third of the words change
places with others of their tag, so that the copies differ. A command's cost includes making its
view, unless STORE or an earlier command has it.
"""

import gzip
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from benchmarks.induction import DATA, TREES, command

from treegraft import Treegraft
from treegraft_inducer.double_dop import double_dop
from treegraft_shared.brackets import read_brackets, write_brackets
from treegraft_shared.catalogue import Catalogue
from treegraft_shared.grammars import open_grammar
from treegraft_shared.productions import Productions
from treegraft_shared.store import DEFAULT_PROJECT, Store
from treegraft_shared.trees import Treebank
from treegraft_shared.views import View, ViewSpec, cache_key

SENTENCES, COPIES, SWEEPS = 100_000, 85, 3
L1S = ("de", "es", "fr", "zh")
VIEWS = ("dp", "none"), ("dp", "function-words"), ("bp", "none")


def add_sentences(tg, folder):
    """Add the corpora that the store lacks, and name them all."""
    sources = {
        "corefl": (sorted(DATA.glob("learner/corefl/*.csv")), {"where": "Medium=Written"}),
        "ewt": (sorted(DATA.glob("ud/en_ewt-*")), {}),
        "cefr-sp": (DATA / "sentences" / "cefr-sp-wiki.txt", {"layout": "lines"}),
        "tanaka": (folder / "tanaka.txt", {"layout": "lines"}),
    }
    lines = gzip.decompress((DATA / "sentences" / "tanaka.txt.gz").read_bytes()).splitlines()
    (folder / "tanaka.txt").write_bytes(b"\n".join(lines[:62_500]))
    for name in sorted(sources.keys() - {corpus.name for corpus in tg.list_corpora()}):
        paths, options = sources[name]
        tg.add_corpus(name, paths, workers=1, **options)
    return list(sources)


def add_trees(tg, folder):
    if "trees" in [corpus.name for corpus in tg.list_corpora()]:
        return
    trees = read_brackets(gzip.decompress(TREES.read_bytes()).decode())
    rng, leaves = np.random.default_rng(0), trees.leaves()
    for copy in range(COPIES):
        moved, labels = leaves[rng.random(len(leaves)) < 1 / 3], trees.labels.copy()
        places, words = (
            moved[np.lexsort([rng.random(len(moved)), labels[moved - 1]])] for _ in range(2)
        )
        labels[places] = labels[words]
        path = folder / "trees" / L1S[copy % len(L1S)] / f"{copy}.mrg"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join(write_brackets(replace(trees, labels=labels))))
    tg.add_corpus("trees", folder / "trees", workers=1)


def catalogue(store):
    return Catalogue(Store(store, DEFAULT_PROJECT))


def induce(store, job, *options):
    cost = command(store, "grammar", "induce", "scale", "--workers=1", *options)
    artifact, grammar, *_ = open_grammar(catalogue(store), "scale")
    facts = artifact.facts
    print(
        f"{job}: {facts['trees']:,} trees of {facts['nodes']:,} nodes give "
        f"{len(grammar.fragments):,} fragments of {len(grammar.fragments.steps):,} nodes, "
        f"in {cost.cpu:.1f} CPU-s and {cost.peak_gib:.2f} GiB",
        flush=True,
    )


def growth(store, corpora, spec):
    """Extraction alone, since a command's fixed cost hides how it grows."""
    views = (catalogue(store).open("corpora", name).cached(cache_key(spec)) for name in corpora)
    trees = Treebank.concatenate([View.from_bytes(view).trees for view in views])
    order = np.random.default_rng(0).permutation(len(trees))
    double_dop(*Productions.of(trees.slice(0, 2)))
    for size in (SENTENCES // 10, SENTENCES // 3, SENTENCES):
        chosen, started = trees.select(np.sort(order[:size])), time.process_time()
        nodes = len(double_dop(*Productions.of(chosen))[0].steps)
        seconds = time.process_time() - started
        print(
            f"  Extraction from {size:,}: {nodes:,} nodes of fragments in {seconds:.2f} CPU-s, "
            f"or {1e9 * seconds / nodes:.0f} ns each",
            flush=True,
        )


def extract(tg, store, folder):
    corpora = add_sentences(tg, folder)
    options = [f"--corpus={name}" for name in corpora]
    options += ["--method=double-dop", f"--max-trees={SENTENCES}"]
    for representation, unk in VIEWS:
        view = f"--representation={representation}", f"--unk={unk}"
        induce(store, f"Double-DOP, {representation}, UNKing {unk}", *options, *view)
        growth(store, corpora, ViewSpec(representation=representation, unk=unk))


def sample(tg, store, folder):
    add_trees(tg, folder)
    options = ["--corpus=trees", "--representation=given", f"--sweeps={SWEEPS}"]
    induce(store, f"M1, {SWEEPS} sweeps", *options)
    induce(store, f"M3, {SWEEPS} sweeps", *options, "--model=m3")


def main():
    studies = {"double-dop": extract, "sampler": sample}
    with tempfile.TemporaryDirectory() as folder:
        store = str(Path(*sys.argv[2:3] or (folder, "store")).absolute())
        with Treegraft(store=store) as tg:
            for name in sys.argv[1:2] or studies:
                studies[name](tg, store, Path(folder))


if __name__ == "__main__":
    main()
