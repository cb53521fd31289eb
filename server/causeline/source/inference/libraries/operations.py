"""`Libraries`: what the walk asks about an operation, when an operand may be a library's.

Each method returns None where it has nothing to say, and the walk then goes on as for any program.
"""

import ast
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

from causeline.source.inference.faults import Fault
from causeline.source.inference.libraries import (
    DATA_LIBRARIES,
    arrays,
    columns,
    indexing,
    learning,
    plots,
    tables,
)
from causeline.source.inference.libraries.arguments import (
    Call,
    NotUnderstoodError,
    labels,
    literal,
    whole_number,
)
from causeline.source.inference.libraries.calling import Caller, change
from causeline.source.inference.libraries.data import (
    OPAQUE,
    SCALAR,
    Cells,
    Choice,
    Data,
    Form,
    Groups,
    Items,
    Kind,
    Labels,
    Length,
    NoResult,
    Thing,
    data_of,
    items_of,
)
from causeline.source.inference.libraries.knowledge import listed
from causeline.source.inference.sample_values import Evaluation
from causeline.source.inference.values import UNKNOWN, Contents, Value, constant, escape, join_all
from causeline.source.inference.visits import Context
from causeline.source.queries import called, called_method, has_starred, is_call_of, is_callee, is_shown
from causeline.source.scopes import Scopes

_CLASSES = {Form.TABLE: "pandas.DataFrame()", Form.COLUMN: "pandas.Series()", Form.ARRAY: "numpy.ndarray()"}
_CONSTANTS = ("numpy.pi", "numpy.e", "numpy.nan", "numpy.inf")
_MOST_ITEMS = 500
_LONGEST_TEXT = 1000


