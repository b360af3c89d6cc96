"""Classes of made-up writers, in which constructions can be planted."""

import gzip
import random

from conllu import parse_incr

from treegraft_inducer.transfer.candidates import count_candidates, sample_fragments
from treegraft_inducer.transfer.clusters import Lexicon
from treegraft_inducer.transfer.design import plan
from treegraft_inducer.transfer.discovery import Choices, Discovery
from treegraft_inducer.transfer.sample import Group, Text, read_sample
from treegraft_shared.sentences import Sentence, Word
from treegraft_shared.shapes import Searchable, Shape

FACTORS = ("level", "prompt")


def sentence(spelled):
    """From words written as form/UPOS/head/relation, with /XPOS/lemma if they matter."""
    words, at = [], 0
    for word in spelled.split():
        form, upos, head, relation, xpos, lemma = (*word.split("/"), "", "")[:6]
        at += bool(words) and upos != "PUNCT" and form[0] != "'" and form != "n't"
        words.append(
            Word(
                form, lemma or form.lower(), upos, xpos, "", int(head), relation, at, at + len(form)
            )
        )
        at += len(form)
    return Sentence(words)


def _spelled(words):
    return " ".join(f"{form}/{upos}/{head}/{relation}" for form, upos, head, relation in words)


def made_up(rng):
    """A clause with some optional parts."""
    parts = [[(rng.choice(["he", "she", "we", "they", "I"]), "PRON", "nsubj")]]
    for chance, word in ((0.3, ("will", "AUX", "aux")), (0.2, ("often", "ADV", "advmod"))):
        parts += [[word]] * (rng.random() < chance)
    parts.append([(rng.choice(["saw", "liked", "found"]), "VERB", "root")])
    for chance, relation in ((0.7, "obj"), (0.4, "obl"), (0.2, "obl")):
        phrase = [(rng.choice(["in", "on", "with"]), "ADP", "case")] * (relation == "obl")
        phrase += [(rng.choice(["the", "a", "some"]), "DET", "det")]
        phrase += [("red", "ADJ", "amod")] * (rng.random() < 0.3)
        parts += [[*phrase, ("car", "NOUN", relation)]] * (rng.random() < chance)
    parts.append([(".", "PUNCT", "punct")])
    root = 1 + [word for part in parts for word in part].index(
        next(p[0] for p in parts if p[0][2] == "root")
    )
    words = []
    for part in parts:
        head = len(words) + len(part)
        words += [(form, upos, head, relation) for form, upos, relation in part[:-1]]
        form, upos, relation = part[-1]
        words.append((form, upos, 0 if relation == "root" else root, relation))
    return sentence(_spelled(words))


def real_sentences(data):
    """The English Web Treebank's sentences of 5 to 25 words."""
    sentences = []
    with gzip.open(data / "ud" / "en_ewt-ud-train.conllu.gz", "rt", encoding="utf-8") as file:
        for tree in parse_incr(file, field_parsers={"feats": lambda *_: ""}):
            words = [
                Word(w["form"], w["lemma"], w["upos"], w["xpos"], "", w["head"], w["deprel"], 0, 0)
                for w in tree
                if isinstance(w["id"], int)
            ]
            if 5 <= len(words) <= 25:
                sentences.append(Sentence(words))
    return sentences


def _prefixed(original, opening, relation):
    """`opening` is (form, UPOS, head, relation), where head −1 is the original's root."""
    shift = len(opening)
    root = shift + next(n for n, word in enumerate(original.words, 1) if not word.head)
    words = [
        Word(form, form, upos, "", "", root if head < 0 else head, label, 0, 0)
        for form, upos, head, label in opening
    ]
    for word in original.words:
        head, label = (word.head + shift, word.deprel) if word.head else relation
        words.append(word._replace(head=head, deprel=label))
    return _spaced(words)


def _spaced(words):
    spaced, at = [], 0
    for word in words:
        spaced.append(word._replace(start=at, end=at + len(word.form)))
        at += len(word.form) + 1
    return Sentence(spaced)


