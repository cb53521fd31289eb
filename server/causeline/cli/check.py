"""`causeline check`: diagnoses files and folders."""

import argparse
import sys
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from functools import cache, partial
from itertools import groupby
from pathlib import Path
from typing import Protocol

from causeline import Language
from causeline.cli.arguments import (
    add_explanation_options,
    add_jobs_option,
    add_python_option,
    add_run_option,
    existing_folder,
    given_path,
)
from causeline.cli.example import add_example_options, examples_in
from causeline.cli.exit_code import ExitCode
from causeline.cli.files import find_files, roots_of
from causeline.cli.json_format import JsonReport
from causeline.cli.outcome import Outcome, Refused, Tally, check_file, notes_on
from causeline.cli.repeats import Repeats
from causeline.cli.settings import (
    course_file_of,
    flags,
    in_language,
    python_complaint,
    remarks_on,
    resolve_for,
)
from causeline.cli.terminal import warn
from causeline.config.course import COURSE_FILE, find_course_file
from causeline.config.examples import Example
from causeline.config.settings.resolver import Resolved
from causeline.core import Note
from causeline.explain import say
from causeline.source.project.layout import project_root

SUMMARY = "Check Python files and notebooks, and explain their errors."

# A worker takes over a second to start, in which this process would check about so many files.
_WORTH_WORKERS = 30
# A project's files are shown together, to say each thing once. A class's folder must not wait for its last.
_MOST_TOGETHER = 20
_FOR_HANDED_IN_WORK = ("github", "gradescope")

_Task = tuple[Path, Path | None]
"""A file, and its project's folder."""
_Answer = tuple[Outcome, list[str]]
"""What became of it, and any remarks on its settings."""
_Batches = Generator[list[_Answer], None, None]


class Report(Protocol):
    """An output format. A `note` is about the checking itself."""

    def note(self, text: str) -> None: ...

    def show(self, outcome: Outcome) -> None: ...

    def summarise(self, tally: Tally) -> None: ...


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Exits with 0 if there are no errors, 1 if there are, and 2 if a file can't be checked."
    parser.add_argument(
        "paths", nargs="+", type=given_path, metavar="PATH", help="a Python file, a notebook, or a folder"
    )
    add_run_option(parser)
    add_python_option(parser)
    add_explanation_options(parser)
    parser.add_argument(
        "--format",
        choices=("text", "json", *_FOR_HANDED_IN_WORK),
        default="text",
        help="text to read, a line of JSON a file, GitHub's annotations, or Gradescope's results.json",
    )
    parser.add_argument(
        "--course",
        type=given_path,
        metavar="FILE",
        help="for github and gradescope: a course file that lies apart from the student's files",
    )
    parser.add_argument("--model", type=existing_folder, metavar="DIR", help="use the model in this folder")
    add_jobs_option(parser)
    add_example_options(parser)


def run(arguments: argparse.Namespace) -> int:
    is_handed_in = arguments.format in _FOR_HANDED_IN_WORK
    encoding = (arguments.format in ("text", "github") and sys.stdout.encoding) or "utf-8"
    course_file = course_file_of(arguments.paths[0])
    if given := arguments.course:
        course_file = (given / COURSE_FILE if given.is_dir() else given).absolute()
    first = resolve_for(arguments, course_file, encoding=encoding)
    language, examples = first.settings.language, examples_in(arguments)
    if isinstance(examples, Note):
        warn(str(say(examples, language)))
        return ExitCode.COULD_NOT_CHECK
    if complaint := python_complaint(arguments, first) or _course_complaint(arguments, bool(examples)):
        warn(complaint)
        return ExitCode.COULD_NOT_CHECK

    report, tally, said = _report(arguments.format, language), Tally(), set[str]()
    if (
        is_handed_in
        and course_file
        and not examples
        and (given or first.course_problem or _hides_tests(first))
    ):
        batches = _apart(arguments, course_file, first)
    else:
        batches = _in_place(arguments, language, encoding, examples)
    repeats = Repeats()
    with closing(batches):
        for answered in batches:
            outcomes = [outcome for outcome, _ in answered]
            outcomes = outcomes if arguments.format == "json" else repeats.marked(outcomes)
            for outcome, (_, remarks) in zip(outcomes, answered, strict=True):
                tally = tally.adding(outcome)
                for remark in (*remarks, *notes_on(outcome)):
                    if remark not in said:
                        said.add(remark)
                        report.note(remark)
                report.show(outcome)
    report.summarise(tally)
    if tally.refused or tally.partly_checked:
        return ExitCode.COULD_NOT_CHECK
    return ExitCode.ERRORS if tally.files_with_errors or tally.failing_hidden_tests else ExitCode.CLEAN