@dataclass
class Libraries:
    scopes: Scopes
    caller: Caller
    context: Callable[[], Context]

    # Making values

    def imported(self, node: ast.Import | ast.ImportFrom, alias: ast.alias, value: Value) -> Value:
        if isinstance(node, ast.ImportFrom):
            path = "" if node.level else f"{node.module}.{alias.name}"
        else:
            path = alias.name if alias.asname else alias.name.partition(".")[0]
        return replace(value, data=Thing(path)) if path.partition(".")[0] in DATA_LIBRARIES else value

    def sequence(self, node: ast.List | ast.Tuple, values: Sequence[Value]) -> Value | None:
        if has_starred(node.elts) or not 0 < len(values) <= _MOST_ITEMS:
            return None
        # Joining inner lists would forget their items.
        item = (
            join_all([UNKNOWN if each.contents else replace(each, data=None) for each in values]) or UNKNOWN
        )
        contents = Contents(replace(item, data=Choice(tuple(values))), node)
        return Value(
            list if isinstance(node, ast.List) else tuple, node, contents=contents, data=Items(values)
        )

    def dictionary(self, node: ast.Dict, parts: Sequence[Value]) -> Value | None:
        """`parts` are the keys, and then the values."""
        if None in node.keys:
            return None
        keys, values = parts[: len(node.keys)], parts[len(node.keys) :]
        named = [replace(value, source=each) for value, each in zip(values, node.values, strict=True)]
        return Value(dict, node, contents=Contents(UNKNOWN, node), data=Items(named, keys))

    def text(self, node: ast.AST, parts: Sequence[Value]) -> Value:
        """Return a text that is joined from parts, with its wording if they are all known."""
        with suppress(NotUnderstoodError):
            found = [literal(part) for part in parts]
            if (
                all(type(each) in (str, int) for each in found)
                and len(text := "".join(map(str, found))) < _LONGEST_TEXT
            ):
                return Value(str, node, data=Choice((constant(text, node),)))
        return Value(str, node)

    # Reading

    def attribute(self, node: ast.Attribute, owner: Value) -> Evaluation | None:
        with self._outcome(owner) as outcome:
            outcome.append(self._attribute(node, owner))
        return outcome.result

    def _attribute(self, node: ast.Attribute, owner: Value) -> Value | None:
        name, detail = node.attr, owner.data
        _require_result(node.value, owner, "AttributeError")
        if data := data_of(owner):
            return self._data_attribute(node, owner, data)
        if isinstance(detail, Groups | Labels):
            return Value(data=Thing(f"().{name}", owner))
        if isinstance(detail, Thing):
            is_named = detail.path and owner != SCALAR
            return (
                Value(data=replace(detail, path=f"{detail.path}.{name}", as_column=None))
                if is_named
                else OPAQUE
            )
        return None

    def _data_attribute(self, node: ast.Attribute, owner: Value, data: Data) -> Value:
        name, parent = node.attr, self.scopes.parent[node]
        is_called = is_callee(self.scopes, node)
        if name in listed("methods", "inspects") and not self._is_only_shown(node):
            data.inspection.has_happened = True
        if is_called and name in listed("methods", "properties") and data.form is not Form.OTHER:
            if name != "columns" or data.form is Form.TABLE:
                raise Fault("TypeError", "not-a-method", value=node, name=name)
        if name == "columns" and data.form is Form.TABLE:
            return Value(
                data=Labels(list(data.columns) if data.columns is not None and data.is_exact else None, data)
            )
        if (
            name == "index"
            and isinstance(parent, ast.Attribute)
            and parent.attr in ("name", "names", "rename", "set_names")
        ):
            data.index = None
        if name == "values" and data.form in (Form.TABLE, Form.COLUMN):
            return Value(data=arrays.as_array(node, data))
        if name == "shape" and (shape := data.shape):
            return Value(data=Items([_number(node, each) for each in shape]))
        if data.form is Form.ARRAY and (shape := data.shape) and name in ("T", "flat"):
            return Value(
                data=arrays.array(node, shape[::-1], data)
                if name == "T"
                else replace(arrays.flattened(node, data), form=Form.OTHER)
            )
        is_column = data.form is Form.TABLE and not is_called and data.columns is not None
        if (
            is_column
            and name in (data.columns or ())
            and name not in listed("methods", "properties") | {"loc", "plot"}
        ):
            return Value(data=columns.column(data, name, node))
        absence = (
            columns.absence(data, name, "AttributeError") if is_column and not data.may_have(name) else None
        )
        return Value(data=Thing(f"{_CLASSES.get(data.form, '()')}.{name}", owner, as_column=absence))

    def _is_only_shown(self, node: ast.expr) -> bool:
        parent = self.scopes.parent[node]
        if getattr(parent, "attr", "") == "tolist" or called(parent) in ("tolist", "list"):
            return isinstance(parent, ast.expr) and self._is_only_shown(parent)
        return is_shown(self.scopes, node)

    def subscript(
        self, node: ast.Subscript, collection: Value, index: Value, *, is_update: bool
    ) -> Evaluation | None:
        """Return the result of reading or deleting. Storing is left to `store`."""
        with self._outcome(collection) as outcome:
            _require_result(node.value, collection, "TypeError")
            if isinstance(collection.data, Choice) and collection.kind is not str:
                escape(collection)
            elif isinstance(collection.data, Items):
                outcome.append(_item(node, collection, index))
            elif isinstance(node.ctx, ast.Load) or is_update:
                outcome.append(self._read(node, collection, index))
            elif isinstance(node.ctx, ast.Del) and (data := data_of(collection)):
                self._delete(node, data, index)
        return outcome.result

    def _read(self, node: ast.Subscript, collection: Value, index: Value) -> Value | None:
        detail = collection.data
        if isinstance(detail, Groups):
            return Value(data=indexing.in_groups(detail, index))
        if data := data_of(collection):
            parts = indexing.parts_of(node, index)
            if data.form is Form.ARRAY:
                return arrays.indexed(node, data, parts)
            if data.form is Form.OTHER and index.kind is list and labels(index):
                return Value(
                    data=Data(Form.OTHER, node, data.rows if isinstance(labels(index)[0], str) else Length())
                )
            return Value(data=indexing.item(self.scopes, node, data, parts))
        if isinstance(detail, Thing) and detail.path == plots.AXES:
            fault = Fault("TypeError", "array-index", "one-axes", value=node.value)
            raise fault.about(ast.unparse(node.value))
        if isinstance(detail, Thing) and (data := data_of(detail.receiver)):
            if detail.path.endswith("().loc"):
                return Value(data=indexing.by_label(self.scopes, node, data, indexing.parts_of(node, index)))
            if detail.path.endswith("().iloc"):
                return Value(data=indexing.by_position(node, data, indexing.parts_of(node, index)))
        return OPAQUE if isinstance(detail, Thing | Labels) else None

    def _delete(self, node: ast.Subscript, data: Data, index: Value) -> None:
        try:
            if data.form is not Form.TABLE:
                raise NotUnderstoodError
            change(data, columns.without(data, labels(index), node), is_sure=self._is_sure)
        except NotUnderstoodError:
            data.forget()

    def item(self, collection: Value) -> Value | None:
        """Return what a loop gives."""
        if (data := data_of(collection)) and data.form in (Form.ARRAY, Form.OTHER) and data.shape:
            if len(data.shape) > 1:
                return Value(data=arrays.array(data.made, data.shape[1:], data))
            return data.element
        if isinstance(collection.data, Data) and data:
            data.inspection.has_happened |= data.form is Form.TABLE
        elif (
            isinstance(collection.data, Items | Choice)
            and not collection.contents
            and collection.kind is not str
        ):
            escape(collection)
        return None

    def unpack(self, target: ast.Tuple | ast.List, value: Value) -> Sequence[Value] | Fault | None:
        """Return the value for each name in an assignment to several."""
        items, data = items_of(value), data_of(value)
        if has_starred(target.elts):
            return None
        if items and items.keys is None and any(each.data for each in items.values):
            values = items.values
        elif data and data.form is Form.ARRAY and data.rows.count is not None and data.others is not None:
            values = [self.item(value) or UNKNOWN for _ in range(min(data.rows.count, len(target.elts) + 1))]
        else:
            return None
        if len(values) == len(target.elts):
            return values
        count = data.rows.count if data else len(values)
        fault = Fault("ValueError", "unpacked-count", names=len(target.elts), count=count or 0)
        return fault if self._stands(fault, (value,)) else None

    # Changing

    def store(
        self, target: ast.Subscript, collection: Value, index: Value, value: Value
    ) -> Evaluation | None:
        detail, data = collection.data, data_of(collection)
        is_located = isinstance(detail, Thing) and detail.path.endswith(("().loc", "().at"))
        if isinstance(detail, Thing) and detail.receiver:
            if isinstance(labelled := detail.receiver.data, Labels):
                labelled.table.forget()
            data = data_of(detail.receiver)
        if not data:
            return None
        try:
            parts = indexing.parts_of(target, index)
        except NotUnderstoodError:
            data.forget()
            return Evaluation()
        is_whole_column = data.form is Form.TABLE and isinstance(detail, Data) and len(parts) == 1
        is_rows = isinstance(parts[0][0], ast.Slice) or indexing.is_mask(parts[0])
        with self._outcome(collection, value) as outcome:
            if is_whole_column:
                whole = data.copy(target)
                indexing.store(self.scopes, target, data, parts[0], value, is_sure=self._is_sure)
                if index.kind is str and isinstance(statement := self.scopes.parent[target], ast.Assign):
                    indexing.require_fit(target, whole, statement.value, value)
            elif data.form is Form.TABLE and is_located and len(parts) == 2:
                indexing.store(self.scopes, target, data, parts[1], value, is_sure=False)
            elif data.form is Form.TABLE and isinstance(detail, Data):
                data.forget()
            else:
                data.blur()
            if not is_rows and (is_located or data.form in (Form.COLUMN, Form.OTHER)):
                data.blur()
                data.rows, data.index = Length(), None  # A new label adds a row.
        return outcome.result or Evaluation()

    def store_attribute(self, target: ast.Attribute, owner: Value, value: Value) -> Evaluation | None:
        if isinstance(owner.data, Labels):
            return Evaluation()  # The name of the axis.
        if not (data := data_of(owner)):
            return None
        with self._outcome(owner) as outcome:
            if target.attr == "columns" and data.form is Form.TABLE:
                self._name_columns(target, data, value)
            elif target.attr in ("shape", "dtype"):
                data.rows, data.others = Length(), None
            elif data.form is Form.TABLE and data.columns is not None and target.attr != "index":
                data.blur()
            else:
                data.index, data.name = None, None
        return outcome.result or Evaluation()

    def _name_columns(self, target: ast.Attribute, table: Data, value: Value) -> None:
        try:
            names = labels(value)
        except NotUnderstoodError:
            table.columns = None
            # The columns may now have several levels, and brackets give a table.
            if not isinstance(value.data, Labels) and value.kind is not list:
                table.form = Form.OTHER
            return
        old = table.columns if table.is_exact else None
        cells = list(old.values()) if old and len(old) == len(names) else [Cells()] * len(names)
        new = columns.with_columns(
            table, self.scopes.statement_of(target), dict(zip(names, cells, strict=True)), "renamed"
        )
        change(
            table, replace(new, prefixes=(), is_exact=len(set(names)) == len(names)), is_sure=self._is_sure
        )
        tables.require_width(None if old is None else len(old), len(names), target.value)

    # Calling

    def call(
        self, node: ast.Call, callee: Value, values: Sequence[Value], keywords: Mapping[str, Value]
    ) -> Evaluation | None:
        """Return the result of calling a library. It may change the lists that it is given, but no table."""
        thing, arguments = callee.data, (*values, *keywords.values())
        is_model = (
            called_method(node) in learning.MODEL_METHODS and "sklearn" in self.caller.external.libraries
        )
        if is_model and not getattr(thing, "path", "") and called(node) not in self.scopes.own_attributes:
            thing = Thing(f"sklearn().{called(node)}")
        if is_call_of(node, "display") and callee.definition is None:
            return Evaluation()
        if not isinstance(thing, Thing) or (
            not thing.path and called(node) in ("append", "extend", "insert")
        ):
            return None
        if has_starred(node.args) or len(keywords) < len(node.keywords):
            escape(callee, *arguments)
            return Evaluation(OPAQUE)
        with self._outcome(*filter(None, [thing.receiver]), *arguments, unknown=None) as outcome:
            outcome.append(
                Value(data=self.caller.result(Call(node, values, keywords), thing, self.context()))
            )
        if outcome.result:
            return outcome.result
        for each in arguments:
            # A list of names or numbers is left alone, unless it is shuffled.
            if not isinstance(each.data, Data | Thing | Items) or called(node) == "shuffle":
                escape(each)
        if thing.receiver and (data := data_of(thing.receiver)) and data.form is Form.ARRAY:
            data.blur()
        is_class = thing.path.rpartition(".")[2][:1].isupper() and "()" not in thing.path
        is_labelled = thing.path.startswith(("pandas.DataFrame", "pandas.Series"))
        return Evaluation(
            Value(data=Thing(f"{thing.path}()", made=node)) if is_class and not is_labelled else OPAQUE
        )

    def after_builtin(self, node: ast.Call, name: str, values: Sequence[Value], result: Value) -> Value:
        if len(values) != 1 or node.keywords:
            return result
        if name == "len" and (length := arrays.length_of(values[0])):
            if (data := data_of(values[0])) and not self._is_only_shown(node):
                data.inspection.has_happened |= isinstance(self.scopes.parent[node], ast.Compare)
            return _number(node, length) if data else result
        if name == "list" and (data := data_of(values[0])) and data.form is Form.TABLE:
            data.inspection.has_happened = True
        if name == "list" and isinstance(labelled := values[0].data, Labels) and labelled.names is not None:
            return replace(result, data=Items([constant(each, node) for each in labelled.names]))
        if (
            name in ("list", "tuple", "sorted")
            and isinstance(values[0].data, Items)
            and not values[0].contents
        ):
            escape(values[0])
        return result

    # Operators

    def binary(
        self, node: ast.BinOp | ast.AugAssign, left: Value, right: Value, plain: Evaluation
    ) -> Evaluation:
        """`plain` is the result without regard to libraries."""
        is_sum = isinstance(node.op, ast.Add) and not plain.error
        if is_sum and left.kind is right.kind is str:
            return Evaluation(self.text(node, (left, right)))
        first, second = items_of(left), items_of(right)
        if is_sum and first and second and isinstance(node, ast.BinOp) and plain.value.kind is list:
            if len(first.values) + len(second.values) <= _MOST_ITEMS:
                return Evaluation(replace(plain.value, data=Items([*first.values, *second.values])))
        nodes = (node.left, node.right) if isinstance(node, ast.BinOp) else (node.target, node.value)
        if isinstance(node, ast.AugAssign) and (data := data_of(left)):
            data.blur()
            return Evaluation(left if data.form is not Form.OTHER else escape(left))
        if isinstance(node, ast.AugAssign) and isinstance(left.data, Choice | Items):
            left.data.forget()
        sides = list(zip(nodes, map(_as_number, (left, right)), strict=True))
        if plain.error or not (data_of(left) or data_of(right)):
            is_single = any(each == SCALAR for _, each in sides) and all(
                arrays.shape_of(each) == () for _, each in sides
            )
            return (
                Evaluation(SCALAR)
                if is_single and not plain.error and str not in (left.kind, right.kind)
                else plain
            )
        with self._outcome(left, right) as outcome:
            _require_brackets(self.scopes, node, left, right)
            made = (
                arrays.product(node, sides)
                if isinstance(node.op, ast.MatMult)
                else arrays.combined(node, sides)
            )
            outcome.append(Value(data=made))
        return outcome.result or plain

    def unary(self, node: ast.UnaryOp, operand: Value) -> Evaluation | None:
        if isinstance(node.op, ast.Not):
            return self.truth(node.operand, operand)
        if data := data_of(operand):
            result = data.copy(node)
            result.blur()
            result.cells = data.cells.filtered()
            return Evaluation(Value(data=result))
        return Evaluation(SCALAR) if _as_number(operand) == SCALAR else None

    def compare(self, node: ast.Compare, op: ast.cmpop, left: Value, right: Value) -> Evaluation | None:
        if isinstance(op, ast.In | ast.NotIn) and (data := data_of(right)):
            data.inspection.has_happened = True
        if isinstance(op, ast.In | ast.NotIn | ast.Is | ast.IsNot):
            return None
        if not (data_of(left) or data_of(right)):
            is_a_librarys = isinstance(left.data, Thing) and left != SCALAR
            return (
                Evaluation(Value(data=Data(Form.OTHER, node, cells=Cells(Kind.TRUTH))))
                if is_a_librarys
                else None
            )
        position = node.ops.index(op)
        nodes = [node.left, *node.comparators][position : position + 2]
        with self._outcome(left, right) as outcome:
            made = arrays.combined(
                node, list(zip(nodes, map(_as_number, (left, right)), strict=True)), is_test=True
            )
            if op is not node.ops[-1]:
                _require_single(
                    node, made, "brackets" if any(map(_is_joining, node.comparators)) else "chain"
                )
            outcome.append(Value(data=made))
        return outcome.result

    def truth(self, node: ast.expr, value: Value) -> Evaluation | None:
        """Return the failure of using a value as a single True or False."""
        if not (data := data_of(value)):
            return None
        parent = self.scopes.parent[node]
        word = {ast.And: "and", ast.Or: "or", ast.Not: "not"}.get(type(getattr(parent, "op", None)), "if")
        with self._outcome(value, unknown=None) as outcome:
            _require_single(node, data, word)
        return outcome.result

    # Outcomes

    @property
    def _is_sure(self) -> bool:
        return not self.context().is_conditional

    def _stands(self, fault: Fault, operands: Sequence[Value]) -> bool:
        """Whether a fault counts. Under a condition, the program may have made sure that it can't happen."""
        found = (each.data.table if isinstance(each.data, Groups) else each.data for each in operands)
        receivers = (
            each.receiver.data if isinstance(each, Thing) and each.receiver else each for each in found
        )
        return self._is_sure or not any(
            isinstance(each, Data) and each.current.inspection.has_happened for each in receivers
        )

    @contextmanager
    def _outcome(self, *operands: Value, unknown: Value | None = OPAQUE) -> Iterator["_Outcome"]:
        """Turn what the block appends, or raises, into an evaluation."""
        outcome = _Outcome()
        try:
            yield outcome
        except NotUnderstoodError:
            outcome.append(unknown)
        except Fault as fault:
            outcome.append(unknown)
            if self._stands(fault, operands):
                outcome.result = Evaluation(error=fault.with_traceback(None))


