"""The position that `find()` gives is used as if it were True or False."""

import ast
from collections.abc import Iterator

from causeline.core import Label, Mistake
from causeline.source.program import Program
from causeline.source.queries import called_method, is_test

# Their `find` gives an element or None.
_SEARCHING_LIBRARIES = frozenset({"bs4", "xml", "lxml", "pymongo", "selenium", "requests_html", "gettext"})


def check(program: Program) -> Iterator[Mistake]:
    for call in program.nodes(ast.Call):
        if called_method(call) not in ("find", "rfind") or not call.args or call.keywords:
            continue
        assert isinstance(call.func, ast.Attribute)
        if not _is_text(program, call.func.value):
            continue
        if use := next((each for each in _uses(program, call) if _is_taken_for_truth(program, each)), None):
            facts = {
                "call": program.code(call),
                "text": program.code(call.func.value),
                "part": program.code(call.args[0]),
            }
            yield program.mistake("find-as-condition", Label.LOGIC_ERROR, use, **facts)


def _is_text(program: Program, node: ast.expr) -> bool:
    values = program.flow.values_of(node)
    if values and all(value.kind is str or value.marks for value in values):
        return True
    has_other_finds = any(
        str(getattr(program.parent[alias], "module", None) or alias.name).partition(".")[0]
        in _SEARCHING_LIBRARIES
        for alias in program.nodes(ast.alias)
    )
    is_unknown = all(value.kind is None for value in values)
    return is_unknown and not has_other_finds and "find" not in program.scopes.own_attributes


def _uses(program: Program, call: ast.Call) -> list[ast.expr]:
    """Return the call, or the reads of the variable that holds nothing but its result."""
    match program.parent[call]:
        case ast.Assign([ast.Name() as target]) if variable := program.scopes.variable.get(target):
            return list(variable.reads) if len(variable.bindings) == 1 else []
    return [call]


def _is_taken_for_truth(program: Program, node: ast.expr) -> bool:
    match program.parent[node]:
        case ast.Compare(comparators=[ast.Constant(bool())]):
            return True
        case ast.comprehension(ifs=tests):
            return node in tests
    return is_test(program.scopes, node)
