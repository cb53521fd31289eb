"""Where a file stands in its project: the top folder, and the folder and package that it is run from."""

import ast
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from unicodedata import normalize

from causeline.source.program import Program
from causeline.source.queries import called

TEST_FOLDERS = ("tests", "test")
SOURCE_FOLDERS = ("src", "source", "lib")

_INNER_FOLDERS = (*TEST_FOLDERS, *SOURCE_FOLDERS, "app", "notebooks", "scripts")
_SIGNS_OF_A_PROJECT = (
    *("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "pytest.ini", "conftest.py", "main.py"),
    *(".git", ".idea", ".vscode"),
)
_MOST_LEVELS = 3
# A class's folder may hold thousands of programs, and each of them looks around.
_MOST_LISTED = 300
_MOST_TEXTS = 200
_FIRST_NAME = re.compile(r"(?:\./)?([\w][\w .-]{0,100})(?:[/\\]|$)")


@dataclass(frozen=True)
class Layout:
    """How a project's code finds its files. All paths have their links resolved."""

    root: Path
    """The project's top folder. Nothing above it is read."""
    folder: Path
    """The working folder."""
    import_paths: tuple[Path, ...]
    """The student's folders on `sys.path`."""
    package: str = ""
    """The package of the checked file, if it has to be run as part of one."""


def real_path(path: Path) -> Path:
    """Return a file's path as the sandbox spells it. A link to a file still has its own neighbours."""
    return Path(os.path.realpath(path.absolute().parent), path.name)


def module_stem(path: Path) -> str:
    """Return the last word of the name by which a file is imported."""
    return path.parent.name if path.name == "__init__.py" else path.stem


def is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 - Path.is_file raises where it may not look.


def names_in(folder: Path) -> list[str]:
    """Return the first visible names in a folder, sorted. An unreadable folder has none."""
    with suppress(OSError), os.scandir(folder) as listing:
        return sorted(entry.name for entry in islice(listing, _MOST_LISTED) if entry.name[0] != ".")
    return []


def natural_order(name: str) -> list[str]:
    """Return a sort key by which 2.in comes before 10.in, and Student 2 before Student 10."""
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", name)]


def is_too_wide(folder: Path) -> bool:
    """Whether a folder is the user's home or above it, and so is nobody's project."""
    home = os.path.realpath(os.path.expanduser("~"))  # noqa: PTH111 (pathlib's fails without a home)
    # A disk may take another case or Unicode form for the same folder.
    home, other = (normalize("NFC", each).lower().rstrip(os.sep) + os.sep for each in (home, str(folder)))
    return home.startswith(other) or folder == folder.parent


def project_root(folder: Path) -> Path:
    """Return the top folder of the project that a folder belongs to, which may be the folder itself."""
    root = folder
    while not _is_top(root) and not is_too_wide(root.parent):
        if root.name not in _INNER_FOLDERS and not _is_package(root):
            above = islice(root.parents, _MOST_LEVELS - 1)
            return next((each for each in above if not is_too_wide(each) and _is_top(each)), root)
        root = root.parent
    return root


def _is_top(folder: Path) -> bool:
    has_sign = any(os.path.lexists(folder / name) for name in _SIGNS_OF_A_PROJECT)
    return has_sign and not _is_package(folder) and folder.name not in (*TEST_FOLDERS, *SOURCE_FOLDERS)


def _is_package(folder: Path) -> bool:
    return is_file(folder / "__init__.py")


def folders_up(folder: Path, root: Path) -> list[Path]:
    """Return a folder and those above it, as far as the project's top."""
    return [folder, *(each for each in folder.parents if each.is_relative_to(root) and not is_too_wide(each))]


def package_of(path: Path, root: Path, level: int) -> tuple[Path, str]:
    """Return the folder that holds a file's outermost package, and the dotted name of its own package.

    `level` is how many folders its relative imports climb. Those count even without an `__init__.py`.
    """
    top, names = path.parent, list[str]()
    while top.name.isidentifier() and top.is_relative_to(root) and not is_too_wide(top):
        if not _is_package(top) and (len(names) >= level or top == root):
            break
        top, names = top.parent, [top.name, *names]
    return top, ".".join(names)


def looks_like_a_script(program: Program) -> bool:
    """Whether a file does work of its own at its top level, and so is meant to be run by its name."""
    working = (
        node for node in program.tree.body if isinstance(node, ast.Expr | ast.For | ast.While | ast.If)
    )
    return any(not isinstance(getattr(node, "value", None), ast.Constant) for node in working)


def relative_level(program: Program) -> int:
    return max((node.level for node in program.nodes(ast.ImportFrom)), default=0)


def working_folder(own: Path, root: Path, programs: Iterable[Program]) -> Path:
    """Return the nearest folder from which the code's paths lead to something, or else the file's own."""
    folders = folders_up(own, root)
    names = list(islice(_first_names(programs), _MOST_TEXTS)) if len(folders) > 1 else []
    return max(folders, key=lambda folder: sum(os.path.lexists(folder / name) for name in names))


def _first_names(programs: Iterable[Program]) -> Iterator[str]:
    texts = (
        node.value
        for program in programs
        for node in program.nodes(ast.Constant)
        if isinstance(node.value, str) and not _continues_a_path(program.parent[node], node)
    )
    starts = (_FIRST_NAME.match(text) or _climbing(text) for text in texts)
    return iter(dict.fromkeys(start[1] for start in starts if start))


def _continues_a_path(parent: ast.AST, node: ast.AST) -> bool:
    """Whether a text is joined to a folder, as in `HERE / "marks.txt"`, and so starts no path."""
    if isinstance(parent, ast.Call):
        return called(parent) in ("join", "joinpath", "with_name") and (
            node in parent.args[1:] or called(parent) != "join"
        )
    return isinstance(parent, ast.BinOp) and parent.right is node


def _climbing(text: str) -> re.Match[str] | None:
    return re.match(r"((?:\.\.[/\\])+\w[\w .-]{0,100})", text)
