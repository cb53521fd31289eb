"""Inference for expressions, and for the targets that values are assigned to."""

import ast
import re
from collections.abc import Sequence
from dataclasses import replace
from types import FunctionType

from causeline.source.inference import operators, texts
from causeline.source.inference.builtin_calls import builtin_value
from causeline.source.inference.calls import call
from causeline.source.inference.sample_values import Evaluation
from causeline.source.inference.values import (
    UNKNOWN,
    Contents,
    Instance,
    Method,
    Value,
    constant,
    container,
    escape,
    item_of,
    join,
    join_all,
)
from causeline.source.inference.walk import FAILED, Walk, merge
from causeline.source.queries import find_method, has_starred, is_call_of, is_exit
from causeline.source.scopes import Comprehension, Function, Variable, evaluated_outside

_KIND_TESTS = ("isinstance", "type", "hasattr", "callable")
# IPython's names for what a cell has shown, through which any table may be changed.
_EARLIER_OUTPUT = re.compile(r"_{1,3}|_\d+|Out")


def evaluate(walk: Walk, node: ast.expr) -> Value:
    """Walk an expression, record its visits, and return its value."""
    if walk.state is None:
        return UNKNOWN
    match node:
        case ast.Constant():
            return constant(node.value, node)
        case ast.Name():
            return read(walk, node)
        case ast.BinOp():
            left, right = evaluate(walk, node.left), evaluate(walk, node.right)
            return binary(walk, node, left, right)
        case ast.UnaryOp():
            operand = evaluate(walk, node.operand)
            known = walk.libraries and walk.libraries.unary(node, operand)
            return walk.record(node, (operand,), known or operators.unary(node, operand))
        case ast.Compare():
            return _compare(walk, node)
        case ast.BoolOp():
            return _short_circuit(walk, node)
        case ast.IfExp():
            return _choose(walk, node)
        case ast.Call():
            return _call(walk, node)
        case ast.Attribute():
            return _attribute(walk, node, evaluate(walk, node.value))
        case ast.Subscript():
            return subscript(walk, node)[2]
        case ast.List() | ast.Tuple():
            values = [evaluate(walk, element) for element in node.elts]
            if walk.libraries and (sequence := walk.libraries.sequence(node, values)):
                return sequence
            item = join_all(values)
            kind = list if isinstance(node, ast.List) else tuple
            return Value(kind, node, contents=Contents(item, None if has_starred(node.elts) else node))
        case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
            return _comprehension(walk, node)
        case ast.NamedExpr():
            value = evaluate(walk, node.value)
            walk.bind(node.target, value)
            return value
        case ast.Lambda():
            escape(*(evaluate(walk, default) for default in evaluated_outside(node)))
            return Value(FunctionType, node)
        case ast.JoinedStr() | ast.FormattedValue():
            parts = _evaluate_parts(walk, node)
            is_plain = isinstance(node, ast.JoinedStr) or (node.conversion < 0 and not node.format_spec)
            return walk.libraries.text(node, parts) if walk.libraries and is_plain else Value(str, node)
    parts = _evaluate_parts(walk, node)
    if (
        walk.libraries
        and isinstance(node, ast.Dict)
        and (known_dict := walk.libraries.dictionary(node, parts))
    ):
        return known_dict
    escape(*parts)
    if isinstance(node, ast.Dict):
        return Value(dict, node, contents=Contents(UNKNOWN, node))
    return container(set, node, UNKNOWN) if isinstance(node, ast.Set) else UNKNOWN


def _evaluate_parts(walk: Walk, node: ast.AST) -> list[Value]:
    return [evaluate(walk, part) for part in ast.iter_child_nodes(node) if isinstance(part, ast.expr)]


def binary(walk: Walk, node: ast.BinOp | ast.AugAssign, left: Value, right: Value) -> Value:
    result = operators.binary(node, left, right)
    if walk.libraries:
        result = walk.libraries.binary(node, left, right, result)
    return walk.record(node, (left, right), result)


def evaluate_test(walk: Walk, node: ast.expr) -> Value:
    """Walk an expression that is used as True or False, which a whole column can't be."""
    return _tested(walk, node, evaluate(walk, node))


def _tested(walk: Walk, node: ast.expr, value: Value) -> Value:
    if walk.libraries and (failure := walk.libraries.truth(node, value)):
        return walk.record(node, (value,), failure, walk.scopes.parent[node])
    return value


def read(walk: Walk, node: ast.Name) -> Value:
    """Record a read of a name, and return its value."""
    result = _look_up(walk, node, walk.scopes.variable.get(node))
    walk.record(node, (), result)
    value = result.value
    if value.kind is FunctionType and value.source is value.definition:
        value = replace(value, source=node)  # The place where a call's brackets could be missing.
    return replace(value, may_be_unset=False) if value.may_be_unset else value


