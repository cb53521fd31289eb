"""Whether a condition may have made sure that a fault can't happen."""

import ast
from collections.abc import Sequence

from causeline.source.inference.faults import Fault
from causeline.source.inference.libraries.data import Aspect, Data, Groups, Items, Labels, Row, Thing, data_of
from causeline.source.inference.values import Value
from causeline.source.queries import is_call_of, is_callee
from causeline.source.scopes import Scopes

_ABOUT_COLUMNS = ("missing-column", "lost-column")
_ABOUT_VALUES = ("text-column", "column-has-gaps", "date-format", "fractions-as-classes", "column-method")


def may_be_guarded(fault: Fault, operands: Sequence[Value]) -> bool:
    """Whether the program has looked at that aspect of the operands which the fault rests on."""
    aspects = {Aspect.COLUMNS if fault.rule in _ABOUT_COLUMNS else Aspect.SHAPE}
    # Lengths that can't be counted differ because rows with gaps were dropped.
    if fault.rule in _ABOUT_VALUES or (fault.rule, fault.variant) == ("lengths-differ", "uncounted"):
        aspects.add(Aspect.VALUES)
    return any(aspects & data.inspection for data in filter(None, map(data_behind, operands)))


def note_use(scopes: Scopes, node: ast.AST, operands: Sequence[Value], result: Value) -> None:
    """Note that an operation draws something from its operands' values, which a later test may ask about."""
    found = list(filter(None, map(data_behind, operands)))
    if not found or isinstance(result.data, Items | Labels):
        return
    is_last_step = not (
        is_callee(scopes, node) or isinstance(scopes.parent[node], ast.Attribute | ast.Subscript)
    )
    # An attribute such as `hasnans` is an answer, while `loc` or a method only leads to one.
    kept = None if isinstance(result.data, Thing | Row) and is_last_step else data_behind(result)
    for data in found:
        is_followed = kept and kept.inspection is data.inspection
        if not is_followed and Aspect.VALUES not in data.inspection and not _is_dropped(scopes, node):
            data.inspection.add(Aspect.VALUES)


def _is_dropped(scopes: Scopes, node: ast.AST) -> bool:
    """Whether a value is at most shown, so that it can decide nothing."""
    statement = scopes.statement_of(node)
    if not isinstance(statement, ast.Expr):
        return False
    is_shown = statement.value is node or is_call_of(statement.value, "print", "display")
    choices = ast.IfExp | ast.BoolOp | ast.comprehension | ast.NamedExpr
    return is_shown and not any(isinstance(each, choices) for each in scopes.ancestors(node))


def data_behind(value: Value) -> Data | None:
    """Return the data that a value is, or is a method, a row or the groups of."""
    if isinstance(value.data, Thing) and value.data.receiver:
        return data_behind(value.data.receiver)
    return value.data.table if isinstance(value.data, Groups | Row) else data_of(value)
