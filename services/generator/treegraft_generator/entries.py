"""One line of a word list, as teachers write it."""

import html
import re
import unicodedata
from typing import NamedTuple

from treegraft_generator.inflection import forms
from treegraft_generator.wordclasses import read_classes
from treegraft_generator.wording import split
from treegraft_shared.errors import InvalidArgument

MAX_ENTRY_CHARACTERS = 300

# Slots: places in a phrase that other words fill.
OBJECT, POSSESSIVE, REFLEXIVE = SLOTS = ("<something>", "<one's>", "<oneself>")

_SOMETHING = r"(?:sb|sth|smb|smth|sbd|s\.?o|s\.?th|somebody|someone|something)"
_SLOT_WORDS = (
    (POSSESSIVE, re.compile(rf"(?:one|{_SOMETHING})'s", re.IGNORECASE)),
    (REFLEXIVE, re.compile(r"oneself|o\.s\.?", re.IGNORECASE)),
    (OBJECT, re.compile(rf"{_SOMETHING}\.?(?:/{_SOMETHING}\.?)*|\.\.\.|~", re.IGNORECASE)),
)
_BULLET = re.compile(r"^(?:[-–—*•·▪◦●☐□✓]+\s*|\(?\d+[.)]\s+)")
_MARKUP = re.compile(r"</?(?:b|i|u|br|div|span|em|strong|font)\b[^<>]*>|\ufe0f")
_UNREAD = frozenset({"Cc", "Cf", "So"})
_PRONUNCIATION = re.compile(r"(?<!\S)/[^/\s][^/]*/(?!\S)")
_NOTE = re.compile(r"\s*[(\[]([^()\[\]]*)[)\]]")
_LABELS = "n|v|adj|adv|prep|pron|conj|det|phr|noun|(?<!phrasal )(?<!modal )verb|adjective|adverb"
_TRAILING_LABEL = re.compile(rf"\s+((?:(?:{_LABELS})\b\.?[\s,/]*)+)$")
_DASH = re.compile(r"\s+-+\s+|\s*(?:[–—=→]|->|:(?!\d))\s*")
_OPPOSITES = re.compile(r"\s*(?:≠|↔|<-*>|><)\s*")
# A translation in another script needs no dash before it.
_OTHER_SCRIPT = re.compile(r"(?<=[a-z)\].])\s*(?=[\u0370-\u1dff\u2e80-\ud7ff])", re.IGNORECASE)
_COMPLEMENT = re.compile(r"\s*\+.*$|\s+(?:doing|(?<=to )do) (?:sth|smth|something)\.?$")
_PARTICLES = frozenset("about at away back down for from in of off on out over to up with".split())
# After these, "to" and "a" belong to the phrase: to the left, a lot.
_NOT_VERBS = frozenset("a an the my your his her our their this that".split())
_NOT_NOUNS = frozenset("bit couple few little long lot most other same".split())


class Entry(NamedTuple):
    """A word or phrase. Each spelling of a line such as *colour/color* is an entry of its own."""

    text: str  # as the teacher wrote it
    words: tuple[str, ...]  # with any slots
    classes: tuple[str, ...] = ()  # none if the list does not say
    forms: tuple[str, ...] = ()  # further forms that the list gives: went, gone
    unit: str = ""
    translation: str = ""

    @property
    def headword(self) -> str:
        """The words without their slots, as they are printed."""
        text = " ".join(word for word in self.words if word not in SLOTS)
        return re.sub(r" (?=-|,|n't|'\w)|(?<=-) ", "", text)


def parse_entry(text: str) -> list[Entry]:
    """The entries of one line or cell.

    >>> [(entry.words, entry.classes) for entry in parse_entry("to turn sth on/off")]
    [(('turn', '<something>', 'on'), ('verb',)), (('turn', '<something>', 'off'), ('verb',))]
    """
    if len(text) > MAX_ENTRY_CHARACTERS:
        raise InvalidArgument(
            f'"{text[:40]}…" is too long for a word or phrase: the limit is'
            f" {MAX_ENTRY_CHARACTERS} characters. Put each entry on a line of its own.",
            reason="ENTRY_TOO_LONG",
        )
    # Flash-card programs export markup, and teachers decorate entries with pictures.
    text = unicodedata.normalize("NFKC", html.unescape(_MARKUP.sub(" ", text)))
    text = "".join(c for c in " ".join(text.split()) if unicodedata.category(c) not in _UNREAD)
    text = text.strip()
    line = _PRONUNCIATION.sub("", _BULLET.sub("", re.sub("[‘’`´]", "'", text)))
    line = _OTHER_SCRIPT.sub(" = ", _OPPOSITES.sub(", ", line), count=1)
    head, *rest = (part.strip() for part in split_outside_brackets(line, _DASH))
    labels = [part for part in rest if read_classes(part)]
    rest = [part for part in rest if part and part not in labels]
    items = [item.strip() for item in split_outside_brackets(head, re.compile("[,;]"))]
    labels += [item for item in items[1:] if read_classes(item)]
    items = [item for item in items if item and item not in labels]
    entries = [entry for item in items for entry in _item(item, read_classes(",".join(labels)))]
    if not entries:
        return []
    translation = ""
    if paradigm := _as_paradigm(entries[0], [*items[1:], *rest], dashed=len(items) == 1):
        entries = [paradigm]
    elif len(rest) > 2 and (paradigm := _as_paradigm(entries[0], rest[:-1], dashed=True)):
        entries, translation = [paradigm], rest[-1]
    else:
        translation = "; ".join(rest)
    return [
        entry._replace(text=text if len(items) == 1 else entry.text, translation=translation)
        for entry in entries
    ]


