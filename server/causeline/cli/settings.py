"""From a command's options to the settings for a file, with a word on whatever was overruled."""

import argparse
import ctypes
import locale
import os
import sys
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

from causeline import Language
from causeline.config.course import COURSE_FILE, find_course_file
from causeline.config.settings import KEYS
from causeline.config.settings.resolver import Overrides, Resolved, Source, resolve
from causeline.explain.catalogue import phrase
from causeline.sandbox import InterpreterError, find_interpreter


def flags(arguments: argparse.Namespace) -> dict[str, object]:
    """Return the options that were given, by the name of their setting."""
    given = {name: getattr(arguments, name, None) for name in KEYS}
    return {name: value for name, value in given.items() if value is not None}


def course_file_of(path: Path) -> Path | None:
    """Return the course file that governs a file or a folder."""
    return find_course_file(path / COURSE_FILE if os.path.isdir(path) else path)  # noqa: PTH112


def resolve_for(
    arguments: argparse.Namespace, course_file: Path | None, root: Path | None = None, encoding: str = "utf-8"
) -> Resolved:
    """Resolve the settings under a command's options. `encoding` is the output's."""
    overrides = Overrides(Source.FLAG, flags(arguments), {"language": system_language(encoding)})
    resolved = resolve(overrides, course_file, root)
    language, source = resolved.chosen["language"]
    if source in (Source.COURSE, Source.LAB) and printable_language(language, encoding) is not language:
        return in_language(resolved, Language.ENGLISH)
    return resolved


def in_language(resolved: Resolved, language: Language) -> Resolved:
    return replace(resolved, settings=resolved.settings.model_copy(update={"language": language}))


def remarks_on(
    arguments: argparse.Namespace, resolved: Resolved, used: Collection[str] = ("model",)
) -> Iterator[str]:
    """Yield a remark on each overruled option, and on an unanswered request for a setting that is `used`.

    A request for the level `always` needs none: a file that needs a library says so itself.
    """
    language = resolved.settings.language
    for key, value in flags(arguments).items():
        chosen = resolved.chosen[key]
        if chosen.value != value and chosen.source in (Source.LOCK, Source.COURSE):
            why = "locked" if chosen.source is Source.LOCK else "limited"
            yield phrase(f"request.{why}", language, option=key.replace("_", "-"), value=str(chosen.value))
    if resolved.request and resolved.answer is None and resolved.request.wishes.keys() & set(used):
        yield phrase("request.waiting", language, folder=str(resolved.request.course_file.parent))


def python_complaint(arguments: argparse.Namespace, resolved: Resolved) -> str | None:
    """Return why --python can't be used, if so. One that a lock overrules isn't tried."""
    try:
        if arguments.python and resolved.settings.python == arguments.python:
            find_interpreter(arguments.python)
    except InterpreterError as error:
        return f"Can't use --python: {error}"
    return None


def system_language(encoding: str) -> Language:
    """Return the system's language, or English if the output's encoding would turn it into escapes."""
    named = (os.environ.get(name) for name in ("LC_ALL", "LC_MESSAGES", "LANG"))
    locale_name = next(filter(None, named), None)
    if not locale_name and sys.platform == "win32":
        locale_name = locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage())
    return printable_language(Language.of_locale(locale_name), encoding)


def printable_language(language: Language, encoding: str) -> Language:
    try:
        phrase("excerpt.cause", language).encode(encoding)
    except UnicodeEncodeError:
        return Language.ENGLISH
    return language
