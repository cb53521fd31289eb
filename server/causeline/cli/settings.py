"""From a command's options to the settings for a file, with a word on whatever was overruled."""

import argparse
import os
from collections.abc import Collection, Iterator
from pathlib import Path

from causeline import Depth, Language, RunLevel
from causeline.cli.language import printable_language, system_language
from causeline.config.course import COURSE_FILE, find_course_file
from causeline.config.settings.resolver import Overrides, Resolved, Source, resolve
from causeline.explain.catalogue import phrase
from causeline.sandbox import InterpreterError, find_interpreter

_OPTIONS = {
    "run": RunLevel,
    "python": Path,
    "model": Path,
    "language": Language,
    "depth": Depth,
    "trial_seconds": float,
}


def flags(arguments: argparse.Namespace) -> dict[str, object]:
    """Those that were given, by the name of their setting."""
    given = {key: getattr(arguments, key, None) for key in _OPTIONS}
    return {key: _OPTIONS[key](value) for key, value in given.items() if value is not None}


def course_file_of(path: Path) -> Path | None:
    """For a file or a folder."""
    return find_course_file(path / COURSE_FILE if os.path.isdir(path) else path)  # noqa: PTH112


def resolve_for(
    arguments: argparse.Namespace, course_file: Path | None, root: Path | None = None, encoding: str = "utf-8"
) -> Resolved:
    """`encoding` is the output's."""
    asker = Overrides(Source.FLAG, flags(arguments), {"language": system_language(encoding)})
    resolved = resolve(asker, course_file, root)
    language, source = resolved.chosen["language"]
    if source in (Source.COURSE, Source.LAB) and printable_language(language, encoding) is not language:
        return resolve(
            Overrides(Source.FLAG, {**asker.choices, "language": Language.ENGLISH}), course_file, root
        )
    return resolved


def remarks_on(
    arguments: argparse.Namespace, resolved: Resolved, used: Collection[str] = ("model",)
) -> Iterator[str]:
    """A request is brought up if it is for a setting that is `used`. A file that needs a library says so."""
    language = resolved.settings.language
    for key, value in flags(arguments).items():
        chosen = resolved.chosen[key]
        if chosen.value != value and chosen.source in (Source.LOCK, Source.COURSE):
            why = "locked" if chosen.source is Source.LOCK else "limited"
            yield phrase(f"request.{why}", language, option=key.replace("_", "-"), value=str(chosen.value))
    if resolved.request and resolved.answer is None and resolved.request.wishes.keys() & set(used):
        yield phrase("request.waiting", language, folder=str(resolved.request.course_file.parent))


def python_complaint(arguments: argparse.Namespace, resolved: Resolved) -> str | None:
    """Why --python can't be used. One that a lock overrules isn't tried."""
    try:
        if arguments.python and resolved.settings.python == arguments.python:
            find_interpreter(arguments.python)
    except InterpreterError as error:
        return f"Can't use --python: {error}"
    return None
