"""The steps of `causeline report`, from the download to the two files."""

import argparse
import datetime
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from causeline import Settings
from causeline.cli.outcome import Refused, check_file
from causeline.cli.parallel import in_order
from causeline.cli.progress import ProgressBar
from causeline.cli.report.setup import Setup, set_up
from causeline.cli.terminal import say, warn
from causeline.core import RunLevel, counted
from causeline.instructor.report import saving
from causeline.instructor.report.anonymise import filled_in_without_comments, without_names
from causeline.instructor.report.course_data import CourseData, references
from causeline.instructor.report.figures import (
    handed_in,
    in_reading_order,
    verdicts,
    with_full_totals,
    with_missing,
)
from causeline.instructor.report.groups import groups_of
from causeline.instructor.report.page import Circumstances, page
from causeline.instructor.report.planning import Task, plan, portable
from causeline.instructor.report.quiz import is_table, read_quiz
from causeline.instructor.report.results import FileResult, Verdict, filled_in
from causeline.instructor.report.spreadsheet import spreadsheet
from causeline.instructor.report.submissions import Submission, sort_out
from causeline.instructor.report.unpacking import SubmissionsError, unpack
from causeline.instructor.report.workdir import scratch_folder, workdir
from causeline.pipeline.context import load_context
from causeline.pipeline.starter import not_started
from causeline.stages.model.libraries import NO_MODEL_HERE

_MOST_NAMED = 20
_GROUPS_NAMED = 5


def make_report(arguments: argparse.Namespace) -> list[FileResult]:
    """Check the submissions, write the report, and return its results. Raises UnavailableError."""
    setup = set_up(arguments)
    saving.refuse_if_unusable(arguments.out, may_overwrite=arguments.overwrite)
    _note(setup.warnings)
    with scratch_folder() as scratch:
        data = _course_data(arguments, setup, scratch)
        submissions, planned, notes = _take_in(arguments, setup, data, scratch)
        tasks = [each for each in planned if isinstance(each, Task)]
        work = partial(
            _check, settings=setup.settings, scratch=scratch, top=data.top, hides_names=arguments.hide_names
        )
        with (
            ProgressBar(len(tasks), setup.settings.language, is_awaited=True) as bar,
            closing(in_order(work, tasks, _unchecked, jobs=arguments.jobs, on_each=bar.advance)) as checked,
        ):
            results = [*checked, *(each for each in planned if isinstance(each, FileResult))]
    results, about_the_model = _without_remark(results, NO_MODEL_HERE)
    names = tuple(dict.fromkeys(each.name for each in setup.assignments))
    results = in_reading_order(with_missing(with_full_totals(results), names))
    if arguments.hide_names:
        results = in_reading_order(without_names(results, submissions))

    gaps = (*notes, *about_the_model, *_gaps(results, setup))
    about = Circumstances(
        source=None if arguments.hide_names else arguments.submissions.resolve().name,
        date=datetime.date.today().isoformat(),
        method=" ".join(_method(setup, data.names, hides_names=arguments.hide_names)),
        warnings=(*setup.warnings, *gaps),
        assignments=names,
        language=setup.settings.language,
    )
    written = saving.save(arguments.out, page(results, about), spreadsheet(results))
    _note([*gaps, *_on_withheld(data.withheld if setup.settings.run is not RunLevel.NEVER else ())])
    _summarise(results)
    say(f"Wrote {' and '.join(map(str, written))}.")
    return results


def _without_remark(results: Sequence[FileResult], text: str) -> tuple[list[FileResult], list[str]]:
    """Take a remark that is about this computer off each file, and return it once if any had it."""
    kept = [replace(each, remarks=tuple(r for r in each.remarks if str(r) != text)) for each in results]
    return kept, [] if kept == list(results) else [text]


def _summarise(results: Sequence[FileResult]) -> None:
    students = {each.student for each in results}
    say(f"{counted(len(handed_in(results)), 'file')} from {counted(len(students), 'student')}:")
    say(*(f"{count:>7,}  {verdict.value}" for verdict, count in verdicts(results).items()))
    if groups := groups_of(results)[:_GROUPS_NAMED]:
        say("What to cover first, with the number of files:")
        say(*(f"{len(each.members):>7,}  {each.title}" for each in groups))


def _course_data(arguments: argparse.Namespace, setup: Setup, scratch: Path) -> CourseData:
    private = _our_files(arguments, scratch) | {arguments.submissions.resolve()}
    return CourseData(setup.course, setup.course_file, scratch / "course", private, arguments.data)


def _our_files(arguments: argparse.Namespace, scratch: Path) -> frozenset[Path]:
    out = arguments.out.resolve()
    return frozenset({scratch, out, *(out / name for name in saving.NAMES)})


