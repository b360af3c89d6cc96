import random

import pytest
from tests.inducer.transfer.classes import made_up, sentence

from treegraft_shared.dependency_form import add_dependency_tree
from treegraft_shared.errors import InvalidArgument
from treegraft_shared.fragments import Fragments
from treegraft_shared.matching import Matcher
from treegraft_shared.patterns import find_patterns, read_patterns
from treegraft_shared.shapes import Searchable, Shape
from treegraft_shared.trees import TreebankBuilder

PERFECT = sentence(
    "She/PRON/4/nsubj:pass/PRP has/AUX/4/aux/VBZ/have not/PART/4/advmod/RB "
    "gone/VERB/0/root/VBN/go to/ADP/7/case the/DET/7/det shop/NOUN/4/obl/NN ./PUNCT/4/punct"
)


@pytest.mark.parametrize(
    ("shape", "heads"),
    [
        ("(VERB-P ... (aux lemma=have) ... (VERB xpos=VBN) ...)", [4]),
        ("(VERB-P ... (aux lemma=have) (VERB) ...)", []),
        ("(VERB-P (aux) ... (VERB) ...)", []),
        ("(VERB-P ... (VERB) ... (aux) ...)", []),
        ("(VERB-P ... (VERB) (obl))", []),
        ("(ROOT (root (VERB-P (nsubj) (*) (*) (VERB) (obl) (punct .))))", [4]),
        ("(ANY-P ... (ANY) ... (!obj) (!aux xpos=MD) (!case))", [1, 2, 3, 4, 5, 6, 8]),
        ("(VERB-P ... (VERB) ... (!advmod not|n't))", []),
        ("(nsubj SHE)", [1]),
        ("(nsubj deprel!=nsubj:pass)", []),
        ("(NOUN|VERB UNK)", [4, 7]),
        ("(ANY *one)", [4]),
        ("(ANY previous=-)", [1]),
        ("(ANY next=the|.)", [5, 7]),
        ("(obl (NOUN-P (case to) ... (NOUN)))", [7]),
    ],
)
def test_where_a_shape_matches(shape, heads):
    assert [found.head for found in Searchable(PERFECT).find(Shape.parse(shape))] == heads


def test_a_plain_fragment_matches_as_the_matcher_says():
    rng, builder = random.Random(0), TreebankBuilder()
    sentences = [made_up(rng) for _ in range(60)]
    for each in sentences:
        add_dependency_tree(builder, each, [word.form.lower() for word in each.words])
    trees = builder.build()

    def cut(tree, *, top=False):
        if isinstance(tree, str):
            return tree
        label, children = tree
        return f"({label} {' '.join(map(cut, children)) if top or rng.random() < 0.7 else ''})"

    def phrases(tree):
        if not isinstance(tree, str):
            yield tree
            yield from (below for child in tree[1] for below in phrases(child))

    nodes = [node for number in range(10) for node in phrases(trees.nested(number))]
    fragments = sorted({cut(node, top=True) for node in nodes})
    expected = Matcher(Fragments.from_brackets(fragments)).count(trees).toarray().tolist()
    shapes = list(map(Shape.parse, fragments))
    assert [[len(Searchable(s).find(shape)) for shape in shapes] for s in sentences] == expected


def test_named_words_are_the_spans():
    patterns = read_patterns(
        """
        - name: perfect
          words: {have: has have}
          match: (VERB-P ... (aux@aux $have) ... (VERB@verb) ...)
        - name: place
          match: [(obl@place), (obl)]
        """
    )
    found = [
        (match.pattern.name, [PERFECT.text[start:end] for start, end in match.spans])
        for match in find_patterns(patterns, PERFECT)
    ]
    assert found == [("perfect", ["has", "gone"]), ("place", ["to the shop"])]


def test_many_gaps_take_no_longer_than_a_few():
    flat = sentence(" ".join(["a/DET/61/det"] * 60) + " b/NOUN/0/root")
    shape = Shape.parse(f"(NOUN-P {'... (det) ' * 30} ... (amod) (NOUN))")
    assert Searchable(flat).find(shape) == []


@pytest.mark.parametrize("words", ["has have", "has, have", "[has, have]"])
def test_a_word_list_may_be_written_in_several_ways(words):
    (pattern,) = read_patterns(f"name: a\nwords:\n  have: {words}\nmatch: (AUX $have)")
    assert pattern.shapes == (Shape.parse("(AUX has|have)"),)


def test_yaml_comes_back_as_it_was_read():
    (pattern,) = read_patterns("Name: no\nL1s: no\nmatch: (ANY on)")
    (again,) = read_patterns(pattern.to_yaml())
    assert (again.name, again.l1s, again.shapes) == ("no", ("no",), pattern.shapes)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "holds no pattern"),
        ("name: a\nexplanation: Say: this", "line 2 is not YAML"),
        ("name: \0", "not YAML"),
        ("match: (NOUN)", "Give it a name"),
        ("name: a", 'needs a tree under "match"'),
        ("name: a\nmtch: (NOUN)", 'no key "mtch"'),
        ("name: a\nmatch: (NOUN)\nmatch: (VERB)", '"match" is given twice'),
        ("name: a\nmatch: (NOUN", "closing bracket is missing"),
        ("name: a\nmatch: (NN)", '"NN" is no part of speech'),
        ("name: a\nmatch: (dobj)", '"dobj" is no relation'),
        ("name: a\nmatch: (NOUN-P (det))", "exactly one head word"),
        ("name: a\nmatch: (NOUN tag=NN)", '"tag" is none of'),
        ("name: a\nmatch: (NOUN $things)", 'no list "things"'),
        ("name: a\nmatch: " + "(obj (NOUN-P (NOUN) " * 100, "at most 200 brackets"),
        ("name: a\nrewrites: [{from: (NOUN), edits: [delete x]}]", "name that its tree lacks"),
        ("name: a\nrewrites: [{from: (NOUN@x), edits: [drop x]}]", "Cannot read the edit"),
        ("name: a\nrewrites: [(NOUN)]", 'under "from"'),
        ("name: &a a\ntitle: *a", "no aliases"),
        ("[" * 20 + "]" * 20, "no deep nesting"),
        ("[{name: a, match: (NOUN)}, {name: a, match: (VERB)}]", "two patterns are named"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_is_named(text, cause):
    with pytest.raises(InvalidArgument) as raised:
        read_patterns(text)
    assert cause in raised.value.message
