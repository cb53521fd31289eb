"""Questions about a syntax tree, answered from the text alone. Look here before writing a new one.

`Scopes` has each node's parent, scope and variable. What depends on values is in `inference`.
"""

import ast
from collections.abc import Iterable, Iterator, Set
from itertools import pairwise
from typing import Protocol

from causeline.source.scopes import Function, Scopes, Variable, walk_frame

Loop = ast.For | ast.While
Ordering = ast.Lt | ast.LtE | ast.Gt | ast.GtE


# Places
BLOCK_PARTS = (ast.stmt, ast.ExceptHandler, ast.match_case)
_Nested = Function | ast.ClassDef
_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")


class FramePlace(Protocol):
    """Where a frame of a traceback stands. Columns are UTF-8 offsets, or None before Python 3.11."""

    @property
    def line(self) -> int: ...
    @property
    def end_line(self) -> int: ...
    @property
    def column(self) -> int | None: ...
    @property
    def end_column(self) -> int | None: ...


def node_at(scopes: Scopes, frame: FramePlace) -> ast.AST | None:
    """Return the operation that a frame was running, or its statement if Python gives no columns."""
    around = scopes.around(frame.line)
    ending_there = [
        n for n in around if (n.end_lineno, n.end_col_offset) == (frame.end_line, frame.end_column)
    ]
    exact = [node for node in ending_there if (node.lineno, node.col_offset) == (frame.line, frame.column)]
    # In a chain of calls over several lines, Python's position starts at the method's name.
    chained = [node for node in ending_there if node.lineno < frame.line and isinstance(node, ast.expr)]
    statements = [node for node in around if isinstance(node, ast.stmt)]
    return next(reversed(exact or chained or statements), None)


def line_of(node: ast.AST, default: int = 1) -> int:
    """Return a node's first line, or `default` for a node that has no position."""
    return getattr(node, "lineno", default)


def start_of(node: ast.AST) -> tuple[int, int]:
    """Return a node's line and column, which sort in the order of the text."""
    return getattr(node, "lineno", 0), getattr(node, "col_offset", 0)


def end_of(node: ast.AST) -> tuple[int, int]:
    return getattr(node, "end_lineno", 0), getattr(node, "end_col_offset", 0)


def name_quoted_in(message: str, nodes: Iterable[ast.AST]) -> ast.Name | None:
    """Return the first name among the nodes that an error message quotes."""
    return next((node for node in nodes if isinstance(node, ast.Name) and repr(node.id) in message), None)


# One node


def is_name(node: ast.AST, name: str) -> bool:
    return isinstance(node, ast.Name) and node.id == name


def mentions(node: ast.AST, name: str) -> bool:
    """Whether the name appears anywhere in the node."""
    return any(is_name(part, name) for part in ast.walk(node))


def is_stored(node: ast.AST) -> bool:
    """Whether the node is the target of an assignment."""
    return isinstance(getattr(node, "ctx", None), ast.Store)


def is_deleted(node: ast.AST) -> bool:
    return isinstance(getattr(node, "ctx", None), ast.Del)


def changes_an_object(node: ast.AST) -> bool:
    """Whether the node is an item or an attribute that is assigned or deleted."""
    return isinstance(node, ast.Subscript | ast.Attribute) and not isinstance(node.ctx, ast.Load)


def has_starred(nodes: Iterable[ast.AST]) -> bool:
    return any(isinstance(node, ast.Starred) for node in nodes)


def is_division(node: ast.AST) -> bool:
    """Whether the node is a `/` or a `/=`."""
    return isinstance(getattr(node, "op", None), ast.Div)


def names_a_pair(loop: ast.For | ast.comprehension) -> bool:
    """Whether the loop unpacks each item into exactly two targets."""
    names = getattr(loop.target, "elts", ())
    return len(names) == 2 and not has_starred(names)


def is_main_guard(node: ast.AST) -> bool:
    """Whether the node is an `if` that compares `__name__`."""
    return (
        isinstance(node, ast.If)
        and isinstance(node.test, ast.Compare)
        and is_name(node.test.left, "__name__")
    )


def header_of(statement: Loop | ast.If) -> ast.expr:
    """Return what a `for` goes through, or the test of a `while` or an `if`."""
    return statement.iter if isinstance(statement, ast.For) else statement.test


def imported_modules(node: ast.AST) -> list[str]:
    """Return the modules that an import statement names, with any leading dots. Other nodes have none."""
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    return ["." * node.level + (node.module or "")] if isinstance(node, ast.ImportFrom) else []


# Calls


def is_call_of(node: ast.AST, *names: str) -> bool:
    """Whether the node calls one of these bare names, which the program may have redefined."""
    return isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in names


