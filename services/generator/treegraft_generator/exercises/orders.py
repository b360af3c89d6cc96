"""Tiles for a word-order item. Words share a tile wherever parting them allows a second order."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise, permutations

from treegraft_generator.exercises.checker import Checker
from treegraft_generator.exercises.sources import Source, capitalised, relation
from treegraft_generator.names import PRONOUN_OF
from treegraft_generator.wording import split

MIN_TILES, MAX_TILES = 4, 6
_LONGEST_TILE = 4
# An order is ruled out if the judge finds it this much less likely than the sentence, in nats.
ORDER_MARGIN = 8.0

_NOMINAL = frozenset({"NOUN", "PROPN", "PRON", "NUM"})
_FIXED_ADVERBS = frozenset({"not", "n't", "never", "always", "very"})
_DEMONSTRATIVES = frozenset({"this", "that", "these", "those"})
_CLAUSE_PARTS = ("obl", "advmod", "advcl", "compound:prt", "xcomp", "nmod")

Order = tuple[int, ...]


def tiles_for(source: Source, checker: Checker) -> list[str]:
    """Tiles that, once the first is named, have one good order. None if too few would be left."""
    *words, stop = source.words
    if stop.upos != "PUNCT" or any(word.upos == "PUNCT" for word in words):
        return []
    # A cut at n parts word n from the one before it.
    cuts = {n for n in range(1, len(words)) if words[n].start > words[n - 1].end}
    orders = {*_grammatical_orders(source), *_recast_orders(source, checker)}
    rivals = [order for order in orders if order[0] == 0]
    cuts = _glued(source, cuts, [o for o in rivals if _text(source, o) != source.text])
    while len(cuts) >= MAX_TILES:
        cuts.remove(min(cuts, key=lambda c: (_breaks(source, cuts, c), _looseness(source, c))))
    if _is_puzzle(source, cuts):
        cuts = _glued(source, cuts, _likely_orders(source, cuts, checker))
    if not _is_puzzle(source, cuts):
        return []
    tiles = [_joined(source, tile) for tile in _tiles(source, cuts)]
    return [opening(tiles[0], checker), *tiles[1:]]


def opening(tile: str, checker: Checker) -> str:
    """The first tile without the capital that the sentence gave it."""
    word = split(tile)[0]
    lower = word.lower()
    keeps = word in PRONOUN_OF or word == "I" or checker.lexicon.spelling(lower) != lower
    return tile if keeps or not word.istitle() else tile[0].lower() + tile[1:]


def _is_puzzle(source: Source, cuts: set[int]) -> bool:
    """Whether there are enough tiles, and each is short and whole."""
    tiles = _tiles(source, cuts)
    sound = all(len(tile) <= _LONGEST_TILE and _is_whole(source, tile) for tile in tiles)
    return sound and len(tiles) >= MIN_TILES


def _glued(source: Source, cuts: set[int], rivals: list[Order]) -> set[int]:
    """The cuts without the few that the rival orders need."""
    needs = [{after for before, after in pairwise((-1, *o)) if after != before + 1} for o in rivals]
    cuts = set(cuts)
    while needs := [need for need in needs if need <= cuts]:
        counts = Counter(cut for need in needs for cut in need)
        costs = {c: (_breaks(source, cuts, c), -counts[c], _looseness(source, c)) for c in counts}
        cuts.remove(min(costs, key=costs.__getitem__))
    return cuts


def _breaks(source: Source, cuts: set[int], cut: int) -> bool:
    """Whether removing a cut would make a tile that is not whole."""
    return not _is_whole(source, next(t for t in _tiles(source, cuts - {cut}) if cut in t))


def _is_whole(source: Source, tile: range) -> bool:
    """Whether a tile's words hang from one word, as in *in the* and not in *park by*.

    Sisters must each be complete: *the sun is* is a tile, and *sun is* is not.
    """
    tops = [at for at in tile if source.words[at].head - 1 not in tile]
    are_sisters = len({source.words[at].head for at in tops}) == 1
    return len(tops) == 1 or (
        are_sisters and all(n in tile for t in tops for n in source.phrase(t))
    )


def _looseness(source: Source, cut: int) -> tuple[int, int]:
    """The size of the least phrase that has the words on both sides of a cut."""
    at = cut
    while cut - 1 not in source.phrase(at):
        at = source.words[at].head - 1
    return len(source.phrase(at)), cut


def _grammatical_orders(source: Source) -> Iterator[Order]:
    """Orders that grammar may allow, whatever they mean. A small judge misses many of them."""
    count = len(source.words) - 1
    words = source.words[:count]
    nouns = [at for at, word in enumerate(words) if word.upos == "NOUN"]
    for at, word in enumerate(words):
        phrase = [place for place in source.phrase(at) if place < count]
        if word.deprel == "compound:prt" or (
            word.upos == "ADV" and word.head and source.form(at) not in _FIXED_ADVERBS
        ):
            places = list(range(1, count + 1))
        elif relation(word) in ("amod", "det", "nummod", "compound") or word.deprel == "nmod:poss":
            places = [
                edge for noun in nouns if noun != word.head - 1 for edge in _edges(source, noun)
            ]
        elif relation(word) in _CLAUSE_PARTS and word.head - 1 < at:
            others = [n for n, other in enumerate(words) if relation(other) in _CLAUSE_PARTS]
            edges = (source.phrase(other) for other in others if other > words[other].head - 1)
            places = [place for edge in edges for place in (edge[0], edge[-1] + 1)]
            places += [noun + 1 for noun in nouns]
        else:
            continue
        for place in places:
            yield _moved(count, phrase, place)
    # "on display in the window": the tree may hang one of these phrases from the other.
    starts = [at for at, word in enumerate(words) if word.upos == "ADP" and word.form != "of"]
    for first, second, end in combinations([*starts, count], 3):
        yield _swapped(count, list(range(first, second)), list(range(second, end)))
    for one, other in combinations(range(count), 2):
        if _class(source, one) == _class(source, other):
            yield _swapped(count, [one], [other])
            left, right = _bare_phrase(source, one), _bare_phrase(source, other)
            if left[-1] < right[0]:
                yield _swapped(count, left, right)


def _recast_orders(source: Source, checker: Checker) -> Iterator[Order]:
    """Orders in which a word takes on another job."""
    count = len(source.words) - 1
    nouns = [at for at in range(count) if source.words[at].upos == "NOUN"]
    for at, word in enumerate(source.words[:count]):
        # "a medium size" and "a size medium"
        if word.deprel == "amod" and word.head == at + 2 and "NOUN" in checker.classes(word.form):
            yield _swapped(count, [at], [at + 1])
        if word.upos == "ADJ" and source.below(at, ["cop"]):
            # "This bread is very good" and "This is very good bread"
            if source.form(0) in _DEMONSTRATIVES and source.words[0].deprel == "det":
                yield _moved(count, list(range(1, source.words[0].head)), at + 1)
            # "She was lucky in the game" and "She was in the lucky game"
            phrase = [*(n for n in source.below(at, ["advmod"]) if n == at - 1), at]
            later = (noun for noun in nouns if noun > at and source.below(noun, ["det", "nmod"]))
            yield from (_moved(count, phrase, noun) for noun in later)
        # "He is hiding under the bed" and "He is under the bed hiding"
        if word.xpos == "VBG" and source.below(at, ["aux"]) and not source.below(at, ["obj"]):
            places = (source.phrase(n)[-1] + 1 for n in source.below(at, ["obl"]) if n > at)
            yield from (_moved(count, [at], place) for place in places)
        # "I have work to do" and "I have to do work"
        if word.deprel == "acl" and source.form(at - 1) == "to" and word.head - 1 < at:
            yield _moved(count, source.phrase(at), source.phrase(word.head - 1)[0])


def _moved(count: int, phrase: list[int], place: int) -> Order:
    rest = [n for n in range(count) if n not in phrase]
    moving = (n for n in phrase if n < count)
    return (*(n for n in rest if n < place), *moving, *(n for n in rest if n >= place))


def _class(source: Source, at: int) -> str:
    word = source.words[at]
    if word.xpos in ("DT", "PRP$") and relation(word) in ("det", "nmod"):
        return "DET"
    if source.form(at) in ("i", "he", "she", "we", "they"):
        return "SUBJECT"
    return "NOMINAL" if word.upos in _NOMINAL else word.xpos.replace("VBP", "VB")


def _edges(source: Source, noun: int) -> range:
    """The places before a noun at which a modifier could join it."""
    return range(_bare_phrase(source, noun)[0], noun + 1)


def _bare_phrase(source: Source, at: int) -> list[int]:
    """A word with the modifiers before it, but not its preposition."""
    relations = ("det", "amod", "nummod", "compound", "nmod:poss")
    starts = [source.phrase(child)[0] for child in source.below(at, relations) if child < at]
    return list(range(min(starts, default=at), at + 1))


def _swapped(count: int, first: list[int], second: list[int]) -> Order:
    between = range(first[-1] + 1, second[0])
    return (*range(first[0]), *second, *between, *first, *range(second[-1] + 1, count))


def _likely_orders(source: Source, cuts: set[int], checker: Checker) -> list[Order]:
    first, *rest = _tiles(source, cuts)
    orders = [(*first, *(n for tile in order for n in tile)) for order in permutations(rest)]
    texts = [_text(source, order) for order in orders]
    likelihoods = checker.judge.log_probabilities(texts)
    return [
        order
        for order, text, likelihood in zip(orders, texts, likelihoods, strict=True)
        if text != texts[0] and likelihoods[0] - likelihood < ORDER_MARGIN
    ]


def _tiles(source: Source, cuts: set[int]) -> list[range]:
    return [range(*edges) for edges in pairwise([0, *sorted(cuts), len(source.words) - 1])]


def _joined(source: Source, places: Sequence[int]) -> str:
    words = source.words
    attached = (at > 0 and words[at].start == words[at - 1].end for at in places)
    pieces = zip(
        attached, (source.text[words[at].start : words[at].end] for at in places), strict=True
    )
    return "".join(form if close else " " + form for close, form in pieces).strip()


def _text(source: Source, order: Order) -> str:
    return capitalised(_joined(source, order)) + source.words[-1].form
