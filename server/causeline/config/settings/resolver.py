"""The one place where the layers become the settings for a file. docs/settings.md has the rules."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

from causeline.config.course.paths import named_file
from causeline.config.course.policy import Policy
from causeline.config.settings import Settings
from causeline.config.settings.files import SettingsFile, Values, policy_file, user_file
from causeline.config.settings.limits import read_policy, under_policy
from causeline.config.settings.requests import Request, users_answers
from causeline.core.levels import LlmUse, RunLevel, lowest
from causeline.explain.voice import Depth
from causeline.llm.endpoint import DAILY_LIMIT, Endpoint, find_endpoint
from causeline.llm.failure import LlmError

_LLM_KEYS = ("llm_url", "llm_model", "llm_daily_limit")
_OF_THE_PIPELINE = (
    *("run", "python", "model", "language", "depth", "trial_seconds"),
    *("rules_off", "predefined", "exam", "llm"),
)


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
    """What a front end knows. `defaults` are its own guesses, such as the system's language."""

    source: Source
    choices: Values = field(default_factory=dict)
    defaults: Values = field(default_factory=dict)
    is_trusted: bool = True
    workspace_run: RunLevel | None = None
    """An editor's workspace can only lower the level."""


@dataclass(frozen=True)
class Resolved:
    """`answer` is the user's to the `request`, or None if there is none yet."""

    settings: Settings
    chosen: Mapping[str, Chosen]
    request: Request | None
    answer: bool | None
    user_file: SettingsFile
    policy_file: SettingsFile

    @property
    def llm(self) -> tuple[Any, ...]:
        return tuple(self.chosen[key].value for key in _LLM_KEYS)

    @property
    def has_llm(self) -> bool:
        return bool(self.chosen["llm_url"].value) and self.settings.llm is not LlmUse.NEVER

    def endpoint(self) -> Endpoint:
        """Raises LlmError."""
        url, model, limit = (self.chosen[key] for key in _LLM_KEYS)
        if self.settings.llm is LlmUse.NEVER:
            raise LlmError("course" if self.chosen["llm"].source is Source.COURSE else "switched-off")
        # With no limit given, a variable that is no number gets its complaint.
        return find_endpoint(url.value, model.value, None if limit.source is Source.DEFAULT else limit.value)


def resolve(asker: Overrides, course_file: Path | None, root: Path | None = None) -> Resolved:
    """Reads every file anew, so that an edit applies at once. It starts no program."""
    own, lab = user_file(), policy_file()
    policy, course_problem = read_policy(course_file)
    chosen = _stacked(asker, own, lab, policy)

    request, answer = None, None
    if course_file and policy and asker.is_trusted and not (course_problem or own.problem or lab.problem):
        wishes = _wishes(policy, course_file, chosen, asker.workspace_run)
        if wishes:
            request = Request(course_file, {key: str(each) for key, each in wishes.items()}, policy.llm_url)
            if answer := users_answers().answer(request):
                chosen |= {key: Chosen(value, Source.GRANT) for key, value in wishes.items()}

    def lower(key: str, limit: Any, source: Source) -> None:
        value = chosen[key].value
        if limit is not None and (min if isinstance(value, int) else lowest)(value, limit) != value:
            chosen[key] = Chosen(limit, source)

    lower("run", asker.workspace_run, Source.EDITOR)
    lower("llm_daily_limit", policy and policy.llm_daily_limit, Source.COURSE)
    if own.problem:
        lower("run", RunLevel.NEVER, Source.PROBLEM)
        lower("llm", LlmUse.NEVER, Source.PROBLEM)
    if not asker.is_trusted:
        lower("run", RunLevel.NEVER, Source.DISTRUST)
        # An interpreter is a program too, and the workspace may have chosen it.
        chosen["python"] = Chosen(None, Source.DISTRUST)

    settings = Settings(
        **{key: chosen[key].value for key in _OF_THE_PIPELINE},
        root=root,
        course_file=course_file,
        run_limit=lab.locked.get("run", RunLevel.ALWAYS),
        depth_limit=lab.locked.get("depth", Depth.FIX),
        problem=" ".join(filter(None, (lab.problem, own.problem))) or None,
    )
    settings = under_policy(settings, policy)
    for key in _OF_THE_PIPELINE:
        if (value := getattr(settings, key)) != chosen[key].value:
            is_for_exam = settings.exam and key in ("run", "depth", "llm")
            chosen[key] = Chosen(value, Source.EXAM if is_for_exam else Source.COURSE)
    return Resolved(settings, chosen, request, answer, own, lab)


