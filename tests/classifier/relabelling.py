"""Copies of a stored corpus with other labels, made without parsing it again."""

import random

from treegraft_parser.shards import ShardWriter
from treegraft_shared.catalogue import Catalogue
from treegraft_shared.corpora import open_corpus
from treegraft_shared.store import DEFAULT_PROJECT, Store


def relabel(tg, name, copy, label_of):
    """`label_of` gives a text's new L1 from its columns."""
    catalogue = Catalogue(Store(tg.settings.store, DEFAULT_PROJECT))
    corpus = open_corpus(catalogue, name)
    with catalogue.draft("corpora", copy) as draft:
        writer = ShardWriter(draft)
        for shard in range(len(corpus.shard_starts) - 1):
            texts = corpus.shard_texts(shard)
            labels = [list(map(label_of, texts.to_pylist()))]
            texts = texts.set_column(texts.column_names.index("l1"), "l1", labels)
            writer.add(texts, corpus.shard_sentences(shard))
        draft.publish(facts=writer.facts(corpus.parser))


def shuffle_authors_labels(tg, name, copy, texts, seed=0):
    """The authors of `texts` swap L1s at random, and all others lose theirs."""
    l1s = {text.columns["author"]: text.columns["l1"] for text in texts}
    dealt = dict(zip(l1s, random.Random(seed).sample(list(l1s.values()), len(l1s)), strict=True))
    relabel(tg, name, copy, lambda columns: dealt.get(columns["author"], ""))
