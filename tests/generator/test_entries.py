import pytest

from treegraft_generator.entries import parse_entry
from treegraft_shared.errors import InvalidArgument


def described(text):
    return "; ".join(
        " | ".join(filter(None, (" ".join(e.words), *e.classes, ",".join(e.forms), e.translation)))
        for e in parse_entry(text)
    )


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("to swim", "swim | verb"),
        ("(to) swim", "swim | verb"),
        ("book (n)", "book | noun"),
        ("book n.", "book | noun"),
        ("book noun", "book | noun"),
        ("work (n/v)", "work | noun | verb"),
        ("an apple", "apple | noun"),
        ("3. apple /ˈæpl/ n.", "apple | noun"),
        ("colour/color", "colour; color"),
        ("colo(u)r", "color; colour"),
        ("apartment (AmE) / flat (BrE)", "apartment; flat"),
        ("go – went – gone", "go | verb | went,gone"),
        ("go, went, gone", "go | verb | went,gone"),
        ("go/went/gone", "go | verb | went,gone"),
        ("go-went-gone", "go | verb | went,gone"),
        ("go went gone", "go | verb | went,gone"),
        ("buy - bought - bought - comprar", "buy | verb | bought,bought | comprar"),
        ("man (pl. men)", "man | noun | men"),
        ("look after sb", "look after <something>"),
        ("brush one’s teeth", "brush <one's> teeth"),
        ("be good at + -ing", "be good at <something>"),
        ("enjoy doing sth", "enjoy <something>"),
        ("get on/off", "get on; get off"),
        ("ice cream", "ice cream"),
        ("a cup of", "a cup of"),
        ("Monday", "Monday"),
        ("How are you?", "How are you"),
        ("cat, dog, bird", "cat; dog; bird"),
        ("hot ≠ cold", "hot; cold"),
        ("apple = Apfel", "apple | Apfel"),
        ("hotel - hotel", "hotel | hotel"),
        ("apple りんご", "apple | りんご"),
        ("apple (n) яблоко", "apple | noun | яблоко"),
        ("apple（りんご）", "apple"),
        ("<b>apple</b>&nbsp;\N{RED APPLE}\N{ZERO WIDTH SPACE}", "apple"),
        ("…", ""),
    ],
)
def test_lines_as_teachers_write_them(line, expected):
    assert described(line) == expected


def test_a_paragraph_is_refused():
    with pytest.raises(InvalidArgument, match="too long for a word"):
        parse_entry("word " * 100)
