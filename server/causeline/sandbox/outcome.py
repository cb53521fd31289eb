"""What came of a job."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from causeline.core import Verdict
from causeline.sandbox.recording import Console, Steps
from causeline.sandbox.window_use import WindowUse


class Ending(StrEnum):
    FINISHED = "finished"
    CRASHED = "crashed"
    OUT_OF_TIME = "out-of-time"
    OUT_OF_MEMORY = "out-of-memory"
    TOO_MUCH_OUTPUT = "too-much-output"
    BLOCKED = "blocked"  # by a guard, which is no evidence against the student
    LOST = "lost"  # the process vanished without a report, or a batch left the run out


class Phase(StrEnum):
    PRELUDE = "prelude"
    PROGRAM = "program"
    TEST = "test"


class Author(StrEnum):
    PROGRAM = "program"  # which includes the built-in and compiled functions that it calls
    NEIGHBOUR = "neighbour"  # another module of the project
    COURSE = "course"  # the prelude or the test
    LIBRARY = "library"  # standard or installed


class Reason(StrEnum):
    READ = "read"  # a hidden file, or one outside the project
    WRITE = "write"  # a change that the overlay can't take
    DISK = "disk"  # the scratch folder is full
    NETWORK = "network"
    PROCESS = "process"
    WINDOW = "window"
    LIBRARY = "library"  # an installed library, where only the standard one is allowed
    UNGUARDED = "unguarded"  # a module that bypasses the guards, such as ctypes
    ENVIRONMENT = "environment"  # a variable that the clean environment lacks
    SLOWED = "slowed"  # it ran out of time in the overlay, or in waits that couldn't be skipped
    UNLISTED = "unlisted"  # a file in a large home folder; the runner then allows it, and starts again
    SYSTEM = "system"  # anything else


@dataclass(frozen=True)
class Blocked:
    reason: Reason
    subject: str  # the module, path, variable or function that was asked for


@dataclass(frozen=True)
class Frame:
    """A place in the student's file. Columns are UTF-8 offsets, as in `ast`, and need Python 3.11."""

    line: int
    end_line: int
    function: str  # "<module>" at the top level
    column: int | None = None
    end_column: int | None = None
    repeats: int = 1  # how many times in a row a recursion passed through here


@dataclass(frozen=True)
class Crash:
    exception: str
    bases: tuple[str, ...]  # nearest first, up to BaseException
    message: str
    phase: Phase
    raised_in: Author
    module: str | None = None  # the library or neighbour, by the module through which it was entered
    frames: tuple[Frame, ...] = ()

    def __str__(self) -> str:
        return f"{self.exception}: {self.message}" if self.message else self.exception


@dataclass(frozen=True)
class Raised:
    """An exception in the student's file, caught or not. `frames` lead from where it got to, to its start."""

    exception: str
    message: str
    frames: tuple[Frame, ...]


@dataclass(frozen=True)
class Seen:
    """What a watched job did."""

    lines: frozenset[int] = frozenset()
    typed: tuple[tuple[int, str], ...] = ()  # each answer with its line, which is 0 if it wasn't foreseen
    printed: tuple[tuple[int, int], ...] = ()  # each write's line, and the length of the output after it
    returned_from: int | None = None  # the line on which the test's last call of the student's code ended
    errors: tuple[Raised, ...] = ()  # the first NameErrors, TypeErrors and AttributeErrors
    caught: tuple[tuple[int, str], ...] = ()  # each line's last exception, caught or not, the latest last
    steps: int = 0  # how many times a line ran
    jumps: frozenset[tuple[int, int]] = frozenset()  # each line that ran, after the one before it (or 0)
    unread: int = 0  # how many words of its input were left over


class Role(StrEnum):
    READ = "read"  # an expression was worked out
    BOUND = "bound"  # a variable or parameter was given a value
    CHANGED = "changed"  # a statement stored into this variable's object, or called one of its methods
    RETURNED = "returned"  # at a `return`, or at the whole function if it ran off its end


