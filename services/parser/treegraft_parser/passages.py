"""Cutting a text into the clean passages that an engine reads, without losing its offsets."""

import html
import re
from bisect import bisect_right
from collections.abc import Iterator
from html.entities import html5
from typing import Literal, NamedTuple, TypeAlias

Layout: TypeAlias = Literal["prose", "lines", "tokens"]
"""Running text; a sentence a line; or a sentence a line with spaces between its tokens."""

MAX_PASSAGE_CHARACTERS = 2000
"""Parsers' time and memory grow faster than a sentence's length, so a longer one is split."""
MAX_WORD_CHARACTERS = 300
"""For a tokenizer of rules, whose time grows with the square of a word's length."""

_ATTRIBUTES = r"(?:\s[^<>\n]{0,300})?/?>"
_BLOCKS = "br|hr|p|div|li|ul|ol|h[1-6]|t[rdh]|table|thead|tbody|blockquote|!doctype|html|head|body"
_BLOCK_TAG = rf"</?(?:{_BLOCKS}){_ATTRIBUTES}"
_INLINE_TAG = rf"</?(?:b|i|u|a|em|strong|span|font|sub|sup|mark|img|meta|o:p){_ATTRIBUTES}"
_INVISIBLE = "[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u200e\u200f\u2060\ufeff]"
MARKUP = re.compile(f"{_BLOCK_TAG}|{_INLINE_TAG}", re.IGNORECASE)
_GAP = rf"\s|&nbsp;|&#160;|{_BLOCK_TAG}|{_INLINE_TAG}|{_INVISIBLE}"
_UNTIDY = re.compile(
    rf"(?! [^\s<&\x00-\x1b\x7f\xad\u200b-\u200f\u2060\ufeff])(?P<gap>(?:{_GAP})++)"
    r"|&(?:amp|lt|gt|quot|apos|[lr][sd]quo|[mn]dash|hellip|#0?3[49]|#x27|#82(?:1[1-9]|2\d|30)"
    r"|[a-z](?:acute|grave|uml|tilde|circ|cedil)|szlig);",
    re.IGNORECASE,
)
_UNTIDY_SPACE = re.compile(r"(?! \S)(?P<gap>\s++)")
_GAPS = re.compile(f"(?:{_GAP})++", re.IGNORECASE)
_LINE_END = re.compile(rf"\r\n|[\n\r\x0b\x0c\x85\u2028\u2029]|(?P<tag>{_BLOCK_TAG})", re.IGNORECASE)
_SPACE = re.compile(r"\s|&nbsp;|&#160;", re.IGNORECASE)
_STRAIGHT_QUOTES = str.maketrans("‘’‚‛´`“”„‟", "''''''\"\"\"\"")
_SENTENCE_END = re.compile(r"""[.!?]["')\]]*(?= )|[。！？][」』]?""")
_ENDS_SENTENCE = re.compile(r"""[.!?:。！？]["')\]]*$""")
_LONG_WORD = re.compile(rf"(?<!\S)\S{{{MAX_WORD_CHARACTERS + 1}}}")
_WRAPPED_WIDTHS = range(55, 101)


class Origins(NamedTuple):
    """Maps places in a tidied text to places in the original: from each cut on, add its shift."""

    start_cuts: list[int]
    end_cuts: list[int]
    shifts: list[int]

    def span(self, start: int, end: int) -> tuple[int, int]:
        return (
            start + self.shifts[bisect_right(self.start_cuts, start) - 1],
            end + self.shifts[bisect_right(self.end_cuts, end) - 1],
        )


class Passage(NamedTuple):
    """Words with single spaces between them. No sentence runs from one passage into the next."""

    text: str
    offset: int
    origins: Origins
    is_cut: bool
    """Whether a limit, and not the writer, ended this passage in mid-sentence."""

    def span(self, start: int, end: int) -> tuple[int, int]:
        """Where ``self.text[start:end]`` lies in the original text."""
        return self.origins.span(self.offset + start, self.offset + end)


