"""The time and memory of default training on a corpus the size of TOEFL11.

    python -m benchmarks.studies.nli_scale [ESSAYS [STORE]]

Each essay is about 350 words of COREFL's parsed sentences, and has one of eleven labels. The
labels go with the sentences' source texts, so that there is something to learn. One word in ten is
replaced by a random one, so that the vocabulary keeps growing as that of a real corpus does.
"""

import random
import resource
import sys
import time
from collections import defaultdict

from benchmarks.studies.nli_default import client, texts_of
from spellchecker import SpellChecker

from treegraft_parser.shards import ShardWriter, text_table
from treegraft_shared.catalogue import Catalogue
from treegraft_shared.corpora import open_corpus, sentence_table
from treegraft_shared.sentences import Sentence, Word
from treegraft_shared.store import DEFAULT_PROJECT, Store

LABELS, WORDS, AT_ONCE = 11, 350, 500


def compose(generator, sentences, spare_words):
    text, document, words = "", [], 0
    while words < WORDS:
        copied, end = [], None
        for word in generator.choice(sentences).words:
            form = word.form
            if form.isalpha() and generator.random() < 0.1:
                form = generator.choice(spare_words[len(form)] or [form])
            text += "" if word.start == end else " "
            copied.append(Word(form, *word[1:-2], len(text), len(text) + len(form)))
            text, end, words = text + form, word.end, words + form.isalpha()
        document.append(Sentence(copied))
    return text, document


def add_essays(catalogue, number):
    source, generator = open_corpus(catalogue, "corefl"), random.Random(0)
    everyones, own, spare_words = [], defaultdict(list), defaultdict(list)
    for row, sentence in source.sentences():
        everyones.append(sentence)
        own[row % LABELS].append(sentence)
    for word, _ in SpellChecker().word_frequency.dictionary.most_common(20_000):
        spare_words[len(word)].append(word)
    pools = [everyones + 3 * own[label] for label in range(LABELS)]
    with catalogue.draft("corpora", "scale") as draft:
        writer = ShardWriter(draft)
        for first in range(0, number, AT_ONCE):
            rows = range(first, min(first + AT_ONCE, number))
            made = [compose(generator, pools[row % LABELS], spare_words) for row in rows]
            texts = [
                {"id": str(row), "text": text, "l1": f"group {row % LABELS}"}
                for row, (text, _) in zip(rows, made, strict=True)
            ]
            writer.add(text_table(texts), sentence_table(document for _, document in made))
        draft.publish(facts=writer.facts(source.parser))


def main():
    number = int(sys.argv[1]) if sys.argv[1:] else 12_000
    with client(sys.argv[2:]) as tg:
        texts_of(tg, "corefl")
        add_essays(Catalogue(Store(tg.settings.store, DEFAULT_PROJECT)), number)
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        classifier = tg.train_classifier("scale", "scale")
        # A worker is counted once it has ended, which is just after it answers.
        time.sleep(5)
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        size = tg.get_artifact("classifiers", "scale").size_bytes
        tg.delete_artifact("classifiers", "scale")
        tg.delete_corpus("scale")
    print(
        f"{number:,} essays: {sum(used[:2]) - before:.0f} CPU-s, {used.ru_maxrss / 2**20:.2f} GiB "
        f"at the peak, a model of {size / 1e6:.0f} MB, "
        f"{classifier.evaluation.accuracy.value:.0%} right."
    )


if __name__ == "__main__":
    main()
