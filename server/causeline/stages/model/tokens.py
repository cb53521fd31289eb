"""Turns a statement into the model's input words.

Names are replaced by their roles, and carry their kind and whether they have a value. The words follow the
tree, operator first, which needs no brackets and is the same under every version of Python.
"""

import ast
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from types import ModuleType

from causeline.source.external_names import BUILTIN_NAMES, METHOD_NAMES
from causeline.source.inference import Flow
from causeline.source.queries import has_a_result
from causeline.source.scopes import Function, Scope, Variable, bound_name

_BINDING_WORDS: dict[type, str] = {ast.FunctionDef: "function", ast.alias: "import"}
_MOST_NUMBERED = 12
_ROWS = (ast.stmt, ast.ExceptHandler, ast.match_case)
_OPERATORS = (ast.operator, ast.unaryop, ast.cmpop)
_TESTS = (ast.Compare, ast.If, ast.While, ast.UnaryOp)
_UNSPOKEN = (ast.Expr, ast.arguments, ast.FormattedValue, ast.withitem, ast.BinOp, ast.UnaryOp, ast.Compare)


@dataclass
class TokenWriter:
    flow: Flow
    numbers: dict[Variable, int] = field(default_factory=dict)
    texts: dict[str, str] = field(default_factory=dict)
    called: dict[Variable, bool] = field(default_factory=dict)

    def spell(self, root: ast.AST) -> Iterator[str]:
        pending = [root]
        while pending:
            node = pending.pop()
            yield from self._own_words(node)
            yield from self._marks(node)
            pending.extend(reversed(_parts(node)))

    def _own_words(self, node: ast.AST) -> Iterator[str]:
        match node:
            case ast.Name() | ast.arg():
                yield self._role(node)
            case ast.Constant(str(text)) if len(text) > 1 and not text.isdigit():
                yield self._text_word(text)
            case ast.Constant():
                yield _constant_word(node.value)
            case ast.Attribute():
                yield self._attribute_word(node)
            case ast.keyword():
                yield f"keyword {node.arg}"
            case ast.Call() | ast.List() | ast.Tuple():
                parts = node.args if isinstance(node, ast.Call) else node.elts
                yield f"{type(node).__name__} of {min(len(parts), 4)}"
            case ast.Slice():
                yield (
                    "slice"
                    + " from" * bool(node.lower)
                    + " to" * bool(node.upper)
                    + " step" * bool(node.step)
                )
            case ast.FunctionDef():
                yield from ("def", self._role(node), _ending_word(node))
            case ast.alias():
                yield self._role(node)
            case _ if not isinstance(node, _UNSPOKEN):
                yield type(node).__name__.lstrip("_")

    def _attribute_word(self, node: ast.Attribute) -> str:
        if node.attr in self.flow.scopes.own_attributes:
            return "dot own"
        is_imported = self.flow.external.libraries or self.flow.value_of(node.value).kind is ModuleType
        return f"dot {node.attr}" if node.attr in METHOD_NAMES or is_imported else "dot unknown"

    def _text_word(self, text: str) -> str:
        """Return the word for a string: whether it was written before, which says more than its content."""
        earlier = self.texts.get(text.casefold())
        self.texts.setdefault(text.casefold(), text)
        return "text" if earlier is None else "same text" if earlier == text else "similar text"

    def _role(self, node: ast.AST) -> str:
        scopes = self.flow.scopes
        variable = scopes.variable.get(node)
        if variable is None:
            name = getattr(node, "id", "")
            if name in BUILTIN_NAMES:
                return name
            return "outside" if self.flow.external.may_define(name) else "undefined"
        first = variable.bindings[0]
        if first is scopes.scope_of[node].frame.node:
            return "itself"
        if isinstance(first, ast.arg):
            position = list(variable.scope.variables).index(variable.name)
            role = f"parameter {min(position, 4)}"
        else:
            number = self.numbers.setdefault(variable, len(self.numbers) % _MOST_NUMBERED)
            role = f"{_BINDING_WORDS.get(type(first), 'variable')} {number}"
        is_shadow = variable.name in BUILTIN_NAMES and self._is_called(variable)
        return f"shadow {variable.name}" if is_shadow else role

    def _is_called(self, variable: Variable) -> bool:
        parents = self.flow.scopes.parent
        is_defined = isinstance(variable.bindings[0], Function | ast.alias)
        if variable not in self.called:
            self.called[variable] = any(
                getattr(parents[read], "func", None) is read for read in variable.reads
            )
        return not is_defined and self.called[variable]

    def _marks(self, node: ast.AST) -> Iterator[str]:
        visits = self.flow.visits_of.get(node, ())
        if failed := next((visit for visit in visits if visit.error), None):
            yield "caught" if failed.is_caught else f"fails {failed.label}"
        elif any(visit.value.may_be_unset for visit in visits):
            yield "maybe unset"
        is_variable = node in self.flow.scopes.variable and not bound_name(node)
        is_own_call = isinstance(node, ast.Call) and node.func in self.flow.scopes.variable
        value = self.flow.value_of(node)
        if (is_variable or is_own_call) and value.kind and not value.definition:
            yield f"is {value.kind.__name__}"
        variable = self.flow.scopes.variable.get(node)
        if variable and isinstance(node, ast.Name) and not variable.reads and node.id != "_":
            yield "never read"
        if isinstance(node, ast.Subscript) and not isinstance(node.slice, ast.Slice):
            yield from self._index_marks(node)

    def _index_marks(self, node: ast.Subscript) -> Iterator[str]:
        """Yield words on an index: which loop counts it, and whether the collection was tested first."""
        scopes = self.flow.scopes
        owner, index = (scopes.variable.get(_first_name(part)) for part in (node.value, node.slice))
        around = [
            outer for outer in scopes.ancestors(node) if scopes.scope_of[outer] is scopes.scope_of[node]
        ]
        for loop in around:
            if isinstance(loop, ast.For) and index and scopes.variable.get(loop.target) is index:
                is_over_owner = any(scopes.variable.get(part) is owner for part in ast.walk(loop.iter))
                yield ("counts" if isinstance(loop.iter, ast.Call) else "item of") + (
                    " it" if is_over_owner else " other"
                )
        if owner and self._first_tests.get((owner, scopes.scope_of[node]), math.inf) <= node.lineno:
            yield "tested before"

    @cached_property
    def _first_tests(self) -> dict[tuple[Variable, Scope], int]:
        """The line on which each variable is first tested in each scope."""
        scopes, lines = self.flow.scopes, dict[tuple[Variable, Scope], int]()
        for variable in set(scopes.variable.values()):
            for read in variable.reads:
                if isinstance(test := scopes.parent[read], _TESTS):
                    place = variable, scopes.scope_of[test]
                    lines[place] = min(read.lineno, lines.get(place, read.lineno))
        return lines


