"""The one pipeline behind the editor, the command line and the benchmark."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from causeline.config.settings import RunLevel, Settings
from causeline.core.cancel import Cancel, CancelledError
from causeline.core.diagnosis import Diagnosis, Stage
from causeline.core.document import Document
from causeline.core.errors import UnavailableError
from causeline.pipeline.analysis import Analysis
from causeline.pipeline.notebook import notebook_diagnoses
from causeline.sandbox.session import Session
from causeline.stages.model.features import Features
from causeline.stages.syntax import parse


def analyse(
    document: Document, settings: Settings | None = None, cancel: Cancel | None = None
) -> Iterator[Diagnosis]:
    """Yield ever better diagnoses, each complete in itself. Once `cancel` is set, yield no more."""
    with suppress(CancelledError):
        yield from _diagnoses(document, settings or Settings(), cancel)


def diagnose(document: Document, settings: Settings | None = None, cancel: Cancel | None = None) -> Diagnosis:
    """The last diagnosis of `analyse`. Raises CancelledError if `cancel` is set before that."""
    *_, last = _diagnoses(document, settings or Settings(), cancel)
    return last


def model_input(document: Document, settings: Settings) -> tuple[Features, Diagnosis]:
    """What the model would read under these settings, and the diagnosis without it. For training."""
    analysis, last = _without_model(document, settings)
    return analysis.features(), last


def model_effect(document: Document, settings: Settings) -> tuple[Features, Diagnosis, Diagnosis]:
    """As `model_input`, and then the diagnosis with the model, from the same runs. For measuring it."""
    analysis, before = _without_model(document, settings.model_copy(update={"trial_seconds": 0}))
    features = analysis.features()
    return features, before, analysis.with_model(settings.stages)


def _without_model(document: Document, settings: Settings) -> tuple[Analysis, Diagnosis]:
    stages = settings.stages - {Stage.MODEL}
    analysis = Analysis(document, settings.model_copy(update={"stages": stages}), None)
    *_, last = analysis.diagnoses()
    return analysis, last


def session_for(document: Document, settings: Settings, cancel: Cancel | None = None) -> Session:
    """What `analyse` would run the document in, as it is written. Raises UnavailableError if it wouldn't."""
    analysis = Analysis(document, settings, cancel)
    if analysis.context.problem or analysis.context.settings.run is RunLevel.NEVER:
        raise UnavailableError(analysis.context.problem or "Running programs is switched off.")
    analysis.parsed = parse(document, analysis.context.compiler())
    return replace(analysis.session, job=replace(analysis.session.job, source=document.source))


def _diagnoses(document: Document, settings: Settings, cancel: Cancel | None) -> Iterator[Diagnosis]:
    if document.is_notebook:
        return notebook_diagnoses(document, settings, cancel)
    return Analysis(document, settings, cancel).diagnoses()