def _stacked(
    asker: Overrides, own: SettingsFile, lab: SettingsFile, policy: Policy | None
) -> dict[str, Chosen]:
    """The last layer that sets a key wins."""
    usual = {key: Settings.model_fields[key].default for key in _OF_THE_PIPELINE}
    usual |= {"depth": Depth.EXPLAIN, "llm_url": "", "llm_model": "", "llm_daily_limit": DAILY_LIMIT}
    offered = policy.model_fields_set & {"language", "depth", "llm"} if policy else ()
    course = {key: getattr(policy, key) for key in offered}
    # A course's `on-save` must not switch on what the lab has switched off.
    if lab.values.get("llm") is LlmUse.NEVER:
        course.pop("llm", None)
    locked = dict(lab.locked)
    layers = [
        (Source.DEFAULT, usual | dict(asker.defaults)),
        (Source.LAB, lab.values),
        (Source.COURSE, course),
        (Source.FILE, own.values),
        (Source.VARIABLE, _variables()),
        (asker.source, asker.choices),
    ]
    chosen = {key: Chosen(value, source) for source, values in layers for key, value in values.items()}
    # No lock makes anyone run a program that they don't trust.
    run = chosen["run"]
    is_own = run.source not in (Source.DEFAULT, Source.LAB)
    if is_own and lowest(run.value, locked.get("run")) != locked.get("run"):
        locked.pop("run", None)
    return chosen | {key: Chosen(value, Source.LOCK) for key, value in locked.items()}


def _variables() -> Values:
    url, model, limit = (os.environ.get(f"CAUSELINE_{key.upper()}", "").strip() for key in _LLM_KEYS)
    values: dict[str, object] = {key: text for key, text in (("llm_url", url), ("llm_model", model)) if text}
    return values | ({"llm_daily_limit": int(limit)} if re.fullmatch(r"[0-9]{1,9}", limit) else {})


def _wishes(
    policy: Policy, course_file: Path, chosen: Mapping[str, Chosen], workspace_run: RunLevel | None
) -> Values:
    """What the course wants that the student lacks, and that a yes would give."""
    if policy.exam or chosen["exam"].value:
        return {}

    def is_open(key: str) -> bool:
        return chosen[key].source not in (Source.LOCK, Source.FLAG)

    wishes: dict[str, object] = {}
    is_lowered = workspace_run in (RunLevel.NEVER, RunLevel.SAFE)
    if policy.run is RunLevel.ALWAYS and chosen["run"].value is RunLevel.SAFE and not is_lowered:
        wishes["run"] = policy.run
    if policy.model:
        # Only spelt out: even looking at a path can reach the network, on Windows.
        wishes["model"] = Path(os.path.normpath(named_file(policy.model, course_file.parent)))
    # A model's name and an allowance that are meant for the course's server must not apply to another.
    url = policy.llm_url if policy.llm_url and is_open("llm_url") else chosen["llm_url"].value
    if url and policy.llm_url in (None, url) and LlmUse.NEVER not in (policy.llm, chosen["llm"].value):
        wishes |= {"llm_url": policy.llm_url, "llm_model": policy.llm_model}
        if (policy.llm_daily_limit or 0) > chosen["llm_daily_limit"].value:
            wishes["llm_daily_limit"] = policy.llm_daily_limit
    return {
        key: wish for key, wish in wishes.items() if wish not in (None, chosen[key].value) and is_open(key)
    }
