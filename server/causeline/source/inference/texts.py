"""How a text gets and keeps its traits: the case of its letters, and the newline of a line of a file."""

import ast
from collections.abc import Mapping, Sequence
from dataclasses import replace

from causeline.source.inference.values import UNKNOWN, VARIES, Contents, Mark, Trait, Value, item_of
from causeline.source.queries import called_method, is_call_of, literals_of
from causeline.source.scopes import Scopes

CASES = (Trait.LOWER, Trait.UPPER, Trait.TITLE, Trait.CAPITALIZE)
_CASE_GIVEN_BY: Mapping[str, Trait] = {"casefold": Trait.LOWER, **{case.name.lower(): case for case in CASES}}


def in_case(text: str, case: Trait) -> str:
    """Return the text as it is once it has one of the `CASES`."""
    return str(getattr(text, case.name.lower())())


def result_of(scopes: Scopes, call: ast.Call, operands: Sequence[Value], result: Value) -> Value | None:
    """Return a call's result with its traits, or None if it has none.

    `operands` are what stands before the dot, or else UNKNOWN, and then the arguments.
    """
    owner, *given = operands
    if is_call_of(call, "enumerate") and given and (line_end := item_of(given[0]).marked(Trait.LINE)):
        pair = Value(contents=Contents(UNKNOWN), marks=(Mark(Trait.FIELDS, line_end.node),))
        return Value(contents=Contents(pair))
    if is_call_of(call, "open") and call.func not in scopes.variable:
        return Value(marks=(Mark(Trait.FILE, call),))
    method = called_method(call)
    if method in _CASE_GIVEN_BY and not call.args and method not in scopes.own_attributes:
        kept = [mark for mark in owner.marks if mark.trait in (Trait.LINE, Trait.CHARACTER)]
        return replace(result, marks=(Mark(_CASE_GIVEN_BY[method], call), *kept))
    if not owner.marks:
        return None
    if owner.marked(Trait.FILE) and not call.args:
        line = Value(marks=(Mark(Trait.LINE, call),))
        return {"readline": line, "readlines": Value(contents=Contents(line))}.get(method)
    if method in ("strip", "lstrip", "rstrip"):
        return replace(result, marks=tuple(mark for mark in owner.marks if mark.trait in CASES))
    if method == "split":
        part = replace(item_of(result), marks=_case_of_parts(owner))
        separators = literals_of(scopes, call.args[0]) if call.args else []
        line_end = owner.marked(Trait.LINE) if separators and "\n" not in str(separators[0]) else None
        marks = (Mark(Trait.FIELDS, line_end.node),) if line_end else ()
        return replace(result, contents=Contents(part), marks=marks)
    return None


def part_of(node: ast.Subscript, collection: Value) -> Value:
    """Return what is known of an item or a slice of a value."""
    match node.slice:
        case ast.Slice() if collection.kind is str:
            return replace(collection, constant=VARIES, data=None, marks=_case_of_parts(collection))
        case ast.Slice():
            return UNKNOWN
        case ast.UnaryOp(ast.USub(), ast.Constant(1)) if collection.marked(Trait.FIELDS):
            return last_of(collection, item_of(collection))
    return item_of(collection)


def last_of(collection: Value, item: Value) -> Value:
    """Return what is known of a collection's last item, given what is known of each."""
    fields = collection.marked(Trait.FIELDS)
    # An item that has been replaced may have lost its newline.
    is_untouched = collection.contents and not collection.contents.was_changed
    return (
        replace(item, marks=(*item.marks, Mark(Trait.LINE, fields.node))) if fields and is_untouched else item
    )


def _case_of_parts(text: Value) -> tuple[Mark, ...]:
    return tuple(mark for mark in text.marks if mark.trait in (Trait.LOWER, Trait.UPPER))
