"""The None of a function without a result, or of a method such as `sort()`, is shown, tested or returned."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from causeline.core import Certainty, Label, Line, Mistake
from causeline.source.dead_stores import can_see_every_read, dead_stores
from causeline.source.inference.builtin_calls import IN_PLACE_METHODS
from causeline.source.liveness import Store
from causeline.source.program import Program
from causeline.source.queries import (
    Loop,
    called_method,
    called_name,
    calls_of,
    has_a_result,
    is_call_of,
    is_callee,
    is_exit,
    is_name,
    is_stored,
    is_unwritten,
    mentions,
    parameters_of,
    variables_in,
)
from causeline.source.result_uses import Need, own_calls, use_of
from causeline.source.scopes import Function, Variable, walk_frame
from causeline.source.side_effects import Effect, SideEffects, function_called
from causeline.stages.rules.functions import prints_in

_REORDERING = ("sort", "reverse")
_PROMISE = re.compile(r"(\w+ and )?returns? (?!none|nothing|to )")


def check(program: Program) -> Iterator[Mistake]:
    effects = SideEffects(program)
    calls = own_calls(program)
    lost: dict[ast.AST, list[Store]] = defaultdict(list)
    for store in dead_stores(program):
        lost[store.variable.scope.node].append(store)
    for function in program.nodes(ast.FunctionDef):
        if mistake := _of_function(program, function, calls.get(function, ()), effects, lost[function]):
            yield mistake
    for call in program.nodes(ast.Call):
        if not isinstance(program.parent[call], ast.Expr) and (
            mistake := _of_print(program, call) or _of_method(program, call)
        ):
            yield mistake


def _of_function(
    program: Program,
    function: ast.FunctionDef,
    calls: Sequence[ast.Call],
    effects: SideEffects,
    lost: Sequence[Store],
) -> Mistake | None:
    if function.decorator_list or is_unwritten(function) or has_a_result(function):
        return None
    last = function.body[-1]
    if isinstance(last, ast.Raise) or program.scopes.opened_by[function].is_generator:
        return None
    effect = effects.of_function(function)
    least = Need.RETURNED if effect is Effect.NONE else Need.TESTED
    for call in calls:
        use = use_of(program, call)
        # A crash is reported by `none-as-value`.
        if use and least <= use.need < Need.CALCULATED and not _ends_in_dropped_call(program, function):
            prints = prints_in(function)
            return program.mistake(
                "no-result",
                Label.LOGIC_ERROR,
                use.node,
                call if prints else last,
                "prints" if prints else "",
                function=function.name,
                value=program.code(use.node),
                call=program.code(call),
            )
    if effect is Effect.PRINTS and called_name(last) == "print" and _promises_a_result(function):
        is_a_value = any(variables_in(program.scopes, last))
        if is_a_value and not any(use_of(program, call) for call in calls):
            return program.mistake(
                "no-result",
                Label.LOGIC_ERROR,
                last,
                None,
                "promised",
                function=function.name,
                def_line=Line(function.lineno),
            )
    is_idle = effect is Effect.NONE or (
        _ends_with_an_answer(program, function, lost) and effects.of_work(function) is Effect.NONE
    )
    if is_idle and not any(use_of(program, call) for call in calls):
        return _does_nothing(program, function, calls, lost)
    return None


def _ends_in_dropped_call(program: Program, function: ast.FunctionDef) -> bool:
    last = function.body[-1]
    callee = function_called(program, last.value) if isinstance(last, ast.Expr) else None
    return callee is not None and has_a_result(callee)


def _does_nothing(
    program: Program, function: ast.FunctionDef, calls: Sequence[ast.Call], lost: Sequence[Store]
) -> Mistake | None:
    """Return the mistake if a function without any effect only fills variables of its own."""
    values = (
        node.value for node in walk_frame(*function.body) if isinstance(node, ast.Assign | ast.AugAssign)
    )
    is_finished = _ends_with_an_answer(program, function, lost)
    is_calculating = is_finished or any(variables_in(program.scopes, value) for value in values)
    if not is_calculating or not parameters_of(function.args) or not can_see_every_read(program):
        return None
    # Those are reported by `lost-assignment`.
    if any(_is_meant_elsewhere(program, store) for store in lost):
        return None
    if any(isinstance(node, ast.Pass | Function) for node in walk_frame(*function.body)):
        return None
    mistake = program.mistake(
        "no-result", Label.LOGIC_ERROR, function, None, "does-nothing", function=function.name
    )
    # One that nothing calls may still be being written.
    return mistake if calls or is_finished else replace(mistake, certainty=Certainty.POSSIBLE)


def _ends_with_an_answer(program: Program, function: ast.FunctionDef, lost: Sequence[Store]) -> bool:
    """Whether all the parameters are used, and the last statement completes a value that nothing reads."""
    variables, last = program.scopes.opened_by[function].variables, function.body[-1]
    if not all(variables[each.arg].reads for each in parameters_of(function.args) if each.arg != "self"):
        return False
    # Work that is timed, or given to a thread, may be there only to take time.
    own = program.scopes.variable.get(function)
    if "timeit" in program.scopes.words or (
        own and not all(is_callee(program.scopes, read) for read in own.reads)
    ):
        return False
    if isinstance(last, Loop):
        parts = list(walk_frame(*last.body))
        changed = {program.scopes.variable.get(part) for part in parts if _is_changed(program, part)}
        is_a_check = any(isinstance(part, ast.Raise | ast.Assert) or is_exit(part) for part in parts)
        return not is_a_check and any(_is_built_by(program, each, last) for each in changed if each)
    # One formula may be followed by more, but a value for each case is usually the answer.
    is_complete = isinstance(last, ast.If) and bool(last.orelse)
    return is_complete and any(store.statement.lineno > last.lineno for store in lost)


def _is_built_by(program: Program, variable: Variable, loop: Loop) -> bool:
    """Whether a variable that the loop changes is started above it, and is not just the loop's counter."""
    start = program.parent[variable.bindings[0]]
    if not isinstance(start, ast.Assign) or program.parent[start] is not program.parent[loop]:
        return False
    # `+=` on another name for a list changes that list.
    is_extended = any(isinstance(program.parent[each], ast.AugAssign) for each in variable.bindings)
    if is_extended and isinstance(start.value, ast.Name | ast.Subscript | ast.Attribute):
        return False
    return not (isinstance(loop, ast.While) and mentions(loop.test, variable.name))


