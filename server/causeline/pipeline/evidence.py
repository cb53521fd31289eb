"""What the stages have gathered so far, and the diagnosis that follows from it."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from causeline.config.course import Assignment
from causeline.core.cancel import CancelledError
from causeline.core.diagnosis import Diagnosis, Finding, RunStatus, RunSummary, Stage
from causeline.core.document import Document
from causeline.core.errors import UnavailableError
from causeline.core.mistake import Certainty, Fact, Mistake, Note
from causeline.core.taxonomy import Label
from causeline.explain import explain, say
from causeline.explain.voice import Voice
from causeline.stages.model.prediction import Prediction
from causeline.stages.run.observing import Observations

_SURE_OF_A_KIND = 0.8
_log = logging.getLogger(__name__)


@dataclass
class Evidence:
    document: Document
    voice: Voice
    syntax_errors: list[Mistake] = field(default_factory=list)
    later: list[Mistake] = field(default_factory=list)
    """The other mistakes, in the order that the program would meet them. Each stage may revise these."""
    breaches: list[Mistake] = field(default_factory=list)
    """Of what the assignment requires or forbids. No run can refute these."""
    warning: Mistake | None = None
    """About the file's name. It gives way to a finding of the same rule, which shows the harm done."""
    run: RunSummary | None = None
    prediction: Prediction | None = None
    stages: list[Stage] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    @contextmanager
    def gathering(self, stage: Stage) -> Iterator[None]:
        """Whatever goes wrong in a stage, the others still answer."""
        try:
            yield
        except CancelledError:
            raise
        except UnavailableError as error:
            self.notices.append(str(error))
        except Exception as error:
            _log.exception("The %s stage failed", stage)
            self.notices.append(
                f"Causeline's {stage} stage failed on this file ({type(error).__name__}). "
                "That is a fault in Causeline, not in your program; the other checks still work."
            )
        else:
            self.stages = [each for each in Stage if each in self.stages or each is stage]

    def note_run(self, observed: Observations, assignment: Assignment | None) -> None:
        passed, total = (
            sum(attempt.has_passed for attempt in observed.attempts),
            len(assignment.tests) if assignment else 0,
        )
        is_tested = observed.status is RunStatus.RAN and observed.attempts
        facts: dict[str, Fact] = {"subject": observed.subject, "passed": passed, "total": total}
        self.run = RunSummary(
            status=observed.status,
            words=say(
                Note(f"status.{'tests' if is_tested else observed.status}", facts), self.voice.language
            ),
            subject=observed.subject,
            assignment=assignment.name if assignment else None,
            tests_passed=passed,
            tests_total=total,
        )

    @property
    def mistakes(self) -> list[Mistake]:
        found = self.syntax_errors + self.later + self.breaches
        if self.warning and all(mistake.rule != self.warning.rule for mistake in found):
            found.append(self.warning)
        return found

    @property
    def verdict(self) -> Mistake | None:
        """The mistake that gives the file its label."""
        return next(
            (mistake for mistake in self.mistakes if mistake.certainty is not Certainty.POSSIBLE), None
        )

    def diagnosis(self) -> Diagnosis:
        verdict = self.verdict
        label = verdict.label if verdict else Label.NO_ERROR
        has_passed_all = self.run is not None and self.run.tests_passed == self.run.tests_total > 0
        is_proven = verdict.certainty is Certainty.PROVEN if verdict else has_passed_all
        probabilities = self.prediction.probabilities if self.prediction else {}
        ordered = sorted(self.mistakes, key=lambda mistake: mistake.certainty is Certainty.POSSIBLE)
        return Diagnosis(
            label=label,
            findings=tuple(map(self._finding, ordered)),
            probability=1.0 if is_proven else probabilities.get(label),
            probabilities=probabilities,
            kinds=self._kinds(),
            run=self.run,
            stages=tuple(self.stages),
            notices=tuple(self.notices),
        )

    def _kinds(self) -> tuple[Label, ...]:
        found = [mistake.label for mistake in self.mistakes if mistake.certainty is not Certainty.POSSIBLE]
        scores = self.prediction.kinds.items() if self.prediction and found else ()
        sure = (kind for kind, score in scores if score >= _SURE_OF_A_KIND and not kind.is_compile_error)
        return tuple(dict.fromkeys((*found, *sure)))

    def _finding(self, mistake: Mistake) -> Finding:
        clamp = self.document.clamp
        # A place may be one in the repaired program, whose lines can be longer.
        mistake = replace(
            mistake,
            cause=clamp(mistake.cause),
            effect=clamp(mistake.effect),
            calls=tuple(map(clamp, mistake.calls)),
            steps=tuple((clamp(place), note) for place, note in mistake.steps),
        )
        try:
            return explain(mistake, self.voice)
        except (LookupError, ValueError):
            _log.exception("The message for %s %s failed", mistake.rule, mistake.variant)
            return explain(
                replace(mistake, rule="unexplained", variant="", facts={}, steps=(), notes=(), fix=None),
                self.voice,
            )
