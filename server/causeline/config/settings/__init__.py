"""The table of the keys that any layer can set, and the `Settings` of one analysis."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import or_
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from causeline.config.course import Assignment
from causeline.config.endpoint import DAILY_LIMIT
from causeline.core import Depth, Language, LlmUse, RunLevel, Stage, lowest

__all__ = ["KEYS", "RunLevel", "Settings"]


@dataclass(frozen=True)
class Key:
    """A setting's default, and what a course, an exam and a lock do to it."""

    default: Any
    restrict: Callable[[Any, Any], Any] | None = None
    """Takes a value and a limit, such as the course's, and returns what holds. None if nothing limits it."""
    has_course_default: bool = False
    """Whether the course's value also holds for a student who has chosen none."""
    in_exam: Any = None
    """The limit in exam mode."""
    ceiling: str | None = None
    """The field of `Settings` that keeps the lock and the limits, for a request that raises the value."""


def _union(names: tuple[str, ...], more: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys((*names, *more)))


# In the order in which `causeline doctor` lists them.
KEYS = {
    "run": Key(RunLevel.SAFE, lowest, in_exam=RunLevel.NEVER, ceiling="run_limit"),
    "python": Key(None),
    "model": Key(None),
    "language": Key(Language.ENGLISH, has_course_default=True),
    "depth": Key(Depth.EXPLAIN, lowest, has_course_default=True, in_exam=Depth.NUDGE, ceiling="depth_limit"),
    "trial_seconds": Key(2.0),
    "rules_off": Key((), _union),
    "predefined": Key((), _union),
    "exam": Key(False, or_),
    "llm": Key(LlmUse.ON_REQUEST, lowest, has_course_default=True, in_exam=LlmUse.NEVER),
    "llm_url": Key(""),
    "llm_model": Key(""),
    "llm_daily_limit": Key(DAILY_LIMIT, min),
    # Together these two can read a key, so neither a course nor an editor's workspace may set them.
    "llm_proxy": Key(None),
    "llm_certificate": Key(None),
}


class Settings(BaseModel):
    """What a caller can choose about an analysis. A course's limits hold whatever is chosen here."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    run: RunLevel = KEYS["run"].default

    python: Path | None = KEYS["python"].default
    """The student's interpreter, which runs the program and decides what is valid syntax. Else ours."""

    root: Path | None = None
    """The project whose files a program may read. By default the course file's folder, or the program's."""

    course_file: Literal["nearest"] | Path | None = "nearest"
    """The nearest one above the document, a path to use wherever the document lies, or None for no course."""

    assignment: Assignment | None = None
    """Used instead of the course's. With it, no course file is looked for, but one that is given holds."""

    model: Path | None = KEYS["model"].default
    """The folder of a model bundle to use instead of the shipped one."""

    language: Language = KEYS["language"].default
    """The language of explanations. If it isn't given, the course's is used."""

    depth: Depth | None = None
    """By default the course's, else `explain`. It never goes beyond what a course allows."""

    trial_seconds: float = Field(default=KEYS["trial_seconds"].default, ge=0, allow_inf_nan=False)
    """How long to try small edits in search of the cause."""

    stages: frozenset[Stage] = frozenset(Stage)
    """The stages that may answer. Leaving some out is for measuring the others."""

    llm: LlmUse = KEYS["llm"].default

    rules_off: tuple[str, ...] = KEYS["rules_off"].default
    predefined: tuple[str, ...] = KEYS["predefined"].default
    exam: bool = KEYS["exam"].default
    """These three mean what they do in a course file, which can only add to them."""

    run_limit: RunLevel = RunLevel.ALWAYS
    depth_limit: Depth = Depth.FIX
    """The most that a single request may ask for, such as one run with libraries, or the next hint."""

    problem: str | None = None
    """Why a settings file can't be used. Nothing is run then."""
