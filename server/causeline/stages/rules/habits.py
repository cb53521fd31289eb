"""Slips that compile and then crash: words from other languages or Python 2, and a comma left out."""

import ast

from causeline.core import Fact, near_word
from causeline.source.queries import loops_around
from causeline.source.scopes import Function, Scopes

RENAMED_MODULES = {
    "Tkinter": "tkinter",
    "tkMessageBox": "tkinter.messagebox",
    "tkFileDialog": "tkinter.filedialog",
    "tkFont": "tkinter.font",
    "tkSimpleDialog": "tkinter.simpledialog",
    "ttk": "tkinter.ttk",
    "Queue": "queue",
    "ConfigParser": "configparser",
    "cPickle": "pickle",
    "__builtin__": "builtins",
    "StringIO": "io",
    "cStringIO": "io",
    "urllib2": "urllib.request",
    "urlparse": "urllib.parse",
    "httplib": "http.client",
    "HTMLParser": "html.parser",
    "SocketServer": "socketserver",
    "SimpleHTTPServer": "http.server",
    "BaseHTTPServer": "http.server",
    "Cookie": "http.cookies",
}
_LIBRARIES = {
    **dict.fromkeys(("console.log", "System.out", "Console.WriteLine", "fmt.Println"), "print()"),
    "Math": "import math",
    "Integer.parseInt": "int()",
    "JSON": "import json",
}
_SIZED = "str list tuple dict set range"
# What Python has, for which types, and its names elsewhere, in lower case and without underscores.
_METHODS = (
    ("len()", _SIZED, "length size len lenght"),
    ("in", _SIZED, "contains includes has haskey containskey"),
    ("append()", "list", "push add pushback"),
    ("extend()", "list", "addall concat"),
    ("index()", "list tuple", "indexof find"),
    ("remove()", "list set", "delete erase"),
    ("sum()", "list tuple set", "sum"),
    ("max()", "list tuple set", "max"),
    ("min()", "list tuple set", "min"),
    ("sorted()", "str tuple dict set", "sort sorted"),
    ("sorted()", "list", "sorted"),
    ("for", _SIZED, "foreach each"),
    ("add()", "set", "append push insert"),
    ("items()", "dict", "iteritems entries entryset"),
    ("keys()", "dict", "iterkeys keyset"),
    ("values()", "dict", "itervalues"),
    ("[key] = value", "dict", "put set"),
    ("upper()", "str", "touppercase toupper uppercase upcase"),
    ("lower()", "str", "tolowercase tolower lowercase downcase"),
    ("strip()", "str", "trim"),
    ("find()", "str", "indexof"),
    ("replace()", "str", "replaceall"),
    ("[position]", "str list tuple", "charat at"),
    ("[start:end]", "str list tuple", "substring substr slice sublist"),
    ("[::-1]", "str tuple", "reverse"),
    ("==", f"{_SIZED} int float", "equals"),
    ("str()", "int float bool list", "tostring tostr"),
    ("round()", "int float", "round tofixed"),
    ("abs()", "int float", "abs"),
)


def python_for(scopes: Scopes, kind: str, name: str) -> str | None:
    """Return what Python has in place of a method that a type, given by its name, lacks."""
    # One of the student's own objects may have been meant.
    if name in scopes.own_attributes:
        return None
    word = name.lower().replace("_", "")
    return next(
        (own for own, kinds, words in _METHODS if kind in kinds.split() and word in words.split()), None
    )


def habit_behind(scopes: Scopes, node: ast.Name) -> tuple[str, dict[str, Fact]] | None:
    """Return `undefined-name`'s variant and facts for a misspelt keyword, a foreign library or `self`."""
    parent, frame = scopes.parent[node], scopes.frame_of(node)
    if isinstance(parent, ast.Attribute) and (
        own := _LIBRARIES.get(f"{node.id}.{parent.attr}", _LIBRARIES.get(node.id))
    ):
        return "other-library", {"own": own}
    if node.id == "self":
        return "outside-method", {}
    if not isinstance(parent, ast.Expr):
        return None
    is_in_loop = any(scopes.frame_of(loop) is frame for loop in loops_around(scopes, node))
    keywords = ["pass", *["break", "continue"] * is_in_loop, *["return"] * isinstance(frame, Function)]
    near = near_word(node.id, keywords)
    return ("keyword", {"near": near}) if near else None


def lacks_comma_after(scopes: Scopes, node: ast.AST) -> ast.AST | None:
    """Return the item that a call or an index only seems to apply to, as in `[(1, 2) (3, 4)]`."""
    match node:
        case ast.Call(ast.Tuple() | ast.List() | ast.Dict() | ast.Set() as item):
            is_like_an_item = True
        case ast.Call(ast.Constant(str(text)) as item):
            is_like_an_item = "%" not in text and "{" not in text
        case ast.Subscript(ast.List() | ast.Tuple() | ast.Dict() | ast.Constant(str()) as item, index):
            is_apart = index.lineno != item.end_lineno or index.col_offset > (item.end_col_offset or 0) + 1
            is_row = isinstance(item, ast.List) and isinstance(scopes.parent[node], ast.List)
            is_like_an_item = is_apart or (is_row and isinstance(index, ast.Tuple))
        case _:
            return None
    outermost: ast.AST = node
    while isinstance(parent := scopes.parent[outermost], ast.Call | ast.Subscript):
        if outermost is not _applied_to(parent):
            break
        outermost = parent
    is_listed = isinstance(parent, ast.List | ast.Tuple | ast.Set | ast.Dict | ast.Call)
    is_pair = isinstance(item, ast.Tuple) and isinstance(node, ast.Call) and len(node.args) > 1
    return item if is_like_an_item and (is_listed or is_pair) else None


def _applied_to(node: ast.Call | ast.Subscript) -> ast.expr:
    return node.func if isinstance(node, ast.Call) else node.value
