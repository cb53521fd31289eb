"""Asking the pipeline, in one process or several."""

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import causeline
from bench.benchmark import Case, Prediction, Report
from bench.workers import mapped
from causeline import Document, Finding, Label, RunLevel, Settings
from causeline.sandbox import Job, Limits, find_interpreter
from causeline.sandbox.session import shared_runner

_BASELINE_LIMITS = Limits(seconds=60, memory=2 << 30)


def predict(code: str, settings: Settings, path: Path | None = None) -> Prediction:
    try:
        diagnosis = causeline.diagnose(Document(code, path), settings)
    except Exception as error:
        # The program stays in the totals as one on which nothing was found, and the result shows the notice.
        return Prediction(label=Label.NO_ERROR, notices=(f"diagnose raised {type(error).__name__}: {error}",))
    first = diagnosis.findings[0] if diagnosis.findings else None
    return Prediction(
        label=diagnosis.label,
        reported=diagnosis.kinds,
        rule=first.rule if first else None,
        cause_line=first.cause.line if first else None,
        probability=diagnosis.probability,
        run=diagnosis.run.status if diagnosis.run else None,
        stages=diagnosis.stages,
        notices=diagnosis.notices,
        reports=tuple(map(_report, diagnosis.findings)),
        diagnosis=diagnosis,
    )


def _report(finding: Finding) -> Report:
    calls = tuple(call.line for call in finding.calls)
    lines = finding.cause.line, finding.effect.line
    return Report(finding.label, *lines, calls, finding.exception, finding.error_name)


def _predict_case(case: Case, settings: Settings) -> Prediction:
    if case.files is None:
        return predict(case.code, settings)
    with tempfile.TemporaryDirectory() as folder:
        for name, original in case.files.items():
            shutil.copyfile(original, Path(folder, name))
        path = Path(folder, "script.py")
        path.write_text(case.code, encoding="utf-8", errors="replace")
        prediction = predict(case.code, settings, path)
        if not case.bugs or settings.run is not RunLevel.ALWAYS:
            return prediction
        return replace(prediction, traceback=_traceback(case.code, path, settings))


def _traceback(code: str, path: Path, settings: Settings) -> tuple[Report, ...]:
    """Return the baseline's report: one run under the same guards, blaming the line that crashes."""
    runner = shared_runner(find_interpreter(settings.python), libraries=True)
    crash = runner.run(Job(code, path, limits=_BASELINE_LIMITS), None).crash
    if not crash or not crash.frames:
        return ()
    *calls, line = (frame.line for frame in crash.frames)
    return (Report(Label.of_exception(crash.exception), line, line, tuple(calls), str(crash)),)


def predict_all(cases: Sequence[Case], settings: Sequence[Settings], jobs: int) -> Iterator[Prediction]:
    """Yield a prediction for each program, under its own settings, in order."""
    return mapped(_predict_case, cases, settings, jobs=jobs, chunk=8)
