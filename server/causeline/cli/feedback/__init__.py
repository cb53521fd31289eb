"""`causeline check` where work is handed in: `github`, `gradescope`, and checking `apart` from the course."""

import os
from pathlib import Path

from causeline.cli.outcome import Checked
from causeline.core import Fact, Language, Note, Place, Span
from causeline.explain import say
from causeline.explain.places import path_beside, real_place


def located(span: Span, checked: Checked) -> tuple[Path, Place]:
    """Return a span's real place with its file's path as the student has it, even if a copy was checked."""
    place, document = real_place(span, checked.document), checked.document
    if not span.inside or not document.path:
        return checked.path, place
    steps = os.path.relpath(path_beside(place.document, document), document.path.parent)
    return Path(os.path.normpath(checked.path.parent / steps)), place


def line_in_words(span: Span, checked: Checked, language: Language) -> str:
    """Return words such as "line 3 of helpers.py"."""
    path, place = located(span, checked)
    cell, line = place.document.line_in_cell(place.span.line)
    facts: dict[str, Fact] = {"file": path.name, "cell": cell or 0, "line": line}
    return str(say(Note("line.in-notebook" if cell else "line.in-file", facts), language))
