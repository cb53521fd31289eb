"""The two files outside every workspace: the user's settings, and a lab's policy for the whole machine."""

import os
import sys
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, TypeVar

from platformdirs import site_config_dir, user_config_path
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic_core import ErrorDetails

from causeline.config.course.complaints import REMEDIES, own_words
from causeline.config.course.policy import PathText, SharedKeys, known_version
from causeline.config.endpoint import Proxy
from causeline.config.settings import KEYS
from causeline.core import near_word
from causeline.source.reading.decoding import saved_text

FORMAT_VERSION = 1
Values = Mapping[str, Any]
_REMEDIES = {
    **{kind: REMEDIES[kind] for kind in ("string_type", "bool_type")},
    "model_type": "must be a table; start it with a heading in single brackets",
    "missing": f"is missing; add the line version = {FORMAT_VERSION} at the top",
}
# platformdirs follows variables that a desktop or a student may set, and Homebrew's prefix.
_FIXED_FOLDERS = {"linux": "/etc/xdg/causeline", "darwin": "/Library/Application Support/causeline"}


def _known_version(version: object) -> object:
    if type(version) is not int:
        raise ValueError(f"must be {FORMAT_VERSION}, without quotes")
    return known_version(version, FORMAT_VERSION)


_Version = Annotated[int, BeforeValidator(_known_version)]


def _proxy(address: str) -> Proxy:
    if (proxy := Proxy(address.strip())) and not proxy.host:
        raise ValueError('must look like "http://proxy.example.org:3128"')
    return proxy


class _MachineKeys(SharedKeys):
    """The keys of these two files: a course's, and those that no course may set."""

    python: PathText | None = None
    llm_proxy: Annotated[str, AfterValidator(_proxy)] = ""
    llm_certificate: PathText | None = None
    trial_seconds: float = Field(
        default=KEYS["trial_seconds"].default, ge=0, allow_inf_nan=False, strict=True
    )


class _UserFile(_MachineKeys):
    version: _Version


class _PolicyFile(BaseModel):
    model_config = ConfigDict(extra="forbid")

    version: _Version
    defaults: _MachineKeys = _MachineKeys()
    locked: _MachineKeys = _MachineKeys()


_Model = TypeVar("_Model", _UserFile, _PolicyFile)


class _UnusableError(Exception):
    """A file can't be used. The message completes a sentence that starts with the file's name."""


@dataclass(frozen=True)
class SettingsFile:
    """One file's values. With a `problem`, they are the strictest that the file could have meant."""

    path: Path
    exists: bool = True
    values: Values = field(default_factory=dict)
    locked: Values = field(default_factory=dict)
    problem: str | None = None


def path_named_by(variable: str) -> Path | None:
    """Return the absolute path in an environment variable. A relative one could lead into the workspace."""
    path = Path(os.environ.get(variable, ""))
    return path if path.is_absolute() else None


def user_file() -> SettingsFile:
    path = path_named_by("CAUSELINE_SETTINGS") or user_config_path("causeline", False) / "settings.toml"
    try:
        read = _read(path, _UserFile)
    except _UnusableError as error:
        problem = f"Your settings file {path} {error}. Until it is mended, nothing is run or sent."
        return SettingsFile(path, problem=problem)
    return SettingsFile(path, values=_values(read, path)) if read else SettingsFile(path, exists=False)


def policy_places() -> list[Path]:
    """Return the paths to try for the policy file. No variable can put another before the system's own."""
    folders = [_FIXED_FOLDERS.get(sys.platform, "")]
    folders += site_config_dir("causeline", False, multipath=True).split(os.pathsep)
    places = [Path(folder, "policy.toml") for folder in folders if Path(folder).is_absolute()]
    return list(dict.fromkeys(filter(None, [*places, path_named_by("CAUSELINE_POLICY")])))


def policy_file() -> SettingsFile:
    places = policy_places()
    for path in places:
        try:
            read = _read(path, _PolicyFile)
        except _UnusableError as error:
            problem = (
                f"This computer's policy file {path} {error}. "
                "Until an administrator mends it, Causeline stays in exam mode."
            )
            return SettingsFile(path, locked={"exam": True}, problem=problem)
        if read:
            return SettingsFile(path, values=_values(read.defaults, path), locked=_values(read.locked, path))
    return SettingsFile(places[0], exists=False)


def _values(choices: _MachineKeys, file: Path) -> Values:
    values = {key: getattr(choices, key) for key in choices.model_fields_set - {"version"}}
    for key in values.keys() & {"python", "model", "llm_certificate"}:
        text = os.path.expanduser(values[key])  # noqa: PTH111 - Path.expanduser raises for an unknown user.
        is_on_path = key == "python" and not os.path.dirname(text)  # noqa: PTH120 - Path drops "./".
        values[key] = Path(text) if is_on_path else file.parent / text
    return values


def _read(path: Path, model: type[_Model]) -> _Model | None:
    try:
        return model.model_validate(_tables(path.read_bytes()))
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise _UnusableError(f"can't be read: {error.strerror}. Make it a file that can be") from error
    except ValidationError as error:
        # A misspelt key may be a missing one too, and a newer version explains any other complaint.
        first = min(error.errors(), key=lambda each: (each["type"] == "missing", each["loc"] != ("version",)))
        raise _UnusableError(f"has a mistake: {_complaint(first, model)}") from error


@lru_cache(maxsize=4)
def _tables(content: bytes) -> Values:
    try:
        text = saved_text(content)
        return tomllib.loads(text.replace("\r\n", "\n").replace("\r", "\n"))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise _UnusableError(f"is not UTF-8 text (line {line}). Save it as UTF-8") from error
    except (ValueError, RecursionError) as error:
        is_escape = "'\\'" in str(error) or "hex" in str(error)
        remedy = "Write paths with / in place of \\" if is_escape else "Mend that line"
        raise _UnusableError(f"is not valid TOML: {error}. {remedy}") from error


def _complaint(problem: ErrorDetails, model: type[BaseModel]) -> str:
    *table, key = map(str, problem["loc"])
    subject = f"`{key}` in [{table[0]}]" if table else f"`{key}`"
    if problem["type"] == "extra_forbidden":
        keys = list((_MachineKeys if table else model).model_fields)
        if key in _MachineKeys.model_fields:
            return f"{subject} stands outside a table; move it below [defaults] or [locked]"
        if key == "version":
            return f"{subject} belongs at the top of the file; move it there"
        near = near_word(key, keys)
        return f"{subject} is not a known key; " + (f"write `{near}`" if near else f"use {', '.join(keys)}")
    if key == "trial_seconds":
        return f"{subject} must be a number of seconds, 0 or more, without quotes"
    return f"{subject} {_REMEDIES.get(problem['type']) or own_words(problem)}"
