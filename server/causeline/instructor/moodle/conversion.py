"""Converts one CodeRunner question to an assignment and its files, or says why it can't."""

import base64
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from pydantic import TypeAdapter, ValidationError

from causeline.config.course import Assignment, Comparison, CourseTest
from causeline.config.course.schema import Seconds
from causeline.instructor.moodle.answer_box import is_form
from causeline.instructor.moodle.cases import UnconvertibleError, complaint, ending_its_line, readings_of
from causeline.instructor.moodle.export import Case, Question
from causeline.instructor.moodle.names import SOLUTIONS, fault_in, folded, short_name
from causeline.instructor.moodle.templates import BUILT_IN, Template, has_twig, read_template
from causeline.instructor.pack.secrecy import holds_solution

_COMPARISONS = {
    "EqualityGrader": None,
    "NearEqualityGrader": Comparison.LOOSE,
    "RegexGrader": Comparison.REGEX,
}
_INHERITED = ("language", "grader", "cputimelimitsecs", "uiplugin")
_CODE_BOXES = ("", "ace", "none", "scratchpad")
_PRECHECK_SELECTED = "3"
_OTHER_LANGUAGE = re.compile(r"(c|cpp|java|nodejs|octave|matlab|pascal|php|sql|python2|multilanguage)(_|$)")


@dataclass(frozen=True, kw_only=True)
class Choices:
    """What the instructor lets into the folder, beyond what students see in Moodle."""

    answers: bool = False
    hidden_tests: bool = False
    templates: bool = False
    python3_types: Collection[str] = ()
    """A site's own types, which the instructor says work like `python3`."""
    echoing_types: Collection[str] = ()
    """Likewise for `python3_w_input`."""


@dataclass(frozen=True, kw_only=True)
class Converted:
    """A converted question, with `files` relative to the course file. `answer` is set even if unwritten."""

    short_name: str
    assignment: Assignment
    files: Mapping[str, bytes]
    data: tuple[str, ...]
    """The support files that students may have."""
    answer: str
    hidden_left_out: int
    notes: tuple[str, ...]
    readings: tuple[tuple[CourseTest, ...], ...]
    """For each of the assignment's tests, what else Moodle's may mean."""


def convert(
    question: Question, prototypes: Mapping[str, Question], choices: Choices, taken: Collection[str]
) -> Converted:
    """Convert a question, or raise UnconvertibleError. `taken` are the earlier questions' short names."""
    if question.kind != "coderunner":
        raise UnconvertibleError(f"it is a {question.kind} question, not a CodeRunner one")
    prototype = prototypes.get(question.setting("coderunnertype"))
    if prototype:
        question = _inheriting(question, prototype)
    _refuse_other_kinds(question)
    template, comparison = _template(question, prototype, choices), _comparison(question)
    notes: list[str] = []
    marked = _marked_cases(question, notes)
    cases = {number: case for number, case in marked.items() if case.is_visible or choices.hidden_tests}
    readings = list(readings_of(marked, cases, template, comparison, notes))
    tests = tuple(first for first, *_ in readings)
    support, public = _support_files(question, list(cases.values()), template, choices, notes)
    name = short_name(question.name, {*taken, *(folded(each).removesuffix(".py") for each in support)})
    program, reference = f"{name}/{name}.py", f"{SOLUTIONS}/{name}.py"
    files = {f"{name}/{file_name}": content for file_name, content in support.items()}
    files[program] = _as_file(question.fields.get("answerpreload", ""))
    if answer := question.fields.get("answer", ""):
        files |= {reference: _as_file(answer)} if choices.answers else {}
    if question.has_media:
        notes.append("The pictures and attachments of its statement are left out.")
    if not tests:
        notes.append("It has no tests here, so programs are only tried on guessed input.")
    try:
        assignment = Assignment(
            name=question.name,
            files=(program,),
            statement=question.statement,
            reference=reference if reference in files else None,
            starter=program,
            prelude=template.prelude,
            time_limit=_time_limit(question, notes),
            compare=comparison,
            test=tests,
        )
    except ValidationError as error:
        raise UnconvertibleError(complaint(error)) from error
    return Converted(
        short_name=name,
        assignment=assignment,
        files=files,
        data=tuple(f"{name}/{file_name}" for file_name in public),
        answer=answer,
        hidden_left_out=len(marked) - len(cases),
        notes=tuple(notes),
        readings=tuple(tuple(others) for _, *others in readings),
    )


def _marked_cases(question: Question, notes: list[str]) -> dict[int, Case]:
    """Return, by their numbers, the tests that Moodle's Check button runs."""
    is_selected = question.setting("precheck") == _PRECHECK_SELECTED
    cases = dict(enumerate(question.cases, 1))
    unmarked = [number for number, case in cases.items() if is_selected and case.is_for_precheck]
    notes += (f"Moodle's test {number} is left out: it is only for the precheck." for number in unmarked)
    return {number: case for number, case in cases.items() if number not in unmarked}


def _inheriting(question: Question, prototype: Question) -> Question:
    fields = {name: text for name, text in prototype.fields.items() if name in _INHERITED}
    own_names = {file.name for file in question.files}
    files = (*(file for file in prototype.files if file.name not in own_names), *question.files)
    return replace(question, fields={**fields, **question.fields}, files=files)


