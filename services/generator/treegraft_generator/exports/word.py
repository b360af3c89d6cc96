"""A Word document to edit and print, on A4."""

import io
import zipfile
from collections.abc import Callable

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_TAB_ALIGNMENT, WD_TAB_LEADER
from docx.shared import Mm, Pt, RGBColor
from docx.text.paragraph import Paragraph

from treegraft_generator.exports.packages import zipped
from treegraft_generator.exports.paper import Entry, parts
from treegraft_generator.exports.quiz import Notes, Quiz, Sheet

_PAGE_WIDTH, _PAGE_HEIGHT, _MARGIN, _INDENT = Mm(210), Mm(297), Mm(20), Mm(9)

# Adds a paragraph, given its style's id and its text.
Add = Callable[[str, str], Paragraph]


def write(quiz: Quiz, notes: Notes) -> bytes:
    document = _blank_document(quiz.title)
    end = document.add_paragraph()

    def add(style: str, text: str) -> Paragraph:
        # Document.add_paragraph scans every paragraph and every style at each call.
        paragraph = end.insert_paragraph_before(text)
        paragraph._p.style = style
        return paragraph

    for sheet in quiz.sheets:
        _add_sheet(add, sheet)
    if quiz.key:
        _add_key(add, quiz)
    document.paragraphs[0].paragraph_format.page_break_before = False
    document.element.body.remove(end._p)
    file = io.BytesIO()
    document.save(file)
    # Packed again without the time of day, so that a worksheet always gives the same bytes.
    with zipfile.ZipFile(file) as archive:
        return zipped({name: archive.read(name) for name in archive.namelist()})


def _blank_document(title: str) -> Document:
    document = docx.Document()
    properties = document.core_properties
    properties.title, properties.author, properties.comments = title[:255], "", ""
    page = document.sections[0]
    page.page_width, page.page_height = _PAGE_WIDTH, _PAGE_HEIGHT
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = _MARGIN
    styles = document.styles
    styles["Normal"].font.name, styles["Normal"].font.size = "Calibri", Pt(12)
    for name, size in (("Heading 1", 20), ("Heading 2", 12)):
        styles[name].font.size, styles[name].font.color.rgb = Pt(size), RGBColor(0, 0, 0)
        styles[name].paragraph_format.space_after = Pt(size / 2)
    styles["Heading 1"].paragraph_format.page_break_before = True
    styles["Heading 2"].paragraph_format.space_before = Pt(16)
    for name, before in (("Question", 8), ("Options", 2), ("Line", 10)):
        style = styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.base_style = styles["Normal"]
        layout = style.paragraph_format
        layout.left_indent, layout.space_before, layout.space_after = _INDENT, Pt(before), Pt(0)
        layout.keep_together = True
    styles["Question"].paragraph_format.first_line_indent = -_INDENT
    styles["Line"].paragraph_format.tab_stops.add_tab_stop(
        _PAGE_WIDTH - 2 * _MARGIN, WD_TAB_ALIGNMENT.RIGHT, WD_TAB_LEADER.LINES
    )
    return document


def _add_sheet(add: Add, sheet: Sheet) -> None:
    add("Heading1", sheet.heading)
    add("Normal", f"Name {'_' * 38}   Date {'_' * 18}")
    for part in parts(sheet):
        add("Heading2", part.instruction)
        for entry in part.entries:
            _add_entry(add, entry)


def _add_entry(add: Add, entry: Entry) -> None:
    question = entry.question
    paragraph = _numbered(add, entry)
    # Sentences to choose from start beside their number, since nothing else does.
    paragraph.add_run(question.prompt or "\n".join(entry.options))
    if question.hint:
        paragraph.add_run(f" ({question.hint})").italic = True
    if question.prompt and entry.options:
        paragraph.paragraph_format.keep_with_next = True
        add("Options", "\u2003\u2003".join(entry.options))
    if entry.needs_line:
        paragraph.paragraph_format.keep_with_next = True
        add("Line", "\t")


def _add_key(add: Add, quiz: Quiz) -> None:
    add("Heading1", "Answer key")
    for sheet in quiz.sheets:
        add("Heading2", sheet.heading)
        for entry in (entry for part in parts(sheet) for entry in part.entries):
            paragraph = _numbered(add, entry)
            paragraph.add_run(entry.answer).bold = True
            if entry.remarks:
                paragraph.add_run(f" {entry.remarks}").font.size = Pt(10)
    if quiz.summary:
        add("Heading2", "Notes for the teacher")
        for note in quiz.summary:
            add("Normal", note)


def _numbered(add: Add, entry: Entry) -> Paragraph:
    paragraph = add("Question", "")
    paragraph.add_run(f"{entry.number}.\t").bold = True
    return paragraph
