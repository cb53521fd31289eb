"""A run of the student's own. It is replayed under guards, or else judged by its traceback alone."""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from causeline.core import Certainty, Document
from causeline.core.escapes import without_styles
from causeline.sandbox import (
    Author,
    Crash,
    Ending,
    Entry,
    Frame,
    Job,
    Outcome,
    Phase,
    Recording,
    Role,
    Run,
    Session,
    Watch,
)
from causeline.sandbox.real_run import OwnRun, RealCall, RealCrash
from causeline.sandbox.report import merged_repeats, usable_frames
from causeline.source.program import Program
from causeline.source.project.layout import real_path
from causeline.source.queries import end_of, start_of
from causeline.stages.rules.kinds import builtin_exception
from causeline.stages.run.attempt import job_for
from causeline.stages.run.failure import ENDLESS, Failure, OwnInput
from causeline.stages.run.skip_reasons import skip_reason_in

_SEEDS = 12
USES_CHANCE = re.compile(r"\b(?:random|secrets|uuid)\b")
# What may make a second run go otherwise: chance, a clock, or a file that the first has changed.
_VARIES = re.compile(
    r"\b(?:random|secrets|uuid|time|datetime|os|open|pathlib|shutil|sqlite3|shelve|to_\w+)\b"
)
_LINES_COMPARED = 5
_ADDRESS = re.compile(r"\b0x[0-9a-fA-F]{6,}")
_UNCHANGING = ("str", "int", "float", "bool", "NoneType")
_COMPARED = (*_UNCHANGING, "list", "tuple", "dict")
_GAP = 10


def own_failure(session: Session, own: OwnRun, *, may_run: bool) -> Failure | None:
    """Return the failure that the run shows in the present text, if any."""
    if not own.has_failed:
        return None
    is_unchecked = bool(own.crash and not own.crash.values and _VARIES.search(session.job.source))
    test = OwnInput(
        stdin=own.stdin, arguments=own.arguments, code="", was_seen=bool(own.crash), may_differ=is_unchecked
    )
    job = replace(job_for(test, session.job), random_state=own.random_state)
    for run in _replays(session, job, own) if may_run else ():
        if _fails_alike(run, own) and _prints_alike(run, own) and _has_the_same_values(session, run, own):
            return Failure(run, Certainty.PROVEN, test)
    if not own.crash or not (seen := _as_seen(job, own.crash)):
        return None
    return Failure(seen, Certainty.PROVEN, test, is_repeatable=False)


def with_typed_text(session: Session, own: OwnRun) -> OwnRun:
    """Return the run with its input, which a replay picks out of what the terminal showed."""
    if own.screen is None or not re.search(r"\b(?:input|stdin)\b", session.job.source):
        return replace(own, screen=None, shown=own.screen)
    job, typed = replace(session.job, arguments=own.arguments, recording=Recording(screen=own.screen)), ""
    for run in _replays(session, job, own):
        if own.crash and _fails_alike(run, own):
            typed = run.outcome.console.typed
            break
        typed = max(typed, run.outcome.console.typed, key=len)
    return replace(own, stdin=typed, screen=None, shown=own.screen)


def _replays(session: Session, job: Job, own: OwnRun) -> Iterator[Run]:
    """Yield a run, and more with other random numbers where those may matter and runs are quick."""
    is_worth_more = own.has_failed and not job.random_state and USES_CHANCE.search(job.source)
    for seed in range(_SEEDS if is_worth_more and job.limits == Job("").limits else 1):
        yield (run := session.run(job, seed=seed))
        if run.outcome.ending not in (Ending.FINISHED, Ending.CRASHED):
            return


def _fails_alike(run: Run, own: OwnRun) -> bool:
    crash, real = run.outcome.crash, own.crash
    if real:
        frames = frames_in(run.job.document, real)
        if not crash or not frames or (crash.exception, run.line) != (real.exception, frames[-1].line):
            return False
        return real.exception == "RecursionError" or _gist(crash.message) == _gist(real.message)
    if skip_reason_in(run.outcome, has_libraries=True) or not (crash or run.outcome.ending in ENDLESS):
        return False
    if not crash and run.outcome.window:  # A game goes on until its window is closed.
        return False
    return own.failed_with == (crash.exception if crash else "")


def _prints_alike(run: Run, own: OwnRun) -> bool:
    """Whether the terminal showed each word that a replay prints last. It may have wrapped or lost others."""
    if own.shown is None:
        return True
    shown = "".join(own.shown.split())
    last = _ADDRESS.sub("", without_styles(run.outcome.stdout)).rstrip().split("\n")[-_LINES_COMPARED:]
    return all(word in shown for line in last for word in re.findall(r"\w+", line.rpartition("\r")[2]))


