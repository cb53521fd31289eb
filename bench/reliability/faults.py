"""Internal errors on one document. The pipeline contains most of its own, so they show only in its log."""

import logging
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import causeline
from causeline import Diagnosis, Document, Label, Settings
from causeline.core.document import Span


class BrokenPromiseError(Exception):
    """An answer other than a diagnosis is unsound, in the way that the message says."""


def internal_errors(document: Document, settings: Settings) -> list[str]:
    """Return a line for each internal error, the same wherever that fault is met, so kinds can be counted."""
    return answer_and_errors(document, lambda: causeline.analyse(document, settings))[1]


def answer_and_errors(
    document: Document, analyse: Callable[[], Iterable[Diagnosis]]
) -> tuple[Diagnosis | None, list[str]]:
    """Return the last diagnosis that `analyse` gives of the document, and the internal errors on the way."""
    errors: list[str] = []
    with _logged_into(errors):
        try:
            diagnoses = list(analyse())
        except BrokenPromiseError as error:
            return None, [*errors, str(error)]
        except Exception as error:
            return None, [*errors, f"analyse raised {_origin(error)}"]
    if not diagnoses:
        errors.append("analyse gave no answer")
    for diagnosis in diagnoses:
        errors += _broken_promises(diagnosis, document)
    return diagnoses[-1] if diagnoses else None, list(dict.fromkeys(errors))


def _broken_promises(diagnosis: Diagnosis, document: Document) -> Iterator[str]:
    yield from (f"Notice: {notice}" for notice in diagnosis.notices if "fault in Causeline" not in notice)
    first = diagnosis.findings[0].label if diagnosis.findings else None
    if diagnosis.label not in (Label.NO_ERROR, first):
        yield "The first finding doesn't have the file's label"
    tests = diagnosis.run.tests if diagnosis.run else ()
    if not all(_is_inside(test.place, document) for test in tests if test.place):
        yield "A test lies outside the file"
    for finding in diagnosis.findings:
        places = {
            "cause": [finding.cause],
            "effect": [finding.effect],
            "call": list(finding.calls),
            "step": [step.place for step in finding.steps],
            "edit": [edit.span for edit in finding.edits],
        }
        for name, spans in places.items():
            if not all(_is_inside(span, document) for span in spans):
                yield f"The {name} of {finding.rule} lies outside the file"
        if not finding.message.strip():
            yield f"{finding.rule} has no message"


def _is_inside(span: Span, document: Document) -> bool:
    if span.inside and not _is_inside(span.inside.span, span.inside.document):
        return False
    ends = [(span.line, span.column), (span.end_line, span.end_column)]
    return ends == sorted(ends) and all(
        1 <= line <= len(document.lines) and 0 <= column <= len(document.lines[line - 1])
        for line, column in ends
    )


def _origin(error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    package = Path(causeline.__file__).parent
    ours = [frame for frame in frames if Path(frame.filename).is_relative_to(package)]
    if not ours:
        return type(error).__name__
    file = Path(ours[-1].filename).relative_to(package).as_posix()
    return f"{type(error).__name__} in {file}, line {ours[-1].lineno}"


class _Collector(logging.Handler):
    def __init__(self, errors: list[str]) -> None:
        super().__init__(logging.ERROR)
        self.errors = errors

    def emit(self, record: logging.LogRecord) -> None:
        error = record.exc_info[1] if record.exc_info else None
        self.errors.append(record.getMessage() + (f": {_origin(error)}" if error else ""))


@contextmanager
def _logged_into(errors: list[str]) -> Iterator[None]:
    log, collector = logging.getLogger(causeline.__name__), _Collector(errors)
    log.addHandler(collector)
    try:
        yield
    finally:
        log.removeHandler(collector)
