"""The names that a program can use without defining them."""

import builtins

# Besides this Python's own: what `site` adds, a script's globals, and other versions' and systems' names.
BUILTIN_NAMES = frozenset(dir(builtins)) - {"_"} | {
    *("exit", "quit", "help", "copyright", "credits", "license"),
    *("__file__", "__builtins__", "__annotations__", "__cached__", "__path__"),
    *("__class__", "__module__", "__qualname__", "WindowsError", "PythonFinalizationError"),
}
METHOD_NAMES = frozenset(name for kind in (str, list, dict, set) for name in dir(kind) if name[0] != "_")
