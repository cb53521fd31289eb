"""A function is called where it should be handed over, as in `command=greet()`."""

import ast
from collections.abc import Iterator

from causeline.core import Label, Mistake
from causeline.source.program import Program
from causeline.source.queries import called, only_value
from causeline.source.windows import WINDOW_NAMES, handlers_given, uses_a_window
from causeline.stages.rules.functions import returns_in

RULE = "callback-called"
# These give nothing that could be called.
_WIDGET_ACTIONS = "config configure delete destroy exit insert print quit set showerror showinfo showwarning"
_ACTIONS = frozenset({*_WIDGET_ACTIONS.split(), *filter(str.islower, WINDOW_NAMES["turtle"].split())})
_PLAIN_VALUES = (ast.Constant, ast.JoinedStr, ast.BinOp, ast.Compare, ast.Tuple)


def check(program: Program) -> Iterator[Mistake]:
    if not uses_a_window(program.scopes):
        return
    for node in program.nodes(ast.Call, ast.Assign):
        for handler in handlers_given(node):
            if isinstance(handler, ast.Call) and _gives_no_function(program, handler):
                variant = "with-values" if handler.args or handler.keywords else ""
                function = program.code(handler.func)
                yield program.mistake(RULE, Label.LOGIC_ERROR, handler, None, variant, function=function)


def _gives_no_function(program: Program, call: ast.Call) -> bool:
    name = called(call)
    definitions = [each for each in program.nodes(ast.FunctionDef) if each.name == name]
    variable = program.scopes.variable.get(call.func)
    if variable and not all(isinstance(each, ast.FunctionDef | ast.alias) for each in variable.bindings):
        return False
    if not definitions:
        return name in _ACTIONS
    return all(not each.decorator_list and _returns_plain_values(program, each) for each in definitions)


def _returns_plain_values(program: Program, function: ast.FunctionDef) -> bool:
    results = (node.value for node in returns_in(function) if node.value)
    return all(isinstance(only_value(program.scopes, each) or each, _PLAIN_VALUES) for each in results)
