"""The settings that an editor sends."""

import os
from difflib import get_close_matches
from pathlib import Path

from pydantic import BaseModel, ConfigDict, ValidationError, ValidationInfo, field_validator
from pydantic_core import PydanticCustomError

from causeline import Settings

SECTION = "causeline"


class OptionsError(Exception):
    """The message names the setting, and what is wrong with it."""


class Options(BaseModel):
    # An editor's section also holds settings for the editor's own side.
    model_config = ConfigDict(frozen=True, extra="ignore")

    model: Path | None = None

    @field_validator("model", mode="before")
    @classmethod
    def _existing_folder(cls, value: object, info: ValidationInfo) -> Path | None:
        if value is None or value == "":
            return None
        if not isinstance(value, str):
            raise PydanticCustomError("folder", "it must be the path of a folder, in quotes")
        # The functions of os.path answer where those of Path raise.
        folder = Path(info.context or "", os.path.expanduser(value))  # noqa: PTH111
        if not os.path.isdir(folder):  # noqa: PTH112
            raise PydanticCustomError("folder", "there is no folder '{path}'", {"path": str(folder)})
        return folder

    def updated(self, sent: object, root: Path | None) -> "Options":
        """With the settings that were sent, bare or in our section. Relative paths start at `root`."""
        values = sent.get(SECTION, sent) if isinstance(sent, dict) else sent
        # Lua has one empty table for both, so Neovim sends an empty object as [].
        if values is None or values == []:
            return self
        if not isinstance(values, dict):
            raise OptionsError('The settings must be an object, such as {"model": "path/to/folder"}.')
        for name in values.keys() - Options.model_fields.keys():
            if near := get_close_matches(name.lower(), Options.model_fields, n=1, cutoff=0.8):
                raise OptionsError(f"There is no setting '{name}'. Did you mean '{near[0]}'?")
        try:
            new = Options.model_validate(values, context=root)
        except ValidationError as error:
            problems = [
                f"The setting '{each['loc'][0]}' can't be used: {each['msg']}." for each in error.errors()
            ]
            raise OptionsError(" ".join(problems)) from error
        return self.model_copy(update={name: getattr(new, name) for name in new.model_fields_set})

    def settings(self) -> Settings:
        return Settings(model=self.model)
