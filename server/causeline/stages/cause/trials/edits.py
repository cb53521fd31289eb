"""The edits that may be tried on a failing program."""

import re
from collections.abc import Iterable, Iterator, Sequence

from causeline.sandbox import Job
from causeline.source.mutations.operators import sign_changes
from causeline.source.mutations.repeats import repeated
from causeline.source.mutations.statements import fewer_prints, statement_changes
from causeline.source.mutations.texts import Difference, respelt_together, text_changes
from causeline.source.mutations.values import converted_together, value_changes
from causeline.source.patches import Mutation
from causeline.source.program import Program
from causeline.stages.cause.trials.answers import answers_of
from causeline.stages.cause.trials.judging import Check
from causeline.stages.run.attempt import mismatch_in
from causeline.stages.run.differences import first_difference

_MOST_ANSWERS = 40
_MOST_NODES_A_LINE = 80
# These can mend a failing run from a line that it never reached.
_FROM_AFAR = ("move-in", "move-out", "elif", "keyword", "respell")
# These can end a crash by leaving out the work or doing some other, so they count only when they pass tests.
_DODGING = frozenset(
    {
        *("remove", "remove-print", "remove-prints", "print-less", "print-or-return", "stop", "keyword"),
        *("drop-term", "drop-condition", "variable-to-number", "unwrap", "target", "move-in", "move-out"),
        *("arithmetic", "negation", "truth", "elif", "add-condition"),
        *("new-answer", "other-answer", "reword", "respell", "read-input"),
    }
)
# These put some other value in the place of the one that fails. Almost any will get past a crash.
_SUBSTITUTING = frozenset(
    {
        *("variable", "number", "number-to-variable", "text", "function", "wrap", "wrap-answer"),
        *("whole-answer", "argument-by-one", "answer-by-one", "stored-by-one"),
        *("look-up", "add-term", "swap-variables"),
    }
)


def may_hide(edit: Mutation, failing: Check) -> bool:
    """Whether an edit may let the run finish without mending it."""
    return edit.kind in _DODGING or (edit.kind in _SUBSTITUTING and failing.before.crash is not None)


def may_be_luck(edit: Mutation, checks: Sequence[Check]) -> bool:
    """Whether an edit may pass by chance: some other value, such as a double, often suits a single test."""
    return len(checks) == 1 and edit.kind in _SUBSTITUTING


def edits_of(program: Program, checks: Sequence[Check], lines: Sequence[int]) -> list[Mutation]:
    """Return the edits of these lines that the checks can judge."""
    failing = checks[0]
    return [
        edit
        for edit in _mutations(program, checks, lines)
        if edit.line in lines
        and (failing.test or not may_hide(edit, failing))
        and not (failing.job.suite and edit.kind == "read-input")  # such a test types nothing
        and not _touches_a_test(program, edit, failing.job)
    ]


def _mutations(program: Program, checks: Sequence[Check], lines: Iterable[int]) -> Iterator[Mutation]:
    difference, seen = _difference_in(checks), checks[0].before.seen
    yield from respelt_together(program, difference.answers)
    yield from converted_together(program)
    yield from fewer_prints(program, list(dict.fromkeys(line for line, _ in seen.printed)))
    single = []
    for line in sorted(lines):
        for node in program.nodes_on[line][:_MOST_NODES_A_LINE]:
            has_run = getattr(program.scopes.statement_of(node), "lineno", line) in seen.lines
            changes = (
                *sign_changes(program, node),
                *value_changes(program, node),
                *statement_changes(program, node),
                *text_changes(program, node, difference),
            )
            single += [
                change
                for change in changes
                if (has_run or change.kind in _FROM_AFAR) and _is_sound(program.source, change)
            ]
    yield from single
    yield from repeated(program, single)


def _difference_in(checks: Sequence[Check]) -> Difference:
    test, outcome = checks[0].test, checks[0].before
    expected, given = answers_of(test, outcome)
    index = first_difference(expected, given)
    wanted_by = (answers_of(check.test, check.before)[0] for check in checks)
    answers = dict.fromkeys(line for lines in wanted_by for line in lines[:_MOST_ANSWERS])
    wanted, got = "".join(expected[index : index + 1]), "".join(given[index : index + 1])
    if test and (test.returns is None or outcome.returned_matches) and (found := mismatch_in(test, outcome)):
        wanted, got = found.wanted or "", found.got or ""
    if outcome.failed_check:
        answers |= dict.fromkeys(re.findall(r"'([^']+)'", outcome.failed_check.expected or ""))
    return Difference(wanted, got, tuple(answers)[:_MOST_ANSWERS])


def _touches_a_test(program: Program, change: Mutation, job: Job) -> bool:
    patches = change.patches if job.test_lines else ()
    return any(job.is_test(program.source.count("\n", 0, patch.start) + 1) for patch in patches)


def _is_sound(source: str, change: Mutation) -> bool:
    """Whether the mutation changes something, and every line keeps its number."""
    pairs = [(source[patch.start : patch.end], patch.text) for patch in change.patches]
    return any(old != new for old, new in pairs) and all(
        old.count("\n") == new.count("\n") for old, new in pairs
    )
