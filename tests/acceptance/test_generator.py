"""The generator's memory over many vocabularies, and training on top of the starter."""

import random
from pathlib import Path

import pytest
from tests.servers import Server

from treegraft import Treegraft
from treegraft_generator.model import Model
from treegraft_generator.shipped import starter

FUNCTION_WORDS = "I you he she it we the a my to in on not be do have".split()


@pytest.mark.skipif(not Path("/proc/self/status").exists(), reason="reads /proc")
def test_a_server_stays_under_600_mib_after_1000_vocabularies(tmp_path):
    lexicon, rng = Model(starter()).lexicon, random.Random(0)
    graded = zip(lexicon.tokens, lexicon.levels, strict=True)
    words = sorted({token.form for token, level in graded if level < 2 and token.form.isalpha()})
    with Server(tmp_path, "generator") as server, Treegraft(server.address) as tg:
        server.wait_for("Ready")
        for seed in range(1000):
            listed = FUNCTION_WORDS + rng.sample(words, 300)
            assert tg.generate_response(words=listed, n=1, seed=seed).sentences
        status = Path(f"/proc/{server.process.pid}/status").read_text()
    sizes = {line.split(":")[0]: line.split()[1] for line in status.splitlines() if "kB" in line}
    print({name: int(sizes[name]) // 1024 for name in ("VmRSS", "VmHWM")})
    assert int(sizes["VmRSS"]) < 600 * 1024


def test_own_texts_on_the_starter_give_real_sentences_first(tg, tmp_path):
    texts = ["The girl feeds the quokka.", "My little brother drew a quokka at school."]
    (tmp_path / "reader.txt").write_text(" ".join(texts))
    tg.add_corpus("reader", tmp_path / "reader.txt")
    model = tg.train_generator("school", "reader", base="starter")
    assert model.facts["sentences"] == tg.get_generator("starter").facts["sentences"] + 2
    sentences = tg.generate(model="school", include="quokka", real_first=True, n=4, seed=1)
    assert {sentence.text for sentence in sentences[:2]} == set(texts)
    assert [sentence.source == "real" for sentence in sentences] == [True, True, False, False]
    assert len(tg.generate(model="school", level="A1", include="umbrella", seed=1)) == 10
