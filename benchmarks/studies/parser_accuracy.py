"""The default engine's accuracy, given gold tokens: attachment scores, and bracket F1."""

import os
from collections import Counter
from pathlib import Path

from treegraft.v1.parser_pb2 import IntakeOptions
from treegraft_parser.engines import load_engine
from treegraft_parser.intake import Intake
from treegraft_parser.representations.phrases import Phrase, read_phrases, simplify
from treegraft_parser.representations.projection import project
from treegraft_shared.brackets import read_brackets
from treegraft_shared.dependency_form import projective_heads

DATA = Path(os.environ.get("TREEGRAFT_DATA") or Path(__file__).parents[3] / "shared" / "data")
UNSCORED_TAGS = {",", ":", "``", "''", "."}


def gold_sentences(*paths):
    def files():
        for path in paths:
            with path.open("rb") as stream:
                yield path.name, stream

    return [s for entry in Intake(files, IntakeOptions()).every_text() for s in entry.sentences]


def reparsed(gold):
    lines = (" ".join(word.form.replace(" ", "_") for word in s.words) for s in gold)
    documents = load_engine().parse(lines, "tokens")
    # A sentence that was split at the limit of length counts as all wrong.
    return [
        d[0] if len(d[0].words) == len(s.words) else None
        for d, s in zip(documents, gold, strict=True)
    ]


def attachment_scores(gold):
    """UAS, LAS and UPOS over all words, punctuation too, without the relations' subtypes."""
    right = Counter()
    for sentence, parsed in zip(gold, reparsed(gold), strict=True):
        for word, guess in zip(sentence.words, parsed.words if parsed else (), strict=False):
            same_label = word.deprel.partition(":")[0] == guess.deprel.partition(":")[0]
            right["UAS"] += word.head == guess.head
            right["LAS"] += word.head == guess.head and same_label
            right["UPOS"] += word.upos == guess.upos
    return {name: 100 * count / sum(len(s.words) for s in gold) for name, count in right.items()}


def labelled_brackets(tree: Phrase, is_scored):
    """As evalb counts them under COLLINS.prm: no root, tags or punctuation, and PRT as ADVP."""
    found, marks = Counter(), iter(is_scored)

    def visit(phrase, start):
        if phrase.word:
            return start + next(marks)
        end = start
        for child in phrase.children:
            end = visit(child, end)
        if end > start and phrase is not tree:
            found[phrase.label.replace("PRT", "ADVP"), start, end] += 1
        return end

    visit(tree, 0)
    return found


def bracket_scores(gold):
    matched = guessed = wanted = 0
    for sentence, parsed in zip(gold, reparsed(gold), strict=True):
        is_scored = [word.xpos not in UNSCORED_TAGS for word in sentence.words]
        tree = simplify(read_phrases(read_brackets(sentence.brackets), 0, sentence.words))
        truth, guess = labelled_brackets(tree, is_scored), Counter()
        if parsed:
            heads = projective_heads([word.head for word in parsed.words])
            guess = labelled_brackets(project(parsed.words, heads), is_scored)
        matched += (truth & guess).total()
        guessed += guess.total()
        wanted += truth.total()
    return {
        "P": 100 * matched / guessed,
        "R": 100 * matched / wanted,
        "F1": 200 * matched / (guessed + wanted),
    }


def main():
    masc = [s for s in gold_sentences(DATA / "const/masc.ptb") if "(CODE" not in s.brackets]
    for name, score, gold in (
        ("EWT dev", attachment_scores, gold_sentences(DATA / "ud/en_ewt-ud-dev.conllu.gz")),
        (
            "ESLSpok",
            attachment_scores,
            gold_sentences(*sorted(DATA.glob("learner/ud-eslspok/raw/*"))),
        ),
        ("MASC", bracket_scores, masc),
    ):
        figures = "  ".join(f"{key} {value:.1f}" for key, value in score(gold).items())
        print(f"{name:8} {len(gold):5,} sentences  {figures}")


if __name__ == "__main__":
    main()
