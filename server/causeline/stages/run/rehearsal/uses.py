"""Follows a piece of input through the code, and notes in its shape what is done with it."""

import ast
import math
import re
from collections import deque
from dataclasses import dataclass, field

from causeline.source.queries import called, calls_of, has_starred, literals_of, only_value, reads_reached
from causeline.source.scopes import Scopes
from causeline.source.windows import uses_a_window
from causeline.stages.run.rehearsal.lookups import is_by_own_item, is_tested_first, quotes_its_key
from causeline.stages.run.rehearsal.shape import Shape, Use

_MOST_STEPS = 600
_DICT_NAME = re.compile(r"(^|_|my)dic(t|tionary)?\d*$", re.IGNORECASE)
_CONVERSIONS = {
    "int": Use.WHOLE_NUMBER,
    **dict.fromkeys(("float", "Decimal", "Fraction"), Use.DECIMAL_NUMBER),
    **dict.fromkeys(("eval", "literal_eval"), Use.PYTHON_LITERAL),
    "loads": Use.JSON,
}
_COLLECTING = frozenset({"list", "tuple", "sorted", "reversed", "set", "deque", "iter", "deepcopy", "array"})
_NUMERIC = frozenset(
    {"abs", "round", "divmod", "pow", "bin", "hex", "oct", "chr", "sqrt", "factorial", "gcd"}
)
_PLAIN_CALLS = frozenset({*dir(str), *dir(list), *dir(dict), *dir(set), *dir(math), "Counter", "write"})
_WINDOW_SINKS = """back backward bk circle dot fd forward goto left lt pensize right rt set seth setheading
    setpos setx sety showerror showinfo showwarning speed width"""
# What a turtle's or a window's function accepts, if not any text or number.
_WINDOW_CALLS = {
    **dict.fromkeys(_WINDOW_SINKS.split(), ""),
    **dict.fromkeys(("bgcolor", "color", "fillcolor", "pencolor"), "blue"),
    "shape": "turtle",
}
_TEXT_TRANSFORMS = frozenset(
    {"strip", "lstrip", "rstrip", "lower", "upper", "title", "capitalize", "casefold", "replace", "decode"}
)
_OWN_METHODS = {
    Use.AS_TEXT: frozenset(dir(str)) - frozenset(dir(list)),
    Use.AS_LIST: frozenset(dir(list)) - frozenset(dir(str)) - frozenset(dir(dict)),
    Use.AS_DICT: frozenset(dir(dict)) - frozenset(dir(list)),
}