def _look_up(walk: Walk, node: ast.Name, variable: Variable | None) -> Evaluation:
    if variable is None or walk.state is None:
        return _look_up_external(walk, node)
    if isinstance(variable.scope.node, ast.ClassDef):
        return Evaluation()
    if variable.is_set_from_inside:
        parents = (walk.scopes.parent[binding] for binding in variable.bindings)
        is_only_updated = all(isinstance(parent, ast.AugAssign) for parent in parents)
        return _look_up_external(walk, node) if is_only_updated else Evaluation()
    if variable in walk.state:
        value = walk.state[variable]
        return Evaluation(UNKNOWN if value is FAILED else value)
    if variable.scope.frame not in walk.frames:
        return Evaluation(walk.module_values.get(variable, UNKNOWN))
    is_global = variable.scope.parent is None
    if is_global and walk.external.may_define(node.id):
        return _look_up_external(walk, node)
    if node.id in walk.external.lost_names:
        return Evaluation()
    walk.state[variable] = FAILED
    is_own = variable.scope.frame is walk.scopes.scope_of[node].frame
    is_local = is_own and (isinstance(variable.scope.node, Function | Comprehension))
    return Evaluation(error=UnboundLocalError() if is_local else NameError())


def _look_up_external(walk: Walk, node: ast.Name) -> Evaluation:
    """Return the value of a name that the program hasn't bound: a built-in, unknown, or a NameError."""
    if walk.libraries and _EARLIER_OUTPUT.fullmatch(node.id):
        escape(*(value for value in (walk.state or {}).values() if value.data))
    if walk.external.has_unknown_names or node.id in walk.external.names:
        return Evaluation()
    is_builtin = walk.external.may_define(node.id)
    return Evaluation(builtin_value(node)) if is_builtin else Evaluation(error=NameError())


def _compare(walk: Walk, node: ast.Compare) -> Value:
    left, answers = evaluate(walk, node.left), []
    for op, comparator in zip(node.ops, node.comparators, strict=True):
        right = evaluate(walk, comparator)
        known = walk.libraries and walk.libraries.compare(node, op, left, right)
        answers.append(
            walk.record(node, (left, right), known or operators.compare(node, op, left, right), op)
        )
        if answers[-1].constant is False:
            return answers[-1]
        left = right
    return join_all(answers) or UNKNOWN


def _short_circuit(walk: Walk, node: ast.BoolOp) -> Value:
    stops_at, possible = isinstance(node.op, ast.Or), list[Value]()
    for operand in node.values:
        value = _maybe_evaluate(walk, operand) if possible else evaluate(walk, operand)
        value = value if operand is node.values[-1] else _tested(walk, operand, value)
        if value.is_constant and bool(value.constant) is stops_at:
            # An earlier operand that short-circuits has the same truth, which is all that a test needs.
            return value if all(earlier.kind is bool for earlier in possible) else escape(*possible)
        if not value.is_constant or operand is node.values[-1]:
            possible.append(value)
    return join_all(possible) or UNKNOWN


def _choose(walk: Walk, node: ast.IfExp) -> Value:
    test = evaluate_test(walk, node.test)
    if test.is_constant:
        return evaluate(walk, node.body if test.constant else node.orelse)
    return join(_maybe_evaluate(walk, node.body), _maybe_evaluate(walk, node.orelse))


def _maybe_evaluate(walk: Walk, node: ast.expr) -> Value:
    """Return the value of an expression that may be skipped, such as the right side of an `and`."""
    skipped = walk.fork()
    with walk.within(is_conditional=True):
        value = evaluate(walk, node)
    walk.state = merge(walk.state, skipped)
    return value


def _call(walk: Walk, node: ast.Call) -> Value:
    if isinstance(node.func, ast.Attribute):
        owner = evaluate(walk, node.func.value)
        callee = _attribute(walk, node.func, owner)
    else:
        owner, callee = UNKNOWN, evaluate(walk, node.func)
    values = [evaluate(walk, argument) for argument in node.args]
    named = [(keyword.arg, evaluate(walk, keyword.value)) for keyword in node.keywords]
    keywords = {name: value for name, value in named if name}
    if callee.builtin in _KIND_TESTS and node.args and not is_call_of(walk.scopes.parent[node], "print"):
        # The code after a type test may depend on the kind in ways that aren't tracked.
        walk.invalidate_mentioned(node.args[0])
    result = call(walk, node, callee, values, keywords)
    if not result.error and (marked := texts.result_of(walk.scopes, node, (owner, *values), result.value)):
        result = Evaluation(marked)
    value = walk.record(node, (callee, *values), result)
    if is_exit(node):
        walk.end_path()
    return value


