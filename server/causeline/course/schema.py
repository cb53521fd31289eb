"""What a course file may hold. Each complaint says how to mend what it finds."""

import ast
import warnings
from enum import StrEnum
from typing import Annotated, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    StrictBool,
    StrictInt,
    model_validator,
)

from causeline.course.policy import Policy

FORMAT_VERSION = 1


def _python(mode: str, what: str) -> AfterValidator:
    def check(text: str) -> str:
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(
                    text if mode == "exec" else text.strip(), mode="exec" if mode == "exec" else "eval"
                )
            if mode == "literal":
                ast.literal_eval(tree)
        except SyntaxError as error:
            raise ValueError(
                f"must be {what}, but Python says of its line {error.lineno}: {error.msg}"
            ) from error
        except (ValueError, TypeError, RecursionError, MemoryError) as error:
            raise ValueError(f"must be {what}") from error
        return text

    return AfterValidator(check)


def _known_version(version: int) -> int:
    if version != FORMAT_VERSION:
        raise ValueError(
            f"is {version}, but this Causeline reads version {FORMAT_VERSION}; "
            "update Causeline if the file is newer"
        )
    return version


class Comparison(StrEnum):
    """How a program's output is compared with a test's `stdout`."""

    EXACT = "exact"
    LOOSE = "loose"
    NUMBERS = "numbers"
    REGEX = "regex"


Code = Annotated[str, _python("exec", "Python code")]
Call = Annotated[str, _python("eval", 'one Python expression, such as "mean([1, 2])"')]
Returned = Annotated[str, _python("literal", """a Python literal, such as "1.5", or "'yes'" for text""")]


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", populate_by_name=True)


class CourseTest(_Table):
    """The program gets `stdin`; then `call` is evaluated, or `code` is run."""

    stdin: str = ""
    stdout: str | None = None
    call: Call | None = None
    returns: Returned | None = None
    code: Code | None = None
    compare: Comparison | None = None
    """By default the assignment's."""
    tolerance: float | None = None
    hint: str = ""
    """The instructor's own words for a student who fails this test."""

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        if self.call is not None and self.code is not None:
            raise ValueError("has both `call` and `code`; keep one, or make two tests")
        if self.returns is not None and self.call is None:
            raise ValueError("has `returns` but no `call`; add the call that should return it")
        if self.stdout is None and self.returns is None and self.code is None:
            raise ValueError(f"expects nothing; add `{'stdout' if self.call is None else 'returns'}`")
        return self


class Assignment(_Table):
    name: str
    files: tuple[str, ...] = Field(min_length=1)
    """Globs, relative to the course file."""
    statement: str = ""
    """The task as the student was given it. Only an LLM reads it."""
    reference: str | None = None
    """The path of the instructor's solution, relative to the course file. Students' copies don't need it."""
    starter: str | None = None
    """The path of the code that students start from, relative to the course file."""
    prelude: Code = ""
    prompts: StrictBool = True
    """Whether the prompts of `input()` count as output."""
    time_limit: float | None = None
    """Seconds of CPU time for each test."""
    compare: Comparison = Comparison.EXACT
    tolerance: float | None = None
    require: tuple[str, ...] = ()
    forbid: tuple[str, ...] = ()
    hints: dict[str, str] = {}
    """The instructor's own words, by the name of a rule."""
    tests: tuple[CourseTest, ...] = Field(default=(), alias="test")


class Course(Policy):
    version: Annotated[StrictInt, AfterValidator(_known_version)]
    assignments: tuple[Assignment, ...] = Field(default=(), alias="assignment")
