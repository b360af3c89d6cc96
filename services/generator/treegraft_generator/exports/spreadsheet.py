"""CSV, with a row for each question."""

from treegraft_generator.exports import answers
from treegraft_generator.exports.quiz import Notes, Question, Quiz, Sheet
from treegraft_shared.spreadsheets import as_text, csv_pieces


def write(quiz: Quiz, notes: Notes) -> bytes:
    questions = [(sheet, question) for sheet in quiz.sheets for question in sheet.questions]
    width = max(len(question.options) for _, question in questions)
    rows = [_row(sheet, question, width) for sheet, question in questions]
    for (_, question), row in zip(questions, rows, strict=True):
        if any(as_text(cell) != cell for cell in row.values()):
            notes.add(question, "an apostrophe was put before text that would run as a formula.")
    return b"".join(csv_pieces([rows[0].keys(), *(row.values() for row in rows)]))


def _row(sheet: Sheet, question: Question, width: int) -> dict[str, str]:
    first, *others = answers.distinct_answers(question) or [""]
    row = {
        "sheet": sheet.label,
        "number": str(question.number),
        "id": question.item_id,
        "kind": question.kind,
        "word": question.word,
        "instruction": question.instruction,
        "question": question.prompt,
        "hint": question.hint,
        "answer": first,
        "other_answers": "\n".join(others),
        "sentence": question.sentence,
        "feedback": question.feedback,
        "pattern": question.pattern,
    }
    options = [(option.text, option.feedback) for option in question.options]
    for number, (text, feedback) in enumerate(options + [("", "")] * (width - len(options)), 1):
        row |= {f"choice_{number}": text, f"choice_{number}_feedback": feedback}
    return row
