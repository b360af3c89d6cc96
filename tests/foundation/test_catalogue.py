import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from treegraft import Treegraft, TreegraftError
from treegraft_shared.catalogue import Catalogue
from treegraft_shared.checkpoints import Checkpoints
from treegraft_shared.errors import AlreadyExists, DataLoss, NotFound
from treegraft_shared.store import Store


def publish(objects, content, name="one", kind="grammars", writer="", **options):
    with Catalogue(objects, writer=writer).draft(kind, name) as draft:
        draft.write("data", content)
        return draft.publish(**options)


def test_a_name_follows_its_latest_version_and_rolls_back(objects):
    first, _ = publish(objects, b"1"), publish(objects, b"2")
    catalogue = Catalogue(objects)
    assert catalogue.open("grammars", "one").read("data") == b"2"
    assert catalogue.open("grammars", first.pinned).read("data") == b"1"
    with Treegraft(store=objects.location) as tg:
        assert tg.use_version("grammars", "one").version == first.version
        with pytest.raises(TreegraftError, match="oldest"):
            tg.use_version("grammars", "one")
    assert catalogue.open("grammars", "one").read("data") == b"1"


def test_an_unpublished_draft_leaves_nothing(objects):
    with Catalogue(objects).draft("grammars", "one") as draft:
        draft.write("data", b"half")
    assert objects.keys("artifacts") == []
    with pytest.raises(NotFound, match="treegraft grammar induce"):
        Catalogue(objects).open("grammars", "one")


def test_two_writers_on_one_name_both_keep_their_version(objects):
    with ThreadPoolExecutor(4) as pool:
        made = list(pool.map(lambda n: publish(objects, b"%d" % n), range(4)))
    assert sorted(Catalogue(objects).versions("grammars", "one")[1]) == sorted(
        each.version for each in made
    )
    assert [each.read("data") for each in made] == [b"0", b"1", b"2", b"3"]


def test_one_writer_alone_makes_a_new_name(objects):
    with ThreadPoolExecutor(4) as pool:
        tries = [pool.submit(publish, objects, b"x", new=True) for _ in range(4)]
    assert sum(isinstance(each.exception(), AlreadyExists) for each in tries) == 3
    assert len(objects.folders("artifacts/grammars/one")) == 1


def test_a_retried_writer_publishes_once(objects):
    first = publish(objects, b"1", writer="job", new=True)
    assert publish(objects, b"1", writer="job", new=True).version == first.version


def test_deleting_takes_caches_and_checkpoints_and_names_dependents(objects):
    corpus = publish(objects, b"text", kind="corpora")
    corpus.cache("view", b"text")
    Checkpoints(objects, "run", [corpus]).save(b"text")
    grammar = publish(objects, b"g", inputs=[corpus])
    model = publish(objects, b"m", kind="classifiers", inputs=[grammar])
    assert Catalogue(objects).delete("corpora", "one") == sorted([grammar.path, model.path])
    corpus.cache("late", b"text")
    Checkpoints(objects, "late", [corpus]).save(b"text")
    assert objects.keys("artifacts/corpora") == objects.keys("checkpoints") == []


@pytest.mark.parametrize("file", ["files/data", "manifest.json"])
def test_truncation_is_noticed_and_an_older_version_still_serves(objects, file):
    publish(objects, b"older")
    newer = publish(objects, b"newer")
    key = f"artifacts/grammars/one/{newer.version}/{file}"
    objects.put(key, objects.get(key)[:3])
    with pytest.raises(DataLoss):
        Catalogue(objects).open("grammars", "one").read("data")
    with Treegraft(store=objects.location) as tg:
        assert [r.artifact for r in tg.verify_artifacts() if r.problem] == [newer.path]
        tg.use_version("grammars", "one")
    assert Catalogue(objects).open("grammars", "one").read("data") == b"older"


def test_cleaning_keeps_the_current_version_and_what_it_was_made_from(store, cli):
    objects = Store(str(store))
    used, unused, _ = (publish(objects, b"c", kind="corpora") for _ in range(3))
    publish(objects, b"g", inputs=[used])
    assert cli("artifact", "clean", "--keep", 1, "--dry-run")[1] == f"Would remove {unused.path}\n"
    assert cli("artifact", "clean", "--keep", 1)[1] == f"Removed {unused.path}\n"
    assert len(objects.folders("artifacts/corpora/one")) == 2


def test_export_and_import_keep_everything(store, cli, tmp_path):
    objects = Store(str(store))
    publish(objects, b"content", settings={"sweeps": 3}, facts={"trees": 2}, seed=7)
    archive = tmp_path / "one.zip"
    assert cli("artifact", "export", "grammars/one", "-o", archive)[0] == 0
    assert "already" in cli("artifact", "import", archive)[2]
    assert cli("artifact", "import", archive, "--name", "two")[0] == 0
    one, two = (Catalogue(objects).open("grammars", name) for name in ("one", "two"))
    assert two.read("data") == b"content"
    assert all(one.manifest[k] == two.manifest[k] for k in ("settings", "facts", "seed", "files"))


@pytest.mark.parametrize("fault", ["cut", "edited", "escaping"])
def test_a_bad_archive_stores_nothing(store, cli, tmp_path, fault):
    objects = Store(str(store))
    publish(objects, b"content")
    archive = tmp_path / "one.zip"
    cli("artifact", "export", "grammars/one", "-o", archive)
    with zipfile.ZipFile(archive) as old:
        manifest = old.read("manifest.json")
    if fault == "cut":
        archive.write_bytes(archive.read_bytes()[:-30])
    else:
        with zipfile.ZipFile(archive, "w") as new:
            name = "../../data" if fault == "escaping" else "data"
            new.writestr("manifest.json", manifest.replace(b'"data"', f'"{name}"'.encode()))
            new.writestr(f"files/{name}", b"content" if fault == "escaping" else b"altered")
    status, _, message = cli("artifact", "import", archive, "--name", "two")
    assert (status, message.count("\n"), "damaged" in message) == (1, 1, True)
    assert objects.keys("artifacts/grammars/two") == []


def test_lists_are_paged(store, tg):
    objects = Store(str(store))
    names = [f"n{n:03d}" for n in range(105)]
    for name in names:
        publish(objects, b"", name)
    assert [each.name for each in tg.list_artifacts("grammars")] == names
