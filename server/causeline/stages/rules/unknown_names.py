"""Why a name that nothing defines was written: a misspelling, a missing import, missing quotes."""

import ast

from causeline.core import Fact, Line, near_word
from causeline.source.program import Program
from causeline.source.queries import is_call_of, is_callee
from causeline.source.scopes import Function
from causeline.source.windows import TKINTER_PARTS, uses_a_window
from causeline.stages.rules.functions import calls_itself
from causeline.stages.rules.habits import habit_behind
from causeline.stages.rules.name_slips import home_of
from causeline.stages.rules.newer_names import facts_if_newer

_OTHER_LANGUAGES = {
    "null": "None",
    "NULL": "None",
    "nil": "None",
    "raw_input": "input",
    "xrange": "range",
    "printf": "print",
    "println": "print",
    "length": "len",
    "this": "self",
    "undefined": "None",
    "unicode": "str",
    "unichr": "chr",
    "basestring": "str",
    "strlen": "len",
    "parseInt": "int",
    "parseFloat": "float",
}
_USUAL_ALIASES = {"np": "numpy", "pd": "pandas", "plt": "matplotlib.pyplot", "sns": "seaborn"}
_METHODS = frozenset(name for kind in (str, list, dict) for name in dir(kind) if not name.startswith("_"))
_EVERYDAY_BUILTINS = [
    *("print", "input", "len", "range", "int", "float", "str", "list", "dict", "True", "False", "None"),
    *("sorted", "reversed", "round", "sum", "max", "min", "abs", "enumerate", "isinstance", "tuple", "type"),
]


def likeliest_reason(program: Program, node: ast.Name) -> tuple[str, dict[str, Fact]]:
    """Return the message variant and the facts for the likeliest reason why the name is undefined."""
    name, scopes, python = node.id, program.scopes, program.python
    parent, scope = scopes.parent[node], scopes.scope_of[node]
    visible = [known for outer in scope.outwards() for known in outer.variables]
    is_called = is_callee(scopes, node)
    if habit := habit_behind(scopes, node):
        return habit
    if "self" in visible and name in scopes.own_attributes:
        return "needs-self", {}
    if isinstance(parent, ast.Attribute) and (name in python.standard_modules or name in _USUAL_ALIASES):
        return "short-for" if name in _USUAL_ALIASES else "not-imported", {
            "module": _USUAL_ALIASES.get(name, name)
        }
    if isinstance(parent, ast.Attribute) and name in TKINTER_PARTS and uses_a_window(scopes):
        return "short-for", {"module": f"tkinter.{name}"}
    for opener, inner in scopes.opened_by.items():
        if isinstance(opener, Function) and name in inner.variables and name not in inner.declarations:
            return "local-elsewhere", {"function": opener.name}
    for each in scopes.classes:
        if name in each.variables:
            return "in-a-class", {"owner": getattr(each.node, "name", "")}
    for opener, inner in scopes.opened_by.items():
        if name in inner.variables and name not in inner.declarations and isinstance(opener, ast.expr):
            return "in-an-expression", {"inner_line": Line(opener.lineno)}
    if name in _OTHER_LANGUAGES and (is_called or name != "length"):
        return "other-language", {"near": _OTHER_LANGUAGES[name]}
    starred = (each.module for each in program.nodes(ast.ImportFrom) if each.names[0].name == "*")
    for full_name in (name, *(f"{module}.{name}" for module in starred)):
        if newer := facts_if_newer(full_name, python):
            return "newer", newer
    is_a_class = name[0].isupper() and (is_called or isinstance(parent, ast.Attribute))
    if is_a_class and (module := home_of(name, python)):
        return "in-a-module", {"module": module}
    if near := near_word(name, (each for each in visible if _may_stand_in(program, node, each))):
        return "misspelt", {"near": near}
    if near := near_word(name, _starred_like(program, name, is_called)):
        return "misspelt", {"near": near}
    if is_called and name in _METHODS:
        return "is-a-method", {}
    if (is_called or name == "pi" or name.startswith(("ascii_", "dataclass"))) and (
        module := home_of(name, python)
    ):
        return "in-a-module", {"module": module}
    if _stands_for_text(program, node) and name.title() not in ("True", "False", "None"):
        return "needs-quotes", {}
    builtins = [*_EVERYDAY_BUILTINS, *sorted(python.builtin_names)] if is_called else _EVERYDAY_BUILTINS
    if near := near_word(name, builtins):
        return "misspelt", {"near": near}
    if is_called:
        function = _function_renamed(program, node)
        return ("renamed", {"function": function.name}) if function else ("no-function", {})
    looks_like_text = not name.isascii() or name.istitle()
    return ("needs-quotes" if is_call_of(parent, "print", "input") and looks_like_text else ""), {}


def _function_renamed(program: Program, node: ast.Name) -> ast.FunctionDef | None:
    """Return the function that may be calling itself by an old name: the program has no other."""
    function, call = program.scopes.frame_of(node), program.scopes.parent[node]
    if not isinstance(function, ast.FunctionDef) or list(program.nodes(ast.FunctionDef)) != [function]:
        return None
    fits = len(getattr(call, "args", ())) == len(function.args.args)
    return function if fits and not calls_itself(program.scopes, function) else None


def _may_stand_in(program: Program, node: ast.Name, name: str) -> bool:
    """Whether a variable could replace the name. One that only this statement assigns has no value yet."""
    variable = program.scopes.scope_of[node].find(name)
    statement = program.scopes.statement_of(node)
    if not variable or not isinstance(statement, ast.Assign | ast.AnnAssign):
        return True
    is_inner = variable.scope is not program.scopes.scope_of[statement]
    return is_inner or any(program.scopes.statement_of(each) is not statement for each in variable.bindings)


def _starred_like(program: Program, name: str, is_called: bool) -> list[str]:
    """Return the names from a `*` import that could stand here: functions for a call, else constants."""
    return sorted(each for each in program.external.names if len(name) > 2 and each.isupper() != is_called)


def _stands_for_text(program: Program, node: ast.Name) -> bool:
    """Whether the name is compared with text, or looked up in a dictionary that has it as a key."""
    parent = program.scopes.parent[node]
    user = program.scopes.parent[parent] if isinstance(parent, ast.List | ast.Tuple) else parent
    operands = [value for visit in program.flow.visits_of.get(user, ()) for value in visit.operands]
    match user:
        case ast.Compare(ops=[ast.Eq() | ast.NotEq()]):
            return any(value.kind is str for value in operands)
        case ast.Compare(ops=[ast.In() | ast.NotIn()]) if user is not parent:
            return any(value.kind is str for value in operands)
        case ast.Subscript() if operands and operands[0].contents:
            keys = getattr(operands[0].contents.literal, "keys", ())
            return any(isinstance(key, ast.Constant) and key.value == node.id for key in keys)
    return False
