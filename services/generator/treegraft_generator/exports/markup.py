"""Questions as the HTML that learning platforms store."""

import html
import re

from treegraft_generator.exports.quiz import BLANK, Question

# Platforms read square brackets as commands, backslashes as mathematics and underscores as a gap.
_COMMANDS = re.compile(r"[\[\\]|_(?=_)")


def escape(text: str) -> str:
    return _COMMANDS.sub(lambda match: f"&#{ord(match[0])};", html.escape(text, quote=False))


def paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>" if text else ""


def line(question: Question, gap: str = BLANK) -> str:
    """The prompt, with `gap` in its gap, and the hint."""
    prompt = gap.join(map(escape, question.pieces)) or escape(question.prompt)
    return f"{prompt} {hint(question)}".strip()


def hint(question: Question) -> str:
    return f"<em>({escape(question.hint)})</em>" if question.hint else ""


def stem(question: Question, body: str | None = None) -> str:
    """The instruction, above `body` or else the question's own line."""
    body = line(question) if body is None else f"{body} {hint(question)}".strip()
    return paragraph(question.instruction) + (f"<p>{body}</p>" if body else "")
