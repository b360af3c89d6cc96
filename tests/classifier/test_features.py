import random
from collections import Counter

import numpy as np
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from tests.classifier.writers import HABITS, essay, split_into_essays

from treegraft_classifier import essays as essays_module
from treegraft_classifier.abstaining import Reason, unscorable
from treegraft_classifier.counts import commonest, count, tally
from treegraft_classifier.features import OTHERS, STREAMS, extract
from treegraft_classifier.presets import PRESETS
from treegraft_classifier.recipes import Learning, is_fragments
from treegraft_classifier.spelling import misspelling
from treegraft_classifier.weighting import fit_weighting

EVERY_KIND = [*(f"{name}:1-3" for name in STREAMS), *OTHERS]


def texts(number=12, seed=0):
    generator = random.Random(seed)
    return [essay(generator, generator.choice(list(HABITS))) for _ in range(number)]


def counted(essays, feature, unit="text", most=0):
    batches = [tally(each, extract(each, feature), unit) for each in essays.batches()]
    return count(batches, commonest(batches, most))


def products(rows):
    """Inner products do not depend on the order of the columns, and so not on hashes."""
    return np.array([[sum(a[key] * b[key] for key in a) for b in rows] for a in rows])


def naive_ngrams(runs, lengths):
    found = Counter()
    for run in runs:
        for n in lengths:
            items = run if n == 1 else [None, *run, None]
            found.update(tuple(items[i : i + n]) for i in range(len(items) - n + 1))
    return found


def sentences_of(text):
    essays = split_into_essays([text])
    forms = [essays.symbols[form].lower() for form in essays.words.forms]
    return [forms[a:b] for a, b in zip(essays.first_words, essays.first_words[1:], strict=False)]


@pytest.mark.parametrize(
    ("feature", "lengths", "runs"),
    [
        ("word:1-3", (1, 2, 3), sentences_of),
        ("char:2-6", (2, 3, 4, 5, 6), lambda text: [list(text)]),
        ("letter:2-3", (2, 3), lambda text: [list(w) for s in sentences_of(text) for w in s]),
    ],
)
def test_ngram_counts_equal_a_naive_count_across_batches(feature, lengths, runs, monkeypatch):
    monkeypatch.setattr(essays_module, "_BATCH_CHARACTERS", 700)
    matrix = counted(split_into_essays(texts()), feature).matrix
    expected = products([naive_ngrams(runs(text), lengths) for text in texts()])
    assert np.array_equal((matrix @ matrix.T).toarray(), expected)


@pytest.mark.parametrize("feature", EVERY_KIND)
def test_a_text_has_the_same_features_alone_as_in_a_batch(feature):
    given = ["  İstanbul 😀 is diferent.\r\n\r\nYes ! ", "a", *texts(2)]
    together = split_into_essays(given)
    found = extract(together, feature)
    assert (found.starts < found.ends).all()
    rows = together.units_at(found.starts, "text")
    for row, text in enumerate(given):
        alone, shift = extract(split_into_essays([text]), feature), together.first_characters[row]
        own = found.hashes[rows == row], *(each[rows == row] - shift for each in found[1:])
        assert sorted(zip(*own, strict=True)) == sorted(zip(*alone, strict=True))


@pytest.mark.parametrize("feature", EVERY_KIND)
def test_windows_line_ends_change_no_feature(feature):
    unix = "I agree.\n\nIt is diferent.\n"
    a, b = (extract(split_into_essays([t]), feature) for t in (unix, unix.replace("\n", "\r\n")))
    assert sorted(a.hashes) == sorted(b.hashes)


def test_sentences_add_up_to_their_text():
    essays = split_into_essays(texts())
    by_sentence = counted(essays, "char:1-3", "sentence").matrix.toarray()
    summed = np.add.reduceat(by_sentence, essays.first_sentences[:-1])
    assert np.array_equal(summed, counted(essays, "char:1-3").matrix.toarray())


def test_syntax_only_cannot_tell_content_words_apart():
    recipe = PRESETS["syntax-only"].recipe
    a, b = (split_into_essays([t]) for t in ("The cat sat in Tokyo.", "The dog ran in Paris."))
    assert recipe.unk == "function-words"
    for feature in (recipe.familiarity, *recipe.features):
        if not is_fragments(feature):
            assert np.array_equal(extract(a, feature).hashes, extract(b, feature).hashes)
    assert not np.array_equal(extract(a, "word:1").hashes, extract(b, "word:1").hashes)


def test_tf_idf_equals_scikit_learn_and_counts_dropped_features_in_the_length():
    given, everyone = texts(), np.arange(12)
    vectorizer = TfidfVectorizer(token_pattern=r"\w+|[^\w\s]", sublinear_tf=True)
    expected = vectorizer.fit_transform(given)

    def weighted(counts):
        weighting = fit_weighting(counts.matrix, "word:1", everyone, everyone, Learning())
        matrix = weighting.apply(counts)
        return (matrix @ matrix.T).toarray()

    essays = split_into_essays(given)
    whole = counted(essays, "word:1")
    assert weighted(whole) == pytest.approx((expected @ expected.T).toarray(), abs=1e-5)
    whole = counted(essays, "word:1-2")
    shared = int((np.bincount(whole.matrix.indices) > 1).sum())
    pruned = counted(essays, "word:1-2", most=shared)
    assert pruned.matrix.shape[1] == shared < whole.matrix.shape[1]
    apart = ~np.eye(12, dtype=bool)
    assert weighted(pruned)[apart] == pytest.approx(weighted(whole)[apart], abs=1e-5)


def test_nlf_selection_counts_l1s_and_spares_words():
    counts = sparse.csr_array(np.array([[1, 1, 1], [2, 0, 1], [0, 1, 1], [0, 0, 1]], np.float32))
    labels, authors = np.array([0, 0, 1, 2]), np.arange(4)

    def kept(feature, **band):
        learning = Learning(values="binary", **band)
        return fit_weighting(counts, feature, labels, authors, learning).scales.tolist()

    assert kept("pos:2-3", nlf_above=1) == [0, 1, 1]
    assert kept("pos:2-3", nlf_below="all") == [1, 1, 0]
    assert kept("pos:2-3", nlf_above=1, nlf_below=3) == [0, 1, 0]
    assert kept("word:1-2", nlf_above=1, nlf_below=3) == [1, 1, 1]


@pytest.mark.parametrize(
    ("word", "grains"),
    [("diferent", {"ff>f", "missing letter"}), ("becuase", {"au>ua"}), ("house", set())],
)
def test_a_misspelling_is_described_by_its_edit(word, grains):
    assert set(misspelling(word)) >= grains
    assert bool(misspelling(word)) == bool(grains)


def test_short_and_foreign_texts_cannot_be_scored():
    given = {
        "Me gusta mucho la ciudad porque tiene muchos parques y la gente es muy amable con los "
        "visitantes que llegan a la estación cada mañana para ver el río.": Reason.NOT_ENGLISH,
        "我很喜欢这个城市" * 5: Reason.NOT_ENGLISH,
        "I like the town.": Reason.TOO_SHORT,
        "12 34 56 " * 20 + "a": Reason.TOO_SHORT,
        "Yesterdey I goed to the scool whit my frend and we buyed diferents things for my mather "
        "becuase is her birthday and she like flowers.": Reason.ANSWERED,
    }
    assert unscorable(split_into_essays(list(given)), 20).tolist() == list(given.values())
