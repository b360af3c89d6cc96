"""A school's own translations."""

from collections.abc import Iterator, Sequence

from treegraft.v1 import exercises_pb2 as pb
from treegraft_generator.exercises.reading import Reader, occurrences
from treegraft_generator.exercises.supply import Practised
from treegraft_shared.errors import InvalidArgument
from treegraft_shared.languages import l1_code
from treegraft_shared.tables import read_table

MAX_PAIRS = 20_000
MAX_CHARACTERS = 500

_ENGLISH = ("english", "en", "eng")


def read_pairs(request: pb.CreateWorksheetRequest) -> list[pb.TranslationPair]:
    """A request's pairs and those of its table."""
    rows = [(pair.english, pair.translation, pair.l1) for pair in request.pairs]
    if request.HasField("pairs_file"):
        name = request.pairs_file.name or "The table of pairs"
        if not (own := _rows(request.pairs_file.data, name)):
            raise InvalidArgument(f"{name} has no translations below its header.", "BAD_PAIRS")
        rows += own
    if len(rows) > MAX_PAIRS:
        raise InvalidArgument(f"There are more than {MAX_PAIRS:,} translations.", "BAD_PAIRS")
    pairs = []
    for row in filter(any, rows):
        english, translation, l1 = (" ".join(cell.split()) for cell in row)
        if not english or not translation or max(len(english), len(translation)) > MAX_CHARACTERS:
            raise InvalidArgument(
                f'The pair with "{(english or translation)[:60]}" needs an English sentence and its'
                f" translation, of at most {MAX_CHARACTERS} characters each.",
                "BAD_PAIRS",
            )
        pairs.append(pb.TranslationPair(english=english, translation=translation, l1=l1_code(l1)))
    return pairs


def _rows(data: bytes, name: str) -> list[tuple[str, str, str]]:
    """The columns "translation" and "l1", or else a column named for each language."""
    table = read_table(data, name, [*_ENGLISH, "translation"])
    english = table.find(*_ENGLISH)
    english = table.require("english") if english is None else english
    languages = {
        at: code
        for at, column in enumerate(table.columns)
        if at != english and len(column) > 2 and (code := l1_code(column)) != column
    }
    if table.find("translation") is None and languages:
        cells = (
            (row[english], row[at], code) for row in table.rows for at, code in languages.items()
        )
        return [pair for pair in cells if pair[1]]
    translation, l1 = table.require("translation"), table.find("l1", "language")
    return [(r[english], r[translation], "" if l1 is None else r[l1]) for r in table.rows]


class Pairs:
    def __init__(self, pairs: list[pb.TranslationPair], reader: Reader) -> None:
        self._pairs, self._reader = pairs, reader

    def suiting(self, practised: Practised, l1s: Sequence[str]) -> Iterator[pb.TranslationPair]:
        """The pairs that hold a word, keep to the vocabulary and are in the whole class's L1."""
        for pair in self._pairs:
            readable = not pair.l1 or all(l1 == pair.l1 for l1 in l1s)
            entry = practised.target.term.entry if practised.target else None
            if (
                readable
                and (entry is None or occurrences(entry, pair.english))
                and not self._reader.new_words(pair.english)
            ):
                yield pair
