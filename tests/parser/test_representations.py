import random
from xml.etree import ElementTree

import pytest

from treegraft_parser.representations.unking import signature
from treegraft_parser.representations.viewing import checked, make_view
from treegraft_shared.brackets import read_brackets, write_brackets
from treegraft_shared.corpora import sentence_table
from treegraft_shared.dependency_form import projective_heads
from treegraft_shared.drawing import draw_svg, draw_text
from treegraft_shared.errors import FailedPrecondition, InvalidArgument
from treegraft_shared.sentences import Sentence, Word
from treegraft_shared.views import ViewSpec


def sentence(line, brackets=""):
    """From words written FORM/UPOS/XPOS/HEAD/RELATION, or just FORM."""
    words, start = [], 0
    for item in line.split():
        form, upos, xpos, head, relation = item.split("/") if "/" in item else (item, "", "", 0, "")
        words.append(
            Word(form, form.lower(), upos, xpos, "", int(head), relation, start, start + len(form))
        )
        start += len(form) + 1
    return Sentence(words, brackets)


def view(*sentences, **spec):
    return make_view([(0, sentence_table([sentences]))], checked(ViewSpec(**spec)))


def trees(*sentences, **spec):
    return list(write_brackets(view(*sentences, **spec).trees))


ART = sentence(
    "Art/NOUN/NN/4/nsubj is/AUX/VBZ/4/cop not/PART/RB/4/advmod easy/ADJ/JJ/0/root ./PUNCT/./4/punct"
)
NAMES = sentence(
    "Mary/PROPN/NNP/3/nsubj May/PROPN/NNP/1/flat left/VERB/VBD/0/root "
    "New/PROPN/NNP/5/compound York/PROPN/NNP/3/obj"
)
TRACED = sentence(
    "Go home now",
    "(ROOT (S (NP-SBJ-1 (-NONE- *)) (VP (VB Go) (NP (NN home)) "
    "(NP (-NONE- *T*)) (NP-TMP (RB now)))))",
)


@pytest.mark.parametrize(
    ("representation", "expected"),
    [
        (
            "dp",
            "(ROOT (root (ADJ-P (nsubj (NOUN-P (NOUN Art))) (cop (AUX-P (AUX is))) "
            "(advmod (PART-P (PART not))) (ADJ easy) (punct (PUNCT-P (PUNCT .))))))",
        ),
        (
            "dpa",
            "(ROOT (ADJ-P (NOUN-P (NOUN Art)) (AUX-P (AUX is)) (PART-P (PART not)) "
            "(ADJ easy) (PUNCT-P (PUNCT .))))",
        ),
        ("bp", "(ROOT (S (@S (NP (NN Art)) (VP (@VP (VBZ is) (RB not)) (ADJP (JJ easy)))) (. .)))"),
        (
            "km",
            "(ROOT (S^ROOT-v (NP^S-U-B (NN^NP Art)) (@S^ROOT-v>VP_. (VP^S-VBF-v "
            "(@VP^S-VBF-v>VBZ_RB (VBZ^VP-BE is) (RB^VP not)) "
            "(ADJP^VP-U (JJ^ADJP easy))) (.^S .))))",
        ),
    ],
)
def test_each_representation(representation, expected):
    assert trees(ART, representation=representation) == [expected]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (
            "What/PRON/WP/4/obj do/AUX/VBP/4/aux you/PRON/PRP/4/nsubj want/VERB/VB/0/root",
            "(SBARQ (WHNP (WP What)) (SQ (@SQ (VBP do) (NP (PRP you))) (VP (VB want))))",
        ),
        (
            "men/NOUN/NNS/0/root who/PRON/WP/3/nsubj live/VERB/VBP/1/acl:relcl "
            "in/ADP/IN/5/case it/PRON/PRP/3/obl",
            "(NP (NP (NNS men)) (SBAR (WHNP (WP who)) (S (VP (VBP live) "
            "(PP (IN in) (NP (PRP it)))))))",
        ),
        (
            "I/PRON/PRP/3/nsubj will/AUX/MD/3/aux eat/VERB/VB/0/root and/CCONJ/CC/5/cc "
            "go/VERB/VB/3/conj",
            "(S (NP (PRP I)) (VP (MD will) (VP (@VP (VP (VB eat)) (CC and)) (VP (VB go)))))",
        ),
    ],
)
def test_projection_follows_the_penn_guidelines(words, expected):
    assert trees(sentence(words), representation="bp") == [f"(ROOT {expected})"]


def test_imported_trees_stay_as_given_or_lose_their_traces():
    for filters in ({}, {"max_words": 9}):
        given = view(TRACED, TRACED, representation="given", **filters)
        assert list(write_brackets(given.trees)) == [TRACED.brackets] * 2
        assert (
            list(zip(given.starts, given.ends, strict=True))
            == [(0, 0), (0, 2), (3, 7), (7, 7), (8, 11)] * 2
        )
    assert trees(TRACED, representation="bp") == [
        "(ROOT (S (VP (@VP (VB Go) (NP (NN home))) (NP (RB now)))))"
    ]
    assert "(NP^VP-U-TMP-B (RB^NP-U-TMP now))" in trees(TRACED, representation="km")[0]
    with pytest.raises(FailedPrecondition, match="no dependencies"):
        view(TRACED, representation="dp")


