"""Explains a file that is missing, closed, in another encoding, or given something other than text."""

import ast
import re
from pathlib import PureWindowsPath

from causeline.core import Line, Mistake, near_word
from causeline.sandbox import Role
from causeline.sandbox.trace import Event
from causeline.source.project.layout import is_file, names_in
from causeline.source.queries import called, line_of, reads_reached
from causeline.stages.cause.crash_context import CrashContext
from causeline.stages.cause.patterns.modules import import_of
from causeline.stages.cause.story import with_steps
from causeline.stages.cause.trail import follow

_FILE_KINDS = ("TextIOWrapper", "BufferedReader", "BufferedWriter", "StringIO")
_NOT_ONE_TEXT = re.compile(r"write\(\) (?:argument must be str, not|(takes exactly one argument))")
_READERS = ("open", "read_text", "read_csv", "read_table", "read_json", "loadtxt", "genfromtxt")
_UNDECODABLE = re.compile(r"'(?P<codec>[\w-]+)' codec can't decode(?P<mark> byte 0xf[ef] in position 0:)?")
_WRITING_MODE = re.compile(r"[wax][bt+]*")
_WRONG_MODES = {
    "not writable": "",
    "not readable": "reading",
    "a bytes-like object is required, not 'str'": "binary",
    "must be str, not bytes": "text",
}
_MOVERS = ("rename", "replace", "remove", "unlink", "move")


def blame_closed(context: CrashContext) -> Mistake | None:
    if "closed file" not in context.crash.message:
        return None
    trace, file = context.trace, _file_used(context)
    changes = (
        e for e in reversed(trace.events) if file and e.identity == file.identity and e.role is not Role.READ
    )
    for event in changes:
        match statement := context.scopes.statement_of(event.node):
            case ast.Expr(ast.Call(ast.Attribute(attr="close"))):
                return context.blame("closed-file", statement)
            case ast.With():
                return context.blame("closed-file", None, "with", with_line=Line(statement.lineno))
    return context.blame("closed-file", None, "somewhere")


def blame_mode(context: CrashContext) -> Mistake | None:
    """Explain a file that is used in a way that the mode in its `open()` doesn't allow."""
    variant = next((each for said, each in _WRONG_MODES.items() if said in context.crash.message), None)
    file = _file_used(context) if variant is not None else None
    opening = follow(context.trace, file)[-1].node if file else None
    if variant is None or not file or not opening or called(opening) != "open":
        return None
    is_binary = file.value.kind.startswith("Buffered")
    if context.crash.exception == "TypeError" and is_binary != (variant == "binary"):
        return None
    return context.blame("wrong-file-mode", opening, variant, opening=context.code(opening))


def _file_used(context: CrashContext) -> Event | None:
    trace = context.trace
    used = [*filter(None, [trace.value_of(context.node)]), *trace.operands(context.node)]
    return next((event for event in trace.upstream(*used) if event.value.kind in _FILE_KINDS), None)


def blame_written(context: CrashContext) -> Mistake | None:
    found = _NOT_ONE_TEXT.search(context.crash.message)
    match context.node:
        case ast.Call(ast.Attribute(attr="write"), [given, *others]) if found:
            if found[1] or others:
                return context.blame("write-needs-text", None, "several")
            mistake = context.blame("write-needs-text", value=context.code(given))
            return with_steps(context, mistake, context.trail_of(given))
    return None


def blame_encoding(context: CrashContext) -> Mistake | None:
    found = (
        _UNDECODABLE.match(context.crash.message) if context.crash.exception == "UnicodeDecodeError" else None
    )
    if not found or called(context.node) in ("decode", "str"):
        return None
    behind = context.trace.upstream(*context.trace.operands(context.node))
    nodes = (context.node, *(event.node for event in (*behind, *reversed(context.trace.events))))
    if not (reading := next(filter(_opens_for_reading, nodes), None)):
        return None
    variant = "utf-16" if found["mark"] else "" if found["codec"].startswith("utf-8") else "local"
    return context.blame("file-encoding", reading, variant)


def _opens_for_reading(node: ast.AST) -> bool:
    texts = (part.value for part in ast.walk(node) if isinstance(part, ast.Constant))
    return called(node) in _READERS and not any(_WRITING_MODE.fullmatch(str(text)) for text in texts)


def blame_file(context: CrashContext) -> Mistake | None:
    if not (quoted := re.search(r"""(['"])(.+)\1$|^(.+) not found\.$""", context.crash.message)):
        return None
    name = quoted[2] or quoted[3]
    if _is_meant_for_writing(context):
        return context.blame("wrong-file-mode", None, "new", name=name, opening=context.code(context.node))
    if listing := _listing_behind(context):
        return context.blame("no-such-file", None, "listed", name=name, listing=context.code(listing))
    path, last_part = context.failure.run.job.path, PureWindowsPath(name).name
    neighbours = names_in(path.absolute().parent) if path else []
    if context.failure.is_own_input and not PureWindowsPath(name).root and _is_beside(context, name):
        return context.blame("no-such-file", None, "elsewhere", name=name)
    if mover := _moved_by(context, name):
        return context.blame("no-such-file", mover, "moved", name=name, mover=context.code(mover))
    near = last_part if last_part in neighbours and last_part != name else near_word(last_part, neighbours)
    return context.blame("no-such-file", None, "near" if near else "", name=name, near=near or "")


def _is_beside(context: CrashContext, name: str) -> bool:
    path = context.failure.run.job.path
    return path is not None and is_file(path.parent / name)


def _moved_by(context: CrashContext, name: str) -> ast.Call | None:
    """Return the earlier call that renamed or removed a file of this name."""
    for call in context.program.nodes(ast.Call):
        if called(call) in _MOVERS and call.args and call.lineno < line_of(context.node):
            first = call.args[0]
            is_of_a_module = import_of(context.scopes, getattr(call.func, "value", call.func))
            is_same = isinstance(first, ast.Constant) and first.value == name
            has_run = (
                context.trace.value_of(call)
                or context.scopes.parent[context.scopes.statement_of(call)] is context.program.tree
            )
            if is_of_a_module and is_same and has_run:
                return call
    return None


def _listing_behind(context: CrashContext) -> ast.AST | None:
    """Return the `os.listdir(folder)` that gave the very name which the failed call was given."""
    names = [each for each in context.trace.operands(context.node) if each.value.kind == "str"]
    source = follow(context.trace, names[0])[-1].node if names else None
    match context.scopes.parent.get(source) if source else None:
        case ast.For(iter=ast.Call(args=[_]) as listing) if called(listing) == "listdir":
            return listing
    return None


def _is_meant_for_writing(context: CrashContext) -> bool:
    """Whether the failed call opens a file for reading, though the program only writes to it."""
    match context.scopes.parent[context.node]:
        case ast.Assign([target]) | ast.withitem(optional_vars=target) if _opens_for_reading(context.node):
            reads = reads_reached(context.scopes, target) if isinstance(target, ast.Name) else []
            methods = {getattr(context.scopes.parent[read], "attr", "") for read in reads} - {"close"}
            return bool(methods) and methods <= {"write", "writelines"}
    return False
