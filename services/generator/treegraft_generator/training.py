"""From parsed sentences to the files of a model."""

import json
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from treegraft_generator import model as files
from treegraft_generator.heldout import is_held_out
from treegraft_generator.levels import GradedWord
from treegraft_generator.lexicon import Lexicon
from treegraft_generator.model import Model
from treegraft_generator.real import pack_real
from treegraft_generator.spinedep.classes import (
    Classes,
    cluster_classes,
    hypernym_classes,
    open_lemmas,
)
from treegraft_generator.spinedep.counts import Counts, count_events
from treegraft_generator.spinedep.selection import (
    for_counting,
    is_usable,
    tree_of,
    without_rare_words,
)
from treegraft_generator.spinedep.tree import Tree
from treegraft_generator.thesaurus import Thesaurus
from treegraft_generator.tokens import Token
from treegraft_generator.wordclasses import WORD_CLASSES
from treegraft_generator.wordnet import WordNet, read_wordnet
from treegraft_shared.errors import FailedPrecondition, InvalidArgument
from treegraft_shared.sentences import Sentence

CLASSES = ("clusters", "wordnet", "none")
# With fewer sentences, too few words are common enough to lend their contexts to others.
OWN_THESAURUS_SENTENCES = 20_000
_FIXED_FEATURE = 0.95  # the share of a token's uses that must have a feature for it to be printed


@dataclass(frozen=True)
class Recipe:
    """The settings of TrainGeneratorRequest that bear on the counts."""

    weight: int = 1
    classes: str = "clusters"
    clusters: int = 0
    min_words: int = 3
    max_words: int = 15
    keep_fragments: bool = False
    min_count: int = 1
    min_word_count: int = 1
    hold_out: bool = False
    counts_only: bool = False
    seed: int = 0

    def __post_init__(self) -> None:
        if self.classes not in CLASSES:
            raise InvalidArgument(
                f'"{self.classes}" is no kind of word classes. Choose {", ".join(CLASSES)}.',
                "UNKNOWN_CLASSES",
            )
        for name, value in vars(self).items():
            if isinstance(value, int) and name != "seed" and not 0 <= value <= 1_000_000:
                raise InvalidArgument(f"{name} is {value}. It must be from 1 to 1,000,000.")
        if self.weight > 1000:
            raise InvalidArgument(f"The weight is {self.weight}. It may be at most 1,000.")


@dataclass
class Material:
    """What is taken from the sentences in one pass over them."""

    texts: list[str] = field(default_factory=list)  # all that are not held out, for the judge
    trees: list[Tree] = field(default_factory=list)
    real: list[Sentence] = field(default_factory=list)
    features: Counter[tuple[Token, str]] = field(default_factory=Counter)


def gather(sentences: Iterable[Sentence], recipe: Recipe) -> Material:
    material, shared, seen = Material(), dict[Any, Any](), set()
    for sentence in sentences:
        text = sentence.text
        if text in seen or (recipe.hold_out and is_held_out(text)):
            continue
        seen.add(text)
        material.texts.append(text)
        tree = tree_of(sentence)
        if sentence.has_dependencies and is_usable(
            tree,
            min_words=recipe.min_words,
            max_words=recipe.max_words,
            clauses_only=not recipe.keep_fragments,
        ):
            tokens = [shared.setdefault(token, token) for token in tree.tokens]
            deprels = [shared.setdefault(deprel, deprel) for deprel in tree.deprels]
            material.features.update(zip(tokens, (w.feats for w in sentence.words), strict=True))
            material.trees.append(for_counting(Tree(tokens, tree.heads, deprels)))
            if not recipe.counts_only:
                material.real.append(sentence)
    return material


