"""One HTML file to print, which loads nothing else."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from treegraft_generator.exports.paper import parts
from treegraft_generator.exports.quiz import Notes, Quiz

_TEMPLATE = Environment(
    loader=PackageLoader("treegraft_generator", "exports"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
).get_template("webpage.html.jinja")


def write(quiz: Quiz, notes: Notes) -> bytes:
    sheets = [(sheet, parts(sheet)) for sheet in quiz.sheets]
    return _TEMPLATE.render(quiz=quiz, sheets=sheets).encode()
