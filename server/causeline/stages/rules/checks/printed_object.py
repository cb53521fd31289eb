"""A run prints Python's description of a function, a generator or an object, in place of a value."""

import ast
import re
from collections.abc import Iterator

from causeline.core import Label, Mistake
from causeline.sandbox import Role
from causeline.source.program import Program
from causeline.source.queries import calls_of, has_a_result, positional_parameters
from causeline.source.scopes import Scope
from causeline.stages.rules.printing import Printed, printed_like
from causeline.stages.rules.runs import Runs

RULE = "printed-object"
_DESCRIPTION = re.compile(
    r"<(?:[\w.<> -]+ at 0x\w+|bound method [\w.<>]+ of [^\n]*?>?|built-in function \w+)>"
)
_ADDRESS = re.compile(r"0x\w+")
_TEXT_METHOD = re.compile(r"_*(str|string|to_?str(ing)?|repr|srt)_*", re.IGNORECASE)
_FUNCTIONS = ("function", "method", "builtin_function_or_method")
_LAZY = ("generator", "map", "filter", "zip", "enumerate", "reversed", "list_reverseiterator")

IS_GENERAL = True


def check_runs(program: Program, runs: Runs) -> Iterator[Mistake]:
    causes = set()
    for printed in printed_like(_DESCRIPTION, program, runs):
        line = program.document.lines[printed.call.lineno - 1]
        # A comment that quotes the output shows that it is known.
        is_known = " at 0x" in line or "object" in line.partition("#")[2]
        if not is_known and (mistake := _explain(program, printed)) and mistake.cause not in causes:
            causes.add(mistake.cause)
            yield printed.replay.shows(mistake)


def _explain(program: Program, printed: Printed) -> Mistake | None:
    shown = printed.lineage[0]
    source = next(event for event in reversed(printed.lineage) if event.role is not Role.RETURNED).node
    if isinstance(store := program.parent.get(source), ast.Assign) and source in store.targets:
        source = store.value

    def found(cause: ast.AST, variant: str, **facts: str) -> Mistake:
        output = _ADDRESS.sub("0x…", printed.output)
        return program.mistake(
            RULE,
            Label.LOGIC_ERROR,
            printed.call,
            cause,
            variant,
            output=output,
            value=program.code(source),
            **facts,
        )

    if shown.value.kind in _FUNCTIONS:
        is_named = "function" in printed.output or "method" in printed.output
        return found(source, "function") if is_named and _lacks_brackets(program, printed, source) else None
    if shown.value.kind in _LAZY:
        return None if _is_used_elsewhere(program, printed) else found(source, "lazy")
    kind = next((each for each in program.scopes.classes if _name(each) == shown.value.kind), None)
    if not kind or f"{shown.value.kind} object at" not in printed.output:
        return None
    if "__str__" in kind.variables:
        return found(printed.call, "in-collection", kind=_name(kind)) if printed.is_in_collection else None
    for name in filter(_TEXT_METHOD.fullmatch, kind.variables):
        if "_" in name[0] + name[-1] or name not in program.scopes.words:
            return found(kind.variables[name].bindings[0], "misspelt", kind=_name(kind), method=name)
    astray = (node for node in program.nodes(ast.FunctionDef) if node.name == "__str__")
    if method := next((each for each in astray if not isinstance(program.parent[each], ast.ClassDef)), None):
        return found(method, "outside-class", kind=_name(kind))
    # An object with nothing in it is printed only to show what one looks like.
    has_contents = "__init__" in kind.variables and not _is_only_shown(program, printed)
    return found(printed.call, "", kind=_name(kind)) if has_contents else None


def _name(kind: Scope) -> str:
    return getattr(kind.node, "name", "")


def _lacks_brackets(program: Program, printed: Printed, source: ast.AST) -> bool:
    """Whether a function's result was meant, and it isn't being passed around or shown for what it is."""
    if printed.is_in_collection or _is_used_elsewhere(program, printed, but=source):
        return False
    if isinstance(source, ast.Attribute):
        return not source.attr.startswith("__") and not _is_only_shown(program, printed)
    variable = program.scopes.variable.get(source)
    if not variable:
        return isinstance(source, ast.Name) and printed.call.args != [source]
    function = variable.bindings[-1]
    if not isinstance(function, ast.FunctionDef) or function.decorator_list:
        return False
    if printed.call.args != [source]:
        return not _is_only_shown(program, printed)
    is_only_use = len(variable.reads) == 1 and not calls_of(program.scopes, function)
    return is_only_use and has_a_result(function) and not positional_parameters(function)


def _is_used_elsewhere(program: Program, printed: Printed, but: ast.AST | None = None) -> bool:
    """Whether a variable that held the value is also read outside any `print` of just that variable."""
    held = (program.scopes.variable.get(event.node) for event in printed.lineage if event.node is not but)
    passed = {event.node for event in printed.lineage}
    return any(read not in passed for variable in filter(None, held) for read in variable.reads)


def _is_only_shown(program: Program, printed: Printed) -> bool:
    """Whether the program also asks for the value's type or identity, as a lesson on objects does."""
    code = program.code(printed.lineage[0].node)
    return any(f"{function}({code})" in program.source for function in ("type", "id", "dir", "repr"))
