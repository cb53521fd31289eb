"""The cause of a cell's failure in a live kernel. Nothing is run: the stages get what has been seen."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from causeline.core import Certainty, Conclusion, Diagnosis, Document, Label, Mistake, Stage
from causeline.core.candidate import Candidate, FailedRun, Traced
from causeline.pipeline.context import Context
from causeline.pipeline.decision import FileFacts, decide
from causeline.pipeline.notebook import as_written, syntax_errors
from causeline.pipeline.notebook.joining import join_cells
from causeline.pipeline.notebook.kernel_slips import told_for_jupyter
from causeline.pipeline.notebook.live.history import RanCell, history_of
from causeline.pipeline.notebook.live.log import log_of
from causeline.pipeline.notebook.live.order import with_order_of_cells, with_origins
from causeline.pipeline.notebook.live.traceback import read_traceback
from causeline.sandbox import Author, Ending, Job, Outcome, Run
from causeline.source.external_names import BUILTIN_NAMES
from causeline.stages.cause import explain_seen
from causeline.stages.cause.crash_context import replay
from causeline.stages.rules import apply_rules
from causeline.stages.run.failure import Failure
from causeline.stages.run.reporting import describe
from causeline.stages.run.skip_reasons import missing_module
from causeline.stages.syntax.parsed import Parsed


def unreadable_cell(cell: RanCell, context: Context) -> Conclusion:
    """Return the syntax errors of a cell that IPython refused."""
    notebook = history_of([cell], context.document.path).notebook
    errors = syntax_errors(join_cells(notebook, None), notebook)
    return _conclusion(notebook, [told_for_jupyter(each, notebook) for each in errors])


def crashed_cell(
    cells: Sequence[RanCell], error: BaseException, names: Collection[str], context: Context
) -> Conclusion | None:
    """Return why the last of the cells raised `error`. `names` are the kernel's variables."""
    history = history_of(cells, context.document.path)
    if not (found := read_traceback(error, history)):
        # A magic such as `%time` compiles its code only when it runs.
        return unreadable_cell(cells[-1], context) if isinstance(error, SyntaxError) else None
    if Stage.RUN not in context.settings.stages:
        return None
    (crash, frames), program = found, history.program
    outcome = Outcome(Ending.CRASHED, crash=crash, frames=crash.frames, log=log_of(history, frames, error))
    run = Run(Job(program.source, program.document.path), outcome)
    failure = Failure(run, Certainty.PROVEN, is_repeatable=False)
    plain, evidence = describe(failure, program.document), FailedRun(index=0, line=run.line)
    given = frozenset(names).difference(program.scopes.module.variables, BUILTIN_NAMES)
    candidates = [
        *apply_rules(Parsed((), replace(program, given_names=given, find_disk=context.disk)), None),
        Candidate(plain, evidence),
        Candidate(explain_seen(failure, plain), Traced(evidence)),
    ]
    decision = decide(_about(plain, candidates), FileFacts(rules_off=context.settings.rules_off))
    mistake = next((each for each in decision.mistakes if each.exception), plain)
    if context_of_crash := replay(None, failure, plain):
        mistake = with_origins(mistake, context_of_crash, history)
    if (
        not mistake.is_explained
        and (library := missing_module(outcome))
        and crash.raised_in is Author.PROGRAM
    ):
        mistake = replace(mistake, rule="no-such-module", variant="kernel", facts={"name": library})
    mistake = as_written(with_order_of_cells(mistake, error, history), program.document, history.notebook)
    if not program.document.lines[mistake.cause.line - 1].strip():  # A failed line, which the program lacks.
        mistake = replace(mistake, cause=history.notebook.line_span(mistake.cause.line))
    return _conclusion(history.notebook, [told_for_jupyter(mistake, history.notebook)])


def _about(crash: Mistake, candidates: Sequence[Candidate]) -> list[Candidate]:
    """Drop what the rules find in other lines: an older run of the same cell has the same mistake."""
    lines = {place.line for place in (crash.effect, *crash.calls)}
    return [
        each
        for each in candidates
        if each.mistake.label is crash.label
        and (
            lines & {each.mistake.effect.line, each.mistake.cause.line}
            or crash.label is Label.RECURSION_ERROR
        )
    ]


def _conclusion(notebook: Document, mistakes: Sequence[Mistake]) -> Conclusion:
    label = mistakes[0].label if mistakes else Label.NO_ERROR
    return Conclusion(notebook, Diagnosis(label=label, findings=()), tuple(mistakes))