def comma_before_that(original, rng):
    subject, verb = rng.choice(["I", "we", "they"]), rng.choice(["think", "know", "say"])
    opening = [(subject, "PRON", 2, "nsubj"), (verb, "VERB", 0, "root")]
    opening += [(",", "PUNCT", -1, "punct"), ("that", "SCONJ", -1, "mark")]
    return _prefixed(original, opening, (2, "ccomp"))


def subject_dropped(original, rng):
    opening = [("is", "AUX", 2, "cop"), (rng.choice(["clear", "sad", "true"]), "ADJ", 0, "root")]
    return _prefixed(original, [*opening, ("that", "SCONJ", -1, "mark")], (2, "ccomp"))


def texts(
    seed,
    *,
    pool=None,
    writers=(("de", 40), ("es", 40), ("fr", 40)),
    each=25,
    plant=comma_before_that,
    rate=lambda l1, prompt, level, writer: 0,
    level_of=lambda l1, rng: rng.choice(["a2", "b1"]),
):
    """Sentences from the pool, or made up, dealt at random to writers, L1s, prompts and levels."""
    rng = random.Random(seed)
    total = each * sum(count for _, count in writers)
    drawn = iter(rng.sample(pool, total) if pool else [made_up(rng) for _ in range(total)])
    found = []
    for l1, count in writers:
        for writer in range(count):
            prompt, level = rng.choice(["film", "frog", "letter"]), level_of(l1, rng)
            chance = rate(l1, prompt, level, writer)
            sentences = [next(drawn) for _ in range(each)]
            sentences = [plant(s, rng) if rng.random() < chance else s for s in sentences]
            group = Group("native" if l1 == "en" else "learner", l1)
            found.append(
                Text(group, f"{seed}-{writer}", {"prompt": prompt, "level": level}, sentences)
            )
    return found


def discover(given, *, sweeps=0, datasets=(), **choices):
    """What is reported, as (L1, sign, fragment), and the notes."""
    sample = read_sample(given, FACTORS, Lexicon())
    design = plan(sample, datasets)
    sampled = sample_fragments(sample, design, sweeps=sweeps) if sweeps else ()
    candidates = count_candidates(sample, design, sampled)
    outcome = Discovery(sample, design, candidates, Choices(**choices)).run()
    reported = [
        (sample.groups[found.group].l1, found.sign, candidates.fragments[found.candidate])
        for found in outcome.hypotheses
    ]
    return reported, " ".join(design.notes + outcome.notes)


def shows(fragment, plant, pool):
    """Whether a fragment matches over a fifth of the sentences that a plant makes."""
    rng, shape = random.Random(0), Shape.parse(fragment)
    return sum(bool(Searchable(plant(each, rng)).find(shape)) for each in pool[:100]) > 20


def in_three_percent_of_german(l1, prompt, level, writer):
    return 0.03 * (l1 == "de")


def in_one_prompt_of_german(l1, prompt, level, writer):
    return 0.15 * ((l1, prompt) == ("de", "frog"))


def in_all_beginners(l1, prompt, level, writer):
    return 0.15 * (level == "a2")


def mostly_german_beginners(l1, rng):
    return "a2" if rng.random() < (0.8 if l1 == "de" else 0.2) else "b1"


def conllu(given):
    lines = []
    for number, text in enumerate(given):
        lines += [f"# newdoc id = t{number}", f"# l1 = {text.group.l1}"]
        lines += [f"# author = {text.group.l1}{text.writer}"]
        lines += [f"# {name} = {value}" for name, value in text.factors.items()]
        for each in text.sentences:
            lines += [
                f"{n}\t{w.form}\t{w.lemma}\t{w.upos}\t_\t_\t{w.head}\t{w.deprel}\t_\t_"
                for n, w in enumerate(each.words, 1)
            ]
            lines.append("")
    return "\n".join(lines) + "\n"
