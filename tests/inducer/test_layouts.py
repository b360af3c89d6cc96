import pytest

from treegraft_inducer.layouts import from_yaml, preset
from treegraft_shared.errors import InvalidArgument

COLUMNS = {"l1": ["es", "de", "no", "es"], "level": ["A1", "A1", "B2", "B2"]}


def read(text):
    return from_yaml(text, COLUMNS.__getitem__, 4)


def test_the_presets_have_the_shapes_of_the_thesis():
    l1s, corpora = [l1 for l1 in "abcd" for _ in range(4)], list("wxyz") * 4
    m1, m2, m3, m4 = (preset(model, l1s, corpora)[0] for model in ("m1", "m2", "m3", "m4"))
    assert m1.priors.tolist() == [[1]]
    assert m2.data_types == tuple("abcd")
    assert (m2.priors > 0).sum(0).tolist() == (m2.priors > 0).sum(1).tolist() == [1] * 4
    assert m3.priors.shape == m4.priors.shape == (16, 9)
    assert (m4.priors == 1).all()
    layout, types = preset("m3", l1s, corpora)
    used = {name for name, prior in zip(m3.grammars, m3.priors[types[6]], strict=True) if prior}
    assert (layout.data_types[types[6]], used) == ("b / y", {"shared", "l1=b", "dataset=y"})


def test_one_dataset_gets_no_grammar_beside_the_shared_one():
    layout, _ = preset("m3", ["es", ""], ["c", "c"])
    assert layout.grammars == ("shared", "l1=es", "l1=unknown")


def test_a_text_takes_the_first_data_type_that_it_matches():
    layout, types = read("""
        beginners: {where: [l1=Spanish, l1=de, level=a1], grammars: {shared: 1, early: 0.5}}
        no: {where: l1=no, grammars: [shared, no]}
        others: {grammars: shared}
    """)
    assert types.tolist() == [0, 0, 1, 2]
    assert (layout.data_types, layout.grammars) == (
        ("beginners", "no", "others"),
        ("shared", "early", "no"),
    )
    assert layout.priors.tolist() == [[1, 0.5, 0], [1, 0, 1], [1, 0, 0]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no data type"),
        ("a", "its top"),
        ("a: [", "line 1"),
        ("a: {grammars: []}", "a.grammars"),
        ("a: {grammars: {g: -1}}", "a.grammars.g"),
        ("a: {grammars: {g: nan}}", "a.grammars.g"),
        ("a: {grammar: g}", "a.grammars"),
        ("a: {grammars: g}\na: {grammars: h}", "repeated"),
        ("a: &x {grammars: g}\nb: *x", "aliases"),
        ("a: {where: l1=es, grammars: g}", "2 texts match no data type"),
        ("a: {grammars: g}\nb: {grammars: g}", 'data type "b"'),
        pytest.param(f"a: {{grammars: {list(range(200))}}}", "limits", id="many grammars"),
        pytest.param("[" * 1100, "nested", id="deep"),
    ],
)
def test_a_bad_layout_is_refused_with_its_cause(text, cause):
    with pytest.raises(InvalidArgument, match=cause):
        read(text)