def called(node: ast.AST | None) -> str:
    """Return the name that a call calls, such as "sqrt" for `math.sqrt(x)`, or "" if there is none."""
    callee = node.func if isinstance(node, ast.Call) else None
    return getattr(callee, "attr", None) or getattr(callee, "id", "")


def called_name(node: ast.AST | None) -> str:
    """Return the same as `called`, and also accept a statement that is just a call."""
    return called(node.value if isinstance(node, ast.Expr) else node)


def called_method(node: ast.AST) -> str:
    """Return the name after the dot in a call such as `items.pop()`, or "" for any other node."""
    return node.func.attr if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) else ""


def is_callee(scopes: Scopes, node: ast.AST) -> bool:
    """Whether the node is what a call calls, as `f` is in `f(x)`."""
    return isinstance(parent := scopes.parent.get(node), ast.Call) and parent.func is node


def is_exit(node: ast.AST) -> bool:
    match node:
        case ast.Call(func=ast.Attribute(value=ast.Name(id="sys" | "os"), attr="exit" | "_exit")):
            return True
    return is_call_of(node, "exit", "quit")


def calls_of(scopes: Scopes, function: ast.AST) -> list[ast.Call]:
    """Return the calls, by name, of a `def` or of a lambda that is assigned to a variable."""
    parent = scopes.parent.get(function)
    name = (
        parent.targets[0] if isinstance(function, ast.Lambda) and isinstance(parent, ast.Assign) else function
    )
    variable = scopes.variable.get(name)
    uses = ((read, scopes.parent[read]) for read in (variable.reads if variable else ()))
    return [call for read, call in uses if isinstance(call, ast.Call) and call.func is read]


# Functions


def parameters_of(arguments: ast.arguments) -> list[ast.arg]:
    gathered = filter(None, (arguments.vararg, arguments.kwarg))
    return [*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs, *gathered]


def positional_parameters(function: Function) -> list[ast.arg]:
    return [*function.args.posonlyargs, *function.args.args]


def is_unwritten(function: Function) -> bool:
    """Whether the function's body is only a placeholder: `pass`, `...` or a docstring."""
    return all(
        isinstance(statement, ast.Pass)
        or (isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant))
        for statement in function.body
    )


def has_a_result(function: Function) -> bool:
    """Whether the function returns a value anywhere, not counting the functions inside it."""
    pending: list[ast.AST] = list(function.body)
    for node in pending:
        if isinstance(node, ast.Return) and node.value:
            return True
        if not isinstance(node, _Nested):
            pending += (part for block in _BLOCKS for part in getattr(node, block, ()))
    return False


def find_method(scopes: Scopes, definition: ast.ClassDef, name: str) -> ast.FunctionDef | None:
    """Return a class's undecorated method of that name, or None if something else could replace it."""
    members = scopes.opened_by[definition].variables
    if name not in members or "__new__" in members or name in scopes.assigned_attributes:
        return None
    match members[name].bindings:
        case [ast.FunctionDef(decorator_list=[]) as method]:
            return method
    return None


# What is around a node


def block_of(scopes: Scopes, statement: ast.AST) -> list[ast.stmt]:
    """Return the list of statements that holds this one, such as the body of its `if`."""
    blocks = (value for _, value in ast.iter_fields(scopes.parent[statement]) if isinstance(value, list))
    return next(block for block in blocks if statement in block)


def statements_after(scopes: Scopes, node: ast.AST, outer: ast.AST) -> Iterator[ast.AST]:
    """Yield the statements that follow a node in its own and each enclosing block, up to `outer`'s end."""
    for statement in (node, *scopes.ancestors(node)):
        if statement is outer:
            return
        if isinstance(statement, ast.stmt):
            block = block_of(scopes, statement)
            yield from block[block.index(statement) + 1 :]


def loops_around(scopes: Scopes, node: ast.AST) -> list[Loop]:
    """Return the loops that hold a node, innermost first, including those outside its function."""
    return [outer for outer in scopes.ancestors(node) if isinstance(outer, Loop)]


def is_test(scopes: Scopes, node: ast.AST) -> bool:
    """Whether the expression is used only for its truth, as the test of an `if` is."""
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


def is_shown(scopes: Scopes, node: ast.AST) -> bool:
    """Whether nothing is done with an expression's value but to print it, or to let Jupyter show it."""
    parent = scopes.parent[node]
    return isinstance(parent, ast.Expr | ast.FormattedValue) or is_call_of(parent, "print", "display")


def is_in_try(scopes: Scopes, node: ast.AST) -> bool:
    return any(isinstance(outer, ast.Try | ast.TryStar) for outer in scopes.ancestors(node))


