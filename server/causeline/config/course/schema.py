"""What a course file may hold. Each complaint says how to mend what it finds."""

import ast
import keyword
import posixpath
import warnings
from collections.abc import Mapping
from pathlib import PureWindowsPath
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    SerializerFunctionWrapHandler,
    StrictBool,
    StrictInt,
    ValidationInfo,
    field_validator,
    model_serializer,
    model_validator,
)

from causeline.config.course.comparison import DEFAULT_TOLERANCE, Comparison, check_pattern
from causeline.config.course.complaints import KeyedError
from causeline.config.course.constructs import known_construct
from causeline.config.course.generating import Generating
from causeline.config.course.policy import SharedKeys, known_rule, known_version

FORMAT_VERSION = 1
INHERITED_KEYS = ("compare", "tolerance", "time_limit", "imported")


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


def _exception_name(name: str) -> str:
    if not name.isidentifier() or keyword.iskeyword(name):
        raise ValueError('must be the bare name of an exception, such as "ValueError"')
    return name


def _inner_path(name: str) -> str:
    if not name.strip() or not name.isprintable():
        raise ValueError("must be a path on one line, with / between its folders")
    if PureWindowsPath(name).anchor:
        raise ValueError(
            "is a full path, which students' computers lack; start it at the course file's folder"
        )
    if _steps(name)[0] == "..":
        raise ValueError("leads out of the course file's folder; move the tests into it")
    return name


def _test_file(name: str) -> str:
    if any(sign in name for sign in "*?"):
        raise ValueError("must name one file, without wildcards; give each file a test of its own")
    if not name.endswith(".py"):
        raise ValueError("must name a .py file of tests; for pairs of input and output, use `folder`")
    if hidden := next((step for step in _steps(name) if step.startswith(".")), None):
        raise ValueError(f"has the hidden name {hidden}, which no program may read; take out its first dot")
    return name


def _steps(name: str) -> list[str]:
    return posixpath.normpath(name.replace("\\", "/")).split("/")


def inherited(shared: Mapping[str, Any], test: Mapping[str, Any]) -> dict[str, Any]:
    """Return those of an assignment's values that a test has a use for, and doesn't state itself."""
    unused = {"compare", "tolerance"} if test.get("file") is not None else set()
    if "import" in test or (test.get("call") is None and test.get("code") is None):
        unused.add("imported")
    return {key: shared[key] for key in INHERITED_KEYS if shared.get(key) is not None and key not in unused}


Version = Annotated[StrictInt, AfterValidator(lambda given: known_version(given, FORMAT_VERSION))]
Code = Annotated[str, _python("exec", "Python code")]
Call = Annotated[str, _python("eval", 'one Python expression, such as "mean([1, 2])"')]
Returned = Annotated[str, _python("literal", """a Python literal, such as "1.5", or "'yes'" for text""")]
ExceptionName = Annotated[str, AfterValidator(_exception_name)]
InnerPath = Annotated[str, AfterValidator(_inner_path)]
TestFile = Annotated[InnerPath, AfterValidator(_test_file)]
Construct = Annotated[str, AfterValidator(known_construct)]
RuleName = Annotated[str, AfterValidator(known_rule)]
Tolerance = Annotated[float, Field(strict=True, ge=0, allow_inf_nan=False)]
Seconds = Annotated[float, Field(strict=True, ge=0.1, le=120)]


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", populate_by_name=True)

    def __setstate__(self, state: dict[Any, Any]) -> None:
        """An earlier release's pickle lacks the keys that were added since."""
        optional = {
            name: each.default for name, each in type(self).model_fields.items() if not each.is_required()
        }
        super().__setstate__({**state, "__dict__": optional | state["__dict__"]})


