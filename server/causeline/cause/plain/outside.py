"""A file or a module that isn't there."""

import re
from contextlib import suppress
from itertools import islice
from pathlib import Path, PureWindowsPath

from causeline.cause.scene import Scene
from causeline.mistake import Mistake
from causeline.run.summary import intended_module, missing_module
from causeline.spelling import near_word

_MOST_NEIGHBOURS = 500


def blame_file(scene: Scene) -> Mistake | None:
    if not (quoted := re.search(r"""(['"])(.+)\1$|^(.+) not found\.$""", scene.crash.message)):
        return None
    name = quoted[2] or quoted[3]
    neighbours, last_part = _neighbours(scene.failure.run.job.path), PureWindowsPath(name).name
    near = last_part if last_part in neighbours else near_word(last_part, neighbours)
    return scene.blame("no-such-file", None, "near" if near else "", name=name, near=near or "")


def blame_module(scene: Scene) -> Mistake | None:
    name = missing_module(scene.failure.run.outcome)
    near = name and intended_module(name)
    return scene.blame("no-such-module", name=name, near=near) if name and near else None


def _neighbours(path: Path | None) -> list[str]:
    with suppress(OSError):
        entries = islice(path.absolute().parent.iterdir(), _MOST_NEIGHBOURS) if path else ()
        return sorted(entry.name for entry in entries if not entry.name.startswith("."))
    return []
