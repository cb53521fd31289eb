"""The one place where the layers and a course become the settings for a file. See docs/settings.md."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

from causeline.config.course import Course
from causeline.config.course.loading import load_failing_closed
from causeline.config.course.paths import named_file
from causeline.config.endpoint import Endpoint, LlmError, Proxy, find_endpoint
from causeline.config.settings import KEYS, Settings
from causeline.config.settings.answers import Request, users_answers
from causeline.config.settings.files import SettingsFile, Values, policy_file, user_file
from causeline.core import LlmUse, RunLevel, Stage, lowest

_LLM_KEYS = ("llm_url", "llm_model", "llm_daily_limit")
_NO_FILE = SettingsFile(Path(), exists=False)


class Source(StrEnum):
    DEFAULT = "the default"
    LAB = "the policy file's default"
    FILE = "your settings file"
    VARIABLE = "an environment variable"
    EDITOR = "your editor's settings"
    FLAG = "the command line"
    COURSE = "the course file"
    GRANT = "the course file, as you allowed"
    LOCK = "locked by the policy file"
    EXAM = "exam mode"
    DISTRUST = "the folder isn't trusted"
    PROBLEM = "a settings file can't be used"


class Chosen(NamedTuple):
    value: Any
    source: Source


@dataclass(frozen=True)
class Overrides:
    """A front end's layer. `choices` are the user's, and `defaults` guesses such as the system's language."""

    source: Source
    choices: Values = field(default_factory=dict)
    defaults: Values = field(default_factory=dict)
    is_trusted: bool = True
    workspace_run: RunLevel | None = None
    """An editor's workspace can only lower the level."""


@dataclass(frozen=True)
class Resolved:
    """All that the layers come to for one file, so that nothing has to read them again."""

    settings: Settings
    chosen: Mapping[str, Chosen]
    """The value and the source of each of the `KEYS`."""
    request: Request | None
    answer: bool | None
    """The user's answer to the `request`, or None if there is none yet."""
    user_file: SettingsFile
    policy_file: SettingsFile
    course: Course | None = None
    course_problem: str | None = None
    """Why the course file can't be used. The `course` then holds nothing but strict limits."""

    @property
    def llm(self) -> tuple[Any, ...]:
        """The LLM's address, its model and the daily limit."""
        return tuple(self.chosen[key].value for key in _LLM_KEYS)

    @property
    def has_llm(self) -> bool:
        return bool(self.chosen["llm_url"].value) and self.settings.llm is not LlmUse.NEVER

    def endpoint(self) -> Endpoint:
        """Return the LLM to ask. Raises LlmError."""
        url, model, limit = (self.chosen[key] for key in _LLM_KEYS)
        if self.settings.llm is LlmUse.NEVER:
            raise LlmError("course" if self.chosen["llm"].source is Source.COURSE else "switched-off")
        # Without a limit from any layer, `find_endpoint` reads the variable, and reports a bad number.
        daily_limit = None if limit.source is Source.DEFAULT else limit.value
        proxy, certificate = self.chosen["llm_proxy"].value, self.chosen["llm_certificate"].value
        return find_endpoint(url.value, model.value, daily_limit, proxy, certificate)


def resolve(asker: Overrides, course_file: Path | None, root: Path | None = None) -> Resolved:
    """Return what all the layers come to. It reads every file anew, and starts no program."""
    own, lab = user_file(), policy_file()
    locks = {
        key.ceiling: lab.locked[name] for name, key in KEYS.items() if key.ceiling and name in lab.locked
    }
    problem = " ".join(filter(None, (lab.problem, own.problem))) or None
    return _resolve(Settings(root=root, problem=problem, **locks), asker, course_file, own, lab)


def resolve_given(settings: Settings, course_file: Path | None) -> Resolved:
    """Return a caller's own settings within a course's limits. No other layer applies."""
    # Every key counts as an option, which no variable overrules and no course can request.
    choices = {name: getattr(settings, name, key.default) for name, key in KEYS.items()}
    if "language" not in settings.model_fields_set:
        del choices["language"]
    return _resolve(settings, Overrides(Source.FLAG, choices), course_file, _NO_FILE, _NO_FILE)


