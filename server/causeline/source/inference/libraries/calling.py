"""Which of the modules here knows a library's function or method, and the changes that it makes in place."""

import ast
from collections.abc import Callable, Set
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

from causeline.source.external_names import ExternalNames
from causeline.source.inference.faults import BEFORE_PANDAS_3, Fault
from causeline.source.inference.libraries import (
    DATA_LIBRARIES,
    arrays,
    columns,
    files,
    grouping,
    learning,
    making,
    paths,
    plots,
    reading,
    tables,
)
from causeline.source.inference.libraries.arguments import Call, NotUnderstoodError, label
from causeline.source.inference.libraries.data import (
    OPAQUE,
    Cells,
    Data,
    Form,
    Groups,
    Items,
    Labels,
    Length,
    Loss,
    NoResult,
    Thing,
    data_of,
    table_of,
)
from causeline.source.inference.libraries.disk import Disk
from causeline.source.inference.libraries.knowledge import listed, section
from causeline.source.inference.values import Detail, Value, constant
from causeline.source.inference.visits import Context
from causeline.source.queries import is_callee
from causeline.source.scopes import Scopes


def change(data: Data, new: Data, *, is_sure: bool) -> None:
    """Let data become other data in place. If that may not happen, keep what holds either way."""
    if data.owner:
        data.owner.current.blur()
    if is_sure:
        vars(data).update(vars(new))
    else:
        data.widen(new)


