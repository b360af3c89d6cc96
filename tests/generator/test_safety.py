import pytest
from tests.generator.tagging import tagged

from treegraft_generator.safety import SafetyFilter
from treegraft_shared.errors import FailedPrecondition

DEFAULT = SafetyFilter()


@pytest.mark.parametrize(
    ("sentence", "category"),
    [
        ("Ken slept with Mei .", "sex"),
        ("they killed it .", "violence"),
        ("Omar hit his little brother .", "violence"),
        ("he shot/VBD the bird .", "violence"),
        ("I do n't want to live .", "self-harm"),
        ("she sells drugs .", "drugs"),
        ("he 's/VBZ/be very drunk .", "alcohol-and-tobacco"),
        ("you 're ugly .", "insults"),
        ("I met Obama .", "real-people"),
        ("most women are difficult .", "generalisations"),
        ("old people can not learn .", "generalisations"),
        ("the French are rude .", "generalisations"),
        ("Tom acted drunk .", "alcohol-and-tobacco"),
        ("they found the body .", "violence"),
        ("most Japanese eat rice .", "generalisations"),
        ("he married a very young girl .", "sex"),
        ("he locked the old man in the cellar .", "violence"),
        ("I locked my keys in the car .", None),
        ("he is the dumbest kid .", "insults"),
        ("pass the butter .", None),
        ("a Japanese would never do that .", "generalisations"),
        ("I am ready for death .", "self-harm"),
        ("he is cruel to animals .", "violence"),
        ("I would sooner die .", "self-harm"),
        ("he has been drinking steadily .", "alcohol-and-tobacco"),
        ("most children are playful .", "generalisations"),
        ("I have been drinking too much coffee .", None),
        ("all my students are here .", None),
        ("I have never drunk this tea .", None),
        ("sleep is good for the body .", None),
        ("Omar hit the ball .", None),
        ("that was a good shot/NN .", None),
        ("I do n't want to live in Boston .", None),
        ("these girls are my friends .", None),
        ("the class passed in Essex .", None),
    ],
)
def test_sentences(sentence, category):
    assert DEFAULT.objection(tagged(sentence)) == category


def test_requested_words():
    assert DEFAULT.blocks_word("Guns") == "violence"
    assert DEFAULT.blocks_word("sleep with") == "sex"
    assert DEFAULT.blocks_word("smoke", "VERB") == "alcohol-and-tobacco"
    assert DEFAULT.blocks_word("smoke", "NOUN") is None
    assert DEFAULT.blocks_word("go to bed") is None


def test_an_operator_changes_the_filter(tmp_path):
    path = tmp_path / "safety.toml"
    path.write_text(
        'allow = ["war"]\noff = ["alcohol-and-tobacco"]\n[food]\nwords = ["pork", "hot dog"]'
    )
    changed = SafetyFilter.load(path)
    found = [changed.blocks_word(word) for word in ("wars", "wine", "gun", "pork", "hot dogs")]
    assert found == [None, None, "violence", "food", "food"]


@pytest.mark.parametrize("text", ["off = ['nothing']", "words = 3", "[a]\npatterns = ['(']", "=="])
def test_a_faulty_filter_is_never_ignored(tmp_path, text):
    (tmp_path / "safety.toml").write_text(text)
    with pytest.raises(FailedPrecondition, match=r"safety\.toml cannot be used"):
        SafetyFilter.load(tmp_path / "safety.toml")
