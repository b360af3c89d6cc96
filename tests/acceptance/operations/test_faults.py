"""Nothing is lost or damaged, whatever dies."""

import os
import random
import shlex
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import pytest
from tests.acceptance.operations.load import Load, NameServer
from tests.servers import Minio, Server, free_port, until
from tests.treebanks import write_trees

from treegraft import Treegraft, TreegraftError
from treegraft_shared.catalogue import Catalogue
from treegraft_shared.store import Store

GIVEN = {"representation": "given", "unk": "none"}

PUBLISHER = """
import sys
from treegraft_shared.catalogue import Catalogue
from treegraft_shared.store import Store
while True:
    with Catalogue(Store(sys.argv[1])).draft("grammars", "busy") as draft:
        draft.write("small", draft.version.encode())
        draft.write("large", (draft.version.encode() * 10_000 for _ in range(4)))
        print(draft.publish().version, flush=True)
"""


def problems(tg):
    return [result.problem for result in tg.verify_artifacts() if result.problem]


@pytest.mark.parametrize("task", ["import", "induction"])
def test_a_worker_killed_at_17_random_moments_gives_the_unbroken_result(tmp_path, task):
    trees = write_trees(tmp_path / "trees.mrg", 4000)

    def work(name):
        if task == "import":
            # A corpus's files hold its name, so each try has the same.
            tg.add_corpus("copy", [trees])
            manifest = Catalogue(Store(str(server.store))).open("corpora", "copy").manifest
            assert (problems(tg), len(tg.list_versions("corpora", "copy"))) == ([], 1)
            tg.delete_artifact("corpora", "copy")
            return manifest["files"]
        tg.induce_grammar(name, "trees", method="bayesian", sweeps=15, plateau=0, seed=1, **GIVEN)
        return tg.export_grammar(name)

    generator, kills = random.Random(task), 0
    with (
        Server(tmp_path, "parser" if task == "import" else "inducer") as server,
        Treegraft(server.address) as tg,
        ThreadPoolExecutor(1) as pool,
    ):
        with Treegraft(store=server.store) as embedded:
            embedded.add_corpus("trees", [trees])
        server.wait_for("Ready")
        work("warm")
        began = time.monotonic()
        expected = work("unbroken")
        seconds = time.monotonic() - began
        for number in range(60):
            until(lambda: not server.workers())
            running = pool.submit(work, f"killed-{number}")
            until(lambda r=running: server.workers() or r.done(), pause=0.005)
            time.sleep(generator.uniform(0, seconds))
            for worker in server.workers()[:1]:
                with suppress(ProcessLookupError):
                    os.kill(worker, signal.SIGKILL)
                    kills += 1
            assert running.result() == expected
            if kills == 17:
                break
        assert (kills, problems(tg)) == (17, [])
        tg.clean_artifacts()
    assert not [path for path in (server.store / "default").glob("work/**/*") if path.is_file()]
    assert all(len(list(name.iterdir())) <= 1 for name in server.store.glob("*/artifacts/*/*"))


def test_two_publishers_killed_at_16_random_moments_lose_nothing(objects):
    generator, confirmed = random.Random(0), []
    for _ in range(8):
        command = [sys.executable, "-c", PUBLISHER, objects.location]
        writers = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(2)]
        confirmed += [writer.stdout.readline().strip() for writer in writers]
        for writer in writers:
            time.sleep(generator.uniform(0, 0.05))
            writer.kill()
            confirmed += writer.communicate()[0].split()
        current = Catalogue(objects).open("grammars", "busy")
        assert current.read("small") == current.version.encode()
    assert set(confirmed) <= set(Catalogue(objects).versions("grammars", "busy")[1])
    with Treegraft(store=objects.location) as tg:
        assert problems(tg) == []


def test_work_goes_on_when_the_store_comes_back(tmp_path):
    with Minio(tmp_path / "minio") as minio, ExitStack() as stack:
        settings = {"store": "s3://treegraft", "environment": minio.variables, "lease_seconds": 5}
        server = stack.enter_context(Server(tmp_path, **settings))
        seen = []
        tg = stack.enter_context(Treegraft(server.address, progress=seen.append))
        tg.add_corpus("trees", [write_trees(tmp_path / "trees.mrg", 4000)])

        def induce(name):
            tg.induce_grammar(name, "trees", method="bayesian", sweeps=100, plateau=0, **GIVEN)
            return tg.export_grammar(name)

        expected = induce("unbroken")
        seen.clear()
        running = stack.enter_context(ThreadPoolExecutor(1)).submit(induce, "interrupted")
        until(lambda: any(each and each.figures for each in seen))
        minio.stop()
        with pytest.raises(TreegraftError) as raised:
            tg.list_grammars()
        assert (raised.value.code, raised.value.reason) == ("UNAVAILABLE", "STORE_UNAVAILABLE")
        until(lambda: server.metric("treegraft_store_down") == 1)
        assert not running.done()
        minio.start()
        assert running.result(120) == expected
        assert problems(tg) == []


