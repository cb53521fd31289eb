"""Asking the pipeline, in one process or several."""

import multiprocessing
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor

import causeline
from bench.benchmark import Prediction
from causeline import Certainty, Document, Label, Settings


def predict(code: str, settings: Settings) -> Prediction:
    try:
        diagnosis = causeline.diagnose(Document(code), settings)
    except Exception as error:
        # The program stays in the totals as one on which nothing was found, and the result shows the notice.
        return Prediction(label=Label.NO_ERROR, notices=(f"diagnose raised {type(error).__name__}: {error}",))
    reported = [
        finding.label for finding in diagnosis.findings if finding.certainty is not Certainty.POSSIBLE
    ]
    first = diagnosis.findings[0] if diagnosis.findings else None
    return Prediction(
        label=diagnosis.label,
        reported=tuple(dict.fromkeys(reported)),
        rule=first.rule if first else None,
        cause_line=first.cause.line if first else None,
        probability=diagnosis.probability,
        run=diagnosis.run.status if diagnosis.run else None,
        stages=diagnosis.stages,
        notices=diagnosis.notices,
    )


def predict_all(programs: Sequence[str], settings: Sequence[Settings], jobs: int) -> Iterator[Prediction]:
    """A prediction for each program, under its own settings, in order."""
    if jobs == 1:
        yield from map(predict, programs, settings)
        return
    # Not fork: the progress bar has a thread, and so may the model.
    with ProcessPoolExecutor(jobs, mp_context=multiprocessing.get_context("spawn")) as pool:
        try:
            yield from pool.map(predict, programs, settings, chunksize=8)
        finally:
            pool.shutdown(cancel_futures=True)
