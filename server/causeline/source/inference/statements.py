"""Inference for statements, down every path that the program might take."""

import ast
from collections.abc import Sequence
from dataclasses import replace
from types import FunctionType, ModuleType

from causeline.source.inference.expressions import (
    assign,
    binary,
    evaluate,
    evaluate_test,
    iterate,
    read,
    store,
    subscript,
)
from causeline.source.inference.faults import Fault
from causeline.source.inference.values import UNKNOWN, Origin, Trait, Value, escape, none_from
from causeline.source.inference.visits import Visit
from causeline.source.inference.walk import FAILED, State, Walk, merge
from causeline.source.queries import can_leave, has_starred, is_call_of, is_main_guard, line_of
from causeline.source.scopes import Function, evaluated_outside

_MOST_PASSES = 4


def execute(walk: Walk, statements: Sequence[ast.stmt]) -> None:
    """Walk a block. Whatever follows a statement that may leave the block is conditional."""
    outer = walk.context
    for statement in statements:
        if walk.state is None:
            break
        exits = walk.exits.count
        _execute_one(walk, statement)
        if walk.exits.count > exits and not walk.context.is_conditional:
            walk.context = replace(outer, is_conditional=True)
    walk.context = outer


def _execute_one(walk: Walk, node: ast.stmt) -> None:
    match node:
        case ast.Expr():
            evaluate(walk, node.value)
        case ast.Assign():
            _assign(walk, node)
        case ast.AnnAssign(value=ast.expr() as given):
            assign(walk, node.target, evaluate(walk, given))
        case ast.AugAssign():
            _update(walk, node)
        case ast.If():
            _branch(walk, node)
        case ast.For() | ast.AsyncFor() | ast.While():
            _loop(walk, node)
        case ast.Return():
            value = evaluate(walk, node.value) if node.value else none_from(node, Origin.NOT_RETURNED)
            if (state := walk.end_path()) is not None:
                walk.exits.returns.append((state, value))
        case ast.Break() | ast.Continue():
            left = walk.exits.breaks if isinstance(node, ast.Break) else walk.exits.continues
            left.append(walk.end_path() or {})
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            _define(walk, node)
        case ast.Import() | ast.ImportFrom():
            for alias in node.names:
                value = Value(ModuleType, alias) if isinstance(node, ast.Import) else UNKNOWN
                walk.bind(alias, walk.libraries.imported(node, alias, value) if walk.libraries else value)
        case ast.Try() | ast.TryStar():
            _try(walk, node)
        case ast.With() | ast.AsyncWith():
            _with(walk, node)
        case ast.Match():
            _match(walk, node)
        case ast.Delete():
            _delete(walk, node)
        case ast.Assert():
            evaluate(walk, node.test)
        case ast.Raise():
            if node.exc:
                evaluate(walk, node.exc)
            walk.end_path()
        case ast.AnnAssign():
            pass
        case _:
            walk.invalidate(walk.scopes.bound_within(node))


def _assign(walk: Walk, node: ast.Assign) -> None:
    match node:
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(parts)) if _pair_up(targets, parts):
            for target, value in zip(targets, [evaluate(walk, part) for part in parts], strict=True):
                assign(walk, target, value)
        case _:
            value = evaluate(walk, node.value)
            for target in node.targets:
                assign(walk, target, value)


def _pair_up(targets: Sequence[ast.expr], parts: Sequence[ast.expr]) -> bool:
    return len(targets) == len(parts) and not has_starred((*targets, *parts))


def _update(walk: Walk, node: ast.AugAssign) -> None:
    target = node.target
    if isinstance(target, ast.Subscript):
        collection, index, old = subscript(walk, target)
    else:
        collection = index = UNKNOWN
        old = read(walk, target) if isinstance(target, ast.Name) else evaluate(walk, target)
    change = evaluate(walk, node.value)
    new = binary(walk, node, old, change)
    if isinstance(target, ast.Subscript):
        store(walk, target, collection, index, new)
    else:
        walk.bind(target, new)


