"""A value is worked out on a line of its own and dropped, as if that changed or returned something."""

import ast
from collections.abc import Iterator
from itertools import islice

from causeline.core import Fact, Label, Mistake
from causeline.source.cells import has_cells
from causeline.source.inference.libraries.data import Form, data_of
from causeline.source.program import Program
from causeline.source.queries import (
    called,
    called_method,
    called_name,
    calls_of,
    has_a_result,
    is_call_of,
    is_main_guard,
    loops_around,
    mentions,
    positional_parameters,
    variables_in,
)
from causeline.source.scopes import Function, Variable
from causeline.source.side_effects import (
    CONVERSIONS,
    PURE_FUNCTIONS,
    SET_METHODS,
    TEXT_METHODS,
    Effect,
    SideEffects,
    function_called,
)

_TABLE_METHODS = (
    *("dropna", "fillna", "drop", "drop_duplicates", "sort_values", "sort_index"),
    *("reset_index", "set_index", "astype", "ffill", "bfill"),
)
_Calculation = (
    ast.BinOp | ast.UnaryOp | ast.Subscript | ast.JoinedStr | ast.ListComp | ast.Compare | ast.IfExp
)

IS_GENERAL = True

_Found = tuple[str, dict[str, Fact]] | None


def check(program: Program) -> Iterator[Mistake]:
    effects = SideEffects(program)
    for statement in program.nodes(ast.Expr):
        value = statement.value
        if isinstance(value, ast.Constant) or is_call_of(value, "print"):
            continue
        found = _of_call(program, value, effects) if isinstance(value, ast.Call) else None
        if found := found or _of_expression(program, statement, effects):
            variant, facts = found
            yield program.mistake("discarded-result", Label.LOGIC_ERROR, value, None, variant, **facts)


def _may_be_a_trial(program: Program, node: ast.expr) -> bool:
    """Whether the value may be worked out only to see whether that fails."""
    if called_method(node) in TEXT_METHODS:
        return False
    is_conversion = is_call_of(node, "int", "float") or called_method(node) == "astype"
    if is_conversion and any(visit.context.handlers for visit in program.flow.visits_of.get(node, ())):
        return True
    for outer in program.scopes.ancestors(node):
        if isinstance(outer, ast.With) and not all(
            is_call_of(item.context_expr, "open") for item in outer.items
        ):
            return True
        if isinstance(outer, ast.Try | ast.TryStar) and (len(outer.body) <= 2 or is_conversion):
            return True
    return False


def _of_own_call(program: Program, call: ast.Call, function: ast.FunctionDef, effects: SideEffects) -> _Found:
    effect = effects.of(call) if has_a_result(function) else Effect.CHANGES
    if effect is Effect.CHANGES or _may_be_a_trial(program, call):
        return None
    if effect is Effect.NONE:
        is_missed = _is_missed(program, call) or _is_never_shown(program, function)
        return ("own", {"method": function.name}) if is_missed else None
    # One that prints may be called just for that, unless it returns a new version of what is shown next.
    for given, parameter in zip(call.args, positional_parameters(function), strict=False):
        variable = program.scopes.variable.get(given) if isinstance(call.func, ast.Name) else None
        if (
            variable
            and _is_updated_and_returned(program, parameter)
            and _is_shown_next(program, call, variable)
        ):
            return "new-value", {"method": function.name, "name": variable.name}
    return None


def _is_never_shown(program: Program, function: ast.FunctionDef) -> bool:
    """Whether a script that prints other things drops the function's result at every call."""
    calls = (
        call for call in calls_of(program.scopes, function) if program.scopes.frame_of(call) is not function
    )
    if has_cells(program) or not all(isinstance(program.parent[call], ast.Expr) for call in calls):
        return False
    return any(called_name(statement) == "print" for statement in program.tree.body)


def _is_updated_and_returned(program: Program, parameter: ast.arg) -> bool:
    variable = program.scopes.variable[parameter]
    steps = (program.parent[binding] for binding in variable.bindings[1:])
    is_updated = any(
        step in program.liveness.updates and not loops_around(program.scopes, step) for step in steps
    )
    for read in variable.reads:
        match program.scopes.statement_of(read):
            case ast.Return(ast.BinOp(left, ast.Add() | ast.Sub())) if left is read:
                return True
            case ast.Return(value) if value is read and is_updated:
                return True
    return False


def _is_shown_next(program: Program, call: ast.Call, variable: Variable) -> bool:
    reads = program.liveness.reads_after(call, variable)
    return any(
        called_name(program.scopes.statement_of(read)) == "print"
        for read in reads
        if read.lineno > call.lineno
    )


