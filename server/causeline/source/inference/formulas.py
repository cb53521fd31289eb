"""Reads a program's tests as the formulas of `claims`. What isn't understood may be true or false."""

import ast
import math
from functools import cached_property
from itertools import pairwise

from causeline.source.external_names import METHOD_NAMES
from causeline.source.inference.claims import Atom, Formula, Junction, Negation, Subject
from causeline.source.inference.operators import OPERATORS
from causeline.source.inference.values import VARIES
from causeline.source.queries import called, called_method, is_call_of, only_value
from causeline.source.scopes import Scopes

_MIRRORED = {ast.Lt: ast.Gt, ast.LtE: ast.GtE, ast.Gt: ast.Lt, ast.GtE: ast.LtE}
_PURE_FUNCTIONS = frozenset(
    {"len", "int", "float", "str", "abs", "ord", "round", "type", "isinstance", "sum", "min", "max"}
)
_PURE_METHODS = frozenset(
    {"lower", "upper", "title", "capitalize", "strip", "count", "startswith", "endswith"}
    | {"isdigit", "isalpha", "isalnum", "isupper", "islower", "isspace", "isnumeric"}
)
# Beyond this, floats can't tell a number from its neighbours.
_LARGEST = 2**50


def _is_pure_builtin(scopes: Scopes, call: ast.Call) -> bool:
    if isinstance(call.func, ast.Name):
        return call.func.id in _PURE_FUNCTIONS and call.func not in scopes.variable
    return called_method(call) in _PURE_METHODS and called_method(call) not in scopes.own_attributes


def _is_a_formula(scopes: Scopes, definition: ast.AST) -> bool:
    """Whether the definition is a function that only returns an expression, which changes nothing."""
    match definition:
        case ast.FunctionDef(body=[ast.Return(ast.expr() as result)], decorator_list=[]):
            parts = list(ast.walk(result))
            names = (scopes.variable.get(part) for part in parts if isinstance(part, ast.Name))
            calls = (part for part in parts if isinstance(part, ast.Call))
            is_closed = all(each.scope.parent for each in names if each)
            return is_closed and all(_is_pure_builtin(scopes, call) for call in calls)
    return False


def written_value(scopes: Scopes, node: ast.AST) -> object:
    """Return the number or text that is written out, or that a name in capitals stands for. Else VARIES."""
    match node:
        case ast.Constant(str() as text):
            return text
        case ast.Constant(int() | float() as number) if abs(number) < _LARGEST:
            return number
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as number)) if number < _LARGEST:
            return -number
        # A single capital is a quantity, as in mathematics.
        case ast.Name(name) if name.isupper() and len(name) > 1:
            given = only_value(scopes, node)
            if given and not isinstance(given, ast.Name):
                return written_value(scopes, given)
    return VARIES