def is_annotation(scopes: Scopes, node: ast.AST) -> bool:
    """Whether the node is a type annotation, or part of one."""
    return any(
        inner in (getattr(outer, "annotation", None), getattr(outer, "returns", None))
        for inner, outer in pairwise((node, *scopes.ancestors(node)))
    )


def can_leave(*statements: ast.AST) -> bool:
    """Whether anything in the statements could end the enclosing loop or function early."""
    leavers = ast.Break | ast.Return | ast.Raise | ast.Assert | ast.Yield | ast.YieldFrom | ast.Await
    return any(isinstance(node, leavers) or is_exit(node) for node in walk_frame(*statements))


# Variables


def variables_in(scopes: Scopes, node: ast.AST) -> list[Variable]:
    """Return the program's own variable for each name in the node."""
    return [scopes.variable[part] for part in ast.walk(node) if part in scopes.variable]


def only_value(scopes: Scopes, node: ast.AST) -> ast.expr | None:
    """Return the expression assigned to the node's variable, if that is the variable's only binding."""
    variable = scopes.variable.get(node)
    parent = scopes.parent[variable.bindings[0]] if variable and len(variable.bindings) == 1 else None
    return parent.value if isinstance(parent, ast.Assign) else None


def is_never_changed(scopes: Scopes, node: ast.AST) -> bool:
    """Whether the node is a variable that is assigned just once, to a constant."""
    return isinstance(only_value(scopes, node), ast.Constant)


def literals_of(scopes: Scopes, node: ast.AST) -> list[str | int | float]:
    """Return the texts and numbers that a node stands for: a constant, or a literal's items or keys."""
    match node:
        case ast.Constant(str() | int() | float() as value) if not isinstance(value, bool):
            return [value]
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as number)):
            return [-number]
        case ast.List(elements) | ast.Tuple(elements) | ast.Set(elements):
            written = (element for element in elements if not isinstance(element, ast.Name))
            return [value for element in written for value in literals_of(scopes, element)]
        case ast.Dict(keys):
            constants = (key.value for key in keys if isinstance(key, ast.Constant))
            return [key for key in constants if isinstance(key, str | int)]
        case ast.Call(ast.Attribute(owner, "keys")):
            return literals_of(scopes, owner)
    given = only_value(scopes, node)
    return literals_of(scopes, given) if given and not isinstance(given, ast.Name | ast.Call) else []


def reads_reached(scopes: Scopes, binding: ast.AST) -> list[ast.Name]:
    """Return the reads of a variable that may see the value which this binding gives it.

    Those are the reads below it until the variable is surely replaced, those in other functions, and those
    above it in an enclosing `while` loop.
    """
    variable = scopes.variable.get(binding)
    if variable is None:
        return []
    updates = [node for node in variable.bindings if isinstance(scopes.parent[node], ast.AugAssign)]
    is_update = set(updates).__contains__
    reads = [*variable.reads, *(node for node in updates if isinstance(node, ast.Name))]
    statement = scopes.statement_of(binding)
    if len(variable.bindings) == len(updates) + 1 or scopes.scope_of[binding] is not variable.scope:
        return reads
    has_body = isinstance(statement, Loop | ast.If | ast.FunctionDef)
    start = start_of(binding) if has_body else end_of(statement)
    around = set(scopes.ancestors(binding))
    replacements = (
        scopes.statement_of(other)
        for other in variable.bindings
        if not is_update(other) and start_of(other) > start
    )
    ends = (
        end_of(other.iter if isinstance(other, ast.For) else other)
        for other in replacements
        if scopes.parent.get(other) in around
    )
    end = end_of(statement) if isinstance(statement, ast.For) else min(ends, default=(10**9, 0))
    loop = None if isinstance(statement, ast.For) else next(scopes.enclosing(statement, ast.While), None)
    return [
        read
        for read in reads
        if start <= start_of(read) <= end
        or scopes.scope_of[read].frame is not variable.scope.frame
        or (loop is not None and start_of(loop) <= start_of(read) < start_of(statement))
    ]


def lines_at_work(scopes: Scopes, ran: Set[int]) -> frozenset[int]:
    """Return the lines that ran, with the whole of each function that was entered."""
    functions = [node for node in scopes.opened_by if isinstance(node, Function)]
    wholes = [(each, range(each.lineno, (each.end_lineno or 0) + 1)) for each in functions]
    entered = (lines for each, lines in wholes if not ran.isdisjoint(range(each.body[0].lineno, lines.stop)))
    return frozenset(ran).difference(each.lineno for each in functions).union(*entered)
