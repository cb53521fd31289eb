"""The settings that an editor sends."""

import os
import sys
from difflib import get_close_matches
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, field_validator
from pydantic_core import PydanticCustomError

from causeline import Depth, Language, RunLevel
from causeline.layers.resolver import Asker, Source

SECTION = "causeline"


class OptionsError(Exception):
    """The message names the setting, and what is wrong with it."""


class Options(BaseModel):
    """What is None or empty is left to the other layers."""

    model_config = ConfigDict(frozen=True)

    run: RunLevel | None = None
    workspace_run: RunLevel | None = Field(default=None, alias="workspaceRun")
    python: Path | None = None
    default_python: Path | None = Field(default=None, alias="defaultPython")
    model: Path | None = None
    language: Language | None = None
    depth: Depth | None = None
    trial_seconds: float | None = Field(default=None, alias="trialSeconds")
    llm_url: str = Field(default="", alias="llmUrl")
    llm_model: str = Field(default="", alias="llmModel")
    llm_daily_limit: int | None = Field(default=None, alias="llmDailyLimit")

    @field_validator("run", "workspace_run", mode="before")
    @classmethod
    def _level(cls, value: object) -> object:
        if value is None or value == "":
            return None
        if value not in list(RunLevel):
            raise PydanticCustomError("level", 'it must be "never", "safe" or "always"')
        return value

    @field_validator("python", "default_python", mode="before")
    @classmethod
    def _program(cls, value: object, info: ValidationInfo) -> Path | None:
        """It isn't tried here, since that would run it before the folder is trusted."""
        if value is None or value == "":
            return None
        if not isinstance(value, str) or "\0" in value:
            raise PydanticCustomError("program", "it must be the path of a Python program, in quotes")
        is_bare_name = not os.path.dirname(value)  # noqa: PTH120 - Path would drop a leading "./".
        return Path(value) if is_bare_name else _from_root(value, info).absolute()

    @field_validator("model", mode="before")
    @classmethod
    def _existing_folder(cls, value: object, info: ValidationInfo) -> Path | None:
        if value is None or value == "":
            return None
        if not isinstance(value, str):
            raise PydanticCustomError("folder", "it must be the path of a folder, in quotes")
        folder = _from_root(value, info)
        if not os.path.isdir(folder):  # noqa: PTH112
            raise PydanticCustomError("folder", "there is no folder '{path}'", {"path": str(folder)})
        return folder

    @field_validator("language", mode="before")
    @classmethod
    def _language(cls, value: object) -> object:
        if value in (None, "", "auto"):
            return None
        if not isinstance(value, str) or value.lower() not in list(Language):
            raise PydanticCustomError("language", 'it must be "auto", "en" or "zh-cn"')
        return value.lower()

    @field_validator("depth", mode="before")
    @classmethod
    def _depth(cls, value: object) -> object:
        if value in (None, "", "auto"):
            return None
        if value not in list(Depth):
            raise PydanticCustomError("depth", 'it must be "auto", "nudge", "explain" or "fix"')
        return value

    @field_validator("trial_seconds", mode="before")
    @classmethod
    def _seconds(cls, value: object) -> object:
        if value is None or value == "":
            return None
        if (
            isinstance(value, bool)
            or not isinstance(value, int | float)
            or not 0 <= value < sys.float_info.max
        ):
            raise PydanticCustomError("seconds", "it must be a number of seconds, 0 or more, without quotes")
        return value

    @field_validator("llm_url", "llm_model", mode="before")
    @classmethod
    def _text(cls, value: object) -> str:
        if value is not None and not isinstance(value, str):
            raise PydanticCustomError("text", "it must be text, in quotes")
        return (value or "").strip()

    @field_validator("llm_daily_limit", mode="before")
    @classmethod
    def _limit(cls, value: object) -> object:
        if value is None or value == "":
            return None
        if isinstance(value, bool) or not isinstance(value, int) or value < 0:
            raise PydanticCustomError("limit", "it must be a whole number, 0 or more, without quotes")
        return value

    def updated(self, sent: object, root: Path | None) -> tuple["Options", list[str]]:
        """With the settings that were sent, bare or in our section, and a complaint for each wrong one.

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
                    problem = error.errors()[0]["msg"]
                    complaints.append(f"The setting '{name}' can't be used: {problem}. It stays as it was.")
            # Any other name may be a setting for the editor's own side.
            elif near := get_close_matches(name.lower(), fields, n=1, cutoff=0.8):
                complaints.append(f"There is no setting '{name}'. Did you mean '{near[0]}'?")
        return self.model_copy(update=changes), complaints

    def asker(self, locale: str | None, *, is_trusted: bool) -> Asker:
        choices = {key: value for key, value in self if value not in (None, "")}
        defaults = {"language": Language.of_locale(locale), "python": choices.pop("default_python", None)}
        choices.pop("workspace_run", None)
        return Asker(Source.EDITOR, choices, defaults, is_trusted, self.workspace_run)


def stated_trust(initialization_options: object) -> bool | None:
    """None if the editor says nothing. Raises OptionsError."""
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
