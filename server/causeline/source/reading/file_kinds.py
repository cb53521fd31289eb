"""Tells by their names which files are programs, and which folders belong to tools."""

from collections.abc import Iterable

TOOLS_FOLDERS = frozenset({"__pycache__", "node_modules", "site-packages"})
_PROGRAMS = (".py", ".pyw", ".ipynb")
_SIGNS_OF_AN_ENVIRONMENT = frozenset({"pyvenv.cfg", "conda-meta"})


def is_program(name: str) -> bool:
    return name.lower().endswith(_PROGRAMS)


def is_environment(names: Iterable[str]) -> bool:
    """Whether a folder that holds these names is a virtual or conda environment."""
    return not _SIGNS_OF_AN_ENVIRONMENT.isdisjoint(names)
