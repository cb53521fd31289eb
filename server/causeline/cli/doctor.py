"""`causeline doctor`: what Causeline would use here, found by trying each part."""

import argparse
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from causeline import Assignment
from causeline.cli.arguments import add_explanation_options, add_python_option, add_run_option, given_path
from causeline.cli.exit_code import ExitCode
from causeline.cli.settings import course_file_of, resolve_for
from causeline.cli.terminal import say
from causeline.config.course import COURSE_FILE, CourseError, find_assignment, load_course
from causeline.config.endpoint import LlmError, host_of
from causeline.config.settings.answers import users_trust_store
from causeline.config.settings.files import SettingsFile
from causeline.config.settings.resolver import Resolved
from causeline.core import Language, UnavailableError, counted
from causeline.sandbox import Guards, Interpreter, InterpreterError, Runner, find_interpreter
from causeline.stages.model import load
from causeline.stages.model.bundle import shipped_folder
from causeline.stages.model.libraries import NoBuildError

_WITHOUT_A_MODEL = (
    "Without it, a fixed rule decides: it shows what is proven, what the rules find, and a crash that no "
    "guessed input avoids. It finds fewer crashes and causes, and gives no probabilities."
)
SUMMARY = "Show the Python, model, course file, settings and guards that Causeline uses here."
_WIDEST_COLUMN = 32


@dataclass(frozen=True)
class _Part:
    name: str
    state: str
    details: tuple[str, ...] = ()
    is_usable: bool = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Exits with 0 if everything can be used, and 2 if not."
    parser.add_argument(
        "path", nargs="?", type=given_path, default=Path(), metavar="PATH", help="a Python file, or a folder"
    )
    add_run_option(parser)
    add_python_option(parser)
    add_explanation_options(parser)
    parser.add_argument("--model", type=given_path, metavar="DIR", help="try the model in this folder")


def run(arguments: argparse.Namespace) -> int:
    unusable = []
    for part in _parts(arguments):
        say(f"{part.name}: {part.state}")
        for detail in part.details:
            say(f"  {detail}")
        if not part.is_usable:
            unusable.append(part.name)
    print(f"\nTo mend: {', '.join(unusable)}." if unusable else "\nEverything can be used.")
    return ExitCode.COULD_NOT_CHECK if unusable else ExitCode.CLEAN


def _parts(arguments: argparse.Namespace) -> Iterator[_Part]:
    from importlib.metadata import version

    yield _Part("Causeline", version("causeline"))
    resolved = resolve_for(arguments, course_file_of(arguments.path))
    try:
        interpreter = find_interpreter(resolved.settings.python)
    except InterpreterError as error:
        yield _unusable("Python", error)
        yield _Part("Guards", "unknown, without a Python to try them on")
    else:
        yield _Part("Python", f"{'.'.join(map(str, interpreter.version))}, at {interpreter.executable}")
        yield _guards(interpreter)
    yield _model(resolved.settings.model)
    yield _course(arguments.path)
    yield _file("Policy file", resolved.policy_file)
    yield _file("Settings file", resolved.user_file)
    yield _settings(resolved)
    if request := resolved.request:
        state = {True: "you allowed them", False: "you refused them", None: "not answered, so not in force"}
        change = f'To answer, or change your answer: causeline requests "{request.course_file.parent}"'
        yield _Part(
            "The course's requests", state[resolved.answer], (*request.lines(Language.ENGLISH), change)
        )
    yield _trust(arguments.path)


def _file(name: str, file: SettingsFile) -> _Part:
    if file.problem:
        return _unusable(name, file.problem)
    return _Part(name, str(file.path) if file.exists else f"none, at {file.path}")


def _settings(resolved: Resolved) -> _Part:
    rows = [(key, _shown(key, value), source) for key, (value, source) in resolved.chosen.items()]
    width = min(max(len(value) for _, value, _ in rows), _WIDEST_COLUMN)
    lines = tuple(f"{key:<16} {value:<{width}}  {source}" for key, value, source in rows)
    return _Part("Settings", "each with where it came from. An editor adds its own", lines)