def random_sentence(rng, size):
    order = rng.sample(range(1, size + 1), size)
    heads = {word: rng.choice(order[:place] or [0]) for place, word in enumerate(order)}
    tags = (
        "NOUN/NN VERB/VBZ VERB/VBG AUX/MD ADJ/JJ PRON/WP ADP/IN PART/TO PART/POS PUNCT/, X/".split()
    )
    relations = """nsubj obj cop aux mark case conj cc punct amod advmod acl xcomp fixed
        parataxis compound nummod""".split()
    return sentence(
        " ".join(
            f"w{n}/{rng.choice(tags)}/{heads[n]}/{rng.choice(relations) if heads[n] else 'root'}"
            for n in range(1, size + 1)
        )
    )


@pytest.mark.parametrize("representation", ["dp", "dpa", "bp", "km"])
def test_any_tree_keeps_its_words_in_order(representation):
    rng = random.Random(1)
    sentences = [random_sentence(rng, rng.randint(1, 9)) for _ in range(2000)]
    chain = sentence(" ".join(f"w{n}/NOUN/NN/{n}/nmod" for n in range(1500)))
    sentences += [random_sentence(rng, 300), chain]
    made = view(*sentences, representation=representation)
    assert [made.trees.words(n) for n in range(len(sentences))] == [
        [w.form for w in s.words] for s in sentences
    ]
    assert made.starts.tolist() == [word.start for s in sentences for word in s.words]
    assert made.lifted == sum(crosses([word.head for word in s.words]) for s in sentences)
    if representation in ("bp", "km"):
        assert max(len(list(made.trees.children(n))) for n in range(len(made.trees.sizes))) == 2


def crosses(heads):
    arcs = [sorted(arc) for arc in enumerate(heads, 1)]
    return any(a < c < b < d for a, b in arcs for c, d in arcs)


def test_lifting_leaves_no_crossing_arcs():
    rng = random.Random(2)
    for size in [*range(2, 12)] * 30 + [80]:
        lifted = projective_heads([word.head for word in random_sentence(rng, size).words])
        assert not crosses(lifted)
        assert lifted.count(0) == 1


@pytest.mark.parametrize("representation", ["dp", "bp", "km"])
def test_function_words_stay_and_no_hidden_word_is_stored(representation):
    made = view(ART, NAMES, representation=representation, unk="function-words")
    assert made.trees.words(0) == ["UNK", "is", "not", "UNK", "."]
    assert made.trees.words(1) == ["UNK"] * 5
    assert b"easy" not in made.to_bytes()
    own = view(ART, representation=representation, unk="function-words", kept_words=["ART"])
    assert own.trees.words(0) == ["art", "UNK", "UNK", "UNK", "."]


def test_what_a_threshold_learned_applies_to_new_texts():
    learned = view(ART, ART, NAMES, unk="threshold").spec
    assert learned.kept_words == [".", "Art", "easy", "is", "not"]
    again = make_view([(0, sentence_table([[NAMES, NAMES, ART]]))], learned).trees
    assert (again.words(0), again.words(2)[0]) == (["UNK"] * 5, "Art")
    assert view(NAMES, unk="signatures").trees.words(0)[:3] == ["UNK-INITC", "UNK-CAPS", "UNK-LC"]


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("walked", "UNK-LC-ed"),
        ("cats", "UNK-LC-s"),
        ("glass", "UNK-LC"),
        ("1990", "UNK-NUM"),
        ("city", "UNK-LC"),
        ("quality", "UNK-LC-ity"),
        ("😀", "UNK"),
    ],
)
def test_signatures(word, expected):
    assert signature(word, is_first=False, known=()) == expected


@pytest.mark.parametrize(
    ("representation", "kept"), [("dp", "Mary left York"), ("bp", "May left York")]
)
def test_the_filters(representation, kept):
    heading = sentence("My/PRON/PRP$/2/nmod:poss town/NOUN/NN/0/root")
    made = view(
        heading, NAMES, ART, representation=representation, clauses_only=True, merge_names=True
    )
    assert (made.sentences.tolist(), made.filtered) == ([1, 2], 1)
    assert made.trees.words(0) == kept.split()
    assert [
        NAMES.text[a:b] for a, b in zip(made.starts[:3], made.ends[:3], strict=True)
    ] == kept.split()
    assert view(
        heading, NAMES, ART, representation=representation, max_words=4
    ).sentences.tolist() == [0, 2]


def test_an_unknown_representation_lists_the_choices():
    with pytest.raises(InvalidArgument, match="bp, bps, km, dp, dpa"):
        view(ART, representation="cfg")


def test_drawings():
    tree = read_brackets("(S (NP (NN <猫>)) (VP ))", sites=True).nested(0)
    assert draw_text(tree).split("\n") == [
        "    S",
        "  ┌─┴──┐",
        " NP   VP",
        "  │",
        " NN",
        "  │",
        "<猫>",
    ]
    labels = [node.text for node in ElementTree.fromstring(draw_svg(tree)) if node.text]
    assert labels == ["S", "NP", "VP", "NN", "<猫>"]
