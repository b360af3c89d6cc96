import numpy as np
import pytest
from tests.generator.tagging import tagged

from treegraft_generator.finish import Variety, render, spans, vary_names, well_formed
from treegraft_generator.names import read_names
from treegraft_shared.errors import InvalidArgument


@pytest.mark.parametrize(
    ("tokens", "text"),
    [
        ("it 's/VBZ/be a old umbrella .", "It's an old umbrella."),
        ("I ca/MD n't come on Monday .", "I can't come on Monday."),
        ("I will/MD n't wait a hour .", "I won't wait an hour."),
        ("I ca/MD not come .", "I cannot come."),
        ("I 'm n't sure .", "I'm not sure."),
        ("the dogs/NNS 're here .", "The dogs are here."),
        ("I know who he 's/VBZ/be .", "I know who he is."),
        ("Tom 's/VBZ/have left .", "Tom has left."),
        ("my parents/NNS 's/POS house is Mary/NNP '/POS .", "My parents' house is Mary's."),
        ('he said , " let \'s go ! "', 'He said, "Let\'s go!"'),
        ("yes , it is a T - shirt .", "Yes, it is a T-shirt."),
    ],
)
def test_printing(tokens, text):
    assert render(tagged(tokens)) == text


def test_spans_point_at_the_words():
    text, places = spans(tagged("we do n't have a apple ."))
    assert [text[slice(*place)] for place in places] == [
        "We",
        "do",
        "n't",
        "have",
        "an",
        "apple",
        ".",
    ]


def test_names_vary_and_keep_their_pronouns():
    tokens, rng = tagged("Tom/NNP met Mary/NNP ."), np.random.default_rng(0)
    assert len({render(vary_names(tokens, rng)) for _ in range(30)}) > 15
    assert render(vary_names(tokens, rng, read_names(["noor:she", "Pablo"]))) == "Pablo met Noor."


def test_an_unknown_name_needs_its_pronoun():
    with pytest.raises(InvalidArgument, match="Noor:he or Noor:she"):
        read_names(["Noor"])


@pytest.mark.parametrize(
    ("tokens", "good"),
    [
        ("Tom/NNP lost his/PRP$ key/NN .", True),
        ("Tom/NNP met her/PRP .", True),
        ("Tom/NNP hurt herself/PRP .", False),
        ("Tom/NNP said his/PRP$ name/NN was Tom/NNP .", False),
        ("the dog/NN is a dog/NN .", False),
        ("I want to/TO talk to/IN .", False),
        ("who/WP did you talk to/IN ?", True),
        ("I need someone/NN to/TO talk to/IN .", True),
        ("Tom/NNP is/VBZ/be a/DT tall/JJ woman/NN .", False),
        ("Mary/NNP is/VBZ/be a/DT tall/JJ woman/NN .", True),
        ("Tom/NNP is/VBZ/be my/PRP$ older/JJR sister/NN .", False),
        ("there is no words/NNS .", False),
        ("there is a lot/NN of words/NNS .", True),
        ("I lost his/PRP$ own key .", False),
        ("I know he lost his/PRP$ own key .", True),
        ("I told us .", False),
        ("let us go with me .", False),
        ("I had/VBD/have no idea/NN who it is/VBZ/be .", False),
        ("I had/VBD/have no idea/NN who it was/VBD/be .", True),
        ("Tom/NNP smiled at each other .", False),
        ("we smiled at each other .", True),
        ('he said " no .', False),
        ("he said no", False),
    ],
)
def test_whole_sentence_faults(tokens, good):
    assert well_formed(tagged(tokens)) == good


def test_sentences_must_differ_in_more_than_a_word():
    variety = Variety()
    sentences = {
        "I/PRP like red apples .": True,
        "I/PRP like green apples .": False,
        "Tom/NNP likes/VBZ/like green apples !": False,
        "I/PRP like apples .": False,
        "I/PRP want green apples .": True,
    }
    assert {text: variety.admit(tagged(text)) for text in sentences} == sentences
