"""Trial edits."""

from causeline.mistake import Mistake
from causeline.run.failure import Failure
from causeline.run.observing import Observations
from causeline.run.session import Session


def try_edits(
    session: Session, observed: Observations, failure: Failure, mistake: Mistake, seconds: float
) -> Mistake:
    return mistake
