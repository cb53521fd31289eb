"""What running some code does besides giving a value. Whatever can't be seen into may change anything."""

import ast
from collections.abc import Iterable
from enum import IntEnum

from causeline.source.external_names import PLAIN_MODULES
from causeline.source.inference.builtin_calls import IN_PLACE_METHODS
from causeline.source.inference.values import Instance
from causeline.source.program import Program
from causeline.source.queries import (
    changes_an_object,
    find_method,
    imported_modules,
    is_call_of,
    is_exit,
    is_name,
)
from causeline.source.scopes import walk_frame

CONVERSIONS = frozenset({"int", "float", "str", "list", "tuple", "set", "sorted", "reversed", "round", "abs"})
PURE_FUNCTIONS = CONVERSIONS | {
    *("len", "sum", "min", "max", "any", "all", "pow", "divmod", "ord", "chr", "bin", "hex", "oct", "repr"),
    *("bool", "dict", "range", "enumerate", "zip", "map", "filter", "format", "isinstance", "type"),
}
# With the most values that each takes on a text: a window's `title("Game")` is another method.
TEXT_METHODS = {
    **dict.fromkeys(("upper", "lower", "title", "capitalize", "swapcase", "casefold", "splitlines"), 0),
    **dict.fromkeys(("isdigit", "isalpha", "isalnum", "isupper", "islower", "isspace", "isnumeric"), 0),
    **dict.fromkeys(("strip", "lstrip", "rstrip", "zfill", "removeprefix", "removesuffix"), 1),
    **dict.fromkeys(("split", "rsplit", "ljust", "rjust"), 2),
    **dict.fromkeys(("replace", "startswith", "endswith"), 3),
}
SET_METHODS = frozenset({"union", "intersection", "difference", "symmetric_difference"})
# Harmless on Python's own values, but a thread has a `join` too, and a web client a `get`.
_COMMON_METHODS = frozenset(
    {"join", "format", "count", "index", "find", "get", "keys", "values", "items", "copy"}
)
_SHARED_METHODS = _COMMON_METHODS | {"lower", "replace"}
_CHANGING_METHODS = IN_PLACE_METHODS | {"pop", "add", "discard", "update", "setdefault"}
_NewContainer = ast.List | ast.Dict | ast.Set | ast.ListComp | ast.DictComp | ast.SetComp | ast.BinOp
_Unseen = (
    ast.Global
    | ast.Nonlocal
    | ast.Yield
    | ast.YieldFrom
    | ast.Await
    | ast.Raise
    | ast.Assert
    | ast.Import
    | ast.With
)
_DEEPEST_CALL = 8


class Effect(IntEnum):
    NONE = 0
    PRINTS = 1
    ASKS = 2
    CHANGES = 3


def function_called(program: Program, call: ast.AST) -> ast.FunctionDef | None:
    """Return the student's own plain function or method that a call surely runs."""
    scopes = program.scopes
    match call:
        case ast.Call(ast.Name() as name) if name in scopes.variable:
            match scopes.variable[name].bindings:
                case [ast.FunctionDef(decorator_list=[]) as function]:
                    return function
        case ast.Call(ast.Attribute(ast.Name() as owner, method)) if scopes.classes:
            # A subclass may replace a method, so only one of its name will do.
            if scopes.member_counts[method] == 1:
                kind = _class_of(program, owner)
                return find_method(scopes, kind, method) if kind else None
    return None


def _class_of(program: Program, name: ast.Name) -> ast.ClassDef | None:
    if is_name(name, "self"):
        return next(program.scopes.enclosing(name, ast.ClassDef), None)
    value = program.flow.value_of(name)
    return value.definition if value.kind is Instance and isinstance(value.definition, ast.ClassDef) else None