def split_passages(text: str, layout: Layout, *, limit_words: bool = True) -> list[Passage]:
    """The paragraphs of prose, or the lines, with HTML tags read as the white space they make.

    >>> [passage.text for passage in split_passages("I’m  <b>here</b>.<br/>Yes", "prose")]
    ["I'm here.", 'Yes']
    """
    are_tokens = layout == "tokens"
    tidy, origins = _tidy(text, only_spaces=are_tokens)
    return [
        Passage(
            tidy[start:end].replace("\n", " "),
            start,
            origins,
            end < stop and (is_cut or layout != "prose"),
        )
        for first, stop in _blocks(tidy, layout)
        for start, end, is_cut in _within_limits(tidy, first, stop, limit_words and not are_tokens)
    ]


def has_words(text: str) -> bool:
    """Whether there is more than white space and markup."""
    return bool(text) and _GAPS.fullmatch(text) is None


def plain_text(text: str) -> str:
    """The words with single spaces between them, and without markup or invisible characters."""
    return " ".join(_GAPS.sub(lambda gap: _gap(gap.group()), text).split())


def _tidy(text: str, *, only_spaces: bool) -> tuple[str, Origins]:
    """Each gap becomes a space, a newline, a form feed (between paragraphs) or nothing."""
    origins = Origins([0], [0], [0])

    def replace(match: re.Match[str]) -> str:
        found = match.group()
        new = _gap(found) if match["gap"] else _character(found)
        if len(new) != len(found):
            shift = origins.shifts[-1] + len(found) - len(new)
            origins.start_cuts.append(match.end() - shift)
            origins.end_cuts.append(match.end() - shift + (not new))
            origins.shifts.append(shift)
        return new

    if only_spaces:
        return _UNTIDY_SPACE.sub(replace, text), origins
    return _UNTIDY.sub(replace, text).translate(_STRAIGHT_QUOTES), origins


def _character(entity: str) -> str:
    return html.unescape(entity if entity[1:] in html5 else entity.lower())


def _gap(gap: str) -> str:
    breaks = [match["tag"] for match in _LINE_END.finditer(gap)]
    if breaks:
        return "\f" if len(breaks) > 1 or breaks[0] else "\n"
    return " " if _SPACE.search(MARKUP.sub("", gap)) else ""


def _blocks(tidy: str, layout: Layout) -> Iterator[tuple[int, int]]:
    lines = list(re.finditer(r"[^\n\f ](?:[^\n\f]*[^\n\f ])?", tidy))
    start = None
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        start = line.start() if start is None else start
        is_next = following and tidy[line.end() : following.start()] == "\n"
        if layout == "prose" and following and is_next and _runs_on(line[0], following[0]):
            continue
        yield start, line.end()
        start = None


def _runs_on(line: str, following: str) -> bool:
    """Whether a line was broken by the width of a page rather than by its writer."""
    if _ENDS_SENTENCE.search(line[-6:]):
        return False
    return following[0].islower() or len(line) in _WRAPPED_WIDTHS


def _within_limits(
    tidy: str, start: int, end: int, limit_words: bool
) -> Iterator[tuple[int, int, bool]]:
    while True:
        limit = min(end, start + MAX_PASSAGE_CHARACTERS)
        window = tidy[start : min(end, limit + 1)].replace("\n", " ")
        if limit_words and (long_word := _LONG_WORD.search(window, 0, limit - start)):
            length, is_cut = long_word.end() - 1, True
        elif limit == end:
            yield start, end, False
            return
        elif stops := [s for s in _SENTENCE_END.finditer(window) if s.end() <= limit - start]:
            length, is_cut = stops[-1].end(), False
        else:
            length, is_cut = window.rindex(" ") if " " in window else limit - start, True
        yield start, start + length, is_cut
        start += length + (window[length] == " ")
