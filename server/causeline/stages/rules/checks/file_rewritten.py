"""A loop opens the same file with "w" on each pass, so only what the last pass wrote is left."""

import ast
from collections.abc import Iterator

from causeline.core import Label, Line, Mistake
from causeline.source.program import Program
from causeline.source.queries import (
    Loop,
    block_of,
    called,
    calls_of,
    is_call_of,
    is_guarded,
    is_never_changed,
    loops_around,
    positional_parameters,
    variables_in,
)
from causeline.source.scopes import Variable, walk_frame
from causeline.source.side_effects import function_called


def check(program: Program) -> Iterator[Mistake]:
    for call in program.nodes(ast.Call):
        if not is_call_of(call, "open") or not call.args or not _empties(call):
            continue
        loop = next(iter(loops_around(program.scopes, call)), None)
        if not loop or program.scopes.frame_of(loop) is not program.scopes.frame_of(call):
            yield from _through_a_function(program, call)
            continue
        path, changing = call.args[0], program.scopes.bound_within(loop)
        if not isinstance(path, ast.Constant | ast.Name) or program.scopes.variable.get(path) in changing:
            continue
        if _is_once(program, call) or _is_used_meanwhile(program, loop, call):
            continue
        if _writes_one_pass(program, loop, call, changing):
            yield program.mistake(
                "file-rewritten",
                Label.LOGIC_ERROR,
                call,
                path=program.code(path),
                loop_line=Line(loop.lineno),
            )


def _through_a_function(program: Program, opening: ast.Call) -> Iterator[Mistake]:
    """Yield the mistake if a loop gives a new value each time to the function that opens the file."""
    scopes, function, path = program.scopes, program.scopes.frame_of(opening), opening.args[0]
    if not isinstance(function, ast.FunctionDef) or is_guarded(scopes, opening, function):
        return
    body = list(walk_frame(*function.body))
    # With a loop or a second file of its own, it probably saves everything each time.
    if any(isinstance(node, Loop) or (is_call_of(node, "open") and node is not opening) for node in body):
        return
    writes = (node for node in body if called(node) in ("write", "writerow") or _prints_to_a_file(node))
    written = {each for write in writes for each in variables_in(scopes, write)}
    parameters = [scopes.variable[each] for each in positional_parameters(function)]
    for call in calls_of(scopes, function):
        loop = next(iter(loops_around(scopes, call)), None)
        if not loop or _is_once(program, call) or _is_used_meanwhile(program, loop, opening):
            continue
        given, changing = dict(zip(parameters, call.args, strict=False)), scopes.bound_within(loop)
        named = scopes.variable.get(path)
        name = given.get(named, path) if named else path
        if not isinstance(name, ast.Constant) and not is_never_changed(scopes, name):
            continue
        passed = {each for key in written & given.keys() for each in variables_in(scopes, given[key])}
        # A record, such as a best score, is saved only when it is beaten, and replaces the old one.
        if (
            not is_guarded(scopes, call, loop)
            and _has_a_new_value(program, passed & changing)
            and not _is_read_in(program, loop)
        ):
            yield program.mistake(
                "file-rewritten",
                Label.LOGIC_ERROR,
                opening,
                None,
                "called",
                path=program.code(path),
                function=function.name,
                loop_line=Line(loop.lineno),
            )
            return


def _prints_to_a_file(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and any(keyword.arg == "file" for keyword in node.keywords)


def _is_read_in(program: Program, loop: Loop) -> bool:
    """Whether the loop calls a function that reads a file, and so may use each version."""
    functions = filter(None, (function_called(program, node) for node in walk_frame(*loop.body)))
    nodes = (node for function in set(functions) for node in walk_frame(*function.body))
    return any(
        isinstance(node, ast.Call) and is_call_of(node, "open") and not _empties(node) for node in nodes
    )


def _has_a_new_value(program: Program, variables: set[Variable]) -> bool:
    return any(program.parent[each.bindings[-1]] not in program.liveness.updates for each in variables)


def _empties(call: ast.Call) -> bool:
    modes = (*call.args[1:2], *(each.value for each in call.keywords if each.arg == "mode"))
    return any(isinstance(mode, ast.Constant) and str(mode.value).startswith("w") for mode in modes)


def _is_once(program: Program, call: ast.Call) -> bool:
    """Whether the loop is left after the writing, or a menu or a new record decides when to write."""
    statement = program.scopes.statement_of(call)
    if isinstance(block_of(program.scopes, statement)[-1], ast.Break | ast.Return):
        return True
    for outer in program.scopes.ancestors(statement):
        if isinstance(outer, Loop):
            return isinstance(outer, ast.While) and is_guarded(program.scopes, statement, outer)
        if isinstance(outer, ast.If):
            tested = {program.scopes.variable.get(part) for part in ast.walk(outer.test)}
            if tested & program.scopes.bound_within(outer):
                return True
    return False


def _is_used_meanwhile(program: Program, loop: Loop, call: ast.Call) -> bool:
    """Whether the loop names the file again, or pauses, as it does when something else reads each version."""
    path = ast.dump(call.args[0])
    return any(
        called(node) in ("sleep", "system", "run")
        or (node is not call.args[0] and type(node) is type(call.args[0]) and ast.dump(node) == path)
        for node in walk_frame(*loop.body)
    )


def _writes_one_pass(program: Program, loop: Loop, call: ast.Call, changing: set[Variable]) -> bool:
    """Whether what is written is new on each pass, and not a total or a list that holds the earlier ones."""
    scopes, holder = program.scopes, program.parent[call]
    handles = scopes.bound_within(holder) if isinstance(holder, ast.Assign | ast.withitem) else set()
    writes = [
        node
        for node in walk_frame(*loop.body)
        if isinstance(node, ast.Call) and called(node).startswith(("write", "dump", "print"))
        if called(node) == "writerow"
        or program.parent[holder] is node
        or handles & {*variables_in(scopes, node)}
    ]
    if any(loops_around(scopes, write)[0] is not loop for write in writes if called(write) != "writer"):
        return False
    written = {each for write in writes for value in write.args for each in variables_in(scopes, value)}
    return _has_a_new_value(program, written & changing - handles)
