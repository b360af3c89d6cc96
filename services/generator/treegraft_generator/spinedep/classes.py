"""Word classes for smoothing: WordNet hypernyms, or clusters of word vectors (thesis §4.5.1)."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from treegraft_generator.spinedep.labels import OPEN_CLASSES
from treegraft_generator.spinedep.tree import Tree
from treegraft_generator.wordnet import WordNet
from treegraft_shared.kernels import FloatArray

Lemma = tuple[str, str]  # a lemma and its part of speech
Classes = dict[Lemma, str]

MIN_COUNT = 5  # a rarer word's vector is mostly noise
DIMENSIONS = 96
CLUSTER_SIZE = 6  # words, on average, unless the number of clusters is given


def hypernym_classes(lemmas: Iterable[Lemma], wordnet: WordNet) -> Classes:
    """Each lemma's commonest sense, named by its broad class and the sense above it."""
    classes = {}
    for lemma in lemmas:
        for sense in wordnet.senses(*lemma)[:1]:
            above = next(iter(wordnet.hypernyms(sense)), sense)
            classes[lemma] = f"{wordnet.lexname(sense)}.{above.offset}"
    return classes


def cluster_classes(
    trees: Sequence[Tree], size: int, *, seed: int, wordnet: WordNet | None = None
) -> Classes:
    """About ``size`` k-means clusters of word vectors, each within one part of speech.

    With WordNet, nouns of different broad classes (people, times, foods) never share a cluster.
    """
    from sklearn.cluster import KMeans

    lemmas, vectors = word_vectors(trees, seed=seed)
    size = size or len(lemmas) // CLUSTER_SIZE
    groups = [_broad_class(lemma, wordnet) for lemma in lemmas]
    classes: Classes = {}
    for group in sorted(set(groups)):
        members = [index for index, name in enumerate(groups) if name == group]
        distinct = len(np.unique(vectors[members], axis=0))
        k = min(max(1, round(size * len(members) / len(lemmas))), distinct)
        found = KMeans(k, n_init=1, max_iter=30, random_state=seed).fit_predict(vectors[members])
        classes |= {lemmas[i]: f"{group}.{n}" for i, n in zip(members, found, strict=True)}
    for lemma in open_lemmas(trees) - classes.keys():
        classes[lemma] = f"{_broad_class(lemma, wordnet)}.{lemma[0]}"
    return classes


def open_lemmas(trees: Iterable[Tree]) -> set[Lemma]:
    tokens = {token for tree in trees for token in tree.tokens}
    return {(token.lemma, token.upos) for token in tokens if token.upos in OPEN_CLASSES}


def word_vectors(trees: Sequence[Tree], *, seed: int) -> tuple[list[Lemma], FloatArray]:
    """Unit vectors from the positive PMI of each word with its heads and dependents.

    Syntactic contexts bring together words that can replace each other, where a window of text
    brings together words on one topic (Levy and Goldberg, 2014).
    """
    from scipy.sparse import coo_array
    from sklearn.preprocessing import normalize
    from sklearn.utils.extmath import randomized_svd

    pairs: Counter[tuple[Lemma, tuple[str, str, bool]]] = Counter()
    totals: Counter[Lemma] = Counter()
    for tokens, heads, deprels in trees:
        cases = {h: t.lemma for t, h, d in zip(tokens, heads, deprels, strict=True) if d == "case"}
        for word, (token, head) in enumerate(zip(tokens, heads, strict=True)):
            relation = cases.get(word, deprels[word])
            if token.upos in OPEN_CLASSES:
                totals[token[1:3]] += 1
                if head >= 0:
                    pairs[token[1:3], (relation, tokens[head].lemma, True)] += 1
            if head >= 0 and tokens[head].upos in OPEN_CLASSES and token.upos != "PUNCT":
                pairs[tokens[head][1:3], (relation, token.lemma, False)] += 1
    lemmas = sorted({lemma for lemma, _ in pairs if totals[lemma] >= MIN_COUNT})
    if len(lemmas) < 2:
        return [], np.zeros((0, DIMENSIONS))
    rows = {lemma: row for row, lemma in enumerate(lemmas)}
    columns: dict[tuple[str, str, bool], int] = {}
    cells = [
        (rows[lemma], columns.setdefault(context, len(columns)), count)
        for (lemma, context), count in pairs.items()
        if lemma in rows
    ]
    row, column, count = np.array(cells).T
    weight = np.log1p(count)  # near-duplicate sentences would otherwise count many times
    by_context = np.bincount(column, weight) ** 0.75
    expected = np.bincount(row, weight)[row] * by_context[column] / by_context.sum()
    shared = np.bincount(column)[column] > 1
    pmi = coo_array((np.maximum(np.log(weight / expected), 0) * shared, (row, column))).tocsr()
    rank = min(DIMENSIONS, *pmi.shape)
    left, singular, _ = randomized_svd(normalize(pmi), rank, random_state=seed)
    return lemmas, normalize(left * np.sqrt(singular))


def _broad_class(lemma: Lemma, wordnet: WordNet | None) -> str:
    if wordnet is None or lemma[1] != "NOUN":
        return lemma[1].lower()
    senses = wordnet.senses(*lemma)
    return wordnet.lexname(senses[0]) if senses else "noun"
