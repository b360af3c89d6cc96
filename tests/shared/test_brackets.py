import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from treegraft_shared.brackets import read_brackets, write_brackets
from treegraft_shared.errors import InvalidArgument
from treegraft_shared.trees import Treebank

symbols = st.text("ab( )\u2028é", max_size=3)
subtrees = st.recursive(symbols, lambda inner: st.tuples(symbols, st.lists(inner, max_size=3)))
treebanks = st.lists(st.tuples(symbols, st.lists(subtrees, max_size=3)), max_size=4)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(treebanks)
def test_what_is_written_reads_back(trees):
    built = Treebank.from_nested(trees)
    read = read_brackets("\n".join(write_brackets(built)), sites=True)
    assert len(read) == len(trees)
    assert [read.nested(i) for i in range(len(read))] == [built.nested(i) for i in range(len(read))]


def test_layout_does_not_matter():
    treebank = read_brackets("(\n (S(NP x)\r\n\t(VP y)))(A b)")
    assert list(write_brackets(treebank)) == ["(ROOT (S (NP x) (VP y)))", "(A b)"]


def test_depth_needs_no_recursion():
    text = "(A " * 20_000 + "x" + ")" * 20_000
    treebank = read_brackets(text)
    assert list(write_brackets(Treebank.from_nested([treebank.nested(0)]))) == [text]


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("(S (NP x)", 'lacks a ")"'),
        ("(S (NP x)))", "closes nothing"),
        ("S (NP x)", '"S" stands outside'),
        ("(S ())", "empty"),
        ("(S ((NP x)))", "no label"),
        ("(S (NP ))", '"NP" has no children'),
    ],
)
def test_an_error_names_its_line(line, problem):
    with pytest.raises(InvalidArgument) as caught:
        read_brackets(f"(A b)\n\n{line}\n(A b)\n", source="a.mrg")
    assert caught.value.message.startswith("a.mrg, line 3:")
    assert problem in caught.value.message


def test_selecting_and_concatenating_keep_the_trees():
    first = read_brackets("(A x) (B (C ) y) (D (A x) z)", sites=True)
    second = read_brackets("(D (B ) x)", sites=True)
    joined = Treebank.concatenate([second, first.select([2, 1]), first.select([])])
    assert list(write_brackets(joined)) == ["(D (B ) x)", "(D (A x) z)", "(B (C ) y)"]
    assert joined.select(np.array([False, True, False])).words(0) == ["x", "z"]
    assert joined.tree_of([0, 2, 3]).tolist() == [0, 0, 1]
