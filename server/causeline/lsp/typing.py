"""Which line is being typed, and which mistakes no further typing below it can mend."""

import codeop
import re
import warnings
from os.path import commonprefix

from causeline.core import Document, Label, Mistake
from causeline.lsp.line_map import changed_lines

PAUSE_SECONDS = 0.8
"""After this, other files follow an edit that has brought nothing new."""
STOP_SECONDS = 3.0
"""After this, the student has clearly stopped, and all is shown."""
# Enter between brackets makes three lines. Anything larger was pasted or reloaded, not typed.
_MOST_TYPED_LINES = 3
# An editor closes brackets, and an input method puts in a word at a time.
_MOST_IN_A_KEYSTROKE = 4
_GOES_ON = re.compile(r"[:,(\[{\\]\s*(?:#[^'\"]*)?$")
_DEFINITION = re.compile(r"(?:async |def |class |@)")
_NEW_STATEMENT = re.compile(r"(?!else\b|elif\b|except\b|finally\b)[^\s#)\]}]")


def typed_lines(old: Document, new: Document) -> range:
    """Return the lines of the new text that an edit typed on. There are none after a paste or a reload."""
    before, after = changed_lines(old.lines, new.lines)
    if max(len(before), len(after)) > _MOST_TYPED_LINES:
        return range(0)
    return after or range(after.start - 1, after.start)


def is_keystroke(old: Document, new: Document) -> bool:
    """Whether an edit only puts in or takes out a few characters at one place, and any white space."""
    changed = zip((old, new), changed_lines(old.lines, new.lines), strict=True)
    texts = (
        "".join("".join(text.lines[lines.start - 1 : lines.stop - 1]).split()) for text, lines in changed
    )
    short, long = sorted(texts, key=len)
    rest = short[len(commonprefix([short, long])) :]  # noqa: RUF071 - these are no paths.
    return len(long) - len(short) <= _MOST_IN_A_KEYSTROKE and long.endswith(rest)


def left_line(typed: range, old: Document, new: Document) -> int | None:
    """Return the last of the old text's `typed` lines, if the edit is on another and so has left them."""
    before, _ = changed_lines(*([line.rstrip() for line in text.lines] for text in (old, new)))
    written = [line for line in typed if 0 < line <= len(old.lines) and old.lines[line - 1].strip()]
    is_only_a_space = len(old.lines) == len(new.lines) and not before
    return written[-1] if written and not is_only_a_space and set(written).isdisjoint(before) else None


def is_settled(mistake: Mistake, document: Document, left: int) -> bool:
    """Whether a mistake stays one, whatever is typed below the line that was just `left`."""
    line = (mistake.calls or [mistake.effect])[0].line
    if line > left or not mistake.is_error or mistake.label is Label.LOGIC_ERROR:
        return False
    if mistake.label.is_compile_error:
        return not _is_unfinished(document, left)
    if mistake.rule == "test-mismatch" or mistake.variant in ("in-test", "not-written"):
        return False
    # A function may use what is yet to be defined, and an open block may yet get its `break`.
    header = next((text for text in document.lines[line - 1 :: -1] if text[:1].strip()), "")
    is_closed = any(map(_NEW_STATEMENT.match, document.lines[line:left]))
    return not _DEFINITION.match(header) and (is_closed or header == document.lines[line - 1])


def _is_unfinished(document: Document, left: int) -> bool:
    cell = document.cell_at(left)
    above = document.lines[cell.first_line - 1 if cell else 0 : left]
    try:
        with warnings.catch_warnings(action="ignore"):
            return codeop.compile_command("\n".join(above), symbol="exec") is None
    except (SyntaxError, ValueError, OverflowError, RecursionError, MemoryError):
        return bool(_GOES_ON.search(document.lines[left - 1]))
