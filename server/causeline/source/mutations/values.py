"""Mutations of values: another number, variable or function, one more or less, a conversion."""

import ast
import re
from collections.abc import Iterator
from itertools import combinations, product

from causeline.source.patches import Mutation, Patch
from causeline.source.program import Program
from causeline.source.queries import called_name, literals_of, start_of
from causeline.source.scopes import Variable

_MOST_VARIABLES = 10
_MOST_SWAPPED = 4
_MOST_TERMS = 4
_MOST_DIVISORS = 2
_RELATED_FUNCTIONS = (
    *(("min", "max"), ("any", "all"), ("int", "float"), ("int", "round"), ("len", "sum"), ("ceil", "floor")),
    *(("upper", "lower"), ("append", "extend"), ("sort", "reverse"), ("list", "sorted"), ("list", "set")),
    *(("find", "rfind"), ("startswith", "endswith"), ("keys", "values"), ("pop", "popleft")),
    *(("append", "appendleft"), ("bisect_left", "bisect_right"), ("bisect", "bisect_left")),
    *(("isupper", "islower"), ("permutations", "combinations"), ("sin", "cos"), ("pop", "remove")),
    *(("max", "sum"), ("round", "ceil"), ("count", "find"), ("sorted", "reversed")),
)
_CONVERSIONS = ("int", "float", "str", "abs", "round", "sorted", "reversed", "set", "list", "tuple", "len")
# What may be missing around a value, by the part that the value plays. `@` is the value within brackets
# where it needs them.
_WRAPPINGS = {
    "answer": {
        "int({})": "whole-answer",
        **dict.fromkeys(("abs({})", "-@", "len({})", "sum({})", "max({})", "sorted({})"), "wrap-answer"),
        **dict.fromkeys(("@.upper()", "@.lower()", "@[::-1]", "''.join({})", "max(0, {})"), "wrap-answer"),
        **dict.fromkeys(("float({})", "str({})", "@ * 2", "@ // 2"), "wrap-answer"),
        **dict.fromkeys(("@[0]", "@[-1]", "min({})", "round({})"), "wrap-answer"),
    },
    "stored": dict.fromkeys(
        ("int({})", "abs({})", "sorted({})", "list({})", "@ * 2", "@ // 2", "@ ** 2"), "wrap"
    ),
    "looped": dict.fromkeys(("sorted({})", "reversed({})", "list({})"), "wrap"),
    "side": dict.fromkeys(("int({})", "abs({})", "len({})", "@ ** 2", "@ % 2"), "wrap"),
    "item": dict.fromkeys(("int({})", "float({})"), "convert-item"),
    "argument": dict.fromkeys(("set({})",), "wrap"),
}


def value_changes(program: Program, node: ast.AST) -> Iterator[Mutation]:
    if not isinstance(node, ast.expr):
        return
    match node:
        case ast.Constant(value=bool(value)):
            yield program.replace("truth", node, str(not value))
        case ast.Constant(value=int(value) | float(value)):
            yield from _number(program, node, value)
        case ast.Constant(value=str(value)) if value.isdecimal():
            yield program.replace("text-to-number", node, value)
        case ast.Constant(value="w" | "a" as mode) if called_name(program.parent[node]) == "open":
            yield program.replace("file-mode", node, repr("a" if mode == "w" else "w"))
        case ast.List([], ast.Load()) | ast.Dict([]):
            yield from (program.replace("function", node, empty) for empty in ("[]", "{}", "set()"))
        case ast.Name():
            yield from _variable(program, node)
        case ast.Call():
            yield from _call(program, node)
        case ast.Tuple(elts=parts) | ast.List(elts=parts):
            yield from _reordered(program, parts)
        case ast.Subscript():
            yield from _subscript(program, node)
        case ast.Attribute(ctx=ast.Load()) if getattr(program.parent[node], "func", None) is not node:
            yield program.replace("missing-call", node, f"{program.text(node)}()")
    if isinstance(node, ast.Constant) and _may_stand_for_input(program, node):
        reading = "input()" if isinstance(node.value, str) else "int(input())"
        yield program.replace("read-input", node, reading)
    if _may_be_text_to_tidy(program, node):
        for method in ("lower", "upper", "strip"):
            yield program.replace("tidy-text", node, f"{program.operand(node)}.{method}()")
    if role := _role(program, node):
        yield from _adjusted(program, node, role)
    if isinstance(program.parent[node], ast.stmt):
        yield from _swapped_variables(program, node)


