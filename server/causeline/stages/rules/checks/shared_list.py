"""One list or dictionary stands where several were meant, and a change to one shows in the others.

Each way of sharing has a function that finds its places, and one that looks for the harm in a run.
"""

import ast
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from causeline.core import Fact, Label, Line, Mistake, Term
from causeline.sandbox import Role
from causeline.sandbox.trace import Event, Trace
from causeline.source.program import Program
from causeline.source.queries import (
    called,
    called_method,
    is_call_of,
    is_guarded,
    is_name,
    loops_around,
    positional_parameters,
)
from causeline.source.scopes import Variable
from causeline.stages.rules.changes import COLLECTIONS, Changes, differs, is_changed
from causeline.stages.rules.runs import Runs

_NEW = ast.List | ast.Dict | ast.Set | ast.ListComp | ast.DictComp | ast.SetComp
_MEANT_FOR_ALL = re.compile(
    r"cache|memo|regist|shared|instances|alias|(^|_)(all|ref|same)(_|$)", re.IGNORECASE
)

# How long before its argument the list in `items.append(item)` may have been read.
_OWNER_MOMENTS = 4

IS_GENERAL = True


def check_runs(program: Program, runs: Runs) -> Iterator[Mistake]:
    ways: Sequence[tuple[Iterator[ast.expr], Callable[[Program, Changes, ast.expr], Mistake | None]]] = (
        (_repeated_items(program), _one_for_every_item),
        (_items_added_in_loops(program), _one_added_again),
        (_defaults(program), _one_for_every_call),
        (_class_attributes(program), _one_for_every_object),
        (_second_names(program), _one_with_two_names),
    )
    if not runs.rehearsed:
        return
    places = [(node, harm) for nodes, harm in ways for node in nodes]
    # A default is worked out by its `def`, but matters only where the function runs.
    reached = (program.scopes.statement_of(node) for node, _ in places)
    if replay := runs.replay_reaching(reached):
        changes = Changes(replay.trace, has_failed_a_test=bool(replay.run.outcome.failed_check))
        yield from map(replay.shows, filter(None, (harm(program, changes, node) for node, harm in places)))


def _found(program: Program, variant: str, cause: ast.AST, change: Event, **facts: Fact) -> Mistake:
    statement = program.scopes.statement_of(change.node)
    kind = Term(f"shared.{change.value.kind if change.value.kind in COLLECTIONS else 'object'}")
    return program.mistake(
        "shared-list",
        Label.LOGIC_ERROR,
        statement,
        cause,
        variant,
        kind=kind,
        maker=program.code(cause),
        **facts,
    )


def _is_new_collection(node: ast.AST) -> bool:
    is_repeated = isinstance(node, ast.BinOp) and _is_new_collection(node.left)
    return isinstance(node, _NEW) or is_repeated or is_call_of(node, *COLLECTIONS)


def _may_be_collection(program: Program, node: ast.AST) -> bool:
    if not isinstance(node, ast.Name):
        return _is_new_collection(node)
    return node in program.scopes.variable and program.flow.value_of(node).kind in (None, list, dict, set)


def _is_ever_changed(program: Program, variable: Variable) -> bool:
    """Whether the code changes the variable's object, or hands it to a function or a method that might."""
    scopes = program.scopes
    is_extended = any(isinstance(scopes.parent[node], ast.AugAssign) for node in variable.bindings)
    callees = (getattr(scopes.parent[read], "func", None) for read in variable.reads)
    return (
        any(is_changed(scopes, read) for read in variable.reads)
        or any(callee in scopes.variable for callee in callees)
        or (
            is_extended
            and any(
                _is_new_collection(getattr(scopes.parent[node], "value", node)) for node in variable.bindings
            )
        )
    )


# Rows


def _repeated_items(program: Program) -> Iterator[ast.expr]:
    """Yield the `row` of `[row] * n`, `[row for ...]` and `dict.fromkeys(keys, row)`."""
    for node in program.nodes(ast.BinOp, ast.ListComp, ast.DictComp, ast.Call):
        match node:
            case ast.BinOp(ast.List([item]), ast.Mult()) | ast.BinOp(_, ast.Mult(), ast.List([item])):
                pass
            case ast.Call(ast.Attribute(_, "fromkeys"), [_, item]):
                pass
            case ast.ListComp(ast.Name() as item) | ast.DictComp(_, ast.Name() as item):
                if program.scopes.variable.get(item) in program.scopes.bound_within(node):
                    continue
            case _:
                continue
        if _may_be_collection(program, item):
            yield item


def _one_for_every_item(program: Program, changes: Changes, item: ast.expr) -> Mistake | None:
    maker = program.parent[item]
    maker = program.parent[maker] if isinstance(maker, ast.List) else maker
    for whole in changes.trace.history(maker)[:3]:
        row = changes.trace.value_of(item, whole) or next(iter(changes.trace.history(item)), None)
        if not row or row.value.kind not in COLLECTIONS or (whole.value.length or 0) < 2:
            continue
        for change in changes.to(row)[:1]:
            if (
                changes.has_failed_a_test
                or changes.reads_after(change)
                or any(each.moment > change.moment for each in changes.reads_after(whole))
            ):
                return _found(program, "", maker, change)
    return None


