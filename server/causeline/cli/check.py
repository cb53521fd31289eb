"""`causeline check`: diagnoses files and folders."""

import argparse
import json
import sys
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from functools import cache, partial
from itertools import groupby
from pathlib import Path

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
from causeline.cli.json_format import as_json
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
from causeline.config.course import find_course_file
from causeline.config.examples import Example
from causeline.core import Note
from causeline.explain import say
from causeline.source.project.layout import project_root

SUMMARY = "Check Python files and notebooks, and explain their errors."

# A worker takes over a second to start, in which this process would check about so many files.
_WORTH_WORKERS = 30
# A project's files are shown together, to say each thing once. A class's folder must not wait for its last.
_MOST_TOGETHER = 20

_Task = tuple[Path, Path | None]
"""A file, and its project's folder."""
_Answer = tuple[Outcome, list[str]]
"""What became of it, and any remarks on its settings."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Exits with 0 if there are no errors, 1 if there are, and 2 if a file can't be checked."
    parser.add_argument(
        "paths", nargs="+", type=given_path, metavar="PATH", help="a Python file, a notebook, or a folder"
    )
    add_run_option(parser)
    add_python_option(parser)
    add_explanation_options(parser)
    parser.add_argument(
        "--format", choices=("text", "json"), default="text", help="text to read, or a line of JSON a file"
    )
    parser.add_argument("--model", type=existing_folder, metavar="DIR", help="use the model in this folder")
    add_jobs_option(parser)
    add_example_options(parser)


def run(arguments: argparse.Namespace) -> int:
    from causeline.cli.progress import ProgressBar
    from causeline.cli.text_format import TextReport

    is_text = arguments.format == "text"
    encoding = (is_text and sys.stdout.encoding) or "utf-8"
    first = resolve_for(arguments, course_file_of(arguments.paths[0]), encoding=encoding)
    language = first.settings.language
    if complaint := python_complaint(arguments, first):
        warn(complaint)
        return ExitCode.COULD_NOT_CHECK

    if isinstance(examples := examples_in(arguments), Note):
        warn(str(say(examples, language)))
        return ExitCode.COULD_NOT_CHECK

    report = TextReport(language) if is_text else None
    show: Callable[[Outcome], None] = report.show if report else _show_json
    targets = find_files(arguments.paths)
    tally, repeats = Tally(), Repeats()
    said: set[str] = set()
    files = [target for target in targets if isinstance(target, Path)]
    options = argparse.Namespace(**flags(arguments))
    # A report for a person has one language: that of its first path.
    check = partial(
        _check, options=options, encoding=encoding, language=language if is_text else None, examples=examples
    )
    tasks = list(zip(files, roots_of(files, arguments.paths), strict=True))
    with (
        ProgressBar(len(targets), language) as bar,
        closing(_answers(check, tasks, arguments.jobs)) as answers,
    ):
        for group in _groups(targets) if report else ([target] for target in targets):
            answered: list[_Answer] = []
            for target in group:
                answered.append((target, []) if isinstance(target, Refused) else next(answers))
                bar.advance()
            outcomes = [outcome for outcome, _ in answered]
            with bar.out_of_the_way():
                for outcome, (_, remarks) in zip(
                    repeats.marked(outcomes) if report else outcomes, answered, strict=True
                ):
                    tally = tally.adding(outcome)
                    for remark in (*remarks, *notes_on(outcome)):
                        if remark not in said:
                            said.add(remark)
                            warn(remark)
                    show(outcome)
    if report:
        report.summarise(tally)
    if tally.refused or tally.partly_checked:
        return ExitCode.COULD_NOT_CHECK
    return ExitCode.ERRORS if tally.files_with_errors else ExitCode.CLEAN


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


def _show_json(outcome: Outcome) -> None:
    # ASCII only, so that the line is valid whatever the terminal's encoding.
    print(json.dumps(as_json(outcome), ensure_ascii=True), flush=True)
