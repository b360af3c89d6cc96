"""Users' text in the cells of a CSV file."""

# Excel also reads the full-width forms as the start of a formula.
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def inert(cell: str) -> str:
    """The text, after an apostrophe if a spreadsheet would run it as a formula."""
    return f"'{cell}" if cell.lstrip().startswith(_FORMULA_STARTS) else cell