def _of_call(program: Program, call: ast.Call, effects: SideEffects) -> _Found:
    if call not in program.flow.visits_of:
        return None
    if function := function_called(program, call):
        return _of_own_call(program, call, function, effects)
    first: ast.expr = call
    while isinstance(first, ast.Call) and isinstance(first.func, ast.Attribute):
        first = first.func.value
    method = called(call)
    if first is not call and _is_table_method(program, call):
        variant = "table"
    elif first is not call and method in TEXT_METHODS and not method.startswith(("is", "starts", "ends")):
        variant = "text" if program.flow.value_of(first).kind is str else ""
    elif method in SET_METHODS and first is not call:
        variant = ""
    elif is_call_of(call, *CONVERSIONS) and call.args:
        first, variant = call.args[0], ""
    else:
        return None
    if not isinstance(first, ast.Name | ast.Attribute | ast.Subscript) or _may_be_a_trial(program, call):
        return None
    if _is_among_try_outs(program, call, first, is_table=variant == "table"):
        return None
    if variant != "table" and effects.of(call) is not Effect.NONE:
        return None
    # `list(numbers)` may be there to run a generator.
    if method in ("list", "tuple", "set") and program.flow.value_of(first).kind not in (
        list,
        tuple,
        str,
        set,
    ):
        return None
    if (data := data_of(program.flow.value_of(first))) and data.form is Form.COLUMN and variant == "table":
        variant = "column"
    return variant, {"name": program.code(first), "method": method}


def _is_among_try_outs(program: Program, call: ast.Call, first: ast.expr, *, is_table: bool) -> bool:
    """Whether a notebook's next line only tries another call on the same value.

    For a table that must be the same method, as `head()` after `dropna()` looks for the change.
    """
    body, statement = program.tree.body, program.parent[call]
    if not has_cells(program) or not isinstance(statement, ast.Expr) or statement not in body[:-1]:
        return False
    match body[body.index(statement) + 1]:
        # The last value of a cell may have been made a tuple, as it is shown.
        case ast.Expr(ast.Call() as other) | ast.Expr(ast.Tuple([ast.Call() as other])):
            is_same_value = ast.unparse(other).startswith(f"{ast.unparse(first)}.")
            return is_same_value and (not is_table or called(other) == called(call))
    return False


def _is_table_method(program: Program, call: ast.Call) -> bool:
    method = called_method(call)
    if "pandas" not in program.external.libraries or method not in _TABLE_METHODS:
        return False
    is_own_method = any(function.name == method for function in program.nodes(ast.FunctionDef))
    is_in_place = any(keyword.arg in ("inplace", None) for keyword in call.keywords)
    owner = getattr(call.func, "value", None)
    is_part = isinstance(owner, ast.Subscript | ast.Attribute) and data_of(program.flow.value_of(owner))
    return bool(isinstance(owner, ast.Name) or is_part) and not is_own_method and not is_in_place


def _of_expression(program: Program, statement: ast.Expr, effects: SideEffects) -> _Found:
    value, function = statement.value, program.scopes.frame_of(statement)
    if not isinstance(value, _Calculation | ast.Call | ast.Name | ast.Attribute) or function_called(
        program, value
    ):
        return None
    is_an_ending = isinstance(function, Function) and program.liveness.is_last(statement)
    if isinstance(value, ast.Name | ast.Attribute | ast.Subscript) and not (
        is_an_ending or _is_a_slice(value)
    ):
        return None
    # A library may give an operator an effect, as in `first >> second`.
    if program.external.libraries and program.flow.value_of(value).kind is None:
        return None
    if effects.of(value) is not Effect.NONE or _may_be_a_trial(program, value):
        return None
    if is_an_ending and isinstance(function, Function):
        return "ending", {"function": function.name}
    return ("expression", {}) if _is_missed(program, value) else None


def _is_a_slice(node: ast.expr) -> bool:
    return isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Slice)


def _is_missed(program: Program, value: ast.expr) -> bool:
    """Whether the program goes on as if the value had counted. At the top level, it may just be a try-out."""
    statement = program.parent[value]
    holder = program.parent[statement]
    if program.scopes.frame_of(value) is not program.tree:
        return True
    if has_cells(program) or is_call_of(value, "len", "type"):
        return False
    if holder is not program.tree and not is_main_guard(holder):
        return True
    for variable in variables_in(program.scopes, value):
        if variable.definitions or isinstance(variable.bindings[0], ast.alias):
            continue
        if mentions(program.scopes.statement_of(variable.bindings[0]), "input"):
            return True
        reads = islice(program.liveness.reads_after(statement, variable), 1)
        if any(_does_something(program.scopes.statement_of(read), value) for read in reads):
            return True
    return False


def _does_something(statement: ast.AST, dropped: ast.expr) -> bool:
    """Whether a statement is more than another try-out like the dropped value."""
    if isinstance(statement, ast.Expr):
        return called_name(statement) not in ("", called(dropped), *PURE_FUNCTIONS)
    return not isinstance(statement, ast.Assign)