def _branch(walk: Walk, node: ast.If) -> None:
    test = evaluate_test(walk, node.test)
    if test.is_constant:
        execute(walk, node.body if test.constant else node.orelse)
        return
    otherwise = walk.fork()
    is_taken = is_main_guard(node)
    is_loaded = walk.libraries and walk.visits and walk.libraries.asks_if_loaded(node.test, walk.visits[-1])
    with walk.within(is_conditional=walk.context.is_conditional or not (is_taken or is_loaded)):
        execute(walk, node.body)
    after_body, walk.state = walk.state, otherwise
    with walk.within(is_conditional=walk.context.is_conditional or not is_taken):
        execute(walk, node.orelse)
    walk.state = merge(after_body, walk.state)


def _loop(walk: Walk, node: ast.For | ast.AsyncFor | ast.While) -> None:
    """Walk a loop until the state at its start stops changing, and keep only the last pass's visits."""
    item = UNKNOWN if isinstance(node, ast.While) else iterate(walk, node.iter, node)
    outer_breaks, outer_continues = walk.exits.breaks, walk.exits.continues
    first_visit, start = len(walk.visits), walk.fork()
    for number in range(_MOST_PASSES + 1):
        walk.state, walk.exits.breaks, walk.exits.continues = start, [], []
        is_last = number == _MOST_PASSES or walk.steps_left <= 0
        if is_last:
            walk.invalidate(walk.scopes.bound_within(node))
            walk.run_unseen_code(*(walk.state or {}).values())
        start = walk.fork()
        del walk.visits[first_visit:]
        finished = _one_pass(walk, node, item)
        widened = merge(start, walk.state, *walk.exits.continues)
        # Two passes at least: the first may only have changed what a container holds.
        if is_last or (number and widened == start):
            break
        start = widened
    breaks, walk.exits.breaks, walk.exits.continues = walk.exits.breaks, outer_breaks, outer_continues
    walk.state = finished
    with walk.within(is_conditional=True):
        execute(walk, node.orelse)
    walk.state = merge(walk.state, *breaks)


def _one_pass(walk: Walk, node: ast.For | ast.AsyncFor | ast.While, item: Value) -> State | None:
    """Walk a loop's body once. Return the state in which the loop would end instead, or None if it can't."""
    test = evaluate_test(walk, node.test) if isinstance(node, ast.While) else UNKNOWN
    finished = None if test.is_constant and test.constant else walk.fork()
    if test.is_constant and not test.constant:
        walk.state = None
    elif not isinstance(node, ast.While):
        assign(walk, node.target, item)
    with walk.within(is_conditional=True):
        execute(walk, node.body)
    return finished


def _define(walk: Walk, node: Function | ast.ClassDef) -> None:
    escape(*(evaluate(walk, part) for part in evaluated_outside(node)))
    value = UNKNOWN
    if isinstance(node, ast.ClassDef):
        walk.frames.append(walk.scopes.opened_by[node])
        execute(walk, node.body)
        walk.frames.pop()
        if not (node.decorator_list or node.bases or node.keywords):
            value = Value(type, node, definition=node)
    elif isinstance(node, ast.FunctionDef) and not node.decorator_list:
        value = Value(FunctionType, node, definition=node)
    walk.bind(node, value)


