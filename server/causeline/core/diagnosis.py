"""A diagnosis and its parts: what the pipeline answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from causeline.core.candidate import Candidate
from causeline.core.document import Document, Span
from causeline.core.drawing import Drawing
from causeline.core.mistake import Certainty, Edit, Mistake, Note
from causeline.core.taxonomy import Label
from causeline.core.weighing import certain, led_by
from causeline.core.words import Words


class Stage(StrEnum):
    """The stages that gather evidence, in the order that they run."""

    SYNTAX = "syntax"
    RULES = "rules"
    RUN = "run"
    MODEL = "model"
    CAUSE = "cause"


class RunStatus(StrEnum):
    """Whether the program was run, or why not."""

    RAN = "ran"
    NOT_ALLOWED = "not-allowed"
    NEEDS_LIBRARY = "needs-library"
    """The program would run at level `always`."""
    LIBRARY_MISSING = "library-missing"
    OPENS_WINDOW = "opens-window"
    STOPPED_BY_GUARD = "stopped-by-guard"
    NOT_WRITTEN = "not-written"
    NOT_STARTED = "not-started"
    """In an editor, an assignment's file is still as it was handed out."""
    PREDEFINED = "predefined"
    """The program uses a name that only its library's own launcher defines."""
    RESTRICTED = "restricted"
    """The course or a lab's policy doesn't allow it, so no setting of the student's would help."""
    EXAM = "exam"
    """Only the syntax was checked."""
    UNAVAILABLE = "unavailable"
    """The interpreter or the course file can't be used, and a notice says why."""


class Verdict(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    SKIPPED = "skipped"
    """Its author had it skipped. It counts neither as passed nor in the total."""
    NOT_RUN = "not-run"
    """A guard stopped it, or too many before it never ended."""


@dataclass(frozen=True, kw_only=True)
class TestResult:
    """How one test went. `details` say why it failed: what it expected and got, and its author's message."""

    name: str
    verdict: Verdict
    place: Span | None = None
    """Where the test is written, if that is in a Python file."""
    details: tuple[Words, ...] = ()
    example: str = ""
    """If the student stated the test as an example, what tells that from their others."""


@dataclass(frozen=True, kw_only=True)
class RunSummary:
    """How the run went, which `words` tell. `subject` is the library, file or function concerned."""

    status: RunStatus
    words: Words
    subject: str = ""
    assignment: str | None = None
    tests_passed: int = 0
    tests_total: int = 0
    is_complete: bool = False
    """Every test was run or, without tests, the program was run to its end and every line was reached."""
    tests: tuple[TestResult, ...] = ()
    drawing: Drawing | None = None
    """What a turtle program had drawn when its run ended."""

    @property
    def has_results(self) -> bool:
        """Whether any test has passed or failed, so that a count of them tells something."""
        return any(test.verdict in (Verdict.PASSED, Verdict.FAILED) for test in self.tests)


@dataclass(frozen=True)
class Explanation:
    """What is wrong, how it came about, what to do next, and what this kind of error means."""

    headline: Words
    story: tuple[Words, ...]
    next_step: Words | None
    meaning: Words
    hint: tuple[str, ...] = ()
    """The lines of the instructor's own hint, as printable plain text."""
    marked_hint: tuple[Words, ...] = ()
    """The same lines, of which the first says whose they are."""

    @property
    def details(self) -> tuple[Words, ...]:
        """The lines that follow the headline."""
        return (*self.story, *filter(None, [self.next_step]), *self.marked_hint)


@dataclass(frozen=True)
class Step:
    """One thing that happened to the bad value."""

    place: Span
    words: Words


@dataclass(frozen=True, kw_only=True)
class Finding:
    """One mistake: `cause` is the place to change, `effect` the place where it shows.

    `calls` are the student's lines that led to the effect, outermost first. `steps` lead from the cause to
    the effect, where a run has shown them.
    """

    label: Label
    rule: str
    certainty: Certainty
    cause: Span
    effect: Span
    explanation: Explanation
    calls: tuple[Span, ...] = ()
    steps: tuple[Step, ...] = ()
    exception: str | None = None
    edits: tuple[Edit, ...] = ()
    is_cause_a_guess: bool = False
    error_name: str = ""
    """Where the label is OtherError, the exception's own name if that is known."""
    is_out_of_date: bool = False
    """A run of an earlier text showed it, which has not been repeated since."""

    @property
    def message(self) -> str:
        """The explanation as plain text. It names the cause line when that is not the effect line."""
        return "\n".join(map(str, (self.explanation.headline, *self.explanation.details)))


@dataclass(frozen=True, kw_only=True)
class Diagnosis:
    """A file's label and findings. For any label but NoError, the first finding has that label.

    `probability` is that of the label: 1 with proof, else the model's, and None until the model has
    answered. `probabilities` are those of all 14 labels after all the evidence, once the model has answered,
    and the label is the most probable. `kinds` are all the kinds of error that
    the file seems to have: those of its findings above `possible`, then any that the model is sure of.
    `stages` are those that have answered, and `notices` say why one could not. `run` is None until the run
    stage has had its turn.
    """

    label: Label
    findings: tuple[Finding, ...]
    probability: float | None = None
    probabilities: Mapping[Label, float] = field(default_factory=dict)
    kinds: tuple[Label, ...] = ()
    run: RunSummary | None = None
    stages: tuple[Stage, ...] = ()
    notices: tuple[str, ...] = ()

    def with_label(self, label: Label, *, is_proven: bool) -> "Diagnosis":
        """Return the diagnosis with a label, and with probabilities that agree with it."""
        given = self.probabilities
        shares = given and (certain(label) if is_proven else led_by(label, given))
        probability = 1.0 if is_proven else shares.get(label)
        return replace(self, label=label, probability=probability, probabilities=shares)


@dataclass(frozen=True)
class Conclusion:
    """A diagnosis before it is put into words, which `explain.render` does."""

    document: Document
    diagnosis: Diagnosis
    """Complete but for its findings, and the words of its run."""
    mistakes: tuple[Mistake, ...]
    run_note: Note | None = None
    candidates: tuple[Candidate, ...] = ()
    """All that the stages proposed, also those that lost."""
    test_notes: tuple[tuple[Note, ...], ...] = ()
    """The details of each of the run's tests."""
    project: Document | None = None
    """The document joined with the student's other files, if it has any. All places count its lines."""
    awaits_trials: bool = False
    """All that is left to do is trying edits, which takes long and can only move a cause."""

    def with_mistakes(self, mistakes: Sequence[Mistake]) -> "Conclusion":
        """Return the conclusion with other mistakes, and the label that they give."""
        ordered = tuple(sorted(mistakes, key=lambda each: not each.is_error))
        label = next((each.label for each in ordered if each.is_error), Label.NO_ERROR)
        diagnosis = self.diagnosis
        if label is not diagnosis.label:
            is_proven = label.is_error and ordered[0].certainty is Certainty.PROVEN
            diagnosis = diagnosis.with_label(label, is_proven=is_proven)
        return replace(self, diagnosis=diagnosis, mistakes=ordered)
