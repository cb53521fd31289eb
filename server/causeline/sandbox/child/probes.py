"""Rewrites a program's tree so that it reports each value that it reads, binds, changes or returns.

Every node keeps its place in the text, so tracebacks stay as they were.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import Any

SEE, ENTER, LEAVE = "__causeline_see__", "__causeline_enter__", "__causeline_leave__"

# A role, then a line, column, end line and end column.
Probe = tuple[str, int, int, int, int]

_SEEN = (ast.Name, ast.Call, ast.Subscript, ast.Attribute, ast.BinOp, ast.UnaryOp, ast.Compare, ast.BoolOp)
_MADE = (
    ast.List,
    ast.Tuple,
    ast.Dict,
    ast.Set,
    ast.ListComp,
    ast.DictComp,
    ast.SetComp,
    ast.GeneratorExp,
    ast.JoinedStr,
    ast.IfExp,
)
_LEAVES = (ast.Name, ast.Constant, ast.expr_context, ast.operator, ast.cmpop)
_VALUES, _LOAD = _SEEN + _MADE, ast.Load()
_LEFT_ALONE = ("annotation", "returns", "pattern", "format_spec", "decorator_list", "type_params")


class Prober:
    def __init__(self) -> None:
        self.probes: list[Probe] = []
        self.may_yield = True
        self.offset = 0  # how many lines of the joined text come before the file at hand

    def rewrite(self, node: Any) -> Any:
        if isinstance(node, _LEAVES) or type(node).__name__ == "TypeAlias":
            return node
        before = list(self._on_entry(node)) if isinstance(node, ast.stmt) else []
        after = list(self._afterwards(node)) if isinstance(node, ast.stmt) else []
        is_function = _is_function(node)
        inner = ast.walk(node) if is_function and self.may_yield else ()
        is_generator = any(isinstance(each, (ast.Yield, ast.YieldFrom)) for each in inner)
        for name in node._fields:
            if name in _LEFT_ALONE or not (value := getattr(node, name, None)) or name == "ctx":
                continue
            if isinstance(value, list):
                setattr(node, name, [new for each in value for new in self._rewritten(node, name, each)])
            elif isinstance(value, ast.AST):
                setattr(node, name, self._rewritten(node, name, value)[0])
        if before or is_function:
            kept = int(is_function and ast.get_docstring(node) is not None)
            node.body[kept:kept] = before
            if isinstance(node, ast.FunctionDef) and not is_generator:
                self._frame(node, kept)
        if isinstance(node, ast.Return):
            node.value = self._see("returned", node, node.value or ast.Constant(None))
        return [node, *after] if after else node

    def _rewritten(self, parent: ast.AST, field: str, node: Any) -> list[Any]:
        if not isinstance(node, ast.AST):
            return [node]
        new = self.rewrite(node)
        if isinstance(new, list):
            return new
        is_value = isinstance(node, _VALUES) and isinstance(getattr(node, "ctx", _LOAD), ast.Load)
        is_literal = isinstance(node, ast.Constant) and not isinstance(parent, (ast.Expr, ast.JoinedStr))
        # `super()` works only when called by that name, and slices stand only directly in an index.
        is_method = field == "func" and (
            isinstance(node, ast.Attribute) or getattr(node, "id", "") == "super"
        )
        has_slice = isinstance(node, ast.Tuple) and any(isinstance(part, ast.Slice) for part in node.elts)
        return [
            self._see("read", node, new) if (is_value or is_literal) and not (is_method or has_slice) else new
        ]

    def _on_entry(self, node: Any) -> Iterator[ast.stmt]:
        if _is_function(node):
            for parameter in (*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs):
                yield self._report("bound", parameter, parameter.arg)
        targets = [node.target] if isinstance(node, ast.For) else []
        if isinstance(node, ast.With):
            targets = [item.optional_vars for item in node.items if item.optional_vars]
        for name in (name for target in targets for name in _stored_names(target)):
            yield self._report("bound", name, name.id)

    def _afterwards(self, node: Any) -> Iterator[ast.stmt]:
        if not isinstance(node, (ast.Assign, ast.AugAssign, ast.AnnAssign, ast.Delete, ast.Expr)):
            return
        targets = [node.target] if hasattr(node, "target") else getattr(node, "targets", [])
        if getattr(node, "value", node) is None:
            return
        bound = [name for target in targets for name in _stored_names(target)]
        owners = [
            part.value
            for target in targets
            for part in _parts(target)
            if isinstance(part, (ast.Subscript, ast.Attribute))
        ]
        # Only the outermost call is sure to have been made.
        call = getattr(node, "value", None)
        if isinstance(call, ast.Call) and isinstance(call.func, ast.Attribute):
            owners.append(call.func.value)
        for owner in map(_root, owners):
            if isinstance(owner, ast.Name) and all(owner.id != name.id for name in bound):
                yield self._report("changed", owner, owner.id)
        for name in bound:
            yield self._report("bound", name, name.id)

    def _frame(self, function: ast.FunctionDef, kept: int) -> None:
        ending = ast.Expr(self._see("returned", function, ast.Constant(None)))
        body = [*function.body[kept:], _placed(ending, function.body[-1])]
        enter, leave = (_placed(ast.Expr(_call(name)), function.body[-1]) for name in (ENTER, LEAVE))
        function.body[kept:] = [enter, ast.copy_location(ast.Try(body, [], [], [leave]), function.body[-1])]

    def _report(self, role: str, place: Any, name: str) -> ast.stmt:
        return ast.Expr(self._see(role, place, ast.Name(name, _LOAD)), **_position(place))

    def _see(self, role: str, place: Any, value: ast.expr) -> Any:
        first, last = place.lineno + self.offset, place.end_lineno + self.offset
        self.probes.append((role, first, place.col_offset, last, place.end_col_offset))
        where = _position(place)
        if not hasattr(value, "lineno"):
            vars(value).update(where)
        number = ast.Constant(len(self.probes) - 1, **where)
        return ast.Call(ast.Name(SEE, _LOAD, **where), [number, value], [], **where)


def _position(node: Any) -> dict[str, Any]:
    return {
        "lineno": node.lineno,
        "col_offset": node.col_offset,
        "end_lineno": node.end_lineno,
        "end_col_offset": node.end_col_offset,
    }


def _is_function(node: ast.AST) -> bool:
    return isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef))


def _call(name: str) -> ast.Call:
    return ast.Call(ast.Name(name, _LOAD), [], [])


def _placed(node: Any, place: ast.AST) -> Any:
    return ast.fix_missing_locations(ast.copy_location(node, place))


def _parts(target: ast.AST) -> list[ast.AST]:
    if isinstance(target, (ast.Tuple, ast.List)):
        return [part for element in target.elts for part in _parts(element)]
    return _parts(target.value) if isinstance(target, ast.Starred) else [target]


def _stored_names(target: ast.AST) -> list[ast.Name]:
    return [part for part in _parts(target) if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store)]


def _root(node: ast.AST) -> ast.AST:
    return _root(node.value) if isinstance(node, (ast.Subscript, ast.Attribute)) else node