# Appends


def _items_added_in_loops(program: Program) -> Iterator[ast.expr]:
    """Yield the `item` of `items.append(item)` or `items[key] = item`, where no pass makes a new one."""
    for node in program.nodes(ast.Call, ast.Assign):
        match node:
            case ast.Call(ast.Attribute(_, "append"), [ast.Name() as item]):
                pass
            case ast.Assign([ast.Subscript()], ast.Name() as item):
                pass
            case _:
                continue
        variable = program.scopes.variable.get(item)
        if not variable or program.flow.value_of(item).kind in (int, float, str, bool, tuple):
            continue
        values = [getattr(program.parent[binding], "value", None) for binding in variable.bindings]
        is_given = any(isinstance(binding, ast.arg) for binding in variable.bindings)
        if any(
            value and (_is_new_collection(value) or _makes_an_object(program, value)) for value in values
        ) or (is_given and _is_ever_changed(program, variable)):
            loops = loops_around(program.scopes, node)
            if (
                not loops
                or variable not in program.scopes.bound_within(loops[0])
                or _is_only_extended(program, variable, loops[0])
            ):
                yield item


def _makes_an_object(program: Program, value: ast.AST) -> bool:
    return any(called(value) == getattr(scope.node, "name", None) for scope in program.scopes.classes)


def _is_only_extended(program: Program, variable: Variable, loop: ast.AST) -> bool:
    inside = (node for node in variable.bindings if loop in program.scopes.ancestors(node))
    return all(isinstance(program.parent[node], ast.AugAssign) for node in inside)


def _one_added_again(program: Program, changes: Changes, item: ast.expr) -> Mistake | None:
    trace, addition = changes.trace, program.parent[item]
    is_append = isinstance(addition, ast.Call)
    target = addition.func if isinstance(addition, ast.Call) else getattr(addition, "targets", [item])[0]
    owner = getattr(target, "value", target)
    # The same variable may also be added by other lines, one after another.
    additions = [
        event
        for read in program.scopes.variable[item].reads
        if read is item or (is_append and program.code(program.parent[read]) == program.code(addition))
        for event in trace.history(read)
    ]
    for first, second in pairwise(sorted(additions, key=lambda event: event.moment)[:20]):
        is_object = (
            first.value.library == "__main__" and trace.lineage(first)[-1] is trace.lineage(second)[-1]
        )
        if first.identity != second.identity or not (first.value.kind in COLLECTIONS or is_object):
            continue
        owners = [each for each in trace.history(owner) if each.moment >= first.moment - _OWNER_MOMENTS]
        if second.node is not item or not owners or not changes.reads_after(owners[0]):
            continue
        if len({each.identity for each in owners[:2]}) > 1:
            continue  # Several lists may well hold one thing.
        later = changes.to(first)
        between = (
            each for each in later if each.moment < second.moment and is_name(each.node, program.code(item))
        )
        as_a_row = (each for each in later if program.code(each.node).startswith(f"{program.code(owner)}["))
        if change := next(between, None) or (next(as_a_row, None) if is_append and not is_object else None):
            return _found(
                program, "added", addition, change, name=program.code(item), owner=program.code(owner)
            )
    return None


# Calls


def _defaults(program: Program) -> Iterator[ast.expr]:
    for function in program.nodes(ast.FunctionDef):
        yield from filter(_is_new_collection, function.args.defaults)


def _one_for_every_call(program: Program, changes: Changes, default: ast.expr) -> Mistake | None:
    trace, function = changes.trace, next(program.scopes.enclosing(default, ast.FunctionDef))
    parameter = positional_parameters(function)[
        function.args.defaults.index(default) - len(function.args.defaults)
    ]
    made = trace.value_of(default)
    if (
        not made
        or not changes.to(made)
        or _is_kept_on_purpose(program, program.scopes.variable[parameter], made)
    ):
        return None
    given = [each for each in trace.history(parameter, Role.BOUND) if each.identity == made.identity]
    ends = (
        each for each in trace.events if given and each.role is Role.RETURNED and each.frame == given[0].frame
    )
    # The calls that a recursion makes belong to the first.
    first_end = next((each.moment for each in ends), None)
    again = next(
        (
            each
            for each in given
            if first_end and each.moment > first_end and not _was_passed(trace, each, function)
        ),
        None,
    )
    if not again:
        return None
    after = [again, *changes.reads_after(again), *changes.to(again)]
    if seen := next((each for each in after if differs(each, made)), None):
        facts = {"name": parameter.arg, "function": function.name, "value": seen.value.text}
        return _found(program, "default", default, changes.to(made)[0], **facts)
    return None


def _was_passed(trace: Trace, parameter: Event, function: ast.FunctionDef) -> bool:
    argument = trace.previous(parameter)
    return argument is not None and called(trace.scopes.parent[argument.node]) in (function.name, "")