def _subscript(program: Program, node: ast.Subscript) -> Iterator[Mutation]:
    if isinstance(node.value, ast.Subscript):
        yield program.swap("order", node.value.slice, node.slice)
    if isinstance(part := node.slice, ast.Slice):
        bounds = [each for each in (part.lower, part.upper) if each]
        for sign in "+-" if len(bounds) > 1 else ():
            patches = (off_by_one(program, "bound", each, sign).patches[0] for each in bounds)
            yield Mutation("bound-by-one", node.lineno, tuple(patches))
    elif isinstance(node.ctx, ast.Load):
        yield program.replace("look-up", node, program.operand(part))


def _swapped_variables(program: Program, whole: ast.expr) -> Iterator[Mutation]:
    """Yield the mutations that let two variables change places throughout an expression."""
    uses: dict[str, list[ast.Name]] = {}
    for node in ast.walk(whole):
        variable = program.scopes.variable.get(node)
        if isinstance(node, ast.Name) and variable and _holds_data(variable):
            uses.setdefault(node.id, []).append(node)
    pairs = list(combinations(uses, 2)) if len(uses) <= _MOST_SWAPPED else []
    for first, second in pairs:
        ways = ((first, second), (second, first))
        patches = sorted(program.patch(node, new) for old, new in ways for node in uses[old])
        yield Mutation("swap-variables", whole.lineno, tuple(patches), 1 / len(pairs))


def _may_stand_for_input(program: Program, node: ast.Constant) -> bool:
    """Whether a constant may be a stand-in for input, put in to try the program out and then forgotten."""
    reads_input = any(word in program.source for word in ("input(", "stdin", "open("))
    return not reads_input and isinstance(program.parent[node], ast.Assign | ast.Call)


def _may_be_text_to_tidy(program: Program, node: ast.expr) -> bool:
    """Whether a value is compared with text or is a parameter's first use, so its case or spaces count."""
    if not isinstance(node, ast.Name | ast.Subscript) or not isinstance(node.ctx, ast.Load):
        return False
    parent, variable = program.parent[node], program.scopes.variable.get(node)
    if isinstance(parent, ast.Compare):
        sides = (
            each for side in (parent.left, *parent.comparators) for each in literals_of(program.scopes, side)
        )
        if any(isinstance(each, str) for each in sides):
            return True
    is_parameter = variable and isinstance(variable.bindings[0], ast.arg) and variable.name != "self"
    is_first = variable and is_parameter and min(variable.reads, key=start_of) is node
    return bool(is_first) and not isinstance(parent, ast.BinOp | ast.UnaryOp)


def _role(program: Program, node: ast.expr) -> str:
    """Return the part that a value plays, such as "index", if beginners often get that slightly wrong."""
    if isinstance(node, ast.Constant | ast.JoinedStr | ast.Starred | ast.Slice | ast.Tuple | ast.List):
        return ""
    match parent := program.parent[node]:
        case ast.Call(args=arguments) if node in arguments:
            return {"range": "bound", "print": "answer"}.get(called_name(parent), "argument")
        case ast.Return() | ast.FormattedValue():
            return "answer"
        case ast.Slice():
            return "bound"
        case ast.Subscript() if node is parent.slice:
            return "index"
        case ast.Assign() | ast.AugAssign() if node is parent.value:
            return "stored"
        case ast.For() | ast.comprehension() if node is parent.iter:
            return "looped"
        case ast.Compare():
            return "side"
        case ast.Tuple(ctx=ast.Load()) | ast.List(ctx=ast.Load()) | ast.Dict() if isinstance(
            node, ast.Name | ast.Subscript
        ):
            return "item"
        case ast.BinOp() if not isinstance(parent.op, ast.Add | ast.Sub):
            return "argument"
    return ""