def _attribute(walk: Walk, node: ast.Attribute, owner: Value) -> Value:
    known = walk.libraries and owner.data and walk.libraries.attribute(node, owner)
    result = known or operators.attribute(node, owner, walk.external.python)
    own_class = owner.definition if owner.kind is Instance else None
    if isinstance(own_class, ast.ClassDef) and (method := find_method(walk.scopes, own_class, node.attr)):
        result = Evaluation(Value(Method, node, definition=method))
    return walk.record(node, (owner,), result)


def subscript(walk: Walk, node: ast.Subscript) -> tuple[Value, Value, Value]:
    """Walk a subscript, and return the values of the collection, the index and the item."""
    collection = evaluate(walk, node.value)
    if isinstance(node.slice, ast.Slice):
        bounds = _evaluate_parts(walk, node.slice)
        index = next((bound for bound in bounds if bound.kind in (str, float, list)), UNKNOWN)
    else:
        index = evaluate(walk, node.slice)
    is_update = isinstance(walk.scopes.parent[node], ast.AugAssign)
    result = operators.subscript(node, collection, index, is_update=is_update)
    if walk.libraries and collection.data and not result.error:
        result = walk.libraries.subscript(node, collection, index, is_update=is_update) or result
    return collection, index, walk.record(node, (collection, index), result)


def iterate(walk: Walk, node: ast.expr, action: ast.AST) -> Value:
    """Walk the iterable of `action`, a loop or a comprehension, and return the value of its items."""
    collection = evaluate(walk, node)
    return walk.record(node, (collection,), _items(walk, collection), action)


def _items(walk: Walk, collection: Value) -> Evaluation:
    known = walk.libraries and collection.data and walk.libraries.item(collection)
    return Evaluation(known) if known else operators.iterate(collection)


def _comprehension(walk: Walk, node: Comprehension) -> Value:
    skipped, outer = walk.fork(), walk.context
    for generator in node.generators:
        item = iterate(walk, generator.iter, generator)
        walk.context = replace(outer, is_conditional=True)
        # A `:=` inside may carry a value from one pass to the next.
        walk.invalidate(
            v for v in walk.scopes.bound_within(node) if v.scope.node is not node and v.scope.frame is v.scope
        )
        assign(walk, generator.target, item)
        for test in generator.ifs:
            evaluate(walk, test)
    parts = (node.key, node.value) if isinstance(node, ast.DictComp) else (node.elt,)
    # A generator runs later, when more names may have values.
    is_lazy = isinstance(node, ast.GeneratorExp) and not isinstance(walk.scopes.parent[node], ast.Call)
    items = [walk.run_unseen_code() if is_lazy else evaluate(walk, part) for part in parts]
    walk.state, walk.context = merge(walk.state, skipped), outer
    for variable in walk.scopes.opened_by[node].variables.values():
        (walk.state or {}).pop(variable, None)
    if isinstance(node, ast.ListComp):
        return container(list, node, items[0])
    escape(*items)
    kind = dict if isinstance(node, ast.DictComp) else set
    return UNKNOWN if isinstance(node, ast.GeneratorExp) else container(kind, node, UNKNOWN)


def assign(walk: Walk, target: ast.expr, value: Value) -> None:
    match target:
        case ast.Name():
            walk.bind(target, value)
        case ast.Tuple() | ast.List():
            parts = walk.libraries.unpack(target, value) if walk.libraries else None
            if isinstance(parts, Sequence):
                for element, part in zip(target.elts, parts, strict=True):
                    assign(walk, element, part)
                return
            item = walk.record(target, (value,), Evaluation(error=parts) if parts else _items(walk, value))
            for element in target.elts:
                assign(walk, element, texts.last_of(value, item) if element is target.elts[-1] else item)
        case ast.Starred():
            assign(walk, target.value, container(list, target, value))
        case ast.Subscript():
            store(walk, target, *subscript(walk, target)[:2], value)
        case ast.Attribute():
            owner = evaluate(walk, target.value)
            known = walk.libraries and walk.libraries.store_attribute(target, owner, value)
            if not known:
                escape(owner, value)
            elif known.error:
                walk.record(target, (owner,), known)


def store(walk: Walk, target: ast.Subscript, collection: Value, index: Value, value: Value) -> None:
    """Add a value that is assigned at an index or slice to what the collection holds."""
    if walk.libraries and (known := walk.libraries.store(target, collection, index, value)):
        if known.error:
            walk.record(target, (collection, index), known, walk.scopes.parent[target])
    elif collection.contents:
        collection.contents.add(item_of(value) if isinstance(target.slice, ast.Slice) else value)
    else:
        escape(value)
