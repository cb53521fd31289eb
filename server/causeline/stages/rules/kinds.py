"""Types by the names that a run reports them under, and the words for them."""

import builtins

from causeline.core import Term

PLAIN_KINDS = ("bool", "int", "float", "str", "list", "tuple", "dict", "set", "range")
_TERMS = {
    **{name: name for name in (*PLAIN_KINDS, "module", "function", "bytes", "complex", "generator", "date")},
    "NoneType": "none",
    "builtin_function_or_method": "function",
    "method": "function",
    "type": "class",
    **dict.fromkeys(("TextIOWrapper", "BufferedReader", "BufferedWriter"), "file"),
    **dict.fromkeys(("PosixPath", "WindowsPath"), "path"),
}


def term_for(type_name: str) -> Term:
    """Return the catalogue's term for a type, such as "text" for `str`."""
    return Term(f"kind.{_TERMS[type_name]}") if type_name in _TERMS else Term("kind.instance", type_name)


def builtin_exception(name: str) -> type[BaseException] | None:
    """Return Python's own exception class of that name, if there is one."""
    found = getattr(builtins, name, None)
    return found if isinstance(found, type) and issubclass(found, BaseException) else None
