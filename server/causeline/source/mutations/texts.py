"""Mutations of texts and printing, suggested by the difference between the expected and the given answer."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from causeline.source.mutations.values import with_argument
from causeline.source.patches import Mutation, Patch
from causeline.source.program import Program
from causeline.source.queries import called_name

_LONGEST = 200
_GAP = re.compile(r"\{[^{}]*\}|%[-+0-9.]*[a-z]|\n")
_DECIMALS = re.compile(r"\d\.(\d+)")


@dataclass(frozen=True)
class Difference:
    """The first line that is wrong in the failing test, and the lines that any test expects."""

    expected: str = ""
    given: str = ""
    answers: tuple[str, ...] = ()


def text_changes(program: Program, node: ast.AST, difference: Difference) -> Iterator[Mutation]:
    expected, given = difference.expected[:_LONGEST], difference.given[:_LONGEST]
    match node:
        case ast.Constant(value=str(value)) if not isinstance(program.parent[node], ast.JoinedStr):
            if answer := _nearest(value, difference.answers):
                yield program.replace("respell", node, repr(answer))
            elif value == given and expected:
                is_used = expected in program.source
                yield program.replace("other-answer" if is_used else "new-answer", node, repr(expected))
            else:
                yield from _aligned(program, node, _GAP.split(value), given, expected)
            spacing = value.strip() if value else " "
            for other in dict.fromkeys((value.upper(), value.lower(), value.capitalize(), spacing)):
                yield program.replace("text", node, repr(other))
            yield from _precision(program, node, expected)
        case ast.Constant(int()) | ast.UnaryOp(operand=ast.Constant()) if program.text(node) == given:
            is_number = re.fullmatch(r"-?\d+", expected)
            if called_name(parent := program.parent[node]) == "print" and expected and not is_number:
                yield program.replace("new-answer", node, repr(expected))
            elif is_number and (called_name(parent) == "print" or isinstance(parent, ast.Return)):
                yield program.replace("other-answer", node, expected)
        case ast.JoinedStr():
            parts = [str(part.value) for part in node.values if isinstance(part, ast.Constant)]
            yield from _aligned(program, node, parts, given, expected)
            yield from _precision(program, node, expected)
        case ast.Call() if called_name(node) == "print":
            yield from _layout(program, node, expected)
        case ast.Call(args=[prompt]) if called_name(node) == "input":
            yield program.replace("layout", prompt, "")


def respelt_together(program: Program, answers: Sequence[str]) -> Iterator[Mutation]:
    """Yield one mutation that respells every near miss: whoever writes `Yes` for `YES` also writes `No`."""
    found = [
        (node, answer)
        for node in program.scopes.nodes()
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
        if not isinstance(program.parent[node], ast.JoinedStr | ast.Compare)
        if (answer := _nearest(node.value, answers))
    ]
    if len(found) > 1:
        patches = tuple(program.patch(node, repr(answer)) for node, answer in found)
        yield Mutation("respell", found[0][0].lineno, patches)


def _nearest(text: str, answers: Sequence[str]) -> str | None:
    """Return the expected line that a text is a misspelling of, if any."""
    if text in answers or not text.strip() or len(text) > _LONGEST:
        return None
    likeness = {
        answer: SequenceMatcher(None, text.casefold(), answer.casefold()).ratio()
        for answer in answers
        if abs(len(answer) - len(text)) <= 2 and not any(map(str.isdigit, answer))
    }
    return max(
        (answer for answer in likeness if likeness[answer] > 0.6), key=likeness.__getitem__, default=None
    )


def _aligned(
    program: Program, node: ast.expr, parts: list[str], given: str, expected: str
) -> Iterator[Mutation]:
    """Yield mutations that turn each fixed part of a text into what the expected line has in its place."""
    text, shown = program.text(node), [part for part in parts if part and part.rstrip() in given]
    if not shown:
        return
    blocks = SequenceMatcher(None, given, expected, autojunk=False).get_matching_blocks()
    matched = {block.a + step: block.b + step for block in blocks for step in range(block.size)}
    patches, position = [], 0
    for part in shown:
        start, place = given.find(part.rstrip() or part), text.find(part, position)
        if start < 0 or place < 0:
            continue
        position = place + len(part)
        first = max((new + 1 for old, new in matched.items() if old < start), default=0)
        last = min((new for old, new in matched.items() if old >= start + len(part)), default=len(expected))
        if (wanted := expected[first:last]) != part and not _has_new_digits(part, wanted):
            patches.append(Patch(program.start(node) + place, program.start(node) + position, wanted))
    for chosen in (*((patch,) for patch in patches), tuple(patches)):
        if chosen:
            yield Mutation("reword", node.lineno, chosen)


def _has_new_digits(old: str, new: str) -> bool:
    """Whether `new` adds digits. They would be the answer itself, and hard-coding that fixes nothing."""
    return any(character.isdigit() and character not in old for character in new)


def _precision(program: Program, node: ast.expr, expected: str) -> Iterator[Mutation]:
    if decimals := _DECIMALS.search(expected):
        text, places = program.text(node), len(decimals[1])
        yield program.replace("layout", node, re.sub(r"(\.\d+|(?<=[%:]))f\b", f".{places}f", text))
        for gap in re.finditer(r"\{[^{}:]*\}", text):
            end = program.start(node) + gap.end() - 1
            yield Mutation("layout", node.lineno, (Patch(end, end, f":.{places}f"),))


def _layout(program: Program, call: ast.Call, expected: str) -> Iterator[Mutation]:
    given = {keyword.arg: keyword.value for keyword in call.keywords}
    has_several = len(call.args) > 1 or any(isinstance(each, ast.Starred) for each in call.args)
    for name in ("end", "sep") if has_several else ("end",):
        for value in ("''", "' '", r"'\n'"):
            if name in given:
                yield program.replace("layout", given[name], value)
            elif (name, value) not in (("end", r"'\n'"), ("sep", "' '")):
                yield with_argument(program, "layout", call, f"{name}={value}")
    if call.args and not isinstance(last := call.args[-1], ast.Constant | ast.JoinedStr):
        if decimals := _DECIMALS.search(expected):
            yield program.replace("layout", last, f"format({program.text(last)}, '.{len(decimals[1])}f')")
        if expected.startswith("0"):
            yield program.replace("layout", last, f"str({program.text(last)}).zfill({len(expected)})")
