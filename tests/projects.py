"""Writes a student's project, and diagnoses one of its files."""

from pathlib import Path
from textwrap import dedent

from causeline import Document, Settings, diagnose


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(dedent(text).lstrip("\n"), encoding="utf-8")


def check(folder, files, name=None, **settings):
    """Diagnoses the named file, or else the first."""
    write(folder, files)
    path = folder / (name or next(iter(files)))
    diagnosis = diagnose(
        Document(path.read_text(encoding="utf-8"), path), Settings(**{"trial_seconds": 0, **settings})
    )
    assert not diagnosis.notices
    return diagnosis


def place(span):
    """A place in the checked file as its line, and one in another as "leading line -> file:line"."""
    inside = span.inside
    return f"{span.line} -> {Path(inside.document.path).name}:{inside.span.line}" if inside else span.line


def verdicts(diagnosis):
    return {test.name: test.verdict.value for test in diagnosis.run.tests}