def _take_in(
    arguments: argparse.Namespace, setup: Setup, data: CourseData, scratch: Path
) -> tuple[list[Submission], list[Task | FileResult], list[str]]:
    """Return the submissions, what is to be done with them, and any warnings on how they were read."""
    source = arguments.submissions
    if is_table(source):
        quiz = read_quiz(source, setup.assignments, setup.questions, scratch / "files")
        planned = [
            item for each, task in quiz.responses for item in plan(each, [task] if task else [], task, data)
        ]
        return quiz.submissions, [*planned, *quiz.absent], quiz.warnings
    if setup.questions:
        raise SubmissionsError("--question is for a Moodle quiz's table of responses, which is a .csv file.")
    ignored = _our_files(arguments, scratch) | references(setup.course, setup.course_file)
    submissions = sort_out(unpack(source, scratch / "files", ignored), source.resolve().name)
    if not submissions:
        raise SubmissionsError(f"There is no Python file or notebook in {source}.")
    planned = [item for each in submissions for item in plan(each, setup.assignments, setup.chosen, data)]
    return submissions, planned, []


def _check(
    task: Task, *, settings: Settings, scratch: Path, top: Path | None, hides_names: bool
) -> FileResult:
    """Check one program in a folder of its own. This runs in a worker process."""
    assignment = portable(task.assignment, top) if task.assignment and top else task.assignment
    try:
        with workdir(task.files, scratch) as place:
            settings = place.settings_for(assignment, settings)
            outcome = check_file(place.program, settings, with_conclusion=True)
    except OSError as error:
        return _unchecked(task, f"This file can't be unpacked here: {str(error.strerror).lower()}.")
    if isinstance(outcome, Refused):
        result = _unchecked(task, outcome.reason)
    else:
        assert outcome.conclusion
        fill = filled_in_without_comments if hides_names else filled_in
        result = fill(task.blank, outcome.conclusion, outcome.diagnosis)
        if result.verdict is not Verdict.PASSES and not_started(load_context(outcome.document, settings)):
            result = replace(result, is_unstarted=True, remarks=task.blank.remarks)
    result = result.rewritten(lambda piece: _shortened(piece.text, place.program.parent, "."))
    return result.rewritten(lambda piece: _shortened(piece.text, place.root, "…"))


def _shortened(text: str, folder: Path, name: str) -> str:
    # A value's repr doubles the backslashes of Windows.
    return text.replace(str(folder), name).replace(str(folder).replace("\\", "\\\\"), name)


def _unchecked(task: Task, reason: str) -> FileResult:
    return task.blank.remarking(reason)


def _gaps(results: Sequence[FileResult], setup: Setup) -> Iterator[str]:
    """Yield warnings about untested files, which would otherwise make the class look better than it is."""
    checked = [each for each in results if each.label and not each.is_unstarted]
    if strays := sum(each.is_stray for each in checked):
        remedy = (
            "" if setup.chosen else " If everyone handed in the same assignment, name it with --assignment."
        )
        yield f"{counted(strays, 'file')} could not be matched to an assignment, and got no tests.{remedy}"
    if setup.settings.run is not RunLevel.NEVER and (stopped := sum(not each.was_run for each in checked)):
        yield (
            f"{counted(stopped, 'file')} could not be run to the end. "
            "The report says why, under 'Not fully checked'."
        )


def _on_withheld(names: Sequence[str]) -> Iterator[str]:
    """Yield a note on the data that was withheld. It is for the terminal, as the names may be private."""
    if names:
        yield (
            f"The programs were not given {_some_of(names)}, which no assignment names. "
            "List any that they need under `data` in the course file."
        )


def _some_of(names: Sequence[str]) -> str:
    rest = f", and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + rest


def _method(setup: Setup, data: Sequence[str], *, hides_names: bool) -> Iterator[str]:
    if setup.settings.exam:
        yield "Only the programs' syntax was checked."
    elif setup.settings.run is RunLevel.NEVER:
        yield "The programs were read, but not run."
    else:
        how = "on the course's tests, or without any on guessed input" if setup.course else "on guessed input"
        guard = "confined by the system" if setup.is_confined else "unconfined"
        yield f"The programs were run {how}, {guard}."
        if data and not hides_names:
            yield f"Besides their authors' files, they could read {_some_of(data)}."
    if not setup.settings.exam:
        yield "“No error found” doesn't mean that the answer is right: only tests can show that."
    if hides_names:
        yield "Names are hidden and comments left out, but code can still give its author away."


def _note(warnings: Sequence[str]) -> None:
    for warning in warnings:
        warn(f"Note: {warning}")
