"""Which reads of a variable can see the value that one binding gives it, judged from the text alone."""

import ast

from causeline.source.scopes import Scopes


def reads_reached(scopes: Scopes, binding: ast.AST) -> list[ast.Name]:
    """The reads below the binding until the variable is surely replaced, and those of a loop around it."""
    variable = scopes.variable.get(binding)
    if variable is None:
        return []
    updates = [node for node in variable.bindings if isinstance(scopes.parent[node], ast.AugAssign)]
    is_update = set(updates).__contains__
    reads = [*variable.reads, *(node for node in updates if isinstance(node, ast.Name))]
    statement = scopes.statement_of(binding)
    if len(variable.bindings) == len(updates) + 1 or scopes.scope_of[binding] is not variable.scope:
        return reads
    start = (
        _start(binding)
        if isinstance(statement, ast.For | ast.While | ast.If | ast.FunctionDef)
        else _end(statement)
    )
    around = set(scopes.ancestors(binding))
    replacements = (
        scopes.statement_of(other)
        for other in variable.bindings
        if not is_update(other) and _start(other) > start
    )
    ends = (_header_end(other) for other in replacements if scopes.parent.get(other) in around)
    end = _end(statement) if isinstance(statement, ast.For) else min(ends, default=(10**9, 0))
    loop = next((outer for outer in scopes.ancestors(statement) if isinstance(outer, ast.While)), None)
    return [
        read
        for read in reads
        if start <= _start(read) <= end
        or scopes.scope_of[read].frame is not variable.scope.frame
        or (
            loop is not None
            and _start(loop) <= _start(read) < _start(statement)
            and not isinstance(statement, ast.For)
        )
    ]


def literals_of(scopes: Scopes, node: ast.AST) -> list[str | int | float]:
    """The constant that a node stands for, or the constants or keys in the collection that it stands for."""
    match node:
        case ast.Constant(str() | int() | float() as value) if not isinstance(value, bool):
            return [value]
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as number)):
            return [-number]
        case ast.List(elements) | ast.Tuple(elements) | ast.Set(elements):
            return [
                value
                for element in elements
                if not isinstance(element, ast.Name)
                for value in literals_of(scopes, element)
            ]
        case ast.Dict(keys):
            return [
                key.value
                for key in keys
                if isinstance(key, ast.Constant) and isinstance(key.value, str | int)
            ]
        case ast.Call(ast.Attribute(owner, "keys")):
            return literals_of(scopes, owner)
    given = only_value(scopes, node)
    return literals_of(scopes, given) if given and not isinstance(given, ast.Name | ast.Call) else []


def only_value(scopes: Scopes, node: ast.AST) -> ast.expr | None:
    """The expression behind a variable that is assigned just once."""
    variable = scopes.variable.get(node)
    if (
        variable
        and len(variable.bindings) == 1
        and isinstance(parent := scopes.parent[variable.bindings[0]], ast.Assign)
    ):
        return parent.value
    return None


def calls_of(scopes: Scopes, function: ast.AST) -> list[ast.Call]:
    """The calls of a `def`, or of a lambda that is given a name."""
    parent = scopes.parent.get(function)
    is_named_lambda = isinstance(function, ast.Lambda) and isinstance(parent, ast.Assign)
    variable = scopes.variable.get(
        parent.targets[0] if is_named_lambda and isinstance(parent, ast.Assign) else function
    )
    uses = ((read, scopes.parent[read]) for read in (variable.reads if variable else ()))
    return [call for read, call in uses if isinstance(call, ast.Call) and call.func is read]


def _start(node: ast.AST) -> tuple[int, int]:
    return getattr(node, "lineno", 0), getattr(node, "col_offset", 0)


def _end(node: ast.AST) -> tuple[int, int]:
    return getattr(node, "end_lineno", 0), getattr(node, "end_col_offset", 0)


def _header_end(statement: ast.AST) -> tuple[int, int]:
    return _end(statement.iter if isinstance(statement, ast.For) else statement)
