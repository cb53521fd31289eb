"""`Libraries`: what the walk asks about an operation, when an operand may be a library's.

A method returns None where it has nothing to say, and the walk then goes on as for any program.
"""

import ast
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from causeline.source.inference.faults import Fault
from causeline.source.inference.libraries import (
    DATA_LIBRARIES,
    attributes,
    brackets,
    guards,
    learning,
    paths,
    sequences,
    signs,
)
from causeline.source.inference.libraries.arguments import Call, NotUnderstoodError
from causeline.source.inference.libraries.calling import Caller
from causeline.source.inference.libraries.data import (
    OPAQUE,
    Data,
    Form,
    Items,
    Labels,
    Thing,
    data_of,
    table_of,
)
from causeline.source.inference.sample_values import Evaluation
from causeline.source.inference.values import Value, escape
from causeline.source.inference.visits import Context, Visit
from causeline.source.queries import called, called_method, has_starred, is_call_of
from causeline.source.scopes import Scopes


@dataclass
class Libraries:
    scopes: Scopes
    caller: Caller
    context: Callable[[], Context]

    sequence = staticmethod(sequences.sequence)
    dictionary = staticmethod(sequences.dictionary)
    text = staticmethod(sequences.text)
    item = staticmethod(sequences.looped_over)

    def imported(self, node: ast.Import | ast.ImportFrom, alias: ast.alias, value: Value) -> Value:
        if isinstance(node, ast.ImportFrom):
            path = "" if node.level else f"{node.module}.{alias.name}"
        else:
            path = alias.name if alias.asname else alias.name.partition(".")[0]
        is_followed = path.partition(".")[0] in (*DATA_LIBRARIES, *paths.MODULES)
        return replace(value, data=Thing(path)) if is_followed else value

    def attribute(self, node: ast.Attribute, owner: Value) -> Evaluation | None:
        known = self._attempt(lambda: attributes.read(self.scopes, node, owner), owner, used_at=node)
        thing = known and known.value.data
        if isinstance(thing, Thing) and thing.as_column and not self._stands(thing.as_column, [owner]):
            return Evaluation(OPAQUE)
        return known

    def store_attribute(self, target: ast.Attribute, owner: Value, value: Value) -> Evaluation | None:
        if not (data := data_of(owner)):
            return Evaluation() if isinstance(owner.data, Labels) else None
        change = partial(attributes.assign, self.scopes, target, data, value, is_sure=self._is_sure)
        return self._attempt(change, owner) or Evaluation()

    def subscript(
        self, node: ast.Subscript, collection: Value, index: Value, *, is_update: bool
    ) -> Evaluation | None:
        """Return the result of reading or deleting. Storing is left to `store`."""
        if isinstance(node.ctx, ast.Del) and (data := data_of(collection)):
            return self._attempt(
                partial(brackets.delete, node, data, index, is_sure=self._is_sure), collection
            )
        is_read = isinstance(node.ctx, ast.Load) or is_update
        read = partial(brackets.read, self.scopes, node, collection, index, is_read=is_read)
        return self._attempt(read, collection, used_at=node if is_read else None)

    def store(self, target: ast.Subscript, *operands: Value) -> Evaluation | None:
        """Follow `owner[key] = value`. `operands` are the owner, the key and the value."""
        if not (data := brackets.changed_by_storing(operands[0])):
            return None
        change = partial(brackets.store, self.scopes, target, data, operands, is_sure=self._is_sure)
        return self._attempt(change, *operands) or Evaluation()

    def unpack(self, target: ast.Tuple | ast.List, value: Value) -> Sequence[Value] | Fault | None:
        """Return the value for each name in an assignment to several."""
        try:
            return None if has_starred(target.elts) else sequences.unpacked(value, len(target.elts))
        except Fault as fault:
            return fault.with_traceback(None) if self._stands(fault, [value]) else None

    def call(
        self, node: ast.Call, callee: Value, values: Sequence[Value], keywords: Mapping[str, Value]
    ) -> Evaluation | None:
        """Return the result of calling a library, which changes no table that it is given."""
        if is_call_of(node, "display") and callee.definition is None:
            return Evaluation()
        if not (thing := self._callee(node, callee)):
            return None
        arguments = (*values, *keywords.values())
        if has_starred(node.args) or len(keywords) < len(node.keywords):
            escape(callee, *arguments)
            return Evaluation(OPAQUE)

        def result() -> Value:
            return Value(data=self.caller.result(Call(node, values, keywords), thing, self.context()))

        if known := self._attempt(result, callee, *arguments, unknown=None, used_at=node):
            return known
        escape(
            *(
                each
                for each in arguments
                if called(node) == "shuffle" or not isinstance(each.data, Data | Thing | Items)
            )
        )
        if (data := data_of(thing.receiver)) and data.form is Form.ARRAY:
            data.blur()
        is_class = thing.path.rpartition(".")[2][:1].isupper() and "()" not in thing.path
        if not is_class or thing.path.startswith(("pandas.DataFrame", "pandas.Series")):
            return Evaluation(OPAQUE)
        return Evaluation(Value(data=Thing(f"{thing.path}()", made=node)))

    def _callee(self, node: ast.Call, callee: Value) -> Thing | None:
        """Return the library's function that is called. Any `fit` or `predict` is taken for a model's."""
        thing, method = callee.data if isinstance(callee.data, Thing) else None, called_method(node)
        if thing and thing.path:
            return thing
        is_model = method in learning.MODEL_METHODS and "sklearn" in self.caller.external.libraries
        if is_model and method not in self.scopes.own_attributes:
            return Thing(f"sklearn().{method}")
        return None if method in ("append", "extend", "insert") else thing

    def after_builtin(self, node: ast.Call, name: str, values: Sequence[Value], result: Value) -> Value:
        guards.note_use(self.scopes, node, values, result)
        is_plain = len(values) == 1 and not node.keywords
        return sequences.after_builtin(self.scopes, node, name, values[0], result) if is_plain else result

    def binary(
        self, node: ast.BinOp | ast.AugAssign, left: Value, right: Value, plain: Evaluation
    ) -> Evaluation:
        """Return an operator's result. `plain` is what it would be without regard to libraries."""
        if plain.error:
            return plain
        if isinstance(node, ast.AugAssign):
            return Evaluation(signs.updated(left) or plain.value)
        if isinstance(node.op, ast.Div) and isinstance(left.data, paths.FilePath):
            return (
                self._attempt(lambda: Value(data=paths.joined([*map(paths.path_of, (left, right))]))) or plain
            )
        if isinstance(node.op, ast.Add) and left.kind in (str, list) and right.kind is left.kind:
            return Evaluation(sequences.added(node, left, right, plain.value))
        combine = partial(signs.binary, self.scopes, node, left, right)
        return self._attempt(combine, left, right, used_at=node) or plain

    def unary(self, node: ast.UnaryOp, operand: Value) -> Evaluation | None:
        return self._attempt(lambda: signs.unary(node, operand), operand, unknown=None)

    def compare(self, node: ast.Compare, op: ast.cmpop, left: Value, right: Value) -> Evaluation | None:
        return self._attempt(lambda: signs.compare(node, op, left, right), left, right, used_at=node)

    def truth(self, node: ast.expr, value: Value) -> Evaluation | None:
        """Return the failure of using a value as a single True or False."""
        parent = self.scopes.parent[node]
        word = type(parent.op).__name__.lower() if isinstance(parent, ast.BoolOp) else "if"
        return self._attempt(lambda: signs.require_single(node, value, word), value, unknown=None)

    @staticmethod
    def asks_if_loaded(test: ast.expr, latest: Visit) -> bool:
        """Whether a test is `table is not None`, which only says that there is a table to go on with."""
        is_test = latest.node is test and isinstance(latest.action, ast.IsNot)
        return is_test and bool(table_of(latest.operands[0])) and latest.operands[1].constant is None

    @property
    def _is_sure(self) -> bool:
        return not self.context().is_conditional

    def _attempt(
        self,
        operation: Callable[[], Value | None],
        *operands: Value,
        unknown: Value | None = OPAQUE,
        used_at: ast.AST | None = None,
    ) -> Evaluation | None:
        """Return an operation's value or fault. `used_at` is its node, if a test may use the result."""
        try:
            value = operation()
        except NotUnderstoodError:
            value = unknown
        except Fault as fault:
            if self._stands(fault, operands):
                return Evaluation(error=fault.with_traceback(None))
            value = unknown
        if used_at:
            guards.note_use(self.scopes, used_at, operands, value or OPAQUE)
            if (made := table_of(value)) and made.made is used_at:
                made.taken_from = guards.data_behind(operands[0])
        return Evaluation(value) if value else None

    def _stands(self, fault: Fault, operands: Sequence[Value]) -> bool:
        """Whether a fault counts. Under a condition, the program may have made sure that it can't happen."""
        # A line that a syntax repair had to drop may have done anything to the data.
        if self.caller.external.lost_names and fault.rule != "data-file-missing":
            return False
        return self._is_sure or not guards.may_be_guarded(fault, operands)