@dataclass(frozen=True)
class Snapshot:
    """A value at one moment. Texts are shortened, and so are the lists of items and columns."""

    kind: str
    text: str
    library: str = "builtins"
    length: int | None = None
    items: tuple[str, ...] = ()  # the texts of its first items, or keys
    members: tuple[str, ...] = ()  # all keys or attributes, just before a KeyError or AttributeError
    # Of arrays and tables. A Series has its name as its one column.
    shape: tuple[int, ...] | None = None
    dtype: str | None = None
    columns: tuple[str, ...] = ()
    dtypes: tuple[str, ...] = ()
    index: tuple[str, ...] = ()
    missing: int = 0
    missing_by_column: tuple[int, ...] = ()
    # For each column of text or objects: the type of its values that aren't numbers, and one of them.
    contents: tuple[tuple[str, str], ...] = ()
    selected: int | None = None  # how many are True, in a column or array of True and False
    labels: tuple[str, ...] = ()  # the first row labels, where they are text


class Entry(NamedTuple):
    """One logged value. `place` is as in `ast`; `frame` is the moment at which its call began, or 0."""

    moment: int
    role: Role
    place: tuple[int, int, int, int]
    frame: int
    identity: int
    value: Snapshot


@dataclass(frozen=True)
class FailedCheck:
    """A comparison that failed in a test. Values are shortened reprs, and all texts are empty if watched."""

    line: int = 0  # 0 if it is in none of the program's files
    code: str = ""  # what gave `got`, or else the whole comparison
    expected: str | None = None
    got: str | None = None
    is_output: bool = False  # those two are printed text, as in a doctest
    values: str = ""  # any other comparison, with its values filled in
    raises: str = ""  # the exception that should have been raised
    said: str = ""  # the test runner's own words, if nothing above tells what failed
    message: str = ""  # the author's
    has_exited: bool = False  # the test's code only exited with a failure


@dataclass(frozen=True)
class CaseResult:
    """How one test of a suite went."""

    name: str
    verdict: Verdict
    failed_check: FailedCheck | None = None
    crash: Crash | None = None
    frames: tuple[Frame, ...] = ()
    seen: Seen = Seen()
    output: tuple[int, int] = (0, 0)  # its stretch of the job's output, in bytes


@dataclass(frozen=True)
class SuiteResult:
    """How far a suite got."""

    lines: Mapping[str, int] = field(default_factory=dict)  # all its tests, each with its line or 0
    done: tuple[CaseResult, ...] = ()
    running: str | None = None  # the test in which the job ended
    seconds_before: float = 0  # the CPU time that was used up when that one began
    lines_of_import: frozenset[int] = frozenset()


@dataclass(frozen=True)
class Outcome:
    ending: Ending
    stdout: str = ""
    returned: str | None = None  # the shortened repr of the value of `call`
    returned_matches: bool | None = None  # None unless `call` gave a value and the job has `returns`
    crash: Crash | None = None
    blocked: Blocked | None = None
    frames: tuple[Frame, ...] = ()  # where it crashed or was stopped, outermost first; at most 40
    seen: Seen = Seen()
    log: tuple[Entry, ...] = ()
    has_exited: bool = False  # by SystemExit
    failed_check: FailedCheck | None = None
    suite: SuiteResult | None = None
    window: WindowUse | None = None  # None unless the program imported turtle or tkinter
    console: Console = field(default_factory=Console)
    steps: Steps = field(default_factory=Steps)
    seconds: float | None = field(default=None, compare=False)  # of CPU time, if it lived to tell


@dataclass(frozen=True)
class CompileError:
    """Positions are SyntaxError's own, counting from 1. Python 3.9 gives no end."""

    exception: str
    message: str
    line: int | None = None
    column: int | None = None
    end_line: int | None = None
    end_column: int | None = None


@dataclass(frozen=True)
class Guards:
    """The guards that depend on the system. The audit hook, overlay and watchdog are always in force."""

    forks: bool  # jobs are forked from a warm worker, and the kernel limits their resources
    landlock: int  # its version, or 0
    seccomp: bool