class Formulas:
    """The formula of each test of one program. Equal expressions in one function share a subject."""

    def __init__(self, scopes: Scopes) -> None:
        self._scopes = scopes
        self._formulas: dict[ast.expr, Formula] = {}
        self._subjects: dict[object, Subject] = {}

    def of(self, test: ast.expr) -> Formula:
        if test not in self._formulas:
            self._formulas[test] = self._read(test)
        return self._formulas[test]

    def is_pure(self, call: ast.Call) -> bool:
        """Whether the call changes nothing, and gives the same result for the same values."""
        return called(call) in self._pure_names or _is_pure_builtin(self._scopes, call)

    @cached_property
    def _pure_names(self) -> set[str]:
        """The names that stand for nothing but such functions and methods of the student's."""
        scopes = self._scopes
        variables = [each for scope in scopes.opened_by.values() for each in scope.variables.values()]
        pure = {v for v in variables if all(_is_a_formula(scopes, binding) for binding in v.bindings)}
        others = {each.name for each in variables if each not in pure}
        return {each.name for each in pure} - others - METHOD_NAMES - scopes.assigned_attributes

    def _read(self, test: ast.expr) -> Formula:
        match test:
            case ast.BoolOp(op, parts):
                return Junction(isinstance(op, ast.And), tuple(map(self.of, parts)))
            case ast.UnaryOp(ast.Not(), part):
                return Negation(self.of(part))
            case ast.Compare(first, ops, rest):
                links = zip(ops, pairwise([first, *rest]), strict=True)
                return Junction(
                    True, tuple(self._comparison(left, type(op), right) for op, (left, right) in links)
                )
            case ast.BinOp(op=ast.Mod()):
                return Negation(self._against_constant(test, ast.Eq, 0))
        return Atom(self._subject("truth", test))

    def _comparison(self, left: ast.expr, op: type[ast.cmpop], right: ast.expr) -> Formula:
        if op in (ast.NotEq, ast.NotIn, ast.IsNot):
            opposite = {ast.NotEq: ast.Eq, ast.NotIn: ast.In}.get(op, ast.Is)
            return Negation(self._comparison(left, opposite, right))
        first, second = (written_value(self._scopes, side) for side in (left, right))
        if op is ast.In and isinstance(right, ast.List | ast.Tuple | ast.Set) and right.elts:
            return Junction(False, tuple(self._comparison(left, ast.Eq, item) for item in right.elts))
        if op in (ast.In, ast.Is) or (first is not VARIES and second is not VARIES):
            return Atom(self._subject(op.__name__, left, right))
        if second is not VARIES:
            return self._against_constant(left, op, second)
        if first is not VARIES:
            return self._against_constant(right, _MIRRORED.get(op, op), first)
        return self._order(left, op, right)

    def _against_constant(self, node: ast.expr, op: type[ast.cmpop], constant: object) -> Atom:
        compare = OPERATORS[op]
        match node:
            case ast.BinOp(number, ast.Mod(), ast.Constant(int(divisor))) if (
                divisor > 1 and op is ast.Eq and isinstance(constant, int)
            ):
                subject = self._subject("remainders", number)
                subject.divisors.add(divisor)
                return Atom(subject, lambda value: value % divisor == constant)
        subject = self._subject("value", node)
        subject.constants.add(constant)
        if not isinstance(constant, str) and self._is_a_length(node):
            subject.limits = 0, math.inf
        return Atom(subject, lambda value: compare(value, constant))

    def _order(self, left: ast.expr, op: type[ast.cmpop], right: ast.expr) -> Atom:
        """Return a comparison of two unknown values, as one of their difference with 0."""
        first, second = self._key(left, []), self._key(right, [])
        if ("order", self._scopes.frame_of(left), second, first) in self._subjects:
            left, op, right = right, _MIRRORED.get(op, op), left
        subject = self._subject("order", left, right)
        subject.constants.add(0)
        subject.limits = (0, 0) if first == second else (-1, 1)
        return Atom(subject, lambda difference: OPERATORS[op](difference, 0))

    def _subject(self, aspect: str, *nodes: ast.expr) -> Subject:
        names: list[ast.Name] = []
        key = (aspect, self._scopes.frame_of(nodes[0]), *(self._key(node, names) for node in nodes))
        if key not in self._subjects:
            variables = frozenset(filter(None, map(self._scopes.variable.get, names)))
            is_stable = (
                aspect in ("value", "remainders")
                and isinstance(nodes[0], ast.Name)
                and any(not variable.is_set_from_inside for variable in variables)
            )
            self._subjects[key] = Subject(variables, is_stable)
        return self._subjects[key]

    def _key(self, node: ast.AST, names: list[ast.Name]) -> object:
        """Return a key that expressions share only if they give equal values, and collect their names."""
        match node:
            case ast.Name():
                names.append(node)
                return self._scopes.variable.get(node, node.id)
            case ast.Constant():
                return repr(node.value), None
            case ast.Attribute():
                return self._key(node.value, names), node.attr
            case ast.Call() if not self.is_pure(node) or node.keywords:
                return node
            case ast.Call() | ast.Subscript() | ast.BinOp() | ast.UnaryOp() | ast.Tuple() | ast.List():
                return type(node), *(self._key(part, names) for part in ast.iter_child_nodes(node))
        return type(node) if isinstance(node, ast.operator | ast.unaryop | ast.expr_context) else node

    def _is_a_length(self, node: ast.expr) -> bool:
        given = only_value(self._scopes, node) or node
        return isinstance(given, ast.Call) and is_call_of(given, "len") and self.is_pure(given)