def opens_row(node: object) -> bool:
    return isinstance(node, _ROWS)


def _first_name(node: ast.AST) -> ast.AST:
    return next((part for part in ast.walk(node) if isinstance(part, ast.Name)), node)


def _parts(node: ast.AST) -> list[ast.AST]:
    parts = [
        part
        for part in ast.iter_child_nodes(node)
        if not opens_row(part) and not isinstance(part, ast.expr_context)
    ]
    return sorted(parts, key=lambda part: not isinstance(part, _OPERATORS))


def _constant_word(value: object) -> str:
    if isinstance(value, str):
        return "digits" if value.isdigit() else "character" if value else "empty text"
    if isinstance(value, int) and not isinstance(value, bool):
        return str(value) if value < 3 else "number"
    return str(value) if value is None or isinstance(value, bool) else type(value).__name__


def _ending_word(function: ast.FunctionDef) -> str:
    if not has_a_result(function):
        return "never returns"
    return "always returns" if _ends_in_return(function.body) else "sometimes returns"


def _ends_in_return(block: list[ast.stmt]) -> bool:
    last = block[-1] if block else None
    if isinstance(last, ast.If):
        return _ends_in_return(last.body) and _ends_in_return(last.orelse)
    return isinstance(last, ast.Return | ast.Raise)
