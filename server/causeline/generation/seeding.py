"""Examples for an assignment that has none: the rehearsal's guesses that the reference gets through."""

from collections.abc import Iterator

from causeline.course import CourseTest
from causeline.document import Document
from causeline.flow import follow
from causeline.run.guarded import Ending
from causeline.run.rehearsal import rehearse
from causeline.run.session import Session
from causeline.syntax import parse

_MOST_OF_A_KIND = 2


def guessed_examples(session: Session) -> list[CourseTest]:
    """They show the form of a test, and their expected results are empty."""
    kinds: dict[str, list[CourseTest]] = {}
    for test in _finished_guesses(session):
        same = kinds.setdefault((test.call or "").partition("(")[0], [])
        if test not in same and len(same) < _MOST_OF_A_KIND:
            same.append(test)
    # A program that does its own printing is judged by that, whatever functions it has.
    return kinds.get("") or [test for tests in kinds.values() for test in tests]


def _finished_guesses(session: Session) -> Iterator[CourseTest]:
    for run in rehearse(session, follow(parse(Document(session.job.source)))).runs:
        outcome = run.outcome
        if outcome.ending is not Ending.FINISHED:
            continue
        stdin = "".join(f"{text}\n" for _, text in outcome.seen.typed)
        if outcome.seen.typed[-1:] == ((0, ""),):  # It read the descriptor itself.
            stdin = run.job.stdin
        if run.job.call and outcome.returned != "None":
            yield CourseTest(stdin=stdin, call=run.job.call, returns="None")
        elif outcome.stdout.strip():
            yield CourseTest(stdin=stdin, call=run.job.call, stdout="")