def _adjusted(program: Program, node: ast.expr, role: str) -> Iterator[Mutation]:
    text, operand = program.text(node), program.operand(node)
    for pattern, kind in _WRAPPINGS.get(role, {}).items():
        wrapped = pattern.replace("@", "{1}").replace("{}", "{0}").format(text, operand)
        yield program.replace(kind, node, wrapped)
    parent = program.parent[node]
    if role == "looped" and isinstance(node, ast.Name | ast.Attribute):
        for method in ("items", "values", "split", "splitlines", "copy"):
            yield program.replace("add-method", node, f"{operand}.{method}()")
    if role == "answer":
        for divisor in _divisors(program):
            yield program.replace("remainder", node, f"{operand} % {divisor}")
    if called_name(parent) == "print":
        yield program.replace("whole-answer", node, f"*{operand}")
    if role not in ("looped", "item") and called_name(node) not in (
        "map",
        "list",
        "input",
        "split",
        "sorted",
    ):
        yield from (off_by_one(program, role, node, sign) for sign in "+-")
        if role in ("answer", "stored", "side") and not isinstance(node, ast.Compare | ast.ListComp):
            names = _visible_variables(program, node)[:_MOST_TERMS]
            for name, sign in product(names, "+-*"):
                yield program.replace("add-term", node, f"{operand} {sign} {name}", 1 / len(names))


def off_by_one(program: Program, role: str, node: ast.expr, sign: str) -> Mutation:
    """Return the mutation that adds 1 to a value or takes 1 from it, as `sign` says."""
    stepped = f"{program.text(node) if isinstance(node, ast.BinOp) else program.operand(node)} {sign} 1"
    is_enclosed = isinstance(program.parent[node], ast.BinOp)
    return program.replace(f"{role}-by-one", node, f"({stepped})" if is_enclosed else stepped)


def _divisors(program: Program) -> list[str]:
    """Return the variables that the program uses to the right of `%`."""
    return list(dict.fromkeys(re.findall(r"%=? *([A-Za-z_]\w*)", program.source)))[:_MOST_DIVISORS]


