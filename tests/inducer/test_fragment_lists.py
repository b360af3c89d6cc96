import pytest

from treegraft_inducer.fragment_lists import read_fragment_list
from treegraft_shared.errors import InvalidArgument


@pytest.mark.parametrize(
    "text",
    [
        '(, ,)\t2\n(NP (Q ") (NN ))\t7\n',
        'My fragments (2024)\n\nfragment\tcount\n(, ,)\t2\t\n\t\n(NP (Q ")  (NN))\t 7',
        '"fragment","count","root"\n"(NP (Q "") (NN ))",7,"NP"\n,,\n"(, ,)","2",","\n',
        '(, ,);2\n"(NP (Q "") (NN ))";7.0\n',
        '(, ,)   2\n(NP (Q ") (NN )) 7\n(, ,)\n',
    ],
    ids=["clean", "untidy", "csv", "semicolons", "spaces and a repeat"],
)
def test_a_list_reads_the_same_however_it_was_saved(text):
    grammar = read_fragment_list(text, "list")
    assert grammar.fragments.brackets() == ['(NP (Q ") (NN ))', "(, ,)"]
    assert grammar.counts.tolist() == [7, 2]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\n\n", "holds no fragment"),
        ("(A x)\t1\n\n(A (B x)\t2", "line 3: unbalanced"),
        ("(A x)\t1\nA x\t2", "line 2 is no fragment"),
        ("A x\t2\n(A x)\t1", "line 1 is no fragment"),
        ("**(A (B ))**,2\n(A x),1", "line 1 is no fragment"),
        ("(A x)\t1.000", 'count "1.000"'),
        ("(A x)\t1,234", 'line 1: the count "1,234"'),
        ("(A x)\t1/3", 'count "1/3"'),
        ("(A x) (A y)\t1", "more than one fragment"),
        ("(A )\t1", "needs a child"),
        ("(NP (DT 0=the) (NN 1=))\t3", "discbracket"),
        ('(NP (DT "the") NN)\t3', "--alt"),
    ],
)
def test_a_bad_list_is_refused_with_its_cause(text, cause):
    with pytest.raises(InvalidArgument, match=cause):
        read_fragment_list(text, "list")