def _is_kept_on_purpose(program: Program, variable: Variable, made: Event) -> bool:
    """Whether a default is a memo or a counter: it is never handed on, only looked into by key."""
    parents = [program.parent[read] for read in variable.reads]
    is_handed_on = any(
        isinstance(parent, ast.Return | ast.Assign | ast.Tuple | ast.For) or is_call_of(parent, "print")
        for parent in parents
    )
    is_looked_into = any(
        isinstance(parent, ast.Subscript) or getattr(parent, "attr", "") in ("get", "setdefault")
        for parent in parents
    )
    is_a_table = made.value.kind == "dict" or bool(made.value.length)
    return bool(_MEANT_FOR_ALL.search(variable.name)) or (is_a_table and is_looked_into and not is_handed_on)


# Objects


def _class_attributes(program: Program) -> Iterator[ast.expr]:
    """Yield the collections in class bodies that are never used through the class's own name."""
    for scope in program.scopes.classes:
        owners = {getattr(scope.node, "name", ""), "cls", "type(self)", "self.__class__"}
        for name, variable in scope.variables.items():
            value = getattr(program.parent[variable.bindings[0]], "value", None)
            if value and _is_new_collection(value) and not _MEANT_FOR_ALL.search(name):
                uses = (node for node in program.nodes(ast.Attribute) if node.attr == name)
                if not any(program.code(use.value) in owners for use in uses):
                    yield value


def _one_for_every_object(program: Program, changes: Changes, value: ast.expr) -> Mistake | None:
    trace = changes.trace
    if not (made := trace.value_of(value)):
        return None

    def holder(event: Event) -> int | None:
        found = trace.value_of(event.node.value, event) if isinstance(event.node, ast.Attribute) else None
        return found.identity if found and found.value.library == "__main__" else None

    for change in changes.to(made)[:1]:
        call = program.parent[program.parent[change.node]]
        is_registering = called_method(call) and any(
            is_name(each, "self") for each in getattr(call, "args", ())
        )
        later = (each for each in (*changes.reads_after(change), *changes.to(change)) if differs(each, made))
        other = next((each for each in later if holder(each) not in (None, holder(change))), None)
        if other and holder(change) and not is_registering and changes.reads_after(change):
            kind = next(program.scopes.enclosing(value, ast.ClassDef)).name
            facts = {"name": getattr(change.node, "attr", ""), "owner": kind, "value": other.value.text}
            return _found(program, "class", program.parent[value], change, **facts)
    return None


# Names


def _second_names(program: Program) -> Iterator[ast.expr]:
    """Yield the `b` of `b = a` or `a = b = []`, where `b` is given nothing else and either is changed."""
    scopes = program.scopes
    if any(is_call_of(call, "id") for call in program.nodes(ast.Call)):
        return  # A lesson on this very thing.
    for store in program.nodes(ast.Assign):
        first, second = _two_names(store)
        variables = [scopes.variable.get(first), scopes.variable.get(second)]
        if not (variables[0] and variables[1]) or not _may_be_collection(program, store.value):
            continue
        others = (scopes.parent[node] for node in variables[1].bindings if node is not second)
        compares = (scopes.parent[read] for read in variables[1].reads)
        is_deliberate = (
            _MEANT_FOR_ALL.search(variables[1].name)
            or any(not isinstance(other, ast.AugAssign) for other in others)
            or any(
                isinstance(each, ast.Compare) and isinstance(each.ops[0], ast.Is | ast.IsNot)
                for each in compares
            )
            or is_guarded(scopes, store, scopes.frame_of(store))
        )
        if not is_deliberate and any(_is_ever_changed(program, each) for each in filter(None, variables)):
            yield second


def _two_names(store: ast.Assign) -> tuple[ast.expr, ast.expr]:
    return (store.targets[0], store.targets[1]) if len(store.targets) > 1 else (store.value, store.targets[0])


def _one_with_two_names(program: Program, changes: Changes, second: ast.expr) -> Mistake | None:
    trace, scopes, store = changes.trace, program.scopes, program.parent[second]
    assert isinstance(store, ast.Assign)
    first = _two_names(store)[0]
    for bound in trace.history(second, Role.BOUND)[:3]:
        if bound.value.kind not in COLLECTIONS:
            continue
        new = {scopes.variable[second]}
        # The old name may be a parameter, and so stand for the caller's variable.
        old = {
            scopes.variable[first],
            *filter(None, (scopes.variable.get(each.node) for each in trace.lineage(bound))),
        } - new
        for change in changes.to(bound)[:5]:
            through = {
                scopes.variable.get(each.node)
                for each in trace.lineage(change)
                if each.role is not Role.CHANGED
            }
            others = old if scopes.variable.get(change.node) in new else new if through & old else set()
            later = [each for each in changes.reads_after(change) if differs(each, bound)]
            seen = next((each for each in later if scopes.variable.get(each.node) in others), None)
            # A name that is only ever changed is a short cut to the other.
            if seen and not all(is_changed(scopes, read) for read in scopes.variable[second].reads):
                facts = {"name": program.code(seen.node), "value": seen.value.text}
                variant = "copy" if first is store.value else "chained"
                names = {"first": program.code(first), "second": program.code(second)}
                return _found(program, variant, store, change, seen_line=Line(seen.line), **facts, **names)
    return None
