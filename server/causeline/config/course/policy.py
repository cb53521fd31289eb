"""The keys at the top of a course file, which say what Causeline does for the course's students."""

import keyword
import re
from collections.abc import Iterable
from enum import StrEnum
from functools import cache
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, StrictBool

from causeline.config.endpoint import plain_host
from causeline.core import Depth, Language, LlmUse, RunLevel, near_word
from causeline.explain.catalogue import load_catalogue

# Such values are quoted in the question that a student answers, which must stay readable.
_LONGEST = 200


def not_one_of(choices: Iterable[str]) -> ValueError:
    *others, last = (f'"{choice}"' for choice in choices)
    return ValueError(f"must be {', '.join(others)} or {last}")


def _one_of(choices: type[StrEnum]) -> BeforeValidator:
    def check(value: object) -> object:
        chosen = value.strip().lower().replace("_", "-") if isinstance(value, str) else value
        if chosen is not None and chosen not in list(choices):
            raise not_one_of(choices)
        return chosen

    return BeforeValidator(check)


def _list_such_as(example: str) -> BeforeValidator:
    def check(value: object) -> object:
        if not isinstance(value, list | tuple) or not all(isinstance(each, str) for each in value):
            raise ValueError(f"must be a list of names in quotes, such as {example}")
        return [each.strip() for each in value]

    return BeforeValidator(check)


@cache
def rule_names() -> tuple[str, ...]:
    return tuple(sorted({rule for rule, _ in load_catalogue("en").messages} - {"unexplained"}))


def known_rule(name: str) -> str:
    if name in rule_names():
        return name
    near = near_word(name, rule_names())
    remedy = f"write `{near}`" if near else "`causeline check --format json` names the rule of each finding"
    raise ValueError(f"is not the name of a rule; {remedy}")


def rules_that_can_be_off() -> list[str]:
    """Return the rules that judge a program without seeing it fail."""
    return [rule for rule in rule_names() if load_catalogue("en").message(rule, "").can_be_off]


def _switchable(names: tuple[str, ...]) -> tuple[str, ...]:
    known = rules_that_can_be_off()
    for name in names:
        if name in known:
            continue
        if name.endswith("-construct"):
            raise ValueError(f"has `{name}`, which can't be off; change the `require` or `forbid` instead")
        if (name, "") in load_catalogue("en").messages:
            raise ValueError(f"has `{name}`, which explains a proven error and can't be off; take it out")
        near = near_word(name, known)
        remedy = f"write `{near}`" if near else f"the rules are {', '.join(known)}"
        raise ValueError(f"has `{name}`, which is not a rule; {remedy}")
    return names


def _python_names(names: tuple[str, ...]) -> tuple[str, ...]:
    for name in names:
        if not name.isidentifier() or keyword.iskeyword(name):
            raise ValueError(f'has `{name}`, which is not a name; list each alone, as in ["screen", "Actor"]')
    return names


def _short(text: str) -> str:
    if len(text) > _LONGEST:
        raise ValueError(f"is too long; keep it to {_LONGEST} characters")
    return text.strip()


def _address(url: str) -> str:
    if plain_host(url.strip()) is None:
        raise ValueError('must look like "https://example.org/v1", with no password, ? or # in it')
    return _short(url)


def _model_name(name: str) -> str:
    # Without spaces it can't pass for a sentence of the student's question.
    if not re.fullmatch(rf"[!-~]{{1,{_LONGEST}}}", name.strip()):
        raise ValueError('must be the name of a model on the server, without spaces, such as "tutor"')
    return name.strip()


def _path(text: object) -> object:
    if not isinstance(text, str) or not text.strip():
        raise ValueError("must be a path, in quotes")
    if re.search(r"[\x00-\x1f]", text):
        raise ValueError("has a control character in it; write the path with / in place of \\")
    return _short(text)


def known_version(given: int, readable: int) -> int:
    if given != readable:
        raise ValueError(
            f"is {given}, but this Causeline reads version {readable}; update Causeline if the file is newer"
        )
    return given


def whole_number(value: object) -> object:
    if isinstance(value, bool) or not isinstance(value, int) or value < 0:
        raise ValueError("must be a whole number, 0 or more, without quotes")
    return value


PathText = Annotated[str, BeforeValidator(_path)]


class SharedKeys(BaseModel):
    """What a course file, a user's settings file and a lab's policy file can all set."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", populate_by_name=True, use_attribute_docstrings=True
    )

    language: Annotated[Language | None, _one_of(Language)] = None
    """The language of explanations, for students who haven't chosen one."""
    depth: Annotated[Depth, _one_of(Depth)] = Depth.EXPLAIN
    """The most that an explanation may give away."""
    rules_off: Annotated[
        tuple[str, ...], _list_such_as('["shadowed-builtin"]'), AfterValidator(_switchable)
    ] = ()
    """Rules that report nothing. A crash that a run shows is still reported, in general words."""
    predefined: Annotated[
        tuple[str, ...], _list_such_as('["screen", "Actor"]'), AfterValidator(_python_names)
    ] = ()
    """Names that a library such as Pygame Zero defines. A program that uses one is read, but not run."""
    run: Annotated[RunLevel | None, _one_of(RunLevel)] = None
    """`never` and `safe` limit which programs are run. `always` asks the student to allow libraries."""
    model: PathText | None = None
    """The folder of a model bundle, relative to this file. The student is asked first."""
    llm: Annotated[LlmUse, _one_of(LlmUse)] = LlmUse.ON_REQUEST
    """When an LLM may be asked for a second opinion."""
    llm_model: Annotated[str, AfterValidator(_model_name)] | None = None
    """The LLM's name on its server. The student is asked first."""
    llm_url: Annotated[str, AfterValidator(_address)] | None = None
    """The address of the course's LLM server. It needs `llm_model`, and the student is asked first."""
    llm_daily_limit: Annotated[int, Field(ge=0), BeforeValidator(whole_number)] | None = None
    """Questions to the LLM a day. The student is asked first if it is more than their own limit."""
    exam: StrictBool = False
    """Show syntax errors only: no rules, run, model, LLM, fixes or hints."""
