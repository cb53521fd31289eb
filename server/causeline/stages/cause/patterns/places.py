"""The parts of a failing operation, by the names that the tables use for them."""

import ast
from collections.abc import Iterator

from causeline.source.queries import called
from causeline.source.scopes import Scopes


def operations_in(statement: ast.AST) -> Iterator[ast.AST]:
    """Yield the expressions of a statement, without those in its indented block."""
    for child in ast.iter_child_nodes(statement):
        if not isinstance(child, ast.stmt | ast.ExceptHandler | ast.match_case):
            yield from (part for part in ast.walk(child) if isinstance(part, ast.expr))


def part_of(node: ast.AST, name: str) -> ast.AST | None:
    """Return a part such as the `owner`, which is what stands before the dot or the square brackets."""
    match name, node:
        case "code", _:
            return node
        case "callee" | "function", ast.Call(func):
            return func
        case "owner", ast.Attribute(owner) | ast.Subscript(owner) | ast.Call(ast.Attribute(owner)):
            return owner
        case "owner" | "index", ast.AugAssign(target) | ast.Assign([target]) | ast.Delete([target]):
            return part_of(target, name)
        case "index", ast.Subscript(_, index):
            return index
        case "left", ast.BinOp(left) | ast.Compare(left, [_]) | ast.AugAssign(left):
            return left
        case "right", ast.BinOp(right=it) | ast.Compare(comparators=[it]) | ast.AugAssign(value=it):
            return it
        case "right", ast.UnaryOp(operand=it) | ast.Assign(value=it):
            return it
        case "first", ast.Call(args=[it, *_]):
            return it
        case "second", ast.Call(args=[_, it, *_]):
            return it
        case "last", ast.Call(args=[*_, it]):
            return it
        case "key", ast.Call(keywords=keywords):
            return next((each.value for each in keywords if each.arg == "key"), None)
    return None


def operands_of(scopes: Scopes, node: ast.AST) -> list[ast.AST]:
    """Return the expressions whose kind may have made the operation fail."""
    parent = scopes.parent.get(node)
    # Where a loop or `with` fails to start, newer Pythons point at its expression.
    is_header = node in (getattr(parent, "iter", None), getattr(parent, "context_expr", None))
    itself = [node] if is_header else []
    match node:
        case ast.For(iter=looped):
            return [looped]
        case ast.With(items):
            return [item.context_expr for item in items]
        case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
            return [each.iter for each in node.generators]
        case ast.Tuple(ctx=ast.Store()):
            return [parent.value] if isinstance(parent, ast.Assign) else []
        case ast.Call(_, args, keywords):
            given = [*args, *(each.value for each in keywords)]
            return [*itself, *(each.value if isinstance(each, ast.Starred) else each for each in given)]
        case ast.List(items) | ast.Tuple(items) | ast.Set(items) if not is_header:
            return [each.value if isinstance(each, ast.Starred) else each for each in items]
        case ast.Dict(keys) if not is_header:
            return [key for key in keys if key]
    parts = (part_of(node, name) for name in ("owner", "index", "left", "right"))
    return [*itself, *filter(None, parts)]


def formatted_in(scopes: Scopes, node: ast.AST) -> list[ast.AST]:
    """Return the values that the node puts into text by a format such as `.2f`."""
    # Before Python 3.12 an f-string's parts have the place of the whole.
    while isinstance(node, ast.Constant | ast.FormattedValue | ast.JoinedStr) and isinstance(
        scopes.parent[node], ast.JoinedStr | ast.FormattedValue
    ):
        node = scopes.parent[node]
    found: list[ast.AST] = []
    for part in operations_in(node) if isinstance(node, ast.stmt) else [node]:
        match part:
            case ast.JoinedStr(pieces):
                found += [p.value for p in pieces if isinstance(p, ast.FormattedValue) and p.format_spec]
            case ast.Call(ast.Name("format"), [given, _]):
                found.append(given)
            case ast.Call() if called(part) == "format":
                found += operands_of(scopes, part)
            case ast.BinOp(_, ast.Mod(), right):
                found += right.elts if isinstance(right, ast.Tuple) else [right]
    return found
