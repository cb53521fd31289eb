"""The analysis of one plain program: the order of the stages, and what each is given."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

from causeline.core import (
    Cancel,
    CancelledError,
    Conclusion,
    Diagnosis,
    Label,
    Note,
    RunLevel,
    RunStatus,
    RunSummary,
    Stage,
    UnavailableError,
    Words,
    raise_if_cancelled,
)
from causeline.core.candidate import Candidate, Doubt, FailedRun, Rejected, RuleMatch
from causeline.core.mistake import CLASSIC_EXERCISE
from causeline.pipeline.context import Context
from causeline.pipeline.decision import Decision, FileFacts, decide
from causeline.sandbox import Session
from causeline.source.external_names import BUILTIN_NAMES, names_defined_by
from causeline.source.program import Program
from causeline.source.queries import imported_modules
from causeline.stages.cause import trace_causes
from causeline.stages.cause.trials import try_edits
from causeline.stages.model import predict, suspicions
from causeline.stages.model.features import Features, extract_features
from causeline.stages.model.prediction import Prediction
from causeline.stages.rules import apply_rules, apply_rules_to_runs
from causeline.stages.rules.runs import Runs
from causeline.stages.run.coverage import gap_in
from causeline.stages.run.observing import Observations, observe
from causeline.stages.run.reporting import candidates_in
from causeline.stages.run.skip_reasons import first_used, name_missed_in
from causeline.stages.syntax import parse
from causeline.stages.syntax.parsed import Parsed

_SURE_OF_A_KIND = 0.8

_log = logging.getLogger(__name__)


@dataclass
class Analysis:
    """Takes a program through the stages. They only add to `candidates`, and `decide` chooses among those."""

    context: Context
    cancel: Cancel | None = None
    candidates: list[Candidate] = field(default_factory=list)
    parsed: Parsed = field(init=False)
    observed: Observations | None = None
    """None until the run stage has had its turn."""
    prediction: Prediction | None = None
    answered: set[Stage] = field(default_factory=set)
    notices: list[str] = field(default_factory=list)

    def conclusions(self) -> Iterator[Conclusion]:
        """Yield a conclusion whenever there is news worth showing. Raises CancelledError."""
        settings = self.context.settings
        self.parse()
        self._take(Stage.RULES, lambda: apply_rules(self.parsed, self.context.assignment))
        self.observed = Observations(RunStatus.EXAM) if settings.exam else None
        yield self.conclusion()
        if Stage.RUN in settings.stages:
            self.observed = self._reason_not_to_run()
            if not self.observed:
                self._take(Stage.RUN, self._run)
        if self._runs.runs and Stage.RULES in self.answered and not self.parsed.mistakes:
            runs = Runs(self._runs.runs, self.session, self.parsed.program)
            self._take(Stage.RULES, lambda: apply_rules_to_runs(self.parsed, runs))
        if failures := self._winners(FailedRun):
            self._take(Stage.CAUSE, lambda: trace_causes(self.session, self._runs, failures))
        # The model takes as long as the runs did, and seldom adds a suspicion to a clear answer.
        if Stage.MODEL in settings.stages and self._are_runs_clear():
            yield self.conclusion()
        self._take(Stage.MODEL, self._ask_model)
        if not settings.stages.isdisjoint({Stage.RUN, Stage.MODEL}):
            yield self.conclusion()
        if failures and settings.trial_seconds and not self.parsed.mistakes:
            before = self.decision().mistakes
            # Each classic exercise that fails is a mistake of its own, so they share the time.
            tried = [each for each in failures if each.run and each.run.classic_lines] or [failures[0]]
            for failure in tried:
                self._take(
                    Stage.CAUSE, partial(self._try_edits, failure, settings.trial_seconds / len(tried))
                )
            if self.decision().mistakes != before:
                yield self.conclusion()

    def parse(self) -> None:
        """Take the syntax stage. The later ones need a program even if it has failed, or may not answer."""
        context, parsed = self.context, list[Parsed]()

        def errors() -> list[Candidate]:
            parsed.append(parse(context.document, context.compiler()))
            return [Candidate(mistake, Rejected()) for mistake in parsed[0].mistakes]

        self.notices += filter(None, [context.problem])
        self._take(Stage.SYNTAX, errors, is_needed=True)
        [found] = parsed or [Parsed((), Program.of(context.document) or Program.blank(context.document))]
        given = names_defined_by(context.prelude).union(context.settings.predefined)
        self.parsed = replace(found, program=replace(found.program, given_names=given))

    @cached_property
    def session(self) -> Session:
        program = self.parsed.program
        imports = (module for node in program.scopes.nodes() for module in imported_modules(node))
        libraries = frozenset(
            name for name in imports if name.partition(".")[0] in program.external.libraries
        )
        source = program.source if self.parsed.mistakes else self.context.document.source
        return self.context.session(source, libraries, self.cancel)

    @property
    def facts(self) -> FileFacts:
        return FileFacts(
            compiles=not self.parsed.mistakes,
            was_tested=bool(self._runs.attempts),
            has_passed_all=self._runs.has_passed_all,
            finished_lines=self._runs.finished_lines,
            rules_off=self.context.settings.rules_off,
        )

    def decision(self) -> Decision:
        return decide(self.candidates, self.facts)

    def features(self) -> Features:
        """Return the model's input, which marks the program with what the rules and the runs each found."""
        by_rules = [each.mistake for each in self._winners(RuleMatch)]
        # The model was trained without the calls of classic exercises.
        failed = (each for each in self._winners(FailedRun) if each.run and not each.run.classic_lines)
        failures = [self._runs.failure_of(each) for each in failed]
        return extract_features(
            self.parsed, by_rules if Stage.RULES in self.answered else None, self._runs, failures
        )

    def conclusion(self) -> Conclusion:
        raise_if_cancelled(self.cancel)
        decision, document = self.decision(), self.context.document
        probabilities = self.prediction.probabilities if self.prediction else {}
        run, run_note = self._run_summary(self.observed) if self.observed else (None, None)
        diagnosis = Diagnosis(
            label=decision.label,
            findings=(),
            probability=1.0 if decision.is_proven else probabilities.get(decision.label),
            probabilities=probabilities,
            kinds=self._kinds(decision),
            run=run,
            stages=tuple(stage for stage in Stage if stage in self.answered),
            notices=tuple(self.notices),
        )
        # A place may be one in the repaired program, whose lines can be longer.
        mistakes = tuple(mistake.moved(document.clamp) for mistake in decision.mistakes)
        return Conclusion(document, diagnosis, mistakes, run_note, tuple(self.candidates))

    def _take(self, stage: Stage, propose: Callable[[], list[Candidate]], *, is_needed: bool = False) -> None:
        """Add a stage's candidates, if it is on. Whatever goes wrong in it, the others still answer."""
        raise_if_cancelled(self.cancel)
        is_on = stage in self.context.settings.stages
        try:
            candidates = propose() if is_on or is_needed else []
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
            if is_on:
                self.candidates += candidates
                self.answered.add(stage)

    @property
    def _runs(self) -> Observations:
        return self.observed or Observations()

    def _winners(self, evidence: type) -> tuple[Candidate, ...]:
        """Return the candidates that win among those with one kind of evidence, with nothing else known."""
        own = [each for each in self.candidates if isinstance(each.evidence, evidence)]
        return decide(own, FileFacts(rules_off=self.context.settings.rules_off)).winners

    @cached_property
    def _unavailable_names(self) -> frozenset[str]:
        """The names that only a library's own launcher would define."""
        return (
            frozenset(self.context.settings.predefined)
            - BUILTIN_NAMES
            - names_defined_by(self.context.prelude)
        )

    def _reason_not_to_run(self) -> Observations | None:
        if self.context.problem:
            return Observations(RunStatus.UNAVAILABLE)
        if self.context.settings.run_limit is RunLevel.NEVER:
            return Observations(RunStatus.RESTRICTED)
        if self.context.settings.run is RunLevel.NEVER:
            return Observations(RunStatus.NOT_ALLOWED)
        # A run would show a NameError that the student never meets, and dummy values other false errors.
        name = first_used(self.parsed.program, self._unavailable_names)
        return Observations(RunStatus.PREDEFINED, name) if name else None

    def _run(self) -> list[Candidate]:
        assignment = self.context.assignment
        tests = assignment.tests if assignment else ()
        with_classics = CLASSIC_EXERCISE not in self.context.settings.rules_off
        observed = observe(self.session, self.parsed, tests, with_classics=with_classics)
        runs = (*observed.runs, *(failure.run for failure in observed.failures))
        if name := name_missed_in(runs, self._unavailable_names):
            observed = Observations(RunStatus.PREDEFINED, name)
        if observed.status is RunStatus.NEEDS_LIBRARY and self.context.settings.run_limit is RunLevel.SAFE:
            observed.status = RunStatus.RESTRICTED
        candidates = candidates_in(observed, self.session, self.context.document)
        self.observed = observed
        return candidates

    def _are_runs_clear(self) -> bool:
        decision = self.decision()
        has_doubts = decision.winners or self._runs.doubted(Doubt.UNCONFIRMED)
        return bool(self._runs.runs) and (decision.label.is_error or not has_doubts)

    def _ask_model(self) -> list[Candidate]:
        settings = self.context.settings
        self.prediction = predict(self.features(), settings.model, self.cancel)
        return suspicions(self.prediction, self.context.document, is_sole_stage=len(settings.stages) == 1)

    def _try_edits(self, failure: Candidate, seconds: float) -> list[Candidate]:
        """Try edits for a failure, starting from the explanation that has won so far."""
        shown = next((each for each in self.decision().winners if each.run == failure.run), None)
        line_scores = self.prediction.lines if self.prediction else None
        assignment = self.context.assignment
        return try_edits(self.session, self._runs, shown, seconds, line_scores, assignment) if shown else []

    def _kinds(self, decision: Decision) -> tuple[Label, ...]:
        found = [mistake.label for mistake in decision.mistakes if mistake.is_error]
        scores = self.prediction.kinds.items() if self.prediction and found else ()
        sure = (kind for kind, score in scores if score >= _SURE_OF_A_KIND and not kind.is_compile_error)
        return tuple(dict.fromkeys((*found, *sure)))

    def _gap(self, observed: Observations) -> Note | None:
        """Return what a program that was run still leaves unchecked. Tests speak for themselves."""
        if observed.status is not RunStatus.RAN or observed.attempts:
            return None
        if self.parsed.mistakes:
            return Note("status.unreadable")
        gap = gap_in(observed.runs, self.parsed.program, observed.classic_lines)
        # A crash that is shown is the program's doing, not a guess's.
        is_crash_shown = gap and gap.key == "status.guess-failed" and self._winners(FailedRun)
        return Note("status.unfinished") if is_crash_shown else gap

    def _run_summary(self, observed: Observations) -> tuple[RunSummary, Note]:
        assignment, gap = self.context.assignment, self._gap(observed)
        summary = RunSummary(
            status=observed.status,
            words=Words(()),
            subject=observed.subject,
            assignment=assignment.name if assignment else None,
            tests_passed=sum(attempt.has_passed for attempt in observed.attempts),
            tests_total=len(assignment.tests) if assignment else 0,
            is_complete=observed.status is RunStatus.RAN and not gap,
        )
        key = "tests" if observed.status is RunStatus.RAN and observed.attempts else observed.status
        counts = {"passed": summary.tests_passed, "total": summary.tests_total}
        return summary, gap or Note(f"status.{key}", {"subject": observed.subject, **counts})