def split_outside_brackets(text: str, separator: re.Pattern[str]) -> list[str]:
    masked = re.sub(r"\([^()]*\)|\[[^\[\]]*\]", lambda note: "x" * len(note[0]), text)
    cuts = [0, *(edge for cut in separator.finditer(masked) for edge in cut.span()), len(text)]
    return [text[start:end] for start, end in zip(cuts[::2], cuts[1::2], strict=True)]


def _as_paradigm(entry: Entry, others: list[str], *, dashed: bool = False) -> Entry | None:
    """The entry with its other forms, if that is what they are: go, went, gone."""
    first = entry.words[0].lower()
    given = [
        spelling.split()[0].lower()
        for other in others
        for spelling in re.split("[/,]", _NOTE.sub("", other))
        if spelling.strip()
    ]
    if not given or any(len(other.split()) > len(entry.words) + 2 for other in others):
        return None
    for word_class, upos in (("verb", "VERB"), ("noun", "NOUN"), ("adjective", "ADJ")):
        known = {form for cell in forms(first, upos).values() for form in cell}
        # One form that equals the word is its translation: hotel - hotel.
        if known.issuperset(given) and (len(given) > 1 or given != [first]):
            ambiguous = word_class == "verb" and given == list(forms(first, "NOUN")["NNS"])
            return entry._replace(
                classes=entry.classes or (() if ambiguous else (word_class,)), forms=tuple(given)
            )
    if dashed and len(others) == 2 and all(form[0] == first[0] for form in given):
        return entry._replace(classes=("verb",), forms=tuple(given))  # an irregular verb new to us
    return None


def _item(item: str, classes: tuple[str, ...]) -> list[Entry]:
    """One word or phrase with its notes in brackets and its alternatives."""
    text = re.sub(r"^\((to|an?|the|be)\)\s*", r"\1 ", item, flags=re.IGNORECASE)
    if label := _TRAILING_LABEL.search(text):
        classes, text = classes + read_classes(label[1]), text[: label.start()]
    text = _COMPLEMENT.sub(" sth", text)
    spellings, notes = [_NOTE.sub("", text)], []
    for note in _NOTE.finditer(text):
        inside = note[1].strip()
        attached = note[0][0] == "(" and re.fullmatch(r"[a-z]{1,3}", inside)
        if read_classes(inside) and not (attached and text[note.end() : note.end() + 1].isalpha()):
            classes += read_classes(inside)
        elif attached or (inside.split() or [""])[0] in _PARTICLES:  # colo(u)r, listen (to)
            whole = text[: note.start()] + ("" if attached else " ") + inside + text[note.end() :]
            spellings.append(_NOTE.sub("", whole))
        else:
            notes.append(re.sub(r"^(?:pl|plural|past|pt|pp)\b[.:]?\s*", "", inside))
    classes = tuple(word_class for word_class in dict.fromkeys(classes) if word_class != "phrase")
    entries = [
        entry
        for spelling in spellings
        for alternative in _alternatives(spelling)
        if (entry := _entry(item, alternative, classes))
    ]
    # A paradigm with no proper dashes: go/went/gone, go-went-gone, go went gone.
    words = [word for entry in entries for word in entry.words if word != "-"]
    first = Entry(item, tuple(words[:1]), classes)
    if len(words) > 2 and (paradigm := _as_paradigm(first, words[1:])):
        return [paradigm]
    return [_as_paradigm(entry, notes) or entry for entry in entries]


def _alternatives(text: str) -> list[list[str]]:
    """Spellings between slashes. A slash parts whole phrases, or the single words beside it."""
    pieces = re.sub(r"\s*/\s*", "/", text).replace("...", " ... ").split()
    if len(pieces) > 1:
        pieces = [
            next((slot for slot, words in _SLOT_WORDS if words.fullmatch(piece)), piece)
            for piece in pieces
        ]
    wholes = [whole.split() for whole in " ".join(pieces).split("/")]
    slashed = [number for number, piece in enumerate(pieces) if "/" in piece]
    alike = len({"".join(whole)[:3].lower() for whole in wholes}) == 1
    if len(slashed) != 1 or alike or min(map(len, wholes)) > 1:
        return wholes
    (at,) = slashed
    return [[*pieces[:at], word, *pieces[at + 1 :]] for word in pieces[at].split("/")]


def _words(piece: str) -> list[str]:
    """*Don't* is two words, but a slot is one, and so is *MP3*."""
    return [piece] if piece in SLOTS or (piece.isalnum() and not piece.isalpha()) else split(piece)


def _entry(text: str, pieces: list[str], classes: tuple[str, ...]) -> Entry | None:
    words = [word for piece in pieces for word in _words(piece)]
    while words and (words[-1] in '.?!*"' or words[0] in '*"'):
        del words[-1 if words[-1] in '.?!*"' else 0]
    if not any(word[-1].isalnum() or word[0].isalnum() for word in words):
        return None
    first, second = (word.lower() for word in [*words, ""][:2])
    if first == "to" and second and second not in _NOT_VERBS and second not in SLOTS:
        return Entry(text, tuple(words[1:]), classes or ("verb",))
    is_noun = second and second not in _NOT_NOUNS and len(pieces) < 4 and words[-1] != "of"
    if first in ("a", "an", "the") and is_noun:
        return Entry(text, tuple(words[1:]), classes or ("noun",))
    return Entry(text, tuple(words), classes)
