"""Which files the paths on a command line stand for."""

import os
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from causeline.cli.outcome import Refused
from causeline.source.project.layout import project_root
from causeline.source.reading import (
    TOOLS_FOLDERS,
    is_environment,
    is_notebook_in_another_language,
    is_program,
)


def find_files(paths: Iterable[Path]) -> list[Path | Refused]:
    """Return each file once, in the order given. A path that is named is never skipped, whatever it is."""
    found: dict[str, Path | Refused] = {}
    for path in paths:
        targets: list[Path | Refused] = [path]
        if os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises where it may not look.
            targets = list(_walk(path)) or [
                Refused(path, "This folder has no Python file or notebook in it.")
            ]
        for target in targets:
            found.setdefault(os.path.realpath(target.path if isinstance(target, Refused) else target), target)
    return list(found.values())


def roots_of(files: Iterable[Path], paths: Iterable[Path]) -> Iterator[Path | None]:
    """Yield the project of each file: that of the outermost of the given folders that holds it."""
    given, top_of = set(map(os.path.abspath, paths)), cache(project_root)
    for file in files:
        folders = reversed(Path(os.path.abspath(file)).parents)  # noqa: PTH100 - Path.absolute keeps `..`.
        yield next((top_of(folder) for folder in folders if str(folder) in given), None)


def _walk(top: Path) -> Iterator[Path | Refused]:
    unreadable: list[OSError] = []
    for folder, subfolders, names in os.walk(top, onerror=unreadable.append):
        if Path(folder) != top and is_environment(subfolders + names):
            subfolders.clear()
            continue
        subfolders[:] = sorted(name for name in subfolders if name[0] != "." and name not in TOOLS_FOLDERS)
        yield from filter(_is_to_check, (Path(folder, name) for name in sorted(names)))
    for error in unreadable:
        yield Refused(Path(error.filename), f"This folder can't be read: {str(error.strerror).lower()}.")


def _is_to_check(path: Path) -> bool:
    if path.name[0] == "." or not is_program(path.name):
        return False
    try:
        # Reading a pipe would wait for ever. A broken link is kept, to be reported.
        return not is_notebook_in_another_language(path) if path.is_file() else not path.exists()
    except OSError:
        return True
