"""Explains a value of the right kind whose content doesn't fit: a ValueError, a zero divisor, an `assert`."""

import ast
import re
from dataclasses import replace

from causeline.core import Mistake
from causeline.core.mistake import FAILED_ASSERT
from causeline.sandbox import Role
from causeline.sandbox.trace import Event
from causeline.source.queries import called_method, is_never_changed
from causeline.stages.cause.builtins.stopping import base_case_for, is_within, loop_that_moved
from causeline.stages.cause.crash_context import CrashContext
from causeline.stages.cause.story import (
    code_with_values,
    path_to_file,
    path_to_input,
    path_to_method,
    traced_back,
    with_steps,
)
from causeline.stages.cause.trail import follow, maker_of

_NOT_A_NUMBER = re.compile(
    r"(?:invalid literal for int\(\) with base 10|could not convert string to float): (.*)"
)
_UNPACKING = re.compile(r"(too many|not enough) values to unpack \(expected (?:at least )?(\d+)")
_SEVERAL_NUMBERS = re.compile(r"'\s*-?[\d.]+(\s*[,; ]\s*-?[\d.]+)+\s*'")
_THOUSANDS = re.compile(r"'\s*-?\d{1,3}(,\d{3})+(\.\d+)?(\\n)?'")
_HEADING = re.compile(r"'\s*[^\W\d][^,;]*'")
_BLANK = re.compile(r"'( |\\[nrt])*'")


def blame_content(context: CrashContext) -> Mistake | None:
    operands, message = context.trace.operands(context.node), context.crash.message
    if found := _NOT_A_NUMBER.match(message):
        return _not_a_number(context, found[1], operands)
    if found := _UNPACKING.match(message):
        if "at least" in message:
            return context.blame("unpacking", None, "at-least", expected=int(found[2]))
        return _unpacking(context, found[1].replace(" ", "-"), int(found[2]))
    match context.node, operands:
        case ast.Call(ast.Attribute(attr="index" | "remove")), [items, wanted, *_]:
            facts = {"owner": context.code(items.node), "items": items.value.text, "value": wanted.value.text}
            typed = wanted.value.text.strip("'") in items.value.items and path_to_input(context.trace, wanted)
            cause = typed[-1].node if typed else None
            mistake = context.blame("not-in-there", cause, "text" if typed else "", **facts)
            return with_steps(context, mistake, typed or [])
        case ast.Call(ast.Name(id="max" | "min" as function)), [_, items] if items.value.length == 0:
            history = follow(context.trace, items)
            mistake = context.blame(
                "nothing-to-compare", None, function=function, owner=context.code(items.node)
            )
            return with_steps(context, mistake, history)
    return None


def _not_a_number(context: CrashContext, text: str, operands: list[Event]) -> Mistake:
    given = next((event for event in operands if event.value.text == text), None)
    file = context.failure.run.job.path
    if text.rstrip("'").endswith(file.name if file else "main.py") and "argv" in context.scopes.words:
        behind = context.trace.upstream(*operands)
        if argv := next((e.node for e in behind if context.code(e.node) in ("argv", "sys.argv")), None):
            return context.blame("not-a-number", argv, "own-name")
    if _SEVERAL_NUMBERS.fullmatch(text) and not _THOUSANDS.fullmatch(text):
        path = path_to_method(context.trace, given, "split") if given else []
        cause = path[-1].node if path else None
        return with_steps(context, context.blame("not-a-number", cause, "several", value=text), path)
    if given and (loop := _loop_at_first_line(context, given)) and _HEADING.fullmatch(text):
        return context.blame("not-a-number", loop.iter, "heading", value=text)
    is_decimal = re.fullmatch(r"'\s*-?\d+\.\d*(\\n)?'", text)
    variant = "decimal" if is_decimal else "" if not _BLANK.fullmatch(text) else "empty"
    mistake = context.blame("not-a-number", None, variant, value=text)
    return with_steps(context, mistake, follow(context.trace, given) if given else [])


