"""The one pipeline behind the editor, the command line and the benchmark."""

from collections.abc import Iterator

from causeline.cancel import Cancel, CancelledError
from causeline.diagnosis import Diagnosis, Stage
from causeline.document import Document
from causeline.explain import explain
from causeline.settings import Settings
from causeline.syntax import parse
from causeline.taxonomy import Label


def analyse(
    document: Document, settings: Settings | None = None, cancel: Cancel | None = None
) -> Iterator[Diagnosis]:
    """Yield ever better diagnoses, each complete in itself. Once `cancel` is set, yield no more."""
    findings = tuple(map(explain, parse(document).mistakes))
    if not (cancel and cancel.is_set()):
        label = findings[0].label if findings else Label.NO_ERROR
        yield Diagnosis(label=label, findings=findings, stages=(Stage.SYNTAX,))


def diagnose(document: Document, settings: Settings | None = None, cancel: Cancel | None = None) -> Diagnosis:
    """The last diagnosis of `analyse`. Raises CancelledError if it was cancelled before the first."""
    diagnoses = list(analyse(document, settings, cancel))
    if not diagnoses:
        raise CancelledError
    return diagnoses[-1]
