"""Taking out a failing statement and all that depends on it, so that the rest can show its errors."""

import ast
from collections.abc import Iterator, Sequence

from causeline.core import Document
from causeline.source.patches import Patch, apply_patches, keeping_lines
from causeline.source.program import Program
from causeline.source.queries import is_exit
from causeline.source.scopes import Function, Scopes, bound_name, walk_frame

_INPUT = "input"


def without(
    document: Document, lines: Sequence[int], spoilt_names: frozenset[str] = frozenset()
) -> str | None:
    """Return the source without the failing statement and its dependants, or None if no more would run.

    Every line keeps its number. `lines` lead to the failure, outermost first. Loops and functions go as a
    whole, except a `main()`.
    """
    if not (program := Program.of(document)):
        return None
    scopes = program.scopes
    script = list(_script(scopes, scopes.module.node))
    start = next((statement for line in lines for statement in script if _holds(statement, line)), None)
    if start is None:
        return None
    tainted, skipped = set(spoilt_names), []
    later = script[script.index(start) :]
    for statement in later:
        nodes = list(_reachable(scopes, statement))
        if statement is start or _mentioned(nodes) & tainted:
            skipped.append(statement)
            tainted |= _changed(scopes, nodes)
            if any(is_exit(node) for node in nodes) or any(
                isinstance(n, ast.Return) for n in walk_frame(statement)
            ):
                skipped += later[later.index(statement) + 1 :]
                break
    if len(skipped) == len(later):
        return None
    return apply_patches(program.source, (_blanking(program, statement) for statement in skipped))


def _blanking(program: Program, statement: ast.stmt) -> Patch:
    first_line = min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))
    start = program.offset(first_line, statement.col_offset)
    return keeping_lines(program.source, Patch(start, program.end(statement), "()"))


def _script(scopes: Scopes, owner: ast.AST) -> Iterator[ast.stmt]:
    """Yield the statements that run once each, in order, including those of a `main()`."""
    for statement in scopes.script if owner is scopes.tree else getattr(owner, "body", ()):
        match statement:
            case ast.If(test=ast.Compare(left=ast.Name(id="__name__"))):
                yield from _script(scopes, statement)
            case ast.Expr(ast.Call(callee, [], [])) if main := _called_once(scopes, callee):
                yield from _script(scopes, main)
            case ast.FunctionDef() if any(
                _is_main_call(scopes, read) for read in scopes.variable[statement].reads
            ):
                pass
            case _:
                yield statement


def _called_once(scopes: Scopes, callee: ast.expr) -> ast.FunctionDef | None:
    variable = scopes.variable.get(callee)
    function = (
        variable.bindings[0] if variable and len(variable.reads) == len(variable.bindings) == 1 else None
    )
    return function if isinstance(function, ast.FunctionDef) and not function.args.args else None


def _is_main_call(scopes: Scopes, read: ast.Name) -> bool:
    call = scopes.parent[read]
    is_bare = isinstance(call, ast.Call) and not call.args and isinstance(scopes.parent[call], ast.Expr)
    return is_bare and _called_once(scopes, read) is not None


def _holds(statement: ast.stmt, line: int) -> bool:
    return statement.lineno <= line <= (statement.end_lineno or 0)


def _reachable(scopes: Scopes, statement: ast.stmt) -> Iterator[ast.AST]:
    """Yield a statement's nodes, and those of the functions and classes that it names."""
    pending: list[ast.AST] = [statement]
    seen = set(pending)
    while pending:
        for node in ast.walk(pending.pop()):
            yield node
            variable = scopes.variable.get(node)
            for definition in variable.definitions if variable else ():
                if definition not in seen:
                    seen.add(definition)
                    pending.append(definition)


def _mentioned(nodes: Sequence[ast.AST]) -> set[str]:
    names = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}
    names |= {
        node.target.id
        for node in nodes
        if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name)
    }
    return names | {_INPUT} if any(getattr(node, "attr", None) == "stdin" for node in nodes) else names


def _changed(scopes: Scopes, nodes: Sequence[ast.AST]) -> set[str]:
    """Return the names whose values these nodes set or may alter. Reading input alters `input`."""
    changed = {name for node in nodes if (name := bound_name(node))} | (_mentioned(nodes) & {_INPUT})
    for node in nodes:
        match node:
            case ast.Subscript(owner, _, ast.Store() | ast.Del()) | ast.Attribute(owner, _, ast.Store()):
                altered = [owner]
            case ast.Expr(ast.Call(ast.Attribute(owner))):
                altered = [owner]
            case ast.Call(ast.Attribute(owner, "pop" | "popleft" | "fit" | "fit_transform" | "setdefault")):
                altered = [owner]
            case ast.Call(callee, arguments) if callee in scopes.variable:
                is_own = isinstance(scopes.variable[callee].bindings[0], Function)
                altered = arguments if is_own else []
            case _:
                continue
        roots = (part for value in altered for part in ast.walk(value) if part in scopes.variable)
        variables = (scopes.variable[root] for root in roots)
        # A module is left as it was, unless a call is made for its effect alone, as in `plt.plot(x)`.
        changed |= {
            variable.name
            for variable in variables
            if isinstance(node, ast.Expr) or not isinstance(variable.bindings[0], ast.alias)
        }
    return changed
