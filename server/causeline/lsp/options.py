"""The settings that an editor sends."""

import os
import re
import sys
from collections.abc import Callable
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, ValidationInfo
from pydantic_core import PydanticCustomError

from causeline import Depth, Language, RunLevel
from causeline.config.course.complaints import own_words
from causeline.config.course.policy import not_one_of, whole_number
from causeline.config.settings.resolver import Overrides, Source

SECTION = "causeline"


class OptionsError(Exception):
    """An option can't be used. The message names it, and what is wrong with it."""


def _unless_empty(check: Callable[[object, ValidationInfo], object]) -> BeforeValidator:
    return BeforeValidator(lambda value, info: None if value in (None, "") else check(value, info))


def _one_of(*choices: str, ignores_case: bool = False) -> BeforeValidator:
    def check(value: object, _: ValidationInfo) -> object:
        chosen = value.lower() if ignores_case and isinstance(value, str) else value
        if chosen not in choices:
            raise not_one_of(choices)
        return None if chosen == "auto" else chosen

    return _unless_empty(check)


def _program(value: object, info: ValidationInfo) -> Path:
    """Return an interpreter's path. Trying it here would run it before the folder is trusted."""
    if not isinstance(value, str) or "\0" in value:
        raise ValueError("must be the path of a Python program, in quotes")
    is_bare_name = not os.path.dirname(value)  # noqa: PTH120 - Path would drop a leading "./".
    return Path(value) if is_bare_name else _from_root(value, info).absolute()


def _existing_folder(value: object, info: ValidationInfo) -> Path:
    if not isinstance(value, str):
        raise ValueError("must be the path of a folder, in quotes")
    folder = _from_root(value, info)
    if not os.path.isdir(folder):  # noqa: PTH112
        raise PydanticCustomError("folder", "there is no folder '{path}'", {"path": str(folder)})
    return folder


def _seconds(value: object, _: ValidationInfo) -> object:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value < sys.float_info.max:
        raise ValueError("must be a number of seconds, 0 or more, without quotes")
    return value


def _text(value: object) -> str:
    if value is not None and not isinstance(value, str):
        raise ValueError("must be text, in quotes")
    return (value or "").strip()


_Level = Annotated[RunLevel | None, _one_of(*RunLevel)]
_Program = Annotated[Path | None, _unless_empty(_program)]
_Seconds = Annotated[float | None, _unless_empty(_seconds)]
_Count = Annotated[int | None, _unless_empty(lambda value, _: whole_number(value))]
_Text = Annotated[str, BeforeValidator(_text)]


class Options(BaseModel):
    """The editor's settings. What is None or empty is left to the other layers."""

    model_config = ConfigDict(frozen=True)

    run: _Level = None
    workspace_run: _Level = Field(default=None, alias="workspaceRun")
    python: _Program = None
    default_python: _Program = Field(default=None, alias="defaultPython")
    model: Annotated[Path | None, _unless_empty(_existing_folder)] = None
    language: Annotated[Language | None, _one_of("auto", *Language, ignores_case=True)] = None
    depth: Annotated[Depth | None, _one_of("auto", *Depth)] = None
    trial_seconds: _Seconds = Field(default=None, alias="trialSeconds")
    llm_url: _Text = Field(default="", alias="llmUrl")
    llm_model: _Text = Field(default="", alias="llmModel")
    llm_daily_limit: _Count = Field(default=None, alias="llmDailyLimit")

    def updated(self, sent: object, root: Path | None) -> tuple["Options", list[str]]:
        """Return the options with those sent, bare or in our section, and a complaint for each wrong one.

        The right ones hold even so: a model that has gone must not undo `"run": "never"`.
        Relative paths start at `root`.
        """
        values = _section(sent)
        # Lua has one empty table for both, so Neovim sends an empty object as [].
        if values is None or values == []:
            return self, []
        if not isinstance(values, dict):
            return self, ['The settings must be an object, such as {"run": "safe"}. They stay as they were.']
        fields = {field.alias or name: name for name, field in Options.model_fields.items()}
        changes, complaints = {}, []
        for name, value in values.items():
            if values is sent and isinstance(value, dict):
                continue  # The section of another tool, such as "python".
            if field := fields.get(name):
                try:
                    changes[field] = getattr(Options.model_validate({name: value}, context=root), field)
                except ValidationError as error:
                    problem = re.sub("^must", "it must", own_words(error.errors()[0]))
                    complaints.append(f"The setting '{name}' can't be used: {problem}. It stays as it was.")
            # Any other name may be a setting for the editor's own side.
            elif near := get_close_matches(name.lower(), fields, n=1, cutoff=0.8):
                complaints.append(f"There is no setting '{name}'. Did you mean '{near[0]}'?")
        return self.model_copy(update=changes), complaints

    def overrides(self, locale: str | None, *, is_trusted: bool) -> Overrides:
        choices = {key: value for key, value in self if value not in (None, "")}
        defaults = {"language": Language.of_locale(locale), "python": choices.pop("default_python", None)}
        choices.pop("workspace_run", None)
        return Overrides(Source.EDITOR, choices, defaults, is_trusted, self.workspace_run)


def stated_trust(initialization_options: object) -> bool | None:
    """Whether the editor trusts its folders, or None if it says nothing. Raises OptionsError."""
    for values in (initialization_options, _section(initialization_options)):
        stated = values.get("trusted") if isinstance(values, dict) else None
        if isinstance(stated, bool):
            return stated
        if stated is not None:
            raise OptionsError("The option 'trusted' must be true or false, without quotes.")
    return None


def _section(sent: object) -> object:
    return sent.get(SECTION, sent) if isinstance(sent, dict) else sent


def _from_root(path: str, info: ValidationInfo) -> Path:
    # The functions of os.path answer where those of Path raise.
    return Path(info.context or "", os.path.expanduser(path))  # noqa: PTH111
