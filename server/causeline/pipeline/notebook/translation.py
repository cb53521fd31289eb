"""One cell as plain Python, line for line."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from causeline.pipeline.notebook.magics import as_automagic, cell_stand_in, line_stand_in

_PROMPT = re.compile(r"^(?:>>>|\.\.\.)(?: |$)")
_DEFINITION = re.compile(r"\s*(?:async\s+def|def|class)\b")
_WAITING = re.compile(r"\b(?:await\b|async(?=\s+(?:for|with)\b))\s*")
# Valid at the top of any cell, but not in the middle of a program.
_TOP_ONLY = re.compile(r"\s*(?:from\s+__future__\s+import\s|global\s+\w)[\w\s,()]*")
_PIECE = re.compile(
    r"""(?P<inert>\#[^\n]*
        | "{3}(?:\\.|[^\\])*?(?:"{3}|\Z) | '{3}(?:\\.|[^\\])*?(?:'{3}|\Z)
        | "(?:\\.|[^\\"\n])*"? | '(?:\\.|[^\\'\n])*'?)
    | \\\n | [^\#"'\\\n()\[\]{}]+ | .""",
    re.VERBOSE | re.DOTALL,
)


@dataclass(frozen=True)
class Translation:
    lines: tuple[str, ...]
    awaits: bool = False
    """Whether the cell uses `await` outside a function. That word is gone from `lines`."""


def translate(written: Sequence[str], first_line: int, above: Sequence[str] = ()) -> Translation:
    """Return a cell as plain Python. `first_line` is its place in the notebook, below the cells `above`."""
    lines = _with_automagic(_without_margin(written), above)
    code = [index for index, line in enumerate(lines) if line.strip() and not line.lstrip().startswith("#")]
    for index in code:
        body = lines[index + 1 :]
        if not (magic := cell_stand_in(lines[index].strip(), "\n".join(body), first_line + index)):
            break
        stand_in, is_python = magic
        if not is_python:
            return Translation((*lines[:index], stand_in, *[""] * len(body)))
        lines[index:] = [stand_in, *_with_automagic(_without_margin(body), above)]
    return _translate_statements(lines, first_line)


def _with_automagic(lines: list[str], above: Sequence[str]) -> list[str]:
    """Give a magic its `%`. IPython does so only in a cell of one line: even a comment is one too many."""
    start = next((index for index, line in enumerate(lines) if line.strip()), None)
    if start is not None and lines[start + 1 :] in ([], [""]):
        lines[start] = as_automagic(lines[start], above) or lines[start]
    return lines


def _without_margin(lines: Sequence[str]) -> list[str]:
    """Return the lines without a pasted indentation or `>>>` prompts, both of which IPython forgives."""
    first = next((line for line in lines if line.strip()), "")
    kept = [line.removeprefix(_indentation(first)) for line in lines]
    if first.lstrip().startswith("#") and any(line[:1].strip() for line in lines):
        kept = list(lines)
    return [_PROMPT.sub("", line) for line in kept] if first.lstrip().startswith(">>>") else kept


def _translate_statements(lines: list[str], first_line: int) -> Translation:
    text, starts = "\n".join(lines), [0, *accumulate(len(line) + 1 for line in lines)]
    done: list[str] = []
    awaits, definition_depth = False, None
    while (index := len(done)) < len(lines):
        indentation = _indentation(lines[index])
        command, count = _continued(lines, index)
        if (stand_in := line_stand_in(command, first_line + index)) is not None:
            # What `%time` times may wait too.
            timed = _without_waiting(stand_in, masked_statement(stand_in, 0)[0])
            awaits |= timed != stand_in
            done += [indentation + timed, *[""] * (count - 1)]
            continue
        masked = masked_statement(text, starts[index])
        statement = lines[index : index + len(masked)]
        if masked[0].strip() and definition_depth is not None and len(indentation) <= definition_depth:
            definition_depth = None
        if definition_depth is None and _DEFINITION.match(masked[0]):
            definition_depth = len(indentation)
        if definition_depth is not None:
            done += statement
        elif _TOP_ONLY.fullmatch(" ".join(masked)):
            done += [f"{indentation}pass", *[""] * (len(masked) - 1)]
        else:
            plain = list(map(_without_waiting, statement, masked))
            awaits |= plain != statement
            done += plain
    return Translation(tuple(done), awaits)


def _continued(lines: Sequence[str], index: int) -> tuple[str, int]:
    """Return a line joined with those that a backslash adds to it, and how many they are in all."""
    end = index
    while lines[end].endswith("\\") and end + 1 < len(lines):
        end += 1
    return " ".join(line.removesuffix("\\").strip() for line in lines[index : end + 1]), end - index + 1


def _without_waiting(line: str, masked: str) -> str:
    for match in reversed(list(_WAITING.finditer(masked))):
        line = line[: match.start()] + line[match.start() + len("await") :].lstrip()
    return line


def _indentation(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def masked_statement(text: str, start: int) -> Sequence[str]:
    """Return the lines of the statement at an offset, with spaces in place of its strings and comments.

    If a bracket is never closed, the statement ends with the line that it opens on.
    """
    pieces: list[str] = []
    depth, first_break = 0, None
    for match in _PIECE.finditer(text, start):
        piece = match[0]
        if piece == "\n":
            if depth <= 0:
                break
            first_break = len(pieces) if first_break is None else first_break
        depth += (piece in ("(", "[", "{")) - (piece in (")", "]", "}"))
        pieces.append(re.sub(".", " ", piece) if match["inert"] else piece)
    return "".join(pieces[:first_break] if depth > 0 else pieces).split("\n")