def _shown(key: str, value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if key == "llm_url" and value:
        try:
            host_of(str(value))
        except LlmError:
            # It may hold a password, and people paste this output into questions.
            return "(not a usable address)"
    text = ", ".join(value) if isinstance(value, tuple) else "" if value is None else str(value)
    return text or {"python": "(Causeline's own)", "model": "(the shipped one)"}.get(key, "(none)")


def _unusable(name: str, reason: object) -> _Part:
    return _Part(name, "can't be used", (str(reason),), is_usable=False)


def _guards(interpreter: Interpreter) -> _Part:
    try:
        with Runner(interpreter, libraries=False) as runner:
            guards = runner.guards()
    except (InterpreterError, OSError) as error:
        return _unusable("Guards", f"No program can be run: {error}")
    return _Part("Guards", *describe_guards(guards))


def describe_guards(guards: Guards) -> tuple[str, tuple[str, ...]]:
    """Return a summary, and then a line for each guard and what they come to."""
    landlock = f"Landlock version {guards.landlock}" if guards.landlock else "Landlock"
    rows = [
        (True, "Python's audit hook: refuses the network, other programs, windows and files elsewhere"),
        (True, "Overlay: what a program writes or deletes changes only a scratch copy"),
        (True, "Watchdog: stops a program that takes too much time, memory, output or disk"),
        (guards.forks, "Kernel limits: the system itself caps memory, CPU time and file size"),
        (bool(guards.landlock), f"{landlock}: the system itself keeps a program from your files"),
        (guards.seccomp, "seccomp: the system itself refuses the network and other programs"),
    ]
    lines = tuple(f"{'on ' if is_on else 'off'}  {text}" for is_on, text in rows)
    if guards.landlock and guards.seccomp:
        meaning = "Even compiled libraries can't change your files or use the network."
        return "in force, and backed by the system", (*lines, meaning)
    gaps = [(guards.landlock, "change your files"), (guards.seccomp, "use the network")]
    risks = " and ".join(risk for is_guarded, risk in gaps if not is_guarded)
    return "in force against accidents only", (
        *lines,
        f"A program written to escape can {risks}, and so can a library at level `always`.",
        "Check code that you don't trust with `--run never`.",
    )


def _model(folder: Path | None) -> _Part:
    try:
        return _Part("Model", f"{load(folder).manifest.encoder}, in {folder or shipped_folder()}")
    except UnavailableError as error:
        reason = error.reason if isinstance(error, NoBuildError) else str(error)
    return _Part("Model", "can't be used", (reason, _WITHOUT_A_MODEL), is_usable=False)


def _course(path: Path) -> _Part:
    name = "Course file"
    if not os.path.exists(path):  # noqa: PTH110 - Path.exists raises where it may not look.
        return _Part(name, "unknown", (f"There is no file or folder named '{path}'.",), is_usable=False)
    course_file = course_file_of(path)
    if not course_file:
        return _Part(name, "none", (f"Without a {COURSE_FILE}, programs are tried on guessed input.",))
    try:
        if path.is_dir() or path.name == COURSE_FILE:
            details = tuple(map(_assignment, load_course(course_file).assignments))
            return _Part(name, str(course_file), details or ("It has no assignments.",))
        assignment = find_assignment(path, course_file)
    except CourseError as error:
        return _unusable(name, error)
    unlisted = f"No assignment lists {path.name}, so it is tried on guessed input."
    return _Part(name, str(course_file), (_assignment(assignment) if assignment else unlisted,))


def _assignment(assignment: Assignment) -> str:
    tests = counted(len(assignment.tests), "test")
    return f"Assignment '{assignment.name}': {tests}, for {', '.join(assignment.files)}"


def _trust(path: Path) -> _Part:
    store = users_trust_store()
    place = Path(os.path.abspath(path))  # noqa: PTH100 - Path.absolute keeps `..`.
    details = [
        f"You {'agreed' if answer else 'declined'} to run the programs in {folder}. "
        f"To be asked again, delete {store.file(folder).name} and restart the editor."
        for folder in (place, *place.parents)
        if (answer := store.answer(folder)) is not None
    ]
    return _Part("Trust", f"your answers to an editor's question are kept in {store.place}", tuple(details))