def train(
    material: Material,
    recipe: Recipe,
    *,
    base: Model | None = None,
    lender: Model | None = None,
    levels: Sequence[GradedWord] | None = None,
    wordnet_folder: Path,
    progress: Callable[[str], None] = lambda stage: None,
) -> tuple[dict[str, bytes], dict[str, int]]:
    """A model's files, but for its judge, and its facts.

    `lender` gives the levels, unless `levels` does, and a small model its thesaurus.
    """
    graded = {row.headword for row in levels or ()}
    trees = without_rare_words(material.trees, recipe.min_word_count, graded)
    before = base.counts() if base else None
    wordnet = None
    if trees and not base and (recipe.classes == "wordnet" or wordnet_folder.exists()):
        wordnet = read_wordnet(wordnet_folder)
    progress("Grouping words")
    classes = _classes(trees, recipe, before, lender, wordnet)
    progress("Counting")
    counts = count_events(
        trees, classes, base=before, weight=recipe.weight, min_count=recipe.min_count
    )
    if not (counts.events.parent == 0).any() or (material.texts and not trees):
        raise FailedPrecondition(
            f"None of the {len(material.texts):,} sentences can be counted. One must be a parsed "
            f"clause of {recipe.min_words} to {recipe.max_words} words that ends in . ? or !, and "
            "must outlast --min-count and --min-word-count.",
            "NO_SENTENCES",
        )
    progress("Writing the lexicon")
    lexicon = _lexicon(counts, levels, lender)
    if wordnet and (not lender or len(trees) >= OWN_THESAURUS_SENTENCES):
        thesaurus = Thesaurus.build(wordnet, lexicon)
    else:
        thesaurus = lender.thesaurus if lender else Thesaurus()
    features = base.features if base else []
    features = features + _features(material.features, counts.tokens[len(features) :])
    written = {
        files.COUNTS: counts.to_bytes(),
        files.LEXICON: lexicon.to_bytes(),
        files.FEATURES: zlib.compress(json.dumps(features).encode(), 9),
        files.THESAURUS: thesaurus.to_bytes(),
    }
    real = [*((base and base.real) or ()), *material.real]
    if real and not recipe.counts_only:
        written[files.REAL] = pack_real(real, lexicon.ids)
    facts = {
        "sentences": len(trees) + (int(base.artifact.facts["sentences"]) if base else 0),
        "skipped_sentences": len(material.texts) - len(trees),
        "words": len({token.form for token in counts.tokens}),
        "outcomes": len(counts.events.word),
    }
    return written, facts


def _classes(
    trees: Sequence[Tree],
    recipe: Recipe,
    before: Counts | None,
    lender: Model | None,
    wordnet: WordNet | None,
) -> Classes:
    lemmas = open_lemmas(trees)
    if before and lender:
        # The base's labels name its classes, so those stay, and a new word joins its nearest kin.
        return before.classes | {
            (lemma, upos): before.classes[kin, upos]
            for lemma, upos in sorted(lemmas - before.classes.keys())
            for name, donors in lender.thesaurus.similar(lemma).items()
            for kin in donors[:1]
            if WORD_CLASSES[name].tags[0] == upos and (kin, upos) in before.classes
        }
    if recipe.classes == "wordnet" and wordnet:
        return hypernym_classes(lemmas, wordnet)
    if recipe.classes == "none":
        return {}
    return cluster_classes(trees, recipe.clusters, seed=recipe.seed, wordnet=wordnet)


def _lexicon(counts: Counts, levels: Sequence[GradedWord] | None, lender: Model | None) -> Lexicon:
    lexicon = Lexicon.build(counts.tokens, counts.token_counts(), levels)
    if levels is None and lender:
        known = lender.lexicon
        graded = {
            (t.form, t.upos): level for t, level in zip(known.tokens, known.levels, strict=True)
        }
        for number, token in enumerate(lexicon.tokens):
            same = known.levels[known.ids[token]] if token in known.ids else None
            like = graded.get((token.form, token.upos), lexicon.levels[number])
            lexicon.levels[number] = like if same is None else same
        lexicon.phrases = known.phrases
        lexicon.unseen = {w: name for w, name in known.unseen.items() if not lexicon.find(w, name)}
    return lexicon


def _features(seen: Counter[tuple[Token, str]], tokens: Sequence[Token]) -> list[str]:
    """The features that each token nearly always has. The rest depend on its sentence."""
    uses: dict[Token, Counter[str]] = defaultdict(Counter)
    for (token, feats), count in seen.items():
        uses[token].update(dict.fromkeys(["", *filter(None, feats.split("|"))], count))
    return [
        "|".join(
            sorted(
                (f for f, n in uses[token].items() if f and n >= _FIXED_FEATURE * uses[token][""]),
                key=str.lower,
            )
        )
        for token in tokens
    ]
