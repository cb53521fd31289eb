"""The one pipeline behind the editor, the command line and the benchmark."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from causeline.config.settings import Settings
from causeline.config.settings.resolver import Resolved
from causeline.core import Cancel, CancelledError, Conclusion, Diagnosis, Document, RunLevel, UnavailableError
from causeline.explain import render
from causeline.pipeline.analysis import Analysis
from causeline.pipeline.context import Context, load_context
from causeline.pipeline.notebook import notebook_conclusions
from causeline.sandbox import Session


def analyse(
    document: Document, settings: Settings | None = None, cancel: Cancel | None = None
) -> Iterator[Diagnosis]:
    """Yield ever better diagnoses, each complete in itself. Once `cancel` is set, yield no more."""
    context = load_context(document, settings or Settings())
    with suppress(CancelledError):
        for conclusion in conclusions(context, cancel):
            yield render(conclusion, context.voice)


def diagnose(
    document: Document, settings: Settings | Resolved | None = None, cancel: Cancel | None = None
) -> Diagnosis:
    """Return the last diagnosis of `analyse`. Raises CancelledError if `cancel` is set before that."""
    return diagnosis_in(load_context(document, settings or Settings()), cancel)


def diagnosis_in(context: Context, cancel: Cancel | None = None) -> Diagnosis:
    """Return the last diagnosis of a context. Raises CancelledError."""
    *_, last = conclusions(context, cancel)
    return render(last, context.voice)


def conclusions(context: Context, cancel: Cancel | None = None) -> Iterator[Conclusion]:
    """Yield the diagnoses of `analyse` before they are put into words. Raises CancelledError."""
    if context.document.is_notebook:
        return notebook_conclusions(context, cancel)
    return Analysis(context, cancel).conclusions()


def finished_analysis(document: Document, settings: Settings) -> Analysis:
    """Return a plain program's analysis after its last stage, to read its candidates and features."""
    analysis = Analysis(load_context(document, settings))
    deque(analysis.conclusions(), maxlen=0)
    return analysis


def session_for(document: Document, settings: Settings, cancel: Cancel | None = None) -> Session:
    """Return the session that runs the document as it is written. Raises UnavailableError if none may."""
    analysis = ready_analysis(document, settings, cancel)
    # The student's other modules come from disk, so that a caller can put any source in the job.
    job = replace(analysis.session.job, source=document.source, parts=(), test_lines=())
    return replace(analysis.session, job=job)


def ready_analysis(document: Document, settings: Settings, cancel: Cancel | None = None) -> Analysis:
    """Return an analysis that has parsed the document. Raises UnavailableError if it may not run it."""
    context = load_context(document, settings)
    if context.problem or context.settings.run is RunLevel.NEVER:
        raise UnavailableError(context.problem or "Running programs is switched off.")
    analysis = Analysis(context, cancel)
    analysis.parse()
    return analysis