def _resolve(
    base: Settings, asker: Overrides, course_file: Path | None, own: SettingsFile, lab: SettingsFile
) -> Resolved:
    """Read the course file, and apply its defaults, requests and limits. `base` has what no layer sets."""
    course, course_problem = load_failing_closed(course_file) if course_file else (None, None)
    stated = {name: getattr(course, name) for name in KEYS if course and name in course.model_fields_set}
    chosen = _stacked(asker, own, lab, stated)

    request, answer = None, None
    may_request = asker.is_trusted and not (course_problem or base.problem)
    if course_file and course and may_request and (wanted := _requested(course, course_file, chosen, asker)):
        request = Request(course_file, {name: str(value) for name, value in wanted.items()}, course.llm_url)
        if answer := users_answers().answer(request):
            chosen |= {name: Chosen(value, Source.GRANT) for name, value in wanted.items()}

    def restrict(source: Source, **limits: Any) -> None:
        for name, limit in limits.items():
            value, within = chosen[name].value, KEYS[name].restrict
            if within and limit is not None and within(value, limit) != value:
                chosen[name] = Chosen(within(value, limit), source)

    restrict(Source.EDITOR, run=asker.workspace_run)
    if own.problem:
        restrict(Source.PROBLEM, run=RunLevel.NEVER, llm=LlmUse.NEVER)
    if not asker.is_trusted:
        restrict(Source.DISTRUST, run=RunLevel.NEVER)
        # An interpreter is a program too, and the workspace may have chosen it.
        chosen["python"] = Chosen(None, Source.DISTRUST)

    # Even a course that states no depth allows no more than the default.
    limits = stated | ({"depth": course.depth} if course else {})
    fields: dict[str, Any] = dict(base) | {"course_file": course_file}
    if chosen["exam"].value or limits.get("exam"):
        exam_limits = {name: key.in_exam for name, key in KEYS.items() if key.in_exam}
        restrict(Source.EXAM, **exam_limits)
        limits |= exam_limits
        fields["stages"] = base.stages & {Stage.SYNTAX}
    restrict(Source.COURSE, **limits)
    for name, key in KEYS.items():
        if key.ceiling:
            fields[key.ceiling] = lowest(fields[key.ceiling], limits.get(name))
            restrict(Source.LOCK, **{name: fields[key.ceiling]})
        if name in fields:
            fields[name] = chosen[name].value
    return Resolved(type(base)(**fields), chosen, request, answer, own, lab, course, course_problem)


def _stacked(asker: Overrides, own: SettingsFile, lab: SettingsFile, course: Values) -> dict[str, Chosen]:
    """Return each key's value from the last layer that sets it."""
    offered = {name: value for name, value in course.items() if KEYS[name].has_course_default}
    # A course's `on-save` must not switch on what the lab has switched off.
    if lab.values.get("llm") is LlmUse.NEVER:
        offered.pop("llm", None)
    layers = [
        (Source.DEFAULT, {name: key.default for name, key in KEYS.items()}),
        (Source.DEFAULT, asker.defaults),
        (Source.LAB, lab.values),
        (Source.COURSE, offered),
        (Source.FILE, own.values),
        (Source.VARIABLE, _variables()),
        (asker.source, asker.choices),
    ]
    chosen: dict[str, Chosen] = {}
    for source, values in layers:
        for name, key in KEYS.items():
            if name in values and (values[name] is not None or key.default is None):
                is_enum = isinstance(key.default, StrEnum)
                chosen[name] = Chosen(type(key.default)(values[name]) if is_enum else values[name], source)
    # No lock makes anyone run a program that they don't trust.
    run, locked = chosen["run"], dict(lab.locked)
    is_own = run.source not in (Source.DEFAULT, Source.LAB)
    if is_own and lowest(run.value, locked.get("run")) != locked.get("run"):
        locked.pop("run", None)
    return chosen | {name: Chosen(value, Source.LOCK) for name, value in locked.items()}


def _variables() -> Values:
    def text_of(key: str) -> str:
        return os.environ.get(f"CAUSELINE_{key.upper()}", "").strip()

    kinds = {"llm_url": str, "llm_model": str, "llm_proxy": Proxy, "llm_certificate": Path}
    values = {key: kind(text) for key, kind in kinds.items() if (text := text_of(key))}
    limit = text_of("llm_daily_limit")
    return values | ({"llm_daily_limit": int(limit)} if re.fullmatch(r"[0-9]{1,9}", limit) else {})


def _requested(course: Course, course_file: Path, chosen: Mapping[str, Chosen], asker: Overrides) -> Values:
    """Return the course's settings that need the student's consent, and would change something."""
    if course.exam or chosen["exam"].value:
        return {}

    def is_open(name: str) -> bool:
        return chosen[name].source not in (Source.LOCK, Source.FLAG)

    wanted: dict[str, object] = {}
    is_lowered = asker.workspace_run in (RunLevel.NEVER, RunLevel.SAFE)
    if course.run is RunLevel.ALWAYS and chosen["run"].value is RunLevel.SAFE and not is_lowered:
        wanted["run"] = course.run
    if course.model:
        # Only spelt out: even looking at a path can reach the network, on Windows.
        wanted["model"] = Path(os.path.normpath(named_file(course.model, course_file.parent)))
    # A model's name and an allowance that are meant for the course's server must not apply to another.
    url = course.llm_url if course.llm_url and is_open("llm_url") else chosen["llm_url"].value
    if url and course.llm_url in (None, url) and LlmUse.NEVER not in (course.llm, chosen["llm"].value):
        wanted |= {"llm_url": course.llm_url, "llm_model": course.llm_model}
        if (course.llm_daily_limit or 0) > chosen["llm_daily_limit"].value:
            wanted["llm_daily_limit"] = course.llm_daily_limit
    return {
        name: value
        for name, value in wanted.items()
        if value not in (None, chosen[name].value) and is_open(name)
    }