def _try(walk: Walk, node: ast.Try | ast.TryStar) -> None:
    before = walk.fork()
    caught = {name for handler in node.handlers for name in _caught_names(handler.type)}
    first_visit, returns = len(walk.visits), len(walk.exits.returns)
    with walk.within(handlers=walk.context.handlers | caught):
        execute(walk, node.body)
    if walk.libraries and (fault := _sure_fault(walk, node, walk.visits[first_visit:], caught)):
        walk.swallowed.append(fault)
        walk.state = None
        del walk.exits.returns[returns:]
    made = _data_made_in(walk, node, before) if walk.libraries else {}
    execute(walk, node.orelse)
    endings = [walk.state]
    for handler in node.handlers:
        walk.state = None if before is None else dict(before)
        walk.invalidate(walk.scopes.bound_within(*node.body))
        if walk.state is not None:
            walk.state.update(made)
        walk.bind(handler, UNKNOWN)
        with walk.within(is_conditional=True):
            execute(walk, handler.body)
        endings.append(walk.state)
    after = merge(*endings)
    walk.state = before if after is None else after
    if node.finalbody and after is None:
        walk.invalidate(walk.scopes.bound_within(node))
    execute(walk, node.finalbody)
    if after is None:
        walk.state = None


def _sure_fault(
    walk: Walk, node: ast.Try | ast.TryStar, visits: Sequence[Visit], caught: set[str]
) -> Visit | None:
    """Return a library's fault that the `try` catches, and that no path through its body gets past."""
    failed = next((visit for visit in visits if visit.error), None)
    if not failed or not isinstance(failed.error, Fault) or failed.error.pandas:
        return None
    statement = walk.scopes.statement_of(failed.node)
    if statement not in node.body or not failed.is_caught_by(caught):
        return None
    is_reached = failed.context.is_conditional == walk.context.is_conditional
    return failed if is_reached and not can_leave(*node.body[: node.body.index(statement)]) else None


def _data_made_in(walk: Walk, node: ast.Try | ast.TryStar, before: State | None) -> State:
    """Return the libraries' values that a handler finds as the body made them, or else unset."""
    bound = (each for each in walk.scopes.bound_within(*node.body) if each not in (before or {}))
    values = ((each, (walk.state or {}).get(each, UNKNOWN)) for each in bound)
    inside = range(node.lineno, (node.body[-1].end_lineno or 0) + 1)
    return {
        variable: value
        for variable, value in values
        if value.data and sum(line_of(each) in inside for each in variable.bindings) == 1
    }


def _caught_names(kind: ast.expr | None) -> list[str]:
    if isinstance(kind, ast.Tuple):
        return [name for element in kind.elts for name in _caught_names(element)]
    if isinstance(kind, ast.Attribute):
        return [kind.attr]
    # A variable may hold any kind of error, and so may the `_` of a line that couldn't be read.
    return (
        [kind.id] if isinstance(kind, ast.Name) and kind.id.lstrip("_")[:1].isupper() else ["BaseException"]
    )


def _with(walk: Walk, node: ast.With | ast.AsyncWith) -> None:
    for item in node.items:
        manager = evaluate(walk, item.context_expr)
        escape(manager)
        if item.optional_vars:
            assign(walk, item.optional_vars, manager if manager.marked(Trait.FILE) else UNKNOWN)
    # Any context manager but a file may swallow exceptions, as `suppress` and `pytest.raises` do.
    are_files = all(is_call_of(item.context_expr, "open") for item in node.items)
    with walk.within(handlers=walk.context.handlers | (set() if are_files else {"BaseException"})):
        execute(walk, node.body)


def _match(walk: Walk, node: ast.Match) -> None:
    escape(evaluate(walk, node.subject))
    walk.invalidate_mentioned(node.subject)
    endings = [walk.fork()]
    for case in node.cases:
        walk.state = merge(endings[0])
        walk.invalidate(walk.scopes.bound_within(case.pattern))
        with walk.within(is_conditional=True):
            if case.guard:
                evaluate(walk, case.guard)
            execute(walk, case.body)
        endings.append(walk.state)
    walk.state = merge(*endings)


def _delete(walk: Walk, node: ast.Delete) -> None:
    for target in node.targets:
        evaluate(walk, target)
        variable = walk.scopes.variable.get(target)
        if variable and walk.state and walk.state.get(variable) is not FAILED:
            walk.state.pop(variable, None)
