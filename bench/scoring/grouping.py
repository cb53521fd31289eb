"""The class report on a sample of the student corpus: how many wrong answers get a group that names them."""

import argparse
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from rich.console import Console

from bench.benchmark import Table, sampled_rows
from bench.datasets import students
from bench.datasets.corpus import Problem, Submission, read_corpus
from bench.metrics import share
from bench.records import DataError
from bench.terminal import show_figures
from causeline import Label
from causeline.cli import report
from causeline.cli.report.steps import make_report
from causeline.config.course import COURSE_FILE, Course
from causeline.config.course.schema import FORMAT_VERSION
from causeline.config.course.writing import course_text
from causeline.instructor.report.groups import Basis, groups_of
from causeline.instructor.report.results import FileResult

_LARGEST_SHOWN = 8
# The other benchmarks also run the corpus on any system.
_ALWAYS = ("--overwrite", "--language=en", "--run-unconfined")


def report_on_groups(arguments: argparse.Namespace, console: Console) -> int:
    corpus = read_corpus(arguments.folder / arguments.split)
    sample = [corpus[row] for row in sampled_rows(len(corpus), arguments.limit)]
    wrong = {f"s{n}" for n, (each, _) in enumerate(sample) if each.label is Label.LOGIC_ERROR}
    if not wrong:
        raise DataError(f"The sample of {arguments.folder / arguments.split} has no wrong answer.")
    parser = argparse.ArgumentParser()
    report.add_arguments(parser)
    with tempfile.TemporaryDirectory() as name:
        _lay_out(sample, Path(name))
        options = {"course": name, "out": arguments.out, "jobs": arguments.jobs, "python": arguments.python}
        given = [f"--{key}={value}" for key, value in options.items() if value]
        results = make_report(parser.parse_args([f"{name}/class", *_ALWAYS, *given]))
    caption = f"Class report: {len(sample):,} programs of the student corpus, {arguments.split} split."
    show_figures(caption, by_basis(results, wrong), console)
    groups = sorted(groups_of(results), key=lambda each: -len(each.members))[:_LARGEST_SHOWN]
    show_figures("The largest groups", {str(e.title): {"files": len(e.members)} for e in groups}, console)
    return 0


def _lay_out(sample: Sequence[tuple[Submission, Problem]], top: Path) -> None:
    """Write a course with an assignment for each problem, and a class with a student for each program."""
    problems = {problem.id: problem for _, problem in sample}
    numbers = {name: number for number, name in enumerate(problems, 1)}
    assignments = tuple(
        students.assignment(each.tests, each.prelude, f"Problem {name!r}").model_copy(
            update={"name": f"Task {numbers[name]}", "files": (f"task{numbers[name]}.py",)}
        )
        for name, each in problems.items()
    )
    (top / COURSE_FILE).write_text(
        course_text(Course(version=FORMAT_VERSION, assignment=assignments)), "utf-8"
    )
    for index, (submission, problem) in enumerate(sample):
        (folder := top / "class" / f"s{index}").mkdir(parents=True)
        (folder / f"task{numbers[problem.id]}.py").write_bytes(submission.code.encode(errors="replace"))


def by_basis(results: Sequence[FileResult], wrong: set[str]) -> Table:
    """Count the students in `wrong` by what groups their first finding."""
    bases = dict.fromkeys(wrong, Basis.NOTHING)
    for member in (each for group in groups_of(results) for each in group.members):
        if member.result.student in wrong and member.problem in (None, *member.result.errors[:1]):
            bases[member.result.student] = member.basis
    counts = Counter(bases.values())
    return {
        basis.value: {
            "wrong answers": counts[basis],
            "share": share(each is basis for each in bases.values()),
        }
        for basis in Basis
    }