class CourseTest(_Table):
    """The program gets `stdin`; then `call` is evaluated, or `code` is run. Or else a `file` or `folder`."""

    name: str = ""
    """What the test is called in messages and reports. By default its number, or its file or folder."""
    stdin: str = ""
    """What is typed."""
    arguments: tuple[str, ...] = Field(default=(), examples=[["--count", "3"]])
    """The words on the program's command line, which it finds in `sys.argv` after its own name."""
    stdout: str | None = None
    """What must be printed. White space at line ends and blank lines at the end never count."""
    call: Call | None = None
    """An expression that is evaluated after the program, such as "mean([1, 2])"."""
    returns: Returned | None = None
    """A Python literal, in quotes, that `call` must equal. Text needs its own quotes too: "'yes'"."""
    code: Code | None = None
    """Statements that run after the program. Without `stdout`, the test passes if they raise nothing."""
    raises: ExceptionName | None = None
    """The exception, such as "ValueError", that the `call`, the `code` or else the program must raise."""
    file: TestFile | None = Field(default=None, examples=["tests/test_average.py"])
    """A file of unittest or pytest tests, relative to the course file. Each counts as a test of its own."""
    folder: InnerPath | None = Field(default=None, examples=["data/sample"])
    """A folder of tests, relative to the course file: each is an input `N.in`, with `N.ans` or `N.out`."""
    imported: StrictBool | None = Field(default=None, alias="import")
    """Whether the program is imported, not run, before the `call` or `code`. By default as the assignment
    says.
    """
    compare: Comparison | None = None
    """How the output is compared: exact, loose, numbers or regex. By default as the assignment says."""
    tolerance: Tolerance | None = None
    """How far a number may be off. By default as the assignment says."""
    time_limit: Seconds | None = None
    """Seconds of CPU time, for each test of a `file` or `folder`. By default as the assignment says."""
    hint: str = ""
    """Your own words for a student who fails this test."""
    hidden: StrictBool = False
    """Whether `causeline course build` keeps it out of the students' pack. It still counts in your copy."""

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        return self._check_form()

    def _check_form(self) -> Self:
        if self.imported and self.call is None and self.code is None:
            raise KeyedError("import", "only applies to a test with a `call` or `code`; take it out")
        if self.is_on_disk:
            return self._stands_alone()
        if self.raises is not None and self.returns is not None:
            raise ValueError("has both `returns` and `raises`; keep one, or make two tests")
        if self.call is not None and self.code is not None:
            raise ValueError("has both `call` and `code`; keep one, or make two tests")
        if self.returns is not None and self.call is None:
            raise ValueError("has `returns` but no `call`; add the call that should return it")
        if self.stdout is None and self.returns is None and self.code is None and self.raises is None:
            typed = "`stdout`, `raises`, `code`, a `call` that `returns`, or name a `file` or `folder`"
            keys = typed if self.call is None else "`returns`, `raises` or `stdout`"
            raise ValueError(f"expects nothing; add {keys}")
        if self.compare is Comparison.REGEX and self.stdout is not None:
            try:
                check_pattern(self.stdout)
            except ValueError as error:
                raise KeyedError("stdout", str(error)) from error
        return self

    def _stands_alone(self) -> Self:
        source = "folder" if self.file is None else "file"
        others = ["stdin", "stdout", "call", "returns", "code", "raises"]
        others += ["folder", "arguments"] if source == "file" else []
        if clash := next((key for key in others if getattr(self, key) not in (None, "", ())), None):
            raise ValueError(f"has both `{source}` and `{clash}`; keep one, or make two tests")
        for key in ("compare", "tolerance") if source == "file" else ():
            if getattr(self, key) is not None:
                raise KeyedError(
                    key, "doesn't apply to a `file`, whose tests do their own comparing; take it out"
                )
        return self

    @property
    def is_on_disk(self) -> bool:
        """Whether it stands for the tests in a `file` or `folder`."""
        return self.file is not None or self.folder is not None

    @property
    def comparison(self) -> Comparison:
        return self.compare or (Comparison.EXACT if self.tolerance is None else Comparison.NUMBERS)

    @property
    def margin(self) -> float:
        """How far a number may be from the expected one."""
        if self.tolerance is None:
            return DEFAULT_TOLERANCE if self.compare is Comparison.NUMBERS else 0
        return self.tolerance


