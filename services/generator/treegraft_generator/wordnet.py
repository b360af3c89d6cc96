"""WordNet's senses and hypernyms, read from its database files."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from treegraft_shared.errors import FailedPrecondition

_FILES = {"NOUN": "noun", "VERB": "verb", "ADJ": "adj", "ADV": "adv"}
# The lexicographer files, in the order that numbers them (see WordNet's lexnames(5WN)).
_LEXNAMES = [
    *("adj.all", "adj.pert", "adv.all"),
    *(
        f"noun.{name}"
        for name in """Tops act animal artifact attribute body cognition communication event
        feeling food group location motive object person phenomenon plant possession process
        quantity relation shape state substance time""".split()
    ),
    *(
        f"verb.{name}"
        for name in """body change cognition communication competition consumption contact
        creation emotion motion perception possession social stative weather""".split()
    ),
    "adj.ppl",
]


class Synset(NamedTuple):
    """One sense, named by its part of speech and its place in that part's data file."""

    upos: str
    offset: int


class WordNet:
    """Look-ups in one copy of WordNet 3. Lemmas are lower case, with spaces between words."""

    def __init__(self, folder: Path) -> None:
        self._data = {upos: (folder / f"data.{end}").read_bytes() for upos, end in _FILES.items()}
        self._senses: dict[tuple[str, str], list[int]] = {}
        for upos, end in _FILES.items():
            for line in (folder / f"index.{end}").read_text(encoding="utf-8").splitlines():
                if not line.startswith(" "):
                    fields = line.split()
                    offsets = [int(field) for field in fields[-int(fields[2]) :]]
                    self._senses[fields[0].replace("_", " "), upos] = offsets

    def entries(self) -> Iterator[tuple[str, str]]:
        """Every lemma, with its part of speech."""
        return iter(self._senses)

    def senses(self, lemma: str, upos: str) -> list[Synset]:
        """A lemma's senses, commonest first."""
        return [Synset(upos, offset) for offset in self._senses.get((lemma.lower(), upos), [])]

    def lexname(self, synset: Synset) -> str:
        """The sense's broad class, such as ``noun.person``."""
        return _LEXNAMES[int(self._fields(synset)[1])]

    def lemmas(self, synset: Synset) -> list[str]:
        fields = self._fields(synset)
        words = fields[4 : 4 + 2 * int(fields[3], 16) : 2]
        return [word.partition("(")[0].replace("_", " ") for word in words]

    def hypernyms(self, synset: Synset) -> list[Synset]:
        """The senses just above this one. An adjective's is the head of its cluster."""
        fields = self._fields(synset)
        start = 5 + 2 * int(fields[3], 16)
        pointers = fields[start : start + 4 * int(fields[start - 1])]
        upward = ("&",) if fields[2] == "s" else ("@", "@i")
        return [
            Synset(synset.upos, int(offset))
            for symbol, offset in zip(pointers[::4], pointers[1::4], strict=True)
            if symbol in upward
        ]

    def _fields(self, synset: Synset) -> list[str]:
        data = self._data[synset.upos]
        return data[synset.offset : data.index(b"|", synset.offset)].decode().split()


def read_wordnet(folder: Path | str) -> WordNet:
    """The database in a folder that holds ``index.noun``, ``data.noun`` and their like."""
    try:
        return WordNet(Path(folder))
    except OSError as error:
        raise FailedPrecondition(
            f"WordNet cannot be read in {folder} ({error.strerror}). Install it (Debian: "
            "wordnet-base) and name its folder in TREEGRAFT_WORDNET, or use --classes clusters.",
            reason="WORDNET_MISSING",
        ) from error