@dataclass
class _Outcome:
    result: Evaluation | None = None

    def append(self, value: Value | None) -> None:
        self.result = value and Evaluation(value)


def _number(node: ast.AST, length: Length) -> Value:
    """Return a count. It is no constant, or the rules would judge the program's tests by today's data."""
    return Value(int, node, data=None if length.count is None else Choice((constant(length.count, node),)))


def _as_number(value: Value) -> Value:
    return SCALAR if isinstance(value.data, Thing) and value.data.path in _CONSTANTS else value


def _item(node: ast.Subscript, collection: Value, index: Value) -> Value | None:
    items, position = items_of(collection), whole_number(index)
    if (
        items
        and items.keys is None
        and isinstance(node.ctx, ast.Load)
        and not isinstance(node.slice, ast.Slice)
    ):
        if position is not None and -len(items.values) <= position < len(items.values):
            found = items.values[position]
            return (
                found
                if found.data or not found.is_constant
                else replace(found.varying(), data=Choice((found,)))
            )
    if collection.kind is dict or not collection.contents:
        assert collection.data
        collection.data.forget()
    return None


def _require_result(node: ast.expr, value: Value, exception: str) -> None:
    if isinstance(none := value.data, NoResult):
        fault = Fault(exception, "in-place-result", value=node, function=called(none.call))
        raise fault.caused_by(none.call).about(none.call).only_in(none.pandas)


def _is_joining(node: ast.AST) -> bool:
    return isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitAnd | ast.BitOr)


def _require_brackets(scopes: Scopes, node: ast.AST, left: Value, right: Value) -> None:
    """Raise a Fault for a `&` between two comparisons that has taken a text or decimals as its operand."""
    chain = scopes.parent[node]
    if _is_joining(node) and isinstance(chain, ast.Compare) and node in chain.comparators[:-1]:
        kinds = [data.cells.kind for each in (left, right) if (data := data_of(each))]
        if left.kind in (str, float) or Kind.FRACTION in kinds or Kind.TEXT in kinds:
            raise Fault("TypeError", "column-as-condition", "brackets", code=chain)


def _require_single(node: ast.expr, data: Data, word: str) -> None:
    shape = data.shape or ()
    if data.form in (Form.TABLE, Form.COLUMN) or (
        data.form is Form.ARRAY and any((each.count or 0) > 1 for each in shape)
    ):
        facts = {"value": node, "word": word, "sign": "|" if word == "or" else "&"}
        variant = {"and": "joined", "or": "joined", "brackets": "brackets"}.get(word, f"uncounted-{word}")
        raise Fault("ValueError", "column-as-condition", variant, **facts)