@dataclass
class UseTracker:
    """Propagates a shape from expression to expression. Each private method handles one kind of parent."""

    scopes: Scopes
    only_call: ast.Call | None = None
    """The one call to follow a returned value into, when the input is read inside a wrapper function."""
    tainted: dict[ast.AST, Shape] = field(default_factory=dict)
    """Every expression that may hold a guessed value, with its shape, over all calls of `shape_of`."""
    _pending: deque[tuple[ast.AST, Shape]] = field(default_factory=deque)

    def shape_of(self, source: ast.AST, shape: Shape | None = None) -> Shape:
        """Follow an expression or a parameter, and return its shape. `shape` is what is known already."""
        shape = shape or Shape()
        self._pending.clear()
        self._bind(source, shape) if isinstance(source, ast.arg) else self._flow(source, shape)
        visits: dict[ast.AST, list[Shape]] = {}
        for _ in range(_MOST_STEPS):
            if not self._pending:
                break
            node, current = self._pending.popleft()
            # A recursion would otherwise nest shapes without end.
            if current not in visits.setdefault(node, []) and len(visits[node]) < 2:
                visits[node].append(current)
                self.tainted[node] = current
                self._step(node, current)
        return shape

    def _flow(self, node: ast.AST, shape: Shape) -> None:
        self._pending.append((node, shape))

    def _step(self, node: ast.AST, shape: Shape) -> None:
        """Note what the node's parent does with it, and queue the expressions that its value reaches next."""
        match parent := self.scopes.parent.get(node):
            case ast.Assign(targets) if node is parent.value:
                for target in targets:
                    self._bind(target, shape)
            case ast.AnnAssign(target) | ast.NamedExpr(target):
                self._bind(target, shape)
                self._flow(parent, shape)
            case ast.For() | ast.comprehension() if node is parent.iter:
                self._loop(parent, shape)
            case ast.Call() if node is parent.func:
                shape.uses.add(Use.CALLED)
            case ast.Call():
                self._argument(parent, node, shape)
            case ast.Attribute():
                self._method(parent, shape)
            case ast.Subscript():
                self._subscript(parent, node, shape)
            case ast.Compare():
                self._comparison(parent, node, shape)
            case ast.BinOp() | ast.AugAssign():
                self._arithmetic(parent, node, shape)
            case ast.FormattedValue(format_spec=ast.JoinedStr([*_, ast.Constant(str(spec))])):
                if spec.endswith(("f", "d", "e", "%", ",")):
                    shape.uses.add(Use.ARITHMETIC)
            case ast.Match(cases=cases):
                patterns = (part for case in cases for part in ast.walk(case.pattern))
                shape.compared += [
                    v for p in patterns if isinstance(p, ast.MatchValue) for v in self._literals(p.value)
                ]
            case ast.Return() | ast.Lambda():
                calls = calls_of(self.scopes, self.scopes.scope_of[node].node)
                for call in [self.only_call] if self.only_call in calls else calls:
                    self._flow(call, shape)
            case ast.Tuple(elements) | ast.List(elements):
                self._element(parent, elements.index(node) if isinstance(node, ast.expr) else 0, shape)
            case ast.Dict(keys, values) if isinstance(node, ast.expr) and node in values:
                key = keys[values.index(node)]
                self._flow(parent, Shape(parts=dict.fromkeys(self._literals(key) if key else [], shape)))
            case ast.ListComp() | ast.GeneratorExp() | ast.SetComp():
                self._flow(parent, shape.wrapped())
            case ast.IfExp() | ast.BoolOp() if node is not getattr(parent, "test", None):
                self._flow(parent, shape)
            case ast.Starred() | ast.keyword():
                self._flow(self.scopes.parent[parent], shape.wrapped())

    def _literals(self, node: ast.AST) -> list[str | int | float]:
        return literals_of(self.scopes, node)

    def _starting_value(self, node: ast.AST) -> list[str | int | float]:
        """Return the initial value of an accumulator, such as the 0 in `total = 0`."""
        variable = self.scopes.variable.get(node)
        match variable and self.scopes.parent[variable.bindings[0]]:
            case ast.Assign(value=ast.Constant() as start):
                return self._literals(start)
        return []

    def _loop_of(self, node: ast.AST) -> ast.For | None:
        variable = self.scopes.variable.get(node)
        loop = self.scopes.parent[variable.bindings[0]] if variable else None
        return loop if isinstance(loop, ast.For) else None

    def _looped_over(self, node: ast.AST) -> list[str | int | float]:
        """Return the constants that a loop variable goes through."""
        return self._literals(loop.iter) if (loop := self._loop_of(node)) else []

    def _bind(self, target: ast.AST, shape: Shape) -> None:
        match target:
            case ast.Name(id=name) | ast.arg(arg=name):
                if _DICT_NAME.search(name):
                    shape.uses.add(Use.LIKE_A_DICT)
                for read in reads_reached(self.scopes, target):
                    self._flow(read, shape)
            case ast.Tuple(elements) | ast.List(elements):
                self.tainted[target] = shape
                has_rest = has_starred(elements)
                shape.length = shape.length or (None if has_rest else len(elements))
                for position, element in enumerate(elements):
                    is_rest = isinstance(element, ast.Starred)
                    self._bind(element, shape.item().wrapped() if is_rest else shape.part(position))
            case ast.Starred(inner):
                self._bind(inner, shape)
            case ast.Subscript(owner):
                self._store_in(owner, shape)

    def _store_in(self, owner: ast.expr, shape: Shape) -> None:
        if variable := self.scopes.variable.get(owner):
            wrapped = shape.wrapped()
            for read in variable.reads:
                self._flow(read, wrapped)
        elif isinstance(owner, ast.Subscript):
            self._store_in(owner.value, shape.wrapped())

    def _element(self, display: ast.Tuple | ast.List, position: int, shape: Shape) -> None:
        match self.scopes.parent[display]:
            case ast.Assign([ast.Tuple(targets)]) if len(targets) == len(display.elts):
                self._bind(targets[position], shape)
            case _:
                self._flow(display, Shape(parts={position: shape}))

    def _loop(self, loop: ast.For | ast.comprehension, shape: Shape) -> None:
        shape.uses.add(Use.MEASURED)
        self._bind(loop.target, shape.item())
        shape.key = shape.key or shape.item()
        # A comprehension has as many items as its source, so unpacking it tells the length.
        match self.scopes.parent.get(self.scopes.parent[loop]):
            case ast.Assign([ast.Tuple() | ast.List() as names]) if isinstance(loop, ast.comprehension):
                self._bind(names, shape)

    def _argument(self, call: ast.Call, node: ast.AST, shape: Shape) -> None:
        name = called(call)
        position = call.args.index(node) if isinstance(node, ast.expr) else 0
        variable = self.scopes.variable.get(call.func)
        if variable and isinstance(function := variable.bindings[0], ast.FunctionDef):
            for parameter in function.args.args[position : position + 1]:
                self._bind(parameter, shape)
        elif name in _CONVERSIONS or name in _COLLECTING or name == "str":
            shape.uses.update([_CONVERSIONS[name]] if name in _CONVERSIONS and position == 0 else [])
            shape.uses.update([Use.MEASURED] if name in _COLLECTING else [])
            # The digits of a number are not parts of what is typed.
            self._flow(
                call, Shape(is_guessed=False) if name == "str" and shape.uses - {Use.AS_TEXT} else shape
            )
        elif name == "map" and position:
            conversion = _CONVERSIONS.get(getattr(call.args[0], "id", ""))
            self._map_through(call.args[0], shape.item(), conversion)
            self._flow(call, shape)
        elif name in ("len", "sum", "min", "max", "join"):
            self._aggregate(call, name, shape)
        elif name in ("enumerate", "zip"):
            shape.uses.add(Use.MEASURED)
            self._flow(call, Shape(parts={1 if name == "enumerate" else position: shape.item()}).wrapped())
        elif name == "range" or name in _NUMERIC:
            shape.uses.update((Use.ARITHMETIC, Use.COUNT) if name == "range" else (Use.ARITHMETIC,))
        elif name == "strptime" and len(call.args) == 2:
            shape.date_format = next(
                (text for text in self._literals(call.args[1]) if isinstance(text, str)), None
            )
            shape.uses.add(Use.OPAQUE)
        elif isinstance(call.func, ast.Attribute) and name in ("append", "add", "insert", "appendleft"):
            self._store_in(call.func.value, shape)
        elif isinstance(call.func, ast.Attribute) and name in ("get", "index", "remove", "count", "pop"):
            shape.compared += self._literals(call.func.value)
        elif name in _WINDOW_CALLS and uses_a_window(self.scopes):
            shape.compared += filter(None, [_WINDOW_CALLS[name]])
        elif name not in _PLAIN_CALLS and (variable or isinstance(call.func, ast.Attribute)):
            shape.uses.add(Use.OPAQUE)

    def _map_through(self, function: ast.expr, item: Shape, conversion: Use | None) -> None:
        if conversion:
            item.uses.add(conversion)
        definition: ast.AST = only_value(self.scopes, function) or function
        if variable := self.scopes.variable.get(definition):
            definition = variable.bindings[0]
        if isinstance(definition, ast.Lambda | ast.FunctionDef) and definition.args.args:
            self._bind(definition.args.args[0], item)

    def _aggregate(self, call: ast.Call, name: str, shape: Shape) -> None:
        if name in ("min", "max") and len(call.args) > 1:
            self._flow(call, shape)
            return
        shape.uses.add(Use.MEASURED)
        if name in ("sum", "join"):
            shape.item().uses.add(Use.ARITHMETIC if name == "sum" else Use.AS_TEXT)
        elif name != "len":
            self._flow(call, shape.item())

    def _method(self, attribute: ast.Attribute, shape: Shape) -> None:
        name, call = attribute.attr, self.scopes.parent[attribute]
        kinds = [use for use, names in _OWN_METHODS.items() if name in names]
        is_shared = name in ("count", "index", "pop", "copy", "clear")
        shape.uses.update(kinds or [Use.MEASURED if is_shared else Use.AS_OBJECT])
        if not isinstance(call, ast.Call) or call.func is not attribute:
            return
        given = self._literals(call.args[0]) if call.args else []
        if name.startswith("is"):
            shape.uses.add(Use.CLASSIFIED)
        if name in ("split", "rsplit", "partition", "splitlines"):
            separator = "\n" if name == "splitlines" else str(given[0]) if given else " "
            shape.separator = shape.separator or separator or " "
            self._flow(call, shape)
        elif name in _TEXT_TRANSFORMS or name == "copy":
            self._flow(call, shape)
        elif name in ("pop", "popleft", "get"):
            self._flow(call, shape.part(given[0]) if given and name == "get" else shape.item())
        elif name in ("keys", "values", "items"):
            shape.key = shape.key or Shape()
            pair = Shape(parts={0: shape.key, 1: shape.item()})
            self._flow(call, {"keys": shape.key, "values": shape.item(), "items": pair}[name].wrapped())
        elif name == "endswith":
            shape.endings += given
        elif name in ("startswith", "index", "find"):
            shape.tested_members += given
        elif name in ("isdigit", "isnumeric", "isdecimal"):
            shape.compared.append("3")

    def _subscript(self, subscript: ast.Subscript, node: ast.AST, shape: Shape) -> None:
        if node is subscript.slice:
            owner = only_value(self.scopes, subscript.value) or subscript.value
            shape.compared += self._literals(owner) if isinstance(owner, ast.Dict) else []
            shape.uses.add(Use.POSITION)
            return
        shape.uses.add(Use.MEASURED)
        if isinstance(subscript.slice, ast.Slice):
            self._flow(subscript, shape)
            return
        if is_by_own_item(self.scopes, subscript) or is_tested_first(self.scopes, subscript):
            shape.uses.add(Use.LIKE_A_DICT)
        if quotes_its_key(self.scopes, subscript):
            return
        places = self._looped_over(subscript.slice) or self._literals(subscript.slice)
        match self._loop_of(subscript.slice):
            case ast.For(iter=ast.Call(ast.Name(id="range"), [end] | [_, end])):
                for count in self._literals(end):
                    shape.part(count - 1 if isinstance(count, int) and count else 0)
        for part in [shape.part(place) for place in places] or [shape.item()]:
            self._flow(subscript, part)

    def _comparison(self, comparison: ast.Compare, node: ast.AST, shape: Shape) -> None:
        sides = [comparison.left, *comparison.comparators]
        for left, op, right in zip(sides, comparison.ops, sides[1:], strict=False):
            if node not in (left, right):
                continue
            other = right if node is left else left
            values = self._literals(other)
            if isinstance(op, ast.In | ast.NotIn) and node is right:
                shape.uses.add(Use.MEASURED)
                shape.tested_members += values or self._looped_over(other)
            elif isinstance(op, ast.In | ast.NotIn):
                is_letters = len(values) == 1 and isinstance(
                    only_value(self.scopes, other) or other, ast.Constant
                )
                shape.compared += list(str(values[0])[:4]) if is_letters else values
            elif isinstance(other, ast.List):
                shape.uses.add(Use.AS_LIST)
            elif isinstance(op, ast.Eq | ast.NotEq):
                shape.compared += values
            else:
                shape.bounds += [value for value in values if not isinstance(value, str)]

    def _arithmetic(self, operation: ast.BinOp | ast.AugAssign, node: ast.AST, shape: Shape) -> None:
        match operation:
            case ast.BinOp(left, _, right) | ast.AugAssign(left, _, right):
                other = right if node is left else left
        values = [] if isinstance(other, ast.List | ast.Tuple) else self._literals(other)
        is_number = any(not isinstance(value, str) for value in values or self._starting_value(other))
        if isinstance(operation.op, ast.Mult) and isinstance(other, ast.List):
            shape.uses.update((Use.ARITHMETIC, Use.COUNT))
        elif isinstance(operation.op, ast.Add) and not is_number:
            shape.uses.update(
                [Use.AS_LIST] if isinstance(other, ast.List) else [Use.AS_TEXT] if values else []
            )
        elif not (isinstance(operation.op, ast.Mod) and values and not is_number):
            shape.uses.add(Use.ARITHMETIC)
            # `n + 1` and `n - 1` are still the same count or position.
            if values == [1] and isinstance(operation, ast.BinOp):
                self._flow(operation, shape)
