"""A Word document to edit and print, on A4."""

import io
import zipfile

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


def write(quiz: Quiz, notes: Notes) -> bytes:
    document = _blank_document(quiz.title)
    for sheet in quiz.sheets:
        _add_sheet(document, sheet)
    if quiz.key:
        _add_key(document, quiz)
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
    styles["Heading 2"].paragraph_format.space_before = Pt(16)
    for name, before in (("Question", 8), ("Options", 2), ("Answer line", 10)):
        style = styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.base_style = styles["Normal"]
        layout = style.paragraph_format
        layout.left_indent, layout.space_before, layout.space_after = _INDENT, Pt(before), Pt(0)
    styles["Question"].paragraph_format.first_line_indent = -_INDENT
    styles["Answer line"].paragraph_format.tab_stops.add_tab_stop(
        _PAGE_WIDTH - 2 * _MARGIN, WD_TAB_ALIGNMENT.RIGHT, WD_TAB_LEADER.LINES
    )
    return document


def _start_page(document: Document, heading: str) -> None:
    is_first = not document.paragraphs
    document.add_heading(heading, 1).paragraph_format.page_break_before = not is_first


def _add_sheet(document: Document, sheet: Sheet) -> None:
    _start_page(document, sheet.heading)
    document.add_paragraph(f"Name {'_' * 38}   Date {'_' * 18}")
    for part in parts(sheet):
        document.add_heading(part.instruction, 2)
        for entry in part.entries:
            _add_entry(document, entry)


def _add_entry(document: Document, entry: Entry) -> None:
    question = entry.question
    paragraph = _numbered(document, entry)
    # Sentences to choose from start beside their number, since nothing else does.
    paragraph.add_run(question.prompt or "\n".join(entry.options))
    if question.hint:
        paragraph.add_run(f" ({question.hint})").italic = True
    if question.prompt and entry.options:
        paragraph.paragraph_format.keep_with_next = True
        document.add_paragraph("\u2003\u2003".join(entry.options), "Options")
    if entry.needs_line:
        paragraph.paragraph_format.keep_with_next = True
        document.add_paragraph("\t", "Answer line")


def _add_key(document: Document, quiz: Quiz) -> None:
    _start_page(document, "Answer key")
    for sheet in quiz.sheets:
        document.add_heading(sheet.heading, 2)
        for entry in (entry for part in parts(sheet) for entry in part.entries):
            paragraph = _numbered(document, entry)
            paragraph.add_run(entry.answer).bold = True
            if entry.remarks:
                paragraph.add_run(f" {entry.remarks}").font.size = Pt(10)
    if quiz.summary:
        document.add_heading("Notes for the teacher", 2)
        for note in quiz.summary:
            document.add_paragraph(note)


def _numbered(document: Document, entry: Entry) -> Paragraph:
    paragraph = document.add_paragraph(style="Question")
    paragraph.paragraph_format.keep_together = True
    paragraph.add_run(f"{entry.number}.").bold = True
    paragraph.add_run("\t")
    return paragraph