def _is_changed(program: Program, node: ast.AST) -> bool:
    """Whether the node is a variable that is assigned, or whose list is added to or has an item assigned."""
    while isinstance(parent := program.parent.get(node), ast.Subscript) and parent.value is node:
        node = parent
    return is_stored(node) or (isinstance(parent, ast.Attribute) and parent.attr in IN_PLACE_METHODS)


def _is_meant_elsewhere(program: Program, store: Store) -> bool:
    """Whether the variable is a parameter, or is named like an attribute or an outer variable."""
    outer = store.variable.scope.parent
    name = store.variable.name
    is_a_parameter = isinstance(store.variable.bindings[0], ast.arg)
    return is_a_parameter or name in program.scopes.own_attributes or bool(outer and outer.find(name))


def _promises_a_result(function: ast.FunctionDef) -> bool:
    match function.returns:
        case ast.Name("int" | "float" | "str" | "bool" | "list" | "dict" | "tuple") | ast.Subscript(
            ast.Name("list" | "dict" | "tuple")
        ):
            return True
    docstring = (ast.get_docstring(function) or "").lower()
    return bool(_PROMISE.match(docstring)) and "print" not in docstring


def _of_print(program: Program, call: ast.Call) -> Mistake | None:
    is_built_in = is_call_of(call, "print") and call.func not in program.scopes.variable
    use = use_of(program, call) if is_built_in else None
    if not use or use.node is call or use.need not in (Need.SHOWN, Need.TESTED):
        return None
    return program.mistake(
        "no-result", Label.LOGIC_ERROR, use.node, call, "print", value=program.code(use.node)
    )


def _of_method(program: Program, call: ast.Call) -> Mistake | None:
    method = called_method(call)
    if not isinstance(call.func, ast.Attribute) or (method not in IN_PLACE_METHODS and method != "shuffle"):
        return None
    owner = call.func.value
    if method == "shuffle":
        if not is_name(owner, "random") or not call.args:
            return None
        owner = call.args[0]
    elif program.flow.value_of(owner).kind is not list and (
        program.external.libraries or method in program.scopes.own_attributes or _is_imported(program, owner)
    ):
        return None
    use = use_of(program, call)
    if not use or use.need is Need.CALCULATED:
        return None
    # `return items.append(x)` is a common way to end a function that has no result.
    if use.need is Need.RETURNED and use.node is call and method not in (*_REORDERING, "shuffle"):
        function = program.scopes.frame_of(call)
        uses = (use_of(program, each) for each in calls_of(program.scopes, function))
        if not any(uses):
            return None
    return program.mistake(
        "no-result",
        Label.LOGIC_ERROR,
        use.node,
        call,
        "in-place",
        method=method,
        owner=program.code(owner),
        value=program.code(use.node),
        call=program.code(call),
    )


def _is_imported(program: Program, owner: ast.expr) -> bool:
    variable = program.scopes.variable.get(owner)
    return variable is not None and isinstance(variable.bindings[0], ast.alias)