@dataclass
class Caller:
    scopes: Scopes
    external: ExternalNames
    find_disk: Callable[[], Disk | None]
    entered: Set[ast.AST]
    fits: learning.Fits = field(default_factory=learning.Fits)

    def result(self, call: Call, callee: Thing, context: Context) -> Detail | None:
        """Return what a call gives. Raises a Fault, or NotUnderstoodError."""
        owner, _, name = callee.path.rpartition(".")
        receiver, method = callee.receiver, callee.path.partition("().")[2]
        if receiver and (data := data_of(receiver)):
            return self._method(call, data, method, is_sure=not context.is_conditional)
        if receiver and isinstance(receiver.data, paths.FilePath):
            return receiver.data
        if receiver and isinstance(receiver.data, Groups):
            return grouping.summary(call, receiver.data, method)
        if receiver and isinstance(receiver.data, Labels):
            return _labels_method(call, receiver.data, method)
        if name in learning.MODEL_METHODS and owner.startswith("sklearn") and owner.endswith("()"):
            model = Thing(owner, made=callee.made)
            if not context.is_conditional:
                learning.require_fitted(self.scopes, call, model, name)
            # The methods of the student's classes aren't walked where they are called, and may fit it anew.
            if not self.scopes.classes:
                self.fits.check(call, model, name)
            return learning.model_result(self.scopes, call, model, name)
        with suppress(NotUnderstoodError):
            learning.check_pairing(self.scopes, call, callee.path)
        return self._function(call, callee.path, context)

    def _function(self, call: Call, path: str, context: Context) -> Detail | None:
        library, _, name = path.partition(".")
        if library in paths.MODULES:
            return paths.result(call, path)
        if path in listed("functions", "reads_file"):
            return self._read(call, path, context)
        if path in listed("functions", "table_first") and call.values and (table := table_of(call.values[0])):
            return tables.method_result(replace(call, skipped=1), table, name)
        if path in making.FUNCTIONS:
            return making.FUNCTIONS[path](call)
        if path == "sklearn.model_selection.train_test_split":
            return learning.split(self.scopes, call)
        if count := section("returns_count").get(path):
            return Items([OPAQUE] * count)
        if library == "numpy":
            return arrays.function_result(call, name)
        if library == "seaborn":
            plots.check_seaborn(call, name)
        return plots.result(call, path)

    def _read(self, call: Call, function: str, context: Context) -> Data:
        path = None
        try:
            if self._disk:
                path = files.file_to_read(
                    call, self._disk, self._calls_before(call, context), self._foreign_names
                )
        except NotUnderstoodError:
            pass
        except Fault:
            # The condition may be that the file is there.
            if not context.is_conditional:
                raise
        if function == "pandas.read_excel":
            return reading.read_workbook(call, path)
        if function not in reading.SEPARATOR_OF:
            raise NotUnderstoodError
        try:
            return reading.read_text(call, path, reading.SEPARATOR_OF[function])
        except Fault as fault:
            # The condition may be about the file's size, its ending or its encoding.
            if context.is_conditional and fault.rule == "unreadable-table":
                return Data(Form.TABLE, call.node)
            raise

    def _calls_before(self, call: Call, context: Context) -> list[ast.Call]:
        """Return the calls that may have been made by now, of those that can have to do with files."""
        reached = {self.scopes.scope_of[each].frame: each.lineno for each in (*context.calls, call.node)}

        def may_have_run(node: ast.Call) -> bool:
            scope = self.scopes.scope_of[node].frame
            if scope in reached:
                return node.lineno <= reached[scope]
            # A function that is only ever called by its name has run only if the walk has entered it.
            variable = self.scopes.variable.get(scope.node)
            is_plain = isinstance(scope.node, ast.FunctionDef) and not (
                scope.node.decorator_list or scope.is_generator
            )
            if not (variable and is_plain) or self.scopes.classes or scope.node in self.entered:
                return True
            return not all(is_callee(self.scopes, read) for read in variable.reads)

        return list(filter(may_have_run, self._file_calls))

    @cached_property
    def _file_calls(self) -> list[ast.Call]:
        calls = (node for node in self.scopes.placed if isinstance(node, ast.Call))
        return [node for node in calls if files.may_touch_files(node, self._foreign_names)]

    @cached_property
    def _disk(self) -> Disk | None:
        return self.find_disk()

    @cached_property
    def _foreign_names(self) -> set[str]:
        """The names that are imported from other libraries, or from the student's own modules."""
        foreign, names = self.external.libraries - DATA_LIBRARIES, set()
        for node in self.scopes.placed:
            if isinstance(node, ast.Import | ast.ImportFrom):
                for alias in node.names:
                    module = (node.module or "") if isinstance(node, ast.ImportFrom) else alias.name
                    if module.partition(".")[0] in foreign or (
                        isinstance(node, ast.ImportFrom) and node.level
                    ):
                        names.add(alias.asname or alias.name.partition(".")[0])
        return names

    def _method(self, call: Call, data: Data, method: str, *, is_sure: bool) -> Detail | None:
        if method in listed("methods", "changes_in_place") or (
            data.form is Form.OTHER and method in ("pop", "insert")
        ):
            data.forget()
            data.rows, data.others = Length(), () if data.form is Form.COLUMN else None
            raise NotUnderstoodError
        if "inplace" in call.keywords or method in ("insert", "pop"):
            return self._in_place(call, data, method, is_sure=is_sure)
        if method == "iterrows" and isinstance(self.scopes.parent[call.node], ast.Assign):
            raise NotUnderstoodError  # The rows are made only when the loop starts.
        if method == "to_numpy" and not call.values and not call.keywords:
            return arrays.as_array(call.node, data)
        if data.form in (Form.TABLE, Form.COLUMN):
            result = tables.method_result(call, data, method)
            if isinstance(result, Data) and isinstance(self.scopes.parent[call.node], ast.Expr):
                data.never_gets(result.columns or (), Loss(call.node, "not-stored"))
            return result
        if method == "dot" and len(call.values) == 1 and isinstance(call.node.func, ast.Attribute):
            return arrays.product(
                call.node, [(call.node.func.value, Value(data=data)), (call.node.args[0], call.values[0])]
            )
        return arrays.method_result(call, data, method)

    def _in_place(self, call: Call, data: Data, method: str, *, is_sure: bool) -> Detail | None:
        try:
            if data.form not in (Form.TABLE, Form.COLUMN):
                raise NotUnderstoodError
            if method == "pop" and data.form is Form.TABLE:
                taken = columns.column(data, name := label(call.need("item:0")), call.node)
                change(data, columns.without(data, [name], call.node), is_sure=is_sure)
                return replace(taken, owner=None)
            if method == "insert" and data.columns is not None:
                data.columns, data.is_exact = {**data.columns, label(call.need("column:1")): Cells()}, False
                return OPAQUE.data
            new = tables.method_result(call, data, method)
            if not call.option("inplace"):
                return new
            if not isinstance(new, Data):
                raise NotUnderstoodError
        except (NotUnderstoodError, Fault):
            data.forget()
            raise
        change(data, new, is_sure=is_sure)
        return NoResult(call.node, BEFORE_PANDAS_3 if method in listed("methods", "returns_self") else None)


def _labels_method(call: Call, labels: Labels, method: str) -> Detail:
    names = labels.names
    if names is not None and method in ("tolist", "to_list"):
        return Items([constant(name, call.node) for name in names])
    texts = [name for name in names or () if isinstance(name, str)]
    accessor, _, name = method.partition(".")
    if accessor != "str" or texts != names:
        raise NotUnderstoodError
    if name in listed("methods", "text_to_text") and not call.values and not call.keywords:
        return Labels([getattr(text, name)() for text in texts], labels.table)
    if name == "replace" and not call.keywords and len(call.values) == 2:
        old, new = call.option("pat:0"), call.option("repl:1")
        # Anything else was a regular expression in pandas 1.
        if old in (" ", "-", "_") and isinstance(new, str):
            return Labels([text.replace(old, new) for text in texts], labels.table)
    raise NotUnderstoodError