def _refuse_other_kinds(question: Question) -> None:
    kind, language = question.setting("coderunnertype"), question.setting("language")
    if _OTHER_LANGUAGE.match(kind.lower()):
        raise UnconvertibleError(f"its type is {kind}, and Causeline checks only Python 3")
    if language.lower() not in ("", "python3"):
        raise UnconvertibleError(f"its language is {language}, and Causeline checks only Python 3")
    if (plugin := question.setting("uiplugin")).lower() not in _CODE_BOXES:
        raise UnconvertibleError(f"students answer it in a form ({plugin}), not with a whole program")
    if is_form(question.setting("answer")) or is_form(question.setting("answerpreload")):
        raise UnconvertibleError("students answer it in a form, not with a whole program")
    if question.setting("attachmentsrequired") not in ("", "0"):
        raise UnconvertibleError("students must attach files of their own to it")
    texts = [question.statement, question.setting("answerpreload")]
    texts += (text for case in question.cases for text in (case.code, case.stdin, case.expected, case.extra))
    if question.setting("twigall") == "1" and any(map(has_twig, texts)):
        raise UnconvertibleError("Moodle fills in its text or tests with Twig, often anew for each student")


def _template(question: Question, prototype: Question | None, choices: Choices) -> Template:
    kind, own = question.setting("coderunnertype"), _template_text(question)
    if kind in choices.echoing_types and not own:
        return BUILT_IN["python3_w_input"]
    if kind in choices.python3_types and not own:
        return BUILT_IN.get(kind, BUILT_IN["python3"])
    if not (text := own or (prototype and _template_text(prototype))):
        if kind not in BUILT_IN:
            raise UnconvertibleError(f"its type {kind or '(blank)'} is not defined in the export")
        return BUILT_IN[kind]
    whose = "its own template" if own else f"the template of its type {kind}"
    if not (template := read_template(text)):
        raise UnconvertibleError(f"{whose} does more than run the program and then the test")
    if template.has_private_code and not choices.templates:
        raise UnconvertibleError(f"{whose} runs code that students can't see in Moodle")
    return template


def _template_text(question: Question) -> str:
    """Return the question's own template. CodeRunner had two before 3.1, and at first `custom_template`."""
    older = "combinatortemplate" if question.setting("enablecombinator") == "1" else "pertesttemplate"
    return question.setting("template") or question.setting(older) or question.setting("customtemplate")


def _comparison(question: Question) -> Comparison | None:
    grader = question.setting("grader") or "EqualityGrader"
    if grader not in _COMPARISONS:
        raise UnconvertibleError(f"code of its own marks it ({grader}), not a comparison of output")
    return _COMPARISONS[grader]


def _support_files(
    question: Question, kept: Sequence[Case], template: Template, choices: Choices, notes: list[str]
) -> tuple[dict[str, bytes], list[str]]:
    """Return the support files to write, and the names of those among them that students may have."""
    files, answer = _decoded(question), question.setting("answer")
    shown = [question.statement, question.setting("answerpreload"), template.before, template.after]
    visible = [_given(case) for case in question.cases if case.is_visible]
    hidden = _reached([_given(case) for case in question.cases if not case.is_visible], files)
    hidden -= _reached([*shown, answer, *visible], files)
    answers = {name for name, content in files.items() if holds_solution(_as_text(content), answer)}
    if not choices.answers and (needed := answers & _reached([*shown, *map(_given, kept)], files)):
        raise UnconvertibleError(f"its support file '{min(needed)}' holds the model answer")
    for name in list(files):
        if name in hidden and not choices.hidden_tests:
            notes.append(f"The support file {name} is left out: only hidden tests use it.")
            del files[name]
        elif name in answers and not choices.answers:
            notes.append(f"The support file {name} is left out: it holds the model answer.")
            del files[name]
    if files:
        notes.append(f"Students can read its support files: {', '.join(files)}.")
    return files, [name for name in files if name not in hidden | answers]


def _decoded(question: Question) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    for file in question.files:
        subject = f"its support file '{file.name}'"
        if fault := fault_in(file.name):
            raise UnconvertibleError(f"{subject} {fault}")
        if folded(file.name) in map(folded, files):
            raise UnconvertibleError(f"{subject} and another would be one file on Windows or macOS")
        try:
            files[file.name] = base64.b64decode("".join(file.base64.split()), validate=True)
        except ValueError as error:
            raise UnconvertibleError(f"{subject} is damaged") from error
    return files


def _reached(texts: Sequence[str], files: Mapping[str, bytes]) -> set[str]:
    """Return the files that the texts name, and those that the modules among them name in turn."""
    waiting, found = list(texts), set[str]()
    for text in waiting:  # which grows by each module found
        new = {name for name in files if name not in found and _mentions(text, name)}
        found |= new
        waiting += (_as_text(files[name]) for name in new if name.endswith(".py"))
    return found


def _as_text(content: bytes) -> str:
    return content.decode(errors="replace")


def _given(case: Case) -> str:
    return f"{case.code}\n{case.stdin}\n{case.extra}"


def _mentions(text: str, file_name: str) -> bool:
    """Whether the text names the file. A module is named without its `.py`."""
    name = re.escape(file_name.removesuffix(".py"))
    return bool(re.search(rf"(?<!\w){name}(?!\w)", text, re.ASCII))


def _time_limit(question: Question, notes: list[str]) -> float | None:
    if not (text := question.setting("cputimelimitsecs")):
        return None
    try:
        seconds: float = TypeAdapter(Seconds).validate_python(float(text))
    except ValueError:
        notes.append(f"A course file can't set its time limit of '{text}' seconds, so the usual one holds.")
        return None
    return seconds


def _as_file(code: str) -> bytes:
    return ending_its_line(code).encode()