def _course_complaint(arguments: argparse.Namespace, has_examples: bool) -> str | None:
    if arguments.course and (arguments.format not in _FOR_HANDED_IN_WORK or has_examples):
        return "--course needs --format github or --format gradescope, and takes no example."
    return None


def _hides_tests(resolved: Resolved) -> bool:
    assignments = resolved.course.assignments if resolved.course else ()
    return any(test.hidden for each in assignments for test in each.tests)


def _report(name: str, language: Language) -> Report:
    if name == "json":
        return JsonReport()
    from causeline.cli.feedback.github import GitHubReport
    from causeline.cli.feedback.gradescope import GradescopeReport
    from causeline.cli.text_format import TextReport

    kinds: dict[str, Callable[[Language], Report]] = {
        "text": TextReport,
        "github": GitHubReport,
        "gradescope": GradescopeReport,
    }
    return kinds[name](language)


def _apart(arguments: argparse.Namespace, course_file: Path, resolved: Resolved) -> _Batches:
    """Yield the answers for a student's work that is kept from the course's own files."""
    from causeline.cli.feedback.apart import outcomes_apart

    remarks = list(remarks_on(arguments, resolved))
    yield [(each, remarks) for each in outcomes_apart(arguments.paths, course_file, resolved)]


def _in_place(
    arguments: argparse.Namespace, language: Language, encoding: str, examples: tuple[Example, ...]
) -> _Batches:
    """Yield the answers that are shown together. While the caller has them, the progress bar is away."""
    from causeline.cli.progress import ProgressBar

    targets, is_json = find_files(arguments.paths), arguments.format == "json"
    files = [target for target in targets if isinstance(target, Path)]
    options = argparse.Namespace(**flags(arguments))
    # A report for a person has one language: that of its first path.
    check = partial(
        _check, options=options, encoding=encoding, language=None if is_json else language, examples=examples
    )
    tasks = list(zip(files, roots_of(files, arguments.paths), strict=True))
    with (
        ProgressBar(len(targets), language) as bar,
        closing(_answers(check, tasks, arguments.jobs)) as answers,
    ):
        for group in ([target] for target in targets) if is_json else _groups(targets):
            answered: list[_Answer] = []
            for target in group:
                answered.append((target, []) if isinstance(target, Refused) else next(answers))
                bar.advance()
            with bar.out_of_the_way():
                yield answered


def _groups(targets: Sequence[Path | Refused]) -> Iterator[list[Path | Refused]]:
    """Yield the targets in their order, with neighbours from one project together."""
    top_of = cache(project_root)
    for _, alike in groupby(targets, lambda each: isinstance(each, Path) and top_of(each.absolute().parent)):
        files = list(alike)
        yield from (files[start : start + _MOST_TOGETHER] for start in range(0, len(files), _MOST_TOGETHER))


def _answers(
    check: Callable[[_Task], _Answer], tasks: Sequence[_Task], jobs: int | None
) -> Generator[_Answer, None, None]:
    if jobs or len(tasks) >= _WORTH_WORKERS:
        from causeline.cli.parallel import in_order, usable_cores

        if min(jobs or usable_cores(), len(tasks)) > 1:
            return in_order(check, tasks, lambda task, reason: (Refused(task[0], reason), []), jobs=jobs)
    return (check(task) for task in tasks)


def _check(
    task: _Task,
    options: argparse.Namespace,
    encoding: str,
    language: Language | None,
    examples: tuple[Example, ...],
) -> _Answer:
    path, root = task
    resolved = resolve_for(options, find_course_file(path), root, encoding)
    outcome = check_file(path, in_language(resolved, language) if language else resolved, examples)
    return outcome, list(remarks_on(options, resolved))
