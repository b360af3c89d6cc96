"""The inducer's commands as real processes: on the reference treebank, and when killed."""

import gzip
import random
import subprocess
import sys

import pytest
from google.longrunning.operations_proto_pb2 import ListOperationsRequest
from tests.inducer.oracles import random_tree, show
from tests.servers import until

from treegraft import Treegraft
from treegraft_inducer.sampling import Chain
from treegraft_shared.artifacts import unseal
from treegraft_shared.errors import NotFound

GIVEN = ("--representation", "given", "--unk", "none")


def test_export_equals_disco_dops_output(cli, data):
    assert cli("corpus", "add", "gum", data / "reference/trees.mrg.gz")[0] == 0
    assert (
        cli("grammar", "induce", "g", "--corpus", "gum", "--method", "double-dop", *GIVEN)[0] == 0
    )
    expected = gzip.decompress((data / "reference/double-dop.tsv.gz").read_bytes())
    assert sorted(cli("grammar", "export", "g")[1].encode().splitlines()) == expected.splitlines()

    assert cli("grammar", "import", "theirs", data / "reference/double-dop.tsv.gz")[0] == 0
    assert (
        sorted(cli("grammar", "export", "theirs")[1].encode().splitlines()) == expected.splitlines()
    )


def test_a_killed_run_resumes_and_ends_as_an_unbroken_one(tg, store, tmp_path):
    rng = random.Random(0)
    (tmp_path / "trees.mrg").write_text("\n".join(show(random_tree(rng)) for _ in range(6000)))
    tg.add_corpus("trees", [tmp_path / "trees.mrg"])

    def induce(name, sweeps):
        """The progress that was shown while it sampled."""
        shown = []
        with Treegraft(store=store, progress=shown.append) as client:
            client.induce_grammar(name, "trees", sweeps=sweeps, resample="alpha")
        return [each for each in shown if each and each.stage == "Sampling"]

    sweeps = int(12 * max(each.figures["sweeps_per_second"] for each in induce("probe", 150)))
    command = [sys.executable, "-m", "treegraft", "--store", store, "grammar", "induce", "killed"]
    command += ["--corpus", "trees", "--sweeps", str(sweeps), "--resample", "alpha"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        until(lambda: list(store.rglob("chain-0")), seconds=120)
        process.kill()
    listing = ListOperationsRequest()
    until(lambda: all(each.done for each in tg.operations.ListOperations(listing).operations))
    with pytest.raises(NotFound):
        tg.get_grammar("killed")

    (checkpoint,) = store.rglob("chain-0")
    saved = len(Chain.from_bytes(unseal(checkpoint.read_bytes())).trace.acceptance)
    assert induce("killed", sweeps)[0].done > saved > induce("unbroken", sweeps)[0].done
    assert tg.export_grammar("killed") == tg.export_grammar("unbroken")
    assert tg.export_trace("killed") == tg.export_trace("unbroken")
