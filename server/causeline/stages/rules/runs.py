"""`Runs`: what a rule's `check_runs` is given. It can repeat a run with every value logged."""

import ast
import shlex
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from causeline.core import Mistake, Note, Part
from causeline.sandbox import Ending, Run, Session, Watch, WindowUse
from causeline.sandbox.trace import Trace
from causeline.source.program import Program
from causeline.source.queries import line_of

_MOST_ANSWERS_SHOWN = 8
_MOST_REPLAYS = 5
_STEPS = 4000


@dataclass(frozen=True)
class Replay:
    """A run that was repeated with its values logged."""

    run: Run
    trace: Trace

    @property
    def is_guessed(self) -> bool:
        """Whether the rehearsal typed anything, or made up a call's arguments."""
        return bool(guess_notes(self.run))

    def shows(self, mistake: Mistake) -> Mistake:
        """Return the mistake with notes on the guesses with which it was seen."""
        return replace(mistake, notes=tuple(guess_notes(self.run)))


@dataclass
class Runs:
    """The rehearsal's or the tests' runs. A replay costs a run, so a rule asks only when it has reason."""

    _runs: Sequence[Run]
    _session: Session
    _program: Program
    _part: Part | None = None
    """In a project, the program's file. The runs are then seen from that file alone."""
    _replays: dict[tuple[int, int], Replay] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._runs = [run.within(self._part) for run in self._runs]

    def __iter__(self) -> Iterator[Run]:
        return iter(self._runs)

    @property
    def rehearsed(self) -> list[Run]:
        """The rehearsal's runs, and those of a file's failed tests. A test that passes has judged its own."""
        watched = (run for run in self._runs if run.outcome.seen.lines)
        return [run for run in watched if run.job.watch or (run.job.suite and run.outcome.failed_check)]

    def replay(self, run: Run, steps: int = _STEPS) -> Replay | None:
        """Return the first `steps` lines of a run with their values, unless too many have been asked for."""
        key = id(run.outcome), steps
        if key not in self._replays and len(self._replays) < _MOST_REPLAYS:
            watch = replace(run.job.watch or Watch(), steps=steps, values=True)
            again = self._session.run(run.job, watch=watch).within(self._part)
            self._replays[key] = Replay(again, Trace(self._program.scopes, again.outcome.log))
        return self._replays.get(key)

    def replay_reaching(self, nodes: Iterable[ast.AST], *, with_guesses: bool = True) -> Replay | None:
        """Return the replay of the rehearsal's run that gets furthest among those that reach the nodes."""
        lines = set(map(line_of, nodes))
        usable = [
            run
            for run in self.rehearsed
            if not lines.isdisjoint(run.outcome.seen.lines)
            and (run.outcome.ending in (Ending.FINISHED, Ending.CRASHED) or run.outcome.seen.typed)
            and (with_guesses or not guess_notes(run))
            # Work on a data set takes seconds, which is too much to spend on a hunch.
            and (run.job.suite or not run.job.limits.are_for_libraries)
        ]
        best = max(usable, key=lambda run: _reach(run, lines), default=None)
        return self.replay(best) if best else None


def _reach(run: Run, lines: set[int]) -> tuple[int, bool, int]:
    seen = run.outcome.seen.lines
    return len(lines & seen), run.outcome.ending is Ending.FINISHED, len(seen)


def guess_notes(run: Run) -> list[Note]:
    """Return notes on the call, arguments, input and use of a window that a rehearsal guessed for a run."""
    typed = [part for line, text in run.outcome.seen.typed if line for part in text.split("\n")]
    notes = [Note("run.guessed-call", {"call": run.job.call})] if run.job.call else []
    if run.job.arguments:
        notes.append(Note("run.guessed-arguments", {"arguments": shlex.join(run.job.arguments)}))
    window = run.outcome.window or WindowUse()
    typed += [] if window.gestures else window.typed
    notes += [Note("run.guessed-input", {"input": as_typed(typed)})] if typed else []
    return notes + _window_notes(window)


def _window_notes(window: WindowUse) -> list[Note]:
    if not window.gestures or not (gesture := window.gesture):
        return []
    notes = [Note(f"run.used-{gesture.kind if gesture.subject else 'window'}", {"subject": gesture.subject})]
    if window.typed_last:
        notes.append(Note("run.filled-in", {"input": as_typed(list(window.typed[-window.typed_last :]))}))
    return notes


def as_typed(lines: list[str]) -> str:
    """Return the first few lines of an input, on one line."""
    shown = lines[:_MOST_ANSWERS_SHOWN] + ["…"] * (len(lines) > _MOST_ANSWERS_SHOWN)
    # Nothing would show of an empty last line but for its own Enter.
    ending = "⏎" if shown and not shown[-1].strip() else ""
    return " ".join(filter(None, (" ⏎ ".join(shown).replace("⏎  ", "⏎ ").strip(" "), ending)))
