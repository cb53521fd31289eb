"""A run goes through a generator, a `map` or a file to its end, and then tries to go through it again."""

import ast
from collections.abc import Iterator

from causeline.core import Label, Line, Mistake
from causeline.sandbox import Role
from causeline.sandbox.trace import Event
from causeline.source.program import Program
from causeline.source.queries import called, can_leave, loops_around
from causeline.stages.rules.runs import Runs

_MAKERS = ("map", "filter", "zip", "enumerate", "reversed", "iter", "open", "reader", "DictReader")
_KINDS = (*_MAKERS, "generator", "TextIOWrapper", "list_iterator", "list_reverseiterator")
_DRAINING_FUNCTIONS = ("list", "tuple", "set", "dict", "sorted", "sum", "max", "min", "join")

IS_GENERAL = True


def check_runs(program: Program, runs: Runs) -> Iterator[Mistake]:
    if "seek" in program.scopes.words:
        return
    makers = [value for target, value in _iterators(program) if _is_read_again(program, target)]
    if not (replay := runs.replay_reaching(makers)):
        return
    drained: dict[Event, Event] = {}
    for event in replay.trace.events:
        if (
            event.role is not Role.READ
            or event.value.kind not in _KINDS
            or not isinstance(event.node, ast.Name)
        ):
            continue
        if not (_drains(program, event.node) or _takes_from(program, event.node)):
            continue
        origin = replay.trace.lineage(event)[-1]
        if origin.moment < replay.trace.complete_from:
            continue  # The log may have lost a later binding, to a new object with the same id.
        is_lesson = "[]" in program.document.lines[event.line - 1].partition("#")[2]
        if (
            (first := drained.get(origin))
            and not is_lesson
            and not _is_within(program, event.node, first.node)
        ):
            variant = "file" if event.value.kind in ("TextIOWrapper", "reader", "DictReader") else ""
            facts = {"first_line": Line(first.line)}
            yield replay.shows(
                program.mistake(
                    "seen-used-up-iterator", Label.LOGIC_ERROR, event.node, None, variant, **facts
                )
            )
            return
        if _drains(program, event.node):
            drained[origin] = event


def _is_read_again(program: Program, binding: ast.AST) -> bool:
    """Whether the variable is read twice, or by code that may run twice for the one binding."""
    scopes = program.scopes
    variable = scopes.variable.get(binding)
    reads = [
        read
        for read in (variable.reads if variable else ())
        if getattr(scopes.parent[read], "attr", "") not in ("close", "write")
    ]
    places = {
        (scopes.frame_of(node), *loops_around(scopes, scopes.statement_of(node)))
        for node in (binding, *reads)
    }
    return len(reads) > 1 or len(places) > 1


def _iterators(program: Program) -> Iterator[tuple[ast.AST, ast.expr]]:
    """Yield each target that is given an iterator, with the expression that makes it."""
    opened = program.scopes.opened_by
    makers = {*_MAKERS, *(node.name for node in program.nodes(ast.FunctionDef) if opened[node].is_generator)}
    for node in program.nodes(ast.Assign, ast.withitem):
        match node:
            case ast.Assign([target], value) | ast.withitem(value, ast.Name() as target):
                if isinstance(value, ast.GeneratorExp) or called(value) in makers:
                    yield target, value


def _drains(program: Program, node: ast.Name) -> bool:
    """Whether the code around a name goes through its iterator to the very end."""
    match parent := program.parent[node]:
        case ast.For(iter=items):
            return items is node and not can_leave(*parent.body)
        case ast.comprehension(iter=items):
            whole = program.parent[parent]
            is_lazy = (
                isinstance(whole, ast.GeneratorExp)
                and called(program.parent[whole]) not in _DRAINING_FUNCTIONS
            )
            return items is node and not is_lazy
        case ast.Attribute(_, "read" | "readlines"):
            return getattr(program.parent[parent], "args", None) == []
    return called(parent) in _DRAINING_FUNCTIONS and getattr(parent, "args", ())[:1] == [node]


def _takes_from(program: Program, node: ast.Name) -> bool:
    parent = program.parent[node]
    return getattr(parent, "iter", None) is node or getattr(parent, "attr", "") == "readline"


def _is_within(program: Program, node: ast.AST, first: ast.AST) -> bool:
    """Whether a read is in the body of the loop that goes through the iterator, which isn't done yet."""
    return node is not first and program.parent[first] in program.scopes.ancestors(node)