def _number(program: Program, node: ast.Constant, value: float) -> Iterator[Mutation]:
    for other in (value + 1, value - 1):
        yield program.replace("number-by-one", node, repr(other))
    others = {value + 2, value - 2, -value, value * 10, 0, 1} | ({value // 10} if value >= 10 else set())
    for other in sorted(others - {value - 1, value, value + 1}):
        yield program.replace("number", node, repr(other))
    if isinstance(program.parent[node], ast.Assign | ast.Compare):
        yield program.replace("number", node, "10**18")
    if isinstance(program.parent[node], ast.Compare):
        yield program.replace("number-to-text", node, repr(str(value)))
    names = _visible_variables(program, node)
    for name in names:
        yield program.replace("number-to-variable", node, name, 1 / len(names))


def _variable(program: Program, node: ast.Name) -> Iterator[Mutation]:
    variable, parent = program.scopes.variable.get(node), program.parent[node]
    if getattr(parent, "func", None) is node:
        return
    if variable and not _holds_data(variable):
        if not isinstance(parent, ast.Attribute):
            yield program.replace("missing-call", node, f"{node.id}()")
        return
    is_stored = isinstance(node.ctx, ast.Store)
    names = [name for name in _visible_variables(program, node) if name != node.id]
    for name in names:
        is_unused = (other := program.scopes.scope_of[node].find(name)) is not None and not other.reads
        kind = "target" if is_stored else "unused-variable" if is_unused else "variable"
        yield program.replace(kind, node, name, 1 / len(names))
    if not is_stored and not isinstance(parent, ast.Attribute) and getattr(parent, "value", None) is not node:
        for number in "01":
            yield program.replace("variable-to-number", node, number)
    if not is_stored and not isinstance(parent, ast.Attribute | ast.Subscript):
        yield from _looked_up(program, node)


def _looked_up(program: Program, node: ast.Name) -> Iterator[Mutation]:
    """Yield mutations that use an item where the program has its position, or the whole collection."""
    items = (
        each
        for each in program.nodes(ast.Subscript)
        if node.id in map(program.text, (each.value, each.slice))
    )
    texts = list(dict.fromkeys(map(program.text, items)))[:_MOST_TERMS]
    for text in texts:
        yield program.replace("look-up", node, text, 1 / len(texts))


def _visible_variables(program: Program, node: ast.expr) -> list[str]:
    """Return the names of the variables that a node could use, those set nearest to it first."""
    distances: dict[str, int] = {}
    for scope in program.scopes.scope_of[node].outwards():
        for name, variable in scope.variables.items():
            lines = [getattr(binding, "lineno", 0) for binding in variable.bindings]
            is_set = scope is not program.scopes.scope_of[node] or min(lines, default=0) <= node.lineno
            if lines and is_set and name != "_" and _holds_data(variable):
                distances.setdefault(name, min(abs(line - node.lineno) for line in lines))
    return sorted(distances, key=distances.__getitem__)[:_MOST_VARIABLES]


def _holds_data(variable: Variable) -> bool:
    return all(isinstance(binding, ast.Name | ast.arg) for binding in variable.bindings)


def _call(program: Program, node: ast.Call) -> Iterator[Mutation]:
    name, end = called_name(node), program.end(node.func)
    for pair in _RELATED_FUNCTIONS:
        if name in pair:
            other = pair[1 - pair.index(name)]
            yield Mutation("function", node.lineno, (Patch(end - len(name), end, other),))
    if name in _CONVERSIONS and node.args:
        yield unwrap(program, node)
    if name in ("sort", "sorted") and not any(keyword.arg == "reverse" for keyword in node.keywords):
        yield with_argument(program, "function", node, "reverse=True")
    if name == "map" and isinstance(program.parent[node], ast.Assign):
        yield program.replace("used-up", node, f"list({program.text(node)})")
    if name in ("input", "readline"):
        yield program.replace("wrap", node, f"{program.text(node)}.strip()")
        yield program.replace("wrap", node, f"{program.text(node)}.split()")
    if name == "range" and len(node.args) == 1:
        stop = program.text(node.args[0])
        yield program.replace("range-start", node.args[0], f"1, {stop}")
        yield program.replace("range-start", node.args[0], f"1, {stop} + 1")
    if name == "print" and len(node.args) > 1:
        for kept in node.args:
            yield program.replace("print-less", node, f"print({program.text(kept)})")
    if name not in ("min", "max", "map", "range"):
        yield from _reordered(program, node.args)


def converted_together(program: Program) -> Iterator[Mutation]:
    """Yield the mutations that make a number of every input: whoever forgets `int()` once does so again."""
    stored = (each.value for each in program.nodes(ast.Assign))
    reads = [each for each in stored if isinstance(each, ast.Call) and called_name(each) == "input"]
    for kind in ("int", "float") if len(reads) > 1 else ():
        patches = tuple(program.patch(each, f"{kind}({program.text(each)})") for each in reads)
        yield Mutation("text-to-number", min(each.lineno for each in reads), patches)


def unwrap(program: Program, call: ast.Call) -> Mutation:
    """Return the mutation that replaces a call by its first argument."""
    return program.replace("unwrap", call, program.operand(call.args[0]))


def with_argument(program: Program, kind: str, call: ast.Call, argument: str) -> Mutation:
    end = program.end(call) - 1
    text = f", {argument}" if call.args or call.keywords else argument
    return Mutation(kind, call.end_lineno or call.lineno, (Patch(end, end, text),))


def _reordered(program: Program, parts: list[ast.expr]) -> Iterator[Mutation]:
    if len(parts) <= _MOST_SWAPPED:
        for first, second in combinations(parts, 2):
            yield program.swap("order", first, second)