class SideEffects:
    """The effects of a program's expressions and functions. Each function is looked through once."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._known: dict[ast.FunctionDef, Effect] = {}
        self._entered: list[ast.FunctionDef] = []

    def of(self, expression: ast.expr) -> Effect:
        parts = list(ast.walk(expression))
        return Effect.CHANGES if any(isinstance(each, ast.NamedExpr) for each in parts) else self._most(parts)

    def of_function(self, function: ast.FunctionDef) -> Effect:
        if function in self._entered or len(self._entered) > _DEEPEST_CALL:
            return Effect.NONE if function is self._entered[-1] else Effect.CHANGES
        if function not in self._known:
            self._entered.append(function)
            self._known[function] = self._most(walk_frame(*function.body))
            self._entered.pop()
        return self._known[function]

    def of_work(self, function: ast.FunctionDef) -> Effect:
        """Return the function's effect apart from the checks that refuse a value, by raising or exiting."""
        refusals = [node for node in walk_frame(*function.body) if _is_a_refusal(node)]
        if not refusals:
            return self.of_function(function)
        skipped = set(walk_frame(*refusals))
        self._entered.append(function)
        effect = self._most(node for node in walk_frame(*function.body) if node not in skipped)
        self._entered.pop()
        return effect

    def _most(self, nodes: Iterable[ast.AST]) -> Effect:
        most = Effect.NONE
        for node in nodes:
            if (most := max(most, self._of_node(node))) is Effect.CHANGES:
                break
        return most

    def _of_node(self, node: ast.AST) -> Effect:
        match node:
            case ast.Constant():
                return Effect.NONE
            case ast.Name(name):
                # An undefined name stops the program, which is the first thing to mend.
                is_defined = node in self._program.scopes.variable or self._program.external.may_define(name)
                return Effect.NONE if is_defined else Effect.CHANGES
            case ast.Call():
                return self._of_call(node)
            case ast.Subscript(owner) if changes_an_object(node):
                return Effect.NONE if self._is_made_here(owner) else Effect.CHANGES
            case ast.AugAssign(ast.Name() as name, _, value) if not self._is_made_here(name):
                is_a_list = isinstance(value, ast.List | ast.ListComp | ast.Tuple | ast.Set)
                return Effect.CHANGES if is_a_list else Effect.NONE
        return Effect.CHANGES if isinstance(node, _Unseen) or changes_an_object(node) else Effect.NONE

    def _of_call(self, call: ast.Call) -> Effect:
        if function := function_called(self._program, call):
            return self.of_function(function)
        scopes = self._program.scopes
        match call.func:
            case ast.Name("print" | "input" as name) if call.func not in scopes.variable:
                return Effect.PRINTS if name == "print" else Effect.ASKS
            case ast.Name(name) if name in PURE_FUNCTIONS and call.func not in scopes.variable:
                # These run a function that they are given.
                is_pure = name not in ("map", "filter") or not call.args or self._is_pure_name(call.args[0])
            case ast.Attribute(ast.Name("math")):
                is_pure = True
            case ast.Attribute(owner, method) if method not in scopes.own_attributes:
                is_pure = self._is_pure_method(call, owner, method)
            case _:
                is_pure = False
        return Effect.NONE if is_pure else Effect.CHANGES

    def _is_pure_name(self, node: ast.expr) -> bool:
        return isinstance(node, ast.Name) and node.id in PURE_FUNCTIONS

    def _is_pure_method(self, call: ast.Call, owner: ast.expr, method: str) -> bool:
        if method in _CHANGING_METHODS:
            return self._is_made_here(owner)
        if method not in TEXT_METHODS and method not in _COMMON_METHODS and method not in SET_METHODS:
            return False
        if self._program.flow.value_of(owner).kind in (str, list, tuple, dict, set) or _is_text(owner):
            return True
        if method in _SHARED_METHODS and not self._may_be_plain(owner, method):
            return False
        fits = len(call.args) <= TEXT_METHODS.get(method, len(call.args))
        return fits and not call.keywords and (method != "replace" or len(call.args) > 1)

    def _may_be_plain(self, owner: ast.expr, method: str) -> bool:
        """Whether a method that libraries have too may be taken for that of a text or a list."""
        imports = self._program.nodes(ast.Import, ast.ImportFrom)
        modules = {module.partition(".")[0] for node in imports for module in imported_modules(node)}
        if modules.issubset((*PLAIN_MODULES, "sys", "typing")):
            return True
        # The others are told apart by how many values they take, but a widget's `lower` takes none either.
        is_a_module = isinstance(owner, ast.Name) and owner.id in modules
        return (
            method not in _COMMON_METHODS
            and not is_a_module
            and (method != "lower" or "tkinter" not in modules)
        )

    def _is_made_here(self, node: ast.AST) -> bool:
        """Whether the node is a variable of the current function that only holds new containers."""
        scopes = self._program.scopes
        variable = scopes.variable.get(node)
        if not variable or not self._entered or variable.scope.node is not self._entered[-1]:
            return False
        statements = (scopes.parent[binding] for binding in variable.bindings)
        return all(isinstance(each, ast.AugAssign) or _makes_a_container(each) for each in statements)


def _is_text(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant | ast.JoinedStr)


def _makes_a_container(statement: ast.AST) -> bool:
    match statement:
        case ast.Assign([ast.Name()], value):
            return isinstance(value, _NewContainer) or is_call_of(value, "list", "dict", "set", "sorted")
    return False


def _is_a_refusal(node: ast.AST) -> bool:
    return isinstance(node, ast.Raise | ast.Assert) or is_exit(node)
