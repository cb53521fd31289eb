"""The backward slice of a line: the lines that it depends on."""

import ast
from collections import defaultdict, deque
from collections.abc import Iterator

from causeline.source.program import Program
from causeline.source.queries import called_name
from causeline.source.scopes import Function, Scope, Variable, bound_name


def slice_distances(program: Program, ran: frozenset[int], line: int) -> dict[int, int]:
    """Return the backward slice: the lines that ran and that `line` depends on, each with its distance."""
    writers: dict[Variable, set[int]] = defaultdict(set)
    for node, variable in program.scopes.variable.items():
        writers[variable].update(_writing_lines(program, node))
    exit_conditions: dict[Scope, list[int]] = defaultdict(list)
    for scope, condition in _exit_conditions(program):
        exit_conditions[scope].append(condition)
    members = _writers_of_members(program) if program.scopes.classes else {}
    found, pending = {line: 0}, deque([line])
    while pending:
        current = pending.popleft()
        for node in program.nodes_on.get(current, ()):
            used = program.scopes.variable.get(node)
            # Each is followed once, from the nearest line that leads to it.
            written = writers.pop(used, ()) if used else members.pop(getattr(node, "attr", ""), ())
            conditions = [
                each for each in exit_conditions.pop(program.scopes.scope_of[node], ()) if each < current
            ]
            for earlier in (*written, *conditions, *_deciding_lines(program, node)):
                if earlier in ran and earlier not in found:
                    found[earlier] = found[current] + 1
                    pending.append(earlier)
    return found


def _writers_of_members(program: Program) -> dict[str, set[int]]:
    """Return the lines behind each attribute or method, by name alone, as whose it is can't be told."""
    writers: dict[str, set[int]] = defaultdict(set)
    for attribute in program.nodes(ast.Attribute):
        writers[attribute.attr].update(_writing_lines(program, attribute))
    for function in program.nodes(ast.FunctionDef):
        if isinstance(program.parent[function], ast.ClassDef):
            writers[function.name].update(_writing_lines(program, function))
    return writers


def _writing_lines(program: Program, node: ast.AST) -> Iterator[int]:
    """Yield the lines that give a variable its value, if this mention of it sets or changes it."""
    if isinstance(node, Function):
        yield from (inner.lineno for inner in ast.walk(node) if isinstance(inner, ast.Return | ast.Yield))
        return
    if isinstance(node, ast.Attribute) and node.attr not in program.scopes.assigned_attributes:
        return
    if isinstance(node, ast.arg):
        yield from _calling_lines(program, program.scopes.scope_of[node].node)
    whole = node
    while (
        isinstance(parent := program.parent[whole], ast.Subscript | ast.Attribute) and parent.value is whole
    ):
        whole = parent
    statement = program.scopes.statement_of(node)
    is_handed_over = called_name(statement) not in ("", "print")
    if bound_name(node) or is_handed_over or isinstance(getattr(whole, "ctx", None), ast.Store):
        yield getattr(statement, "lineno", 0)


def _deciding_lines(program: Program, node: ast.AST) -> Iterator[int]:
    if not isinstance(node, ast.stmt):
        return
    parent = program.parent[node]
    if isinstance(parent, Function):
        yield from _calling_lines(program, parent)
    elif isinstance(parent, ast.stmt):
        yield parent.lineno
    if isinstance(node, ast.For | ast.While):
        yield from (each.lineno for each in ast.walk(node) if isinstance(each, ast.Break | ast.Continue))
    elif not hasattr(node, "body"):
        yield from range(node.lineno + 1, (node.end_lineno or 0) + 1)


def _exit_conditions(program: Program) -> Iterator[tuple[Scope, int]]:
    """Yield the scope and line of the test above each return or exit. It matters even when it is false."""
    for node in program.statements():
        if isinstance(node, ast.Return) or called_name(node) in ("exit", "quit"):
            yield program.scopes.scope_of[node], getattr(program.parent[node], "lineno", 0)


def _calling_lines(program: Program, function: ast.AST) -> Iterator[int]:
    variable = program.scopes.variable.get(function)
    return (read.lineno for read in (variable.reads if variable else ()))
