"""Rebuilds another Python's syntax tree from our own classes of node, keeping every position."""

import ast
from typing import Any

_LITERALS: dict[str, Any] = {
    "int": lambda text: int(text, 16),
    "float": float,
    "complex": complex,
    "bytes": bytes.fromhex,
    "ellipsis": lambda _: ...,
}


class Set(ast.expr):
    """An expression that our Python lacks, such as a template string. Only its parts are known.

    It is no `ast.Set`, so no rule takes it for one. It has that name so that `ast.unparse` can write it.
    """

    _fields = ("elts",)
    elts: list[ast.expr]


def rebuilt(plain: Any) -> Any:
    """Return the tree for what `sandbox.child.compiler.plain` made of one."""
    if isinstance(plain, list):
        return list(map(rebuilt, plain))
    if not isinstance(plain, dict):
        return plain
    if "literal" in plain:
        return _LITERALS[plain["literal"]](plain["text"])
    fields = {name: rebuilt(value) for name, value in plain["fields"].items()}
    kind: type[ast.AST] | None = getattr(ast, plain["node"], None)
    node = _made(kind or ast.AST, **fields)
    if plain["family"] == "expr" and not (kind and _can_be_written(node)):
        return _unknown(node, *_expressions_in(fields.values()))
    if plain["family"] == "stmt" and not kind:
        # As in `type Pair = ...`, which gives a name a value without working anything out.
        names = [each for each in fields.values() if isinstance(getattr(each, "ctx", None), ast.Store)]
        fields |= {"targets": names, "value": _unknown(fields.get("value") or node), "type_comment": None}
        return _made(ast.Assign if names else ast.Expr, **fields)
    fill_gap(node)
    return node


def fill_gap(node: ast.AST) -> None:
    """Give `{**each for ...}` the key and value that all other comprehensions of a dictionary have."""
    if isinstance(node, ast.DictComp) and not node.value:
        node.key, node.value = _unknown(node.key, node.key), _unknown(node.key)


def _made(node_class: type[ast.AST], /, **fields: object) -> Any:
    # Not by the constructor, which warns of fields that are missing or unknown to it.
    node = node_class.__new__(node_class)
    vars(node).update({name: [] for name in ("type_params",) if name in node_class._fields} | fields)
    return node


def _unknown(place: ast.AST, *parts: ast.expr) -> ast.expr:
    position = {name: getattr(place, name) for name in ast.expr._attributes}
    node: ast.expr = _made(Set, elts=list(parts), **position)
    return node


def _expressions_in(values: Any) -> list[ast.expr]:
    parts = (part for value in values for part in (value if isinstance(value, list) else [value]))
    return [part for part in parts if isinstance(part, ast.expr)]


def _can_be_written(node: ast.AST) -> bool:
    """Before Python 3.12, `ast.unparse` fails on a backslash between an f-string's braces."""
    try:
        return not isinstance(node, ast.JoinedStr) or bool(ast.unparse(node))
    except ValueError:
        return False
