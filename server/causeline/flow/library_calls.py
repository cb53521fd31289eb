"""The kinds of number that the functions of `random` and `math` give."""

import ast
from collections.abc import Mapping

from causeline.flow.scopes import Scopes

_WHOLE = ("floor", "ceil", "trunc", "factorial", "gcd", "lcm", "isqrt", "comb", "perm")
_DECIMAL = (
    *("sqrt", "pow", "exp", "log", "log2", "log10", "fabs", "fmod", "fsum", "hypot", "dist"),
    *("sin", "cos", "tan", "asin", "acos", "atan", "atan2", "degrees", "radians"),
)
_KINDS: Mapping[tuple[str | None, str], type] = {
    **{("random", name): int for name in ("randint", "randrange")},
    **{("random", name): float for name in ("random", "uniform", "gauss")},
    **{("math", name): int for name in _WHOLE},
    **{("math", name): float for name in _DECIMAL},
}


def kind_given_by(scopes: Scopes, callee: ast.expr) -> type | None:
    name = callee.value if isinstance(callee, ast.Attribute) else callee
    variable = scopes.variable.get(name) if isinstance(name, ast.Name) else None
    if not variable or len(variable.bindings) > 1 or not isinstance(alias := variable.bindings[0], ast.alias):
        return None
    match scopes.parent[alias], callee:
        case ast.Import(), ast.Attribute(attr=function):
            return _KINDS.get((alias.name, function))
        case ast.ImportFrom(module=module, level=0), ast.Name():
            return _KINDS.get((module, alias.name))
    return None