def _has_the_same_values(session: Session, run: Run, own: OwnRun) -> bool:
    """Whether the failing statement has the values that it had in the real run, where those are known."""
    program = Program.of(run.job.document)
    if not own.crash or not program or not _VARIES.search(run.job.source):
        return True
    real = [each for each in _log(program, own.crash, run.job.document) if each.value.kind in _COMPARED]
    if not real:
        return True
    log = session.run(run.job, watch=Watch(values=True)).outcome.log
    last = {(each.role, each.place): each.value for each in log}
    pairs = ((each.value, last.get((each.role, each.place), each.value)) for each in real)
    return all(_gist(one.text) == _gist(other.text) for one, other in pairs)


def _gist(message: str) -> str:
    return _ADDRESS.sub("", message.partition("\n")[0]).strip()[:200]


def frames_in(document: Document, crash: RealCrash) -> tuple[Frame, ...]:
    """Return the traceback's entries in the student's files. None are left if a line has since changed."""
    own = [(call, lines) for call in crash.calls if (lines := _lines_of(document, call.file))]
    frames = [_placed(call, document, lines) for call, lines in own]
    merged = merged_repeats(filter(None, frames)) if all(frames) else ()
    return usable_frames(merged, crash, document.source)


def _lines_of(document: Document, file: str) -> range | None:
    path = None if file.startswith("<") else real_path(Path(file))
    if document.path and path == real_path(document.path) and not document.parts:
        return range(1, len(document.lines) + 1)
    return next((part.lines for part in document.parts if part.path == path), None)


def _placed(call: RealCall, document: Document, lines: range) -> Frame | None:
    frame, line = call.frame, lines.start + call.frame.line - 1
    if call.code is not None:
        alike = [each for each in lines if document.lines[each - 1].strip() == call.code]
        if line not in alike and len(alike) != 1:
            return None
        line = line if line in alike else alike[0]
        if frame.column is not None and frame.end_column is not None:
            indent = document.line_span(line).column
            frame = replace(frame, column=frame.column + indent, end_column=frame.end_column + indent)
    return replace(frame, line=line, end_line=line + frame.end_line - frame.line) if line in lines else None


def _as_seen(job: Job, real: RealCrash) -> Run | None:
    """Return the real run as the sandbox would have reported it."""
    if not (frames := frames_in(job.document, real)):
        return None
    lines = [_lines_of(job.document, call.file) for call in real.calls]
    last_own = max(index for index, each in enumerate(lines) if each)
    # The methods that a dataclass writes for itself have no file.
    files = (call.file for call in real.calls[last_own + 1 :])
    beyond = [file for file in files if "importlib" not in file and file != "<string>"]
    known = (builtin_exception(real.exception) or Exception).__mro__[1:-1]
    crash = Crash(
        real.exception,
        real.bases or tuple(base.__name__ for base in known),
        real.message,
        Phase.PROGRAM,
        Author.LIBRARY if beyond else Author.PROGRAM,
        _module_of(beyond[0]) if beyond else None,
        frames,
    )
    program = Program.of(job.document) if frames[-1].column is not None else None
    # Python's own traceback would show no password.
    log = _log(program, real, job.document) if program and "getpass" not in job.source else ()
    return Run(job, Outcome(Ending.CRASHED, crash=crash, frames=frames, log=log))


def _module_of(file: str) -> str:
    """Return the dotted name of a library's file, from its path alone."""
    inner = re.split(r"[\\/](?:\w+-packages|python3[.\d]*|Lib)[\\/](?!\w+-packages)|<frozen ", file)[-1]
    return re.sub(r"[\\/]", ".", inner).removesuffix(">").removesuffix(".py").removesuffix(".__init__")


def _log(program: Program, real: RealCrash, document: Document) -> tuple[Entry, ...]:
    """Return the live values as a log. A variable that only one line sets must have got its value there."""
    own = next(filter(None, (_lines_of(document, call.file) for call in reversed(real.calls))), None)
    if not own or real.exception == "RecursionError":
        return ()
    above = own.start - 1
    reads = [
        Entry(0, Role.READ, (first + above, column, last + above, end), 0, each.identity, each.value)
        for each in real.values
        for first, column, last, end in [each.place]
    ]
    names = {_place(node): node for node in program.nodes(ast.Name)}
    earlier: dict[ast.AST, list[Entry]] = {}
    for read in reads:
        variable = program.scopes.variable.get(names[read.place]) if read.place in names else None
        if variable and len(variable.bindings) == 1 and read.value.kind in _UNCHANGING:
            [target] = variable.bindings
            if isinstance(statement := program.scopes.parent.get(target), ast.Assign):
                made = read._replace(place=_place(statement.value))
                earlier[target] = [made, read._replace(role=Role.BOUND, place=_place(target))]
    # The gap in the moments tells a reader of the log that it is not the whole run.
    before = [entry for target in sorted(earlier, key=start_of) for entry in earlier[target]]
    moments = [*range(1, len(before) + 1), *range(len(before) + _GAP, len(before) + _GAP + len(reads))]
    entries = zip(moments, (*before, *reads), strict=True)
    return tuple(entry._replace(moment=moment) for moment, entry in entries)


def _place(node: ast.AST) -> tuple[int, int, int, int]:
    return *start_of(node), *end_of(node)
