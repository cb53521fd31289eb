"""The analysis of one plain program: which stages it goes through, and what each is given."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from causeline.config.settings import RunLevel, Settings
from causeline.core.cancel import Cancel, raise_if_cancelled
from causeline.core.diagnosis import Diagnosis, RunStatus, Stage
from causeline.core.document import Document
from causeline.core.mistake import Certainty, Mistake
from causeline.pipeline.context import Context, load_context
from causeline.pipeline.evidence import Evidence
from causeline.pipeline.hindrance import hindrance, hindrance_met
from causeline.sandbox.session import Session
from causeline.source.external_names import names_defined_by
from causeline.source.inference import Flow
from causeline.source.program import Program
from causeline.source.queries import imported_modules
from causeline.stages.cause import trace_causes
from causeline.stages.cause.trials import try_edits
from causeline.stages.model import predict
from causeline.stages.model.features import Features, extract_features
from causeline.stages.model.weighing import suspicion, weigh
from causeline.stages.rules import apply_rules
from causeline.stages.rules.constructs import violations
from causeline.stages.rules.shadowing import name_warning
from causeline.stages.run.course_tests import watched
from causeline.stages.run.failure import Failure
from causeline.stages.run.merging import merge, without_rules
from causeline.stages.run.observing import Observations, observe
from causeline.stages.run.reporting import describe
from causeline.stages.syntax import parse
from causeline.stages.syntax.parsed import Parsed


@dataclass
class Analysis:
    document: Document
    settings: Settings
    cancel: Cancel | None
    evidence: Evidence = field(init=False)
    parsed: Parsed = field(init=False)
    rule_mistakes: list[Mistake] | None = None
    silenced: list[Mistake] = field(default_factory=list)
    """What the rules that are off have found."""
    observed: Observations = field(default_factory=Observations)
    seen: list[Mistake] = field(default_factory=list)
    """The mistake that each of the observed failures shows."""

    def diagnoses(self) -> Iterator[Diagnosis]:
        """Raises CancelledError."""
        self.settings = self.context.settings
        self.evidence = Evidence(self.document, self.context.voice)
        self._parse()
        if self.settings.exam:
            self.evidence.note_run(Observations(RunStatus.EXAM), None)
        self._take(Stage.RULES, self._apply_rules)
        yield self._diagnosis()

        if Stage.RUN in self.settings.stages and self._may_run():
            self._take(Stage.RUN, self._run)
        if self.observed.failures:
            self._take(Stage.CAUSE, self._trace_causes)
        # The model takes as long as the runs did, and seldom adds a suspicion to a clear answer.
        if self._are_runs_clear() and Stage.MODEL in self.settings.stages:
            yield self._diagnosis()
        self._take(Stage.MODEL, self._ask_model)
        if not self.settings.stages.isdisjoint({Stage.RUN, Stage.MODEL}):
            yield self._diagnosis()

        if self.observed.failures and self.settings.trial_seconds and not self.parsed.mistakes:
            before = self.evidence.later
            self._take(Stage.CAUSE, self._try_edits)
            if self.evidence.later != before:
                yield self._diagnosis()

    def with_model(self, stages: frozenset[Stage]) -> Diagnosis:
        """Catches up on the model's stage, if it is among the `stages`."""
        self.settings = self.settings.model_copy(update={"stages": stages})
        self._take(Stage.MODEL, self._ask_model)
        return self._diagnosis()

    def _take(self, stage: Stage, step: Callable[[], None]) -> None:
        raise_if_cancelled(self.cancel)
        if stage in self.settings.stages:
            with self.evidence.gathering(stage):
                step()

    def _diagnosis(self) -> Diagnosis:
        raise_if_cancelled(self.cancel)
        return self.evidence.diagnosis()

    @cached_property
    def context(self) -> Context:
        return load_context(self.document, self.settings)

    @cached_property
    def flow(self) -> Flow:
        return self.parsed.program.flow

    @cached_property
    def session(self) -> Session:
        imports = (module for node in self.flow.scopes.nodes() for module in imported_modules(node))
        libraries = frozenset(
            name for name in imports if name.partition(".")[0] in self.flow.external.libraries
        )
        source = self.parsed.program.source if self.parsed.mistakes else self.document.source
        return self.context.session(source, libraries, self.cancel)

    def _parse(self) -> None:
        """Every later stage needs a tree, even when this one may not report or has failed."""
        self.evidence.notices += filter(None, [self.context.problem])
        with self.evidence.gathering(Stage.SYNTAX):
            self.parsed = parse(self.document, self.context.compiler())
        if Stage.SYNTAX not in self.evidence.stages:
            self.parsed = Parsed((), Program.of(self.document) or Program.blank(self.document))
        elif Stage.SYNTAX in self.settings.stages:
            self.evidence.syntax_errors += self.parsed.mistakes
        else:
            self.evidence.stages.remove(Stage.SYNTAX)
        given = names_defined_by(self.context.prelude).union(self.context.settings.predefined)
        self.parsed = replace(self.parsed, program=replace(self.parsed.program, given_names=given))

    def _apply_rules(self) -> None:
        found = apply_rules(self.parsed)
        self.silenced = [mistake for mistake in found if mistake.rule in self.settings.rules_off]
        self.evidence.later = self.rule_mistakes = without_rules(found, self.settings.rules_off)
        self._find_breaches(has_passed=False)
        warning = name_warning(self.document, self.context.assignment)
        if warning and warning.rule not in self.settings.rules_off:
            self.evidence.warning = warning

    def _find_breaches(self, *, has_passed: bool) -> None:
        if assignment := self.context.assignment:
            self.evidence.breaches = violations(assignment, self.parsed, has_passed=has_passed)

    def _may_run(self) -> bool:
        if reason := hindrance(self.context, self.parsed):
            self.evidence.note_run(reason, self.context.assignment)
        return not reason

    def _run(self) -> None:
        assignment = self.context.assignment
        self.observed = observe(self.session, self.parsed, assignment.tests if assignment else ())
        self.observed = hindrance_met(self.context, self.observed) or self.observed
        if self.observed.status is RunStatus.NEEDS_LIBRARY and self.settings.run_limit is RunLevel.SAFE:
            self.observed.status = RunStatus.RESTRICTED
        self.seen = [describe(watched(self.session, each), self.document) for each in self.observed.failures]
        self.evidence.later = merge(self.rule_mistakes or (), self.seen, self.observed)
        self.evidence.note_run(self.observed, assignment)
        if Stage.RULES in self.evidence.stages and self.observed.has_passed_all:
            self._find_breaches(has_passed=True)

    def _are_runs_clear(self) -> bool:
        leaves_doubts = self.observed.unconfirmed_crashes or self.evidence.later
        return bool(self.observed.runs and (self.evidence.verdict or not leaves_doubts))

    def _trace_causes(self) -> None:
        traced = trace_causes(self.session, self.observed.failures, self.seen)
        traced = without_rules(traced, self.settings.rules_off, self.seen)
        self.evidence.later = merge(self.rule_mistakes or (), traced, self.observed)

    def _try_edits(self) -> None:
        first, *rest = self.evidence.later
        failure, seconds = self.observed.failures[0], self.settings.trial_seconds
        lines = self.evidence.prediction.lines if self.evidence.prediction else None
        tried = try_edits(
            self.session,
            self.observed,
            failure,
            first,
            seconds,
            line_scores=lines,
            assignment=self.context.assignment,
        )
        self.evidence.later = [tried, *rest]

    def features(self) -> Features:
        return extract_features(self.parsed, self.rule_mistakes, self.observed)

    def _ask_model(self) -> None:
        evidence = self.evidence
        prediction = evidence.prediction = predict(self.features(), self.settings.model, self.cancel)
        if self.settings.stages == {Stage.MODEL}:
            evidence.later = (
                [suspicion(prediction.label, prediction, self.document)] if prediction.label.is_error else []
            )
        elif not self.parsed.mistakes and not self.observed.attempts:
            unconfirmed_crashes = (
                describe(Failure(run, Certainty.POSSIBLE), self.document)
                for run in self.observed.unconfirmed_crashes
            )
            # The model is shown what was silenced, or it would bring that up again as a suspicion.
            weighed = weigh(
                [*evidence.later, *self.silenced],
                unconfirmed_crashes,
                prediction,
                self.document,
                self.observed.sound_lines,
            )
            evidence.later = without_rules(weighed, self.settings.rules_off)
