"""The analysis of one plain program: the order of the stages, and what each is given."""

import logging
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

from causeline.config.course import CourseTest
from causeline.config.course.on_disk import test_files_of
from causeline.core import (
    Cancel,
    CancelledError,
    Conclusion,
    Diagnosis,
    Document,
    Label,
    RunLevel,
    RunStatus,
    Span,
    Stage,
    UnavailableError,
    raise_if_cancelled,
)
from causeline.core.candidate import Candidate, Rejected, RuleMatch
from causeline.core.mistake import CLASSIC_EXERCISE
from causeline.core.weighing import Weighing, certain
from causeline.pipeline.context import Context
from causeline.pipeline.decision import Decision, FileFacts, decide, standing_failures
from causeline.pipeline.leading_lines import with_leading_lines
from causeline.sandbox import Session, find_interpreter
from causeline.sandbox.installed import Installed
from causeline.source.external_names import BUILTIN_NAMES, names_defined_by
from causeline.source.inference.libraries import DATA_LIBRARIES
from causeline.source.program import Program
from causeline.source.project import Project, load_project
from causeline.source.python import OUR_PYTHON
from causeline.stages.cause import trace_causes
from causeline.stages.cause.trials import Ranking, try_edits
from causeline.stages.model import Opinion, by_code_alone, consult, suspicions, weigh
from causeline.stages.model.alternatives import Findings, alternatives_in, findings_in
from causeline.stages.model.bundle import DECIDER
from causeline.stages.model.features import Features, extract_features
from causeline.stages.rules import apply_rules, apply_rules_to_libraries, apply_rules_to_runs
from causeline.stages.rules.other_files import apply_rules_elsewhere
from causeline.stages.rules.runs import Runs
from causeline.stages.run.examples import test_of
from causeline.stages.run.failure import Failure
from causeline.stages.run.gathering import course_tests, own_tests
from causeline.stages.run.observing import Observations, observe
from causeline.stages.run.own_runs import own_failure
from causeline.stages.run.reporting import candidates_in, details_of
from causeline.stages.run.skip_reasons import first_used, name_missed_in, with_install_command
from causeline.stages.run.summary import summary_of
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
    opinion: Opinion | None = None
    weighing: Weighing | None = None
    """None where there is proof, or no model."""
    answered: set[Stage] = field(default_factory=set)
    notices: list[str] = field(default_factory=list)
    _has_run: bool = False
    _read_off_the_code: int = 0
    """How many of the candidates came before any run."""
    _encoding: Future[tuple[Features, Opinion]] | None = None

    def conclusions(self) -> Iterator[Conclusion]:
        """Yield a conclusion whenever there is news worth showing. Raises CancelledError."""
        settings = self.context.settings
        self.parse()
        self._take(Stage.RULES, lambda: apply_rules(self.parsed, self.context.assignment))
        self._read_off_the_code = len(self.candidates)
        self.observed = Observations(RunStatus.EXAM) if settings.exam else None
        yield self.conclusion()
        if {Stage.RUN, Stage.MODEL} <= settings.stages:
            # The encoder reads only the code, so it can work while the program runs.
            lane = ThreadPoolExecutor(1, "causeline-encoder")
            self._encoding = lane.submit(self._encode)
            lane.shutdown(wait=False)
        if Stage.RUN in settings.stages:
            self.observed = self._reason_not_to_run()
            if not self.observed:
                self._take(Stage.RUN, self._run)
            elif self.context.own_run and not settings.exam:
                self._take(Stage.RUN, self._read_traceback)
        if self._should_ask_libraries():
            self._take(Stage.RULES, self._ask_libraries)
        if self._runs.runs and Stage.RULES in self.answered and not self.parsed.mistakes:
            self._take(Stage.RULES, self._read_runs)
        # The model may take longer than the runs did, so an answer that it has no say in doesn't wait for it.
        is_clear = Stage.MODEL in settings.stages and self._are_runs_clear()
        if not is_clear:
            self._take(Stage.MODEL, self.ask_model)
        if failures := self._failures():
            self._take(Stage.CAUSE, lambda: trace_causes(self.session, self._runs, failures))
        if is_clear:
            yield self.conclusion()
            self._take(Stage.MODEL, self.ask_model)
        failures = tuple(each for each in failures if self._runs.failure_of(each).is_repeatable)
        awaits_trials = bool(failures and settings.trial_seconds and not self.parsed.mistakes)
        if not settings.stages.isdisjoint({Stage.RUN, Stage.MODEL}):
            yield replace(self.conclusion(), awaits_trials=awaits_trials)
        if awaits_trials:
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
        python = context.python if parsed else OUR_PYTHON  # One that fails would fail every stage.
        given = names_defined_by(context.prelude).union(context.settings.predefined)
        program = replace(found.program, given_names=given, find_disk=context.disk, python=python)
        self.parsed = replace(found, program=program)

    @cached_property
    def project(self) -> Project:
        """The program with its other files. It is first needed for a run, so no first answer waits for it."""
        context, tests = self.context, self._listed_tests
        given = test_files_of(tests, context.course_folder) if tests else None
        # Only a course's test files are worth joining to a program that doesn't compile.
        joins = bool(given) or not self.parsed.mistakes
        return load_project(self.parsed.program, context.root, context.unsaved, given, joins=joins)

    @cached_property
    def written(self) -> Document:
        """The project as the student wrote it, with no syntax error repaired."""
        document, joined = self.context.document, self.project.document
        if not joined.parts:
            return document
        return replace(joined, text="\n".join((*document.lines, *joined.lines[len(document.lines) :])))

    @cached_property
    def session(self) -> Session:
        source = (self.project.document if self.parsed.mistakes else self.written).source
        return self.context.session(source, self.project, self.cancel)

    def course_tests(self) -> list[CourseTest]:
        """Return the assignment's tests, ready to run. Raises UnavailableError if a file is unusable."""
        return course_tests(self._listed_tests, self.project, self.context.course_folder)

    @property
    def _listed_tests(self) -> Sequence[CourseTest]:
        return self.context.assignment.tests if self.context.assignment and not self.context.is_sole else ()

    @property
    def facts(self) -> FileFacts:
        return FileFacts(
            was_tested=bool(self._runs.attempts),
            # The student's own tests are no proof, as they may leave out anything.
            has_passed_all=bool(self._listed_tests) and self._runs.has_passed_all,
            finished_lines=self._runs.finished_lines,
            rules_off=self.context.settings.rules_off,
        )

    def decision(self) -> Decision:
        return decide(self.candidates, self.facts, self.weighing)

    def features(self) -> Features:
        """Return the encoder's input, which marks the program with what the rules found."""
        lines = len(self.context.document.lines)
        # What the rules read off the runs is for the decider.
        read = [
            each
            for each in self.candidates[: self._read_off_the_code]
            if isinstance(each.evidence, RuleMatch)
        ]
        winners = decide(read, FileFacts(rules_off=self.context.settings.rules_off)).mistakes
        by_rules = [each for each in winners if each.effect.line <= lines]
        return extract_features(self.parsed, by_rules if Stage.RULES in self.answered else None)

    def findings(self, features: Features) -> Findings | None:
        """Return the candidates that the decider weighs, with their evidence, or None if there is proof."""
        fixed = decide(self.candidates, self.facts)
        if fixed.is_proven or self.parsed.mistakes:
            return None
        rules_off = self.context.settings.rules_off
        on = [each for each in self.candidates if each.run or each.mistake.rule not in rules_off]
        return findings_in(on, fixed.label, features, self._runs)

    def conclusion(self) -> Conclusion:
        raise_if_cancelled(self.cancel)
        decision, document = self.decision(), self.context.document
        # Where the model has answered and had nothing to weigh, there is proof.
        probabilities = self.weighing.probabilities if self.weighing else certain(decision.label)
        project = self.project if self._has_run else None
        document = self.written if project else document
        run, run_note = None, None
        if self.observed:
            is_crash_shown = bool(self._failures())
            assignment = None if self.context.is_sole else self.context.assignment
            run, run_note = summary_of(self.observed, self.parsed, project, assignment, is_crash_shown)
            run_note = with_install_command(run_note, self.context.settings.python)
        diagnosis = Diagnosis(
            label=decision.label,
            findings=(),
            probabilities=probabilities if Stage.MODEL in self.answered else {},
            kinds=self._kinds(decision),
            run=run,
            stages=tuple(stage for stage in Stage if stage in self.answered),
            notices=tuple(self.notices),
        ).with_label(decision.label, is_proven=decision.is_proven)
        # A place may be one in the repaired program, whose lines can be longer.
        mistakes = tuple(mistake.moved(document.clamp) for mistake in decision.mistakes)
        if project and document.parts:
            mistakes = tuple(with_leading_lines(mistake, project.program) for mistake in mistakes)
        return Conclusion(
            self.context.document,
            diagnosis,
            mistakes,
            run_note,
            tuple(self.candidates),
            tuple(map(details_of, self._runs.results)),
            document if document.parts else None,
        )

    def _take(self, stage: Stage, propose: Callable[[], list[Candidate]], *, is_needed: bool = False) -> None:
        """Add a stage's candidates, if it is on. Whatever goes wrong in it, the others still answer."""
        raise_if_cancelled(self.cancel)
        is_on = stage in self.context.settings.stages
        try:
            candidates = propose() if is_on or is_needed else []
        except CancelledError:
            raise
        except UnavailableError as error:
            self.notices += [] if str(error) in self.notices else [str(error)]
            if stage is Stage.RUN and not self.observed:
                self.observed = Observations(RunStatus.UNAVAILABLE)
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

    def _failures(self) -> tuple[Candidate, ...]:
        return tuple(standing_failures(self.candidates, self.weighing))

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
        project, self._has_run = self.project, True
        if part := project.unreadable_import:
            self.observed = Observations(subject=part.path.name)
            module = self.written.place_of(Span(part.first_line, 0, part.first_line, 0)).document
            errors = parse(module, self.context.compiler()).mistakes
            return [
                Candidate(replace(each.shifted(part.first_line - 1), edits=()), Rejected())
                for each in errors[:1]
            ]
        context, tests = self.context, self.course_tests()
        observed = observe(
            self.session,
            replace(self.parsed, program=project.program),
            tests,
            own_tests=() if tests or self.parsed.mistakes or context.is_sole else own_tests(project),
            examples=()
            if self.parsed.mistakes
            else [test_of(each, self.parsed.program) for each in context.examples],
            own_failure=self._own_failure(may_run=True),
            is_sole=context.is_sole,
            with_classics=CLASSIC_EXERCISE not in self.context.settings.rules_off,
        )
        runs = (*observed.runs, *(failure.run for failure in observed.failures))
        if name := name_missed_in(runs, self._unavailable_names):
            observed = Observations(RunStatus.PREDEFINED, name)
        if observed.status is RunStatus.NEEDS_LIBRARY and self.context.settings.run_limit is RunLevel.SAFE:
            observed.status = RunStatus.RESTRICTED
        candidates = candidates_in(observed, self.session, project.program, self.written)
        self.observed = observed
        return candidates

    def _own_failure(self, *, may_run: bool) -> Failure | None:
        own = self.context.own_run
        return own_failure(self.session, own, may_run=may_run) if own and not self.parsed.mistakes else None

    def _read_traceback(self) -> list[Candidate]:
        """A real crash is explained even where nothing may be run."""
        if not self.observed or not (failure := self._own_failure(may_run=False)):
            return []
        self.observed.failures, self._has_run = [failure], True
        return candidates_in(self.observed, self.session, self.project.program, self.written)

    def _should_ask_libraries(self) -> bool:
        """Whether the program uses libraries that may be imported, and that no run has put to the test."""
        if Stage.RULES not in self.answered or DATA_LIBRARIES.isdisjoint(
            self.parsed.program.external.libraries
        ):
            return False
        settings = self.context.settings
        is_allowed = settings.run is not RunLevel.NEVER or self.context.is_run_held_back
        if Stage.RUN not in settings.stages or not is_allowed or self.context.problem:
            return False
        return settings.run is RunLevel.SAFE or not self._runs.runs

    def _ask_libraries(self) -> list[Candidate]:
        installed = Installed(find_interpreter(self.context.settings.python), self.cancel)
        return apply_rules_to_libraries(self.parsed, installed)

    def _read_runs(self) -> list[Candidate]:
        runs, program = self._runs.runs, self.parsed.program
        own = apply_rules_to_runs(self.parsed, Runs(runs, self.session, program, self.written.part_at(1)))
        return [*own, *apply_rules_elsewhere(self.project, runs, self.session)]

    def _are_runs_clear(self) -> bool:
        if not self._runs.runs or any(each.clues for each in self._runs.failures):
            return False
        decision = self.decision()
        return decision.is_proven or not decision.winners

    def _encode(self) -> tuple[Features, Opinion]:
        features = self.features()
        return features, consult(features, self.context.settings.model, self.cancel)

    def ask_model(self) -> list[Candidate]:
        settings = self.context.settings
        features, opinion = self._encoding.result() if self._encoding else self._encode()
        self.opinion = opinion
        suspected = suspicions(opinion.prediction, self.context.document)
        if len(settings.stages) == 1:
            self.weighing = by_code_alone(opinion.prediction, suspected)
        elif findings := self.findings(features):
            alternatives = alternatives_in(findings, suspected, opinion.prediction)
            self.weighing = weigh(alternatives, opinion.scorers[DECIDER], opinion.manifest.threshold)
        return suspected

    def _try_edits(self, failure: Candidate, seconds: float) -> list[Candidate]:
        """Try edits for a failure, starting from the explanation that has won so far."""
        shown = next((each for each in self.decision().winners if each.run == failure.run), None)
        ranking = Ranking(self.opinion.scorers, self.opinion.prediction.lines) if self.opinion else None
        assignment = self.context.assignment
        return try_edits(self.session, self._runs, shown, seconds, ranking, assignment) if shown else []

    def _kinds(self, decision: Decision) -> tuple[Label, ...]:
        found = [mistake.label for mistake in decision.mistakes if mistake.is_error]
        scores = self.opinion.prediction.kinds.items() if self.opinion and found else ()
        sure = (kind for kind, score in scores if score >= _SURE_OF_A_KIND and not kind.is_compile_error)
        return tuple(dict.fromkeys((*found, *sure)))