class Assignment(_Table):
    name: str = Field(examples=["Average"])
    """What students see beside the count of tests passed."""
    files: tuple[str, ...] = Field(min_length=1, examples=[["average*.py"]])
    """The students' files: globs, relative to the course file."""
    statement: str = ""
    """The task as the student was given it. The editor shows it, and an LLM reads it."""
    reference: str | None = None
    """The path of the instructor's solution, relative to the course file. Students' copies don't need it."""
    starter: str | None = None
    """The path of the code that students start from, relative to the course file."""
    starter_digest: str | None = None
    """`causeline course build` writes this for the students' copy, to tell that a starter is untouched."""
    prelude: Code = ""
    """Code that runs before the student's. The names that it defines are not reported as undefined."""
    imported: StrictBool | None = Field(default=None, alias="import")
    """Whether a test with a `call` or `code` imports the program, and so skips its `if __name__ ==
    "__main__":` part, instead of running it.
    """
    prompts: StrictBool = True
    """Whether the prompts of `input()` count as output."""
    time_limit: Seconds | None = None
    """Seconds of CPU time for each test. The default is 2, or 20 for a program that uses a library."""
    compare: Comparison | None = None
    """How output is compared: exact (the default), loose (ignoring case and extra spacing), numbers (within
    `tolerance`) or regex (`stdout` is a pattern to search for).
    """
    tolerance: Tolerance | None = None
    """How far a printed number or a returned float may be off. Without `compare`, it means "numbers"."""
    require: tuple[Construct, ...] = Field(default=(), examples=[["recursion"]])
    """Constructs, such as "recursion", and names, such as "math.sqrt", that the program must use."""
    forbid: tuple[Construct, ...] = Field(default=(), examples=[["sorted", ".sort"]])
    """Constructs, such as "while", and names, such as "sorted" or ".sort", that the program must not use."""
    hints: dict[RuleName, str] = {}
    """Your own words for a student, by the name of a rule."""
    generate: Generating = Generating()
    """Limits for the tests that `causeline course build` generates."""
    tests: tuple[CourseTest, ...] = Field(default=(), alias="test")
    """One run of the student's program and what must come of it, or a file or folder of such tests."""

    @field_validator("forbid")
    @classmethod
    def _can_be_met(cls, forbid: tuple[str, ...], info: ValidationInfo) -> tuple[str, ...]:
        barred = {*forbid, *(("for", "while") if "loop" in forbid else ())}
        barred |= {"loop"} if {"for", "while"} <= barred else set()
        if clash := next((entry for entry in info.data.get("require", ()) if entry in barred), None):
            raise ValueError(f"rules out `{clash}`, which `require` asks for; keep one of the two")
        return forbid

    @field_validator("tests", mode="before")
    @classmethod
    def _inherit(cls, tests: object, info: ValidationInfo) -> object:
        """Fill in what each test leaves to its assignment, so that it can be run and judged on its own."""
        shared = {key: info.data[key] for key in INHERITED_KEYS if info.data.get(key) is not None}
        if not shared or not isinstance(tests, list | tuple):
            return tests
        tables = (
            each.model_dump(exclude_defaults=True) if isinstance(each, CourseTest) else each for each in tests
        )
        return [inherited(shared, table) | table if isinstance(table, dict) else table for table in tables]

    @model_serializer(mode="wrap")
    def _without_inherited(self, dump: SerializerFunctionWrapHandler) -> Any:
        """Leave out what the tests inherited, so that a course that is written out again says it once."""
        table = dump(self)
        for test in table.get("test") or table.get("tests") or ():
            for key in (*INHERITED_KEYS, "import"):
                if key in test and test[key] == table.get(key):
                    del test[key]
        return table


class Course(SharedKeys):
    version: Version = Field(examples=[FORMAT_VERSION])
    """The version of this format."""
    data: tuple[str, ...] = Field(default=(), examples=[["tables/*.csv"]])
    """Files that students' programs may read, beyond those that an assignment names: globs or folders."""
    hints: dict[RuleName, str] = Field(default={})
    """Your own words for a student, by the name of a rule. An assignment's hint for the same rule wins."""
    assignments: tuple[Assignment, ...] = Field(default=(), alias="assignment")
    """A task. A file is tested as the first assignment that lists it."""

    @field_validator("llm_url")
    @classmethod
    def _has_model(cls, url: str | None, info: ValidationInfo) -> str | None:
        if url and info.data.get("llm_model", "mistaken") is None:
            raise ValueError('needs `llm_model` too; add a line such as llm_model = "tutor"')
        return url