def _loop_at_first_line(context: CrashContext, text: Event) -> ast.For | None:
    """Return the loop that is in its first pass over a file, if the text is from the very first line."""
    path = path_to_file(context.trace, text)
    loop = context.scopes.statement_of(path[-1].node) if path else None
    if not isinstance(loop, ast.For) or len(context.trace.history(path[-1].node, Role.BOUND)) != 1:
        return None
    return loop if context.scopes.words.isdisjoint(("next", "readline", "DictReader")) else None


def _unpacking(context: CrashContext, variant: str, expected: int) -> Mistake:
    statement = context.scopes.statement_of(context.node)
    given = context.trace.value_of(statement.value) if isinstance(statement, ast.Assign) else None
    if given is None or given.value.length is None:
        return context.blame("unpacking", None, variant, expected=expected)
    history = follow(context.trace, given)
    facts = {"value": given.value.text, "count": str(given.value.length), "expected": str(expected)}
    is_returned = isinstance(context.scopes.parent[history[-1].node], ast.Return)
    cause = history[-1].node if is_returned else None
    if called_method(history[-1].node) == "split" and (
        cut := context.trace.operands(history[-1].node, history[-1])
    ):
        history += follow(context.trace, cut[0])
    mistake = context.blame("unpacking", cause, "text" if given.value.kind == "str" else "counted", **facts)
    return with_steps(context, mistake, history)


def blame_zero(context: CrashContext) -> Mistake | None:
    node = context.node
    match node:
        case (
            ast.BinOp(base, ast.Pow()) | ast.AugAssign(base, ast.Pow()) | ast.Call(ast.Name("pow"), [base, _])
        ):
            mistake = context.blame("divides-by-zero", None, "power", given=context.code(base))
            return traced_back(context, mistake, base)
        case ast.BinOp(right=right) | ast.AugAssign(value=right) | ast.Call(ast.Name("divmod"), [_, right]):
            pass
        case _:
            return None
    if not (divisor := context.trace.value_of(right)):
        return None
    if isinstance(right, ast.Constant):
        return context.blame("divides-by-zero", None, "written")
    history = follow(context.trace, divisor)
    maker, given = history[-1], context.code(divisor.node)
    loop = loop_that_moved(context, *history[:2])
    if test := loop.test if loop and is_within(context, loop) else base_case_for(context, history):
        mistake = context.blame("divides-by-zero", test, "too-far", given=given, test=context.code(test))
        return with_steps(context, mistake, history[:3])
    match maker.node, context.trace.operands(maker.node, maker):
        case ast.Call(ast.Name(id="len")), [_, items]:
            history += follow(context.trace, items)
            mistake = context.blame(
                "divides-by-zero", None, "empty", given=given, owner=context.code(items.node)
            )
            return with_steps(context, mistake, history)
    # A zero that was typed in or passed by a test is nobody's slip: the division has to expect it.
    is_made_here = (maker_of(history) or maker.role is Role.BOUND) and not isinstance(
        maker.node, ast.Call | ast.arg
    )
    variant = "stays-zero" if is_never_changed(context.scopes, divisor.node) else ""
    mistake = context.blame("divides-by-zero", maker.node if is_made_here else None, variant, given=given)
    return with_steps(context, mistake, history)


def blame_assertion(context: CrashContext) -> Mistake | None:
    statement = context.scopes.statement_of(context.node)
    if not isinstance(statement, ast.Assert):
        return None
    test = replace(context, node=statement.test)
    operands = [
        event for event in context.trace.operands(statement.test) if not isinstance(event.node, ast.Constant)
    ]
    code = context.code(statement.test)
    mistake = context.blame(FAILED_ASSERT, None, "plain" if code_with_values(test) == code else "", test=code)
    history = follow(context.trace, operands[0]) if operands else []
    frame = context.scopes.frame_of(statement)
    inner = (e for e in context.trace.upstream(*operands) if e.role is Role.RETURNED and e.frame)
    if is_a_self_check(frame) and (result := next(inner, None)):
        mistake = replace(mistake, cause=context.document.node_span(result.place), is_cause_a_guess=True)
    return with_steps(test, mistake, history)


def is_a_self_check(frame: ast.AST) -> bool:
    """Whether an `assert` here tests the program. In a function with parameters, it tests those."""
    return not isinstance(frame, ast.FunctionDef) or not frame.args.args
