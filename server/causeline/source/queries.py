"""Questions about where control can go in a block of statements."""

import ast
from collections.abc import Iterator

from causeline.source.scopes import Function, Scopes, walk_frame

Loop = ast.For | ast.While


def can_leave(*statements: ast.AST) -> bool:
    """Whether anything in them could end the enclosing loop or function early."""
    leavers = ast.Break | ast.Return | ast.Raise | ast.Assert | ast.Yield | ast.YieldFrom | ast.Await
    return any(isinstance(node, leavers) or is_exit(node) for node in walk_frame(*statements))


def block_of(scopes: Scopes, statement: ast.AST) -> list[ast.stmt]:
    """The statements that stand in one block with this one."""
    blocks = (value for _, value in ast.iter_fields(scopes.parent[statement]) if isinstance(value, list))
    return next(block for block in blocks if statement in block)


def statements_after(scopes: Scopes, node: ast.AST, outer: ast.AST) -> Iterator[ast.AST]:
    """The statements that follow a node in its own and each enclosing block, up to the end of `outer`."""
    for statement in (node, *scopes.ancestors(node)):
        if statement is outer:
            return
        if isinstance(statement, ast.stmt):
            block = block_of(scopes, statement)
            yield from block[block.index(statement) + 1 :]


def is_test(scopes: Scopes, node: ast.AST) -> bool:
    """Whether only the truth of this expression matters."""
    parent = scopes.parent[node]
    if isinstance(parent, ast.BoolOp):
        return is_test(scopes, parent)
    is_negated = isinstance(parent, ast.UnaryOp) and isinstance(parent.op, ast.Not)
    return is_negated or (isinstance(parent, ast.If | ast.While | ast.IfExp) and parent.test is node)


def is_guarded(scopes: Scopes, node: ast.AST, outer: ast.AST) -> bool:
    """Whether something inside `outer` decides if the node is reached, or catches its failure."""
    child = node
    for parent in scopes.ancestors(node):
        if parent is outer:
            return False
        if isinstance(parent, ast.Try | ast.Match | ast.Lambda | ast.FunctionDef):
            return True
        if isinstance(parent, ast.If | ast.IfExp | ast.While) and child is not parent.test:
            return True
        if isinstance(parent, ast.BoolOp) and child is not parent.values[0]:
            return True
        child = parent
    return False


def is_in_try(scopes: Scopes, node: ast.AST) -> bool:
    return any(isinstance(outer, ast.Try | ast.TryStar) for outer in scopes.ancestors(node))


def is_never_changed(scopes: Scopes, node: ast.AST) -> bool:
    """Whether it is a variable that only one line sets, and to a value that is written out."""
    variable = scopes.variable.get(node)
    match [scopes.parent[binding] for binding in variable.bindings] if variable else []:
        case [ast.Assign(value=ast.Constant())]:
            return True
    return False


def is_name(node: ast.AST, name: str) -> bool:
    return isinstance(node, ast.Name) and node.id == name


def mentions(node: ast.AST, name: str) -> bool:
    return any(is_name(part, name) for part in ast.walk(node))


def is_call_of(node: ast.AST, *names: str) -> bool:
    return isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in names


def called(node: ast.AST | None) -> str:
    """The last name of what a call calls, and nothing for any other node."""
    callee = node.func if isinstance(node, ast.Call) else None
    return getattr(callee, "attr", None) or getattr(callee, "id", "")


def is_exit(node: ast.AST) -> bool:
    match node:
        case ast.Call(func=ast.Attribute(value=ast.Name(id="sys" | "os"), attr="exit" | "_exit")):
            return True
    return is_call_of(node, "exit", "quit")


def is_unwritten(function: Function) -> bool:
    """Whether the body is still a placeholder."""
    return all(
        isinstance(statement, ast.Pass)
        or (isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant))
        for statement in function.body
    )


def has_a_result(function: Function) -> bool:
    """Whether any `return` of its own gives a value."""
    return any(isinstance(node, ast.Return) and node.value for node in walk_frame(*function.body))


def find_method(scopes: Scopes, definition: ast.ClassDef, name: str) -> ast.FunctionDef | None:
    """The class's plain method of that name, unless something else could stand in for it."""
    members = scopes.opened_by[definition].variables
    if name not in members or "__new__" in members or name in scopes.assigned_attributes:
        return None
    match members[name].bindings:
        case [ast.FunctionDef(decorator_list=[]) as method]:
            return method
    return None


def imported_modules(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    return ["." * node.level + (node.module or "")] if isinstance(node, ast.ImportFrom) else []


def called_name(node: ast.AST | None) -> str:
    """The function's or method's name, if this is a call or a statement that is just a call."""
    return called(node.value if isinstance(node, ast.Expr) else node)