def test_a_full_disk_is_named_and_damages_nothing(tmp_path):
    if subprocess.run(["unshare", "-rm", "true"], capture_output=True).returncode:
        pytest.skip("needs `unshare -rm`, to make a small disk of its own")
    write_trees(tmp_path / "small.mrg", 50)
    write_trees(tmp_path / "large.mrg", 3000)
    (tmp_path / "disk").mkdir()
    script = f"""
    mount -t tmpfs -o size=4m none disk
    tg() {{ {shlex.quote(sys.executable)} -m treegraft --store disk/store "$@"; }}
    tg corpus add kept small.mrg
    for free in 0 100 720 800; do
        cat /dev/zero > disk/filler 2> /dev/null || truncate -s -${{free}}K disk/filler
        if tg corpus add more large.mrg 2>> errors; then tg corpus delete more; fi
        rm disk/filler
    done
    tg artifact verify
    tg corpus add more large.mrg
    tg artifact verify
    """
    done = subprocess.run(
        ["unshare", "-rm", "sh", "-ec", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("is whole") == 3
    errors = (tmp_path / "errors").read_text()
    assert errors.count("is full") >= 2
    assert "Traceback" not in errors


def test_generation_goes_on_while_the_parser_is_down(tmp_path):
    with (
        Server(tmp_path, "generator", parser_server=f"127.0.0.1:{free_port()}") as server,
        Treegraft(server.address) as tg,
    ):
        server.wait_for("Ready")
        assert len(tg.generate(level="A1", include=["umbrella"], n=3)) == 3
        with pytest.raises(TreegraftError) as raised:
            tg.parse(["It rains."])
        assert raised.value.code == "UNAVAILABLE"


def test_a_rolling_restart_of_two_replicas_fails_no_call(tmp_path):
    port, names = free_port(), NameServer()
    with ExitStack() as stack:

        def start(host):
            replica = Server(
                tmp_path, "generator", port=port, host=host, drain_seconds=3, connection_seconds=5
            )
            stack.enter_context(replica).wait_for("Ready")
            names.hosts.append(host)
            return replica

        old = [start("127.0.0.2"), start("127.0.0.3")]
        with Load(names.target(port), 8) as load:
            for replica, host in zip(old, ["127.0.0.4", "127.0.0.5"], strict=True):
                new = start(host)
                names.hosts.pop(0)
                replica.stop()
                until(lambda n=new: n.metric("treegraft_requests_total", code="OK") > 5)
    assert load.codes.keys() == {"OK"}


def test_a_new_model_goes_live_on_every_replica_with_no_failed_call(tmp_path, minio, examples):
    store, port, names = "s3://treegraft/live", free_port(), NameServer("127.0.0.2", "127.0.0.3")
    answered = []

    def predict(tg, _):
        answered.append(tg.predict("essays", ["I have twenty years. " * 20]).classifier)

    def everywhere(version):
        until(lambda: answered[-30:] == [f"essays@{version}"] * 30)
        assert all(r.metric("treegraft_model_loaded", version=version) for r in replicas)

    with ExitStack() as stack, Treegraft(store=store) as tg:
        replicas = [
            stack.enter_context(Server(tmp_path, "classifier", port=port, host=host, store=store))
            for host in names.hosts
        ]
        tg.add_corpus("essays", [examples / "essays.jsonl"])
        tg.train_classifier("essays", "essays")
        first = tg.get_artifact("classifiers", "essays").version
        with Load(names.target(port), 2, predict) as load:
            everywhere(first)
            tg.export_artifact("classifiers", "essays", tmp_path / "model.zip")
            everywhere(tg.import_artifact(tmp_path / "model.zip", replace=True).version)
            pinned = tg.predict(f"essays@{first}", ["Hello."])
            assert pinned.classifier == f"essays@{first}"
            tg.use_version("classifiers", "essays")
            everywhere(first)
    assert load.codes.keys() == {"OK"}
