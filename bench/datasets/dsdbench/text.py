"""Reading DSDBench's scripts and tracebacks."""

import io
import re
import tokenize
from contextlib import suppress

from causeline import Document

_SUGGESTION = re.compile(r"\.? Did you (mean|forget).*")
_EXCEPTION = re.compile(r"([A-Za-z_][\w.]*)(?::(.*))?")


def without_comments(code: str) -> str:
    """Return the code without its comments, which give the bugs away. Every line keeps its number."""
    document = Document(code)
    lines = list(document.lines)
    # A line taken out of its script may leave a bracket open; its comment has been seen by then.
    with suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(io.StringIO(document.source + "\n").readline):
            if token.type == tokenize.COMMENT:
                line, column = token.start
                lines[line - 1] = lines[line - 1][:column].rstrip()
    return "\n".join(lines)


def exception_in(output: str) -> tuple[str, str]:
    """Return the exception's type and its message's first line, from a traceback or the exception's text."""
    lines = Document(output).lines
    last_frame = max((index for index, line in enumerate(lines) if line.startswith('  File "')), default=-1)
    matches = (_EXCEPTION.fullmatch(line.rstrip()) for line in lines[last_frame + 1 :])
    found = next(filter(None, matches), None)
    if not found:
        return "", ""
    return found[1].rpartition(".")[2], " ".join(_SUGGESTION.sub("", found[2] or "").split())
