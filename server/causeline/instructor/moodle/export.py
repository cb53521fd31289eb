"""Reads the questions of a Moodle XML export, of an old version or a new one."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from causeline.core import UnavailableError
from causeline.instructor.moodle.answer_box import code_in
from causeline.instructor.moodle.html_text import as_text
from causeline.source.reading.decoding import saved_text

_LARGEST_MEGABYTES = 200
_HOW_TO_EXPORT = "In Moodle, open the question bank, choose Export, and pick Moodle XML format."
_DECLARATION = re.compile(r"\A(\s*)<\?xml[^>]*\?>")
_LEGACY_ENCODING = re.compile(rb"""\s*<\?xml[^>]*encoding\s*=\s*["'](?!(?i:utf))([\w.-]+)""")
_NO_EXERCISES = ("category", "description")
_ARCHIVE_MARKS = (b"PK\3\4", b"\x1f\x8b")


class ExportError(UnavailableError):
    """The export as a whole can't be used."""


@dataclass(frozen=True, kw_only=True)
class Case:
    code: str
    stdin: str
    expected: str
    extra: str
    is_visible: bool
    is_for_precheck: bool
    """Its type is "Precheck only", which matters only where the question's precheck is "Selected"."""


@dataclass(frozen=True)
class SupportFile:
    name: str
    base64: str


@dataclass(frozen=True, kw_only=True)
class Question:
    """A Moodle question. `fields` are its non-blank settings by current name, such as `coderunnertype`."""

    name: str
    kind: str
    statement: str
    has_media: bool
    fields: Mapping[str, str]
    cases: tuple[Case, ...]
    files: tuple[SupportFile, ...]

    def setting(self, name: str) -> str:
        return self.fields.get(name, "").strip()

    @property
    def is_prototype(self) -> bool:
        """Whether this question is no exercise, but defines a type for other questions."""
        return self.setting("prototypetype") not in ("", "0")


def read_questions(path: Path) -> list[Question]:
    text = _decoded(_content(path), path)
    try:
        # The declaration names an encoding that no longer applies, and may follow stray blank lines.
        quiz = fromstring(_DECLARATION.sub(r"\1", text))
    except DefusedXmlException as error:
        raise ExportError(
            f"{path} declares XML entities, which Moodle never writes and which are unsafe to read."
        ) from error
    except ParseError as error:
        raise ExportError(f"{path} is not whole, valid XML: {error}. {_HOW_TO_EXPORT}") from error
    if quiz.tag != "quiz":
        raise ExportError(f"{path} is not a Moodle XML export, as it has no <quiz>. {_HOW_TO_EXPORT}")
    exercises = (each for each in quiz.iterfind("question") if each.get("type") not in _NO_EXERCISES)
    return [_question(element, number) for number, element in enumerate(exercises, 1)]


def _content(path: Path) -> bytes:
    limit = _LARGEST_MEGABYTES << 20
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise ExportError(f"{path} can't be read: {error.strerror}.") from error
    if len(content) > limit:
        raise ExportError(f"{path} is larger than {_LARGEST_MEGABYTES} MB. Export one category at a time.")
    if content.startswith(_ARCHIVE_MARKS):
        raise ExportError(f"{path} is an archive or a course backup, not XML. {_HOW_TO_EXPORT}")
    return content


def _decoded(content: bytes, path: Path) -> str:
    """Return the export's text. The XML parser would refuse GBK, and a declaration that is out of date."""
    with suppress(UnicodeError):
        return saved_text(content)
    # An editor that saves the file anew leaves the declaration as it was, so that is believed last.
    if declared := _LEGACY_ENCODING.match(content):
        name = declared[1].decode().lower()
        with suppress(UnicodeError, LookupError):
            return content.decode("gb18030" if name in ("gb2312", "gbk") else name)
    raise ExportError(
        f"{path} is neither UTF-8 nor in an encoding that its first line names. "
        "Save it as UTF-8, or export it again."
    )


def _question(element: Element, number: int) -> Question:
    # Old exports write `coderunner_type` for `coderunnertype`, and so on.
    fields = {child.tag.replace("_", ""): text for child in element if (text := _text(child)).strip()}
    fields |= {name: code_in(fields[name]) for name in ("answer", "answerpreload") if name in fields}
    statement = fields.get("questiontext", "")
    is_html = all(
        each.get("format") not in ("plain_text", "markdown") for each in element.iter("questiontext")
    )
    return Question(
        name=" ".join(fields.get("name", f"Question {number}").split()),
        kind=element.get("type", "unknown"),
        statement=as_text(statement) if is_html else statement.strip(),
        has_media="@@PLUGINFILE@@" in statement or "<img" in statement.lower(),
        fields=fields,
        cases=tuple(map(_case, element.iterfind("testcases/testcase"))),
        files=tuple(
            SupportFile(file.get("name", ""), file.text or "") for file in element.iterfind("testcases/file")
        ),
    )


def _case(element: Element) -> Case:
    parts = {child.tag: _text(child) for child in element}
    display = parts.get("display", "").strip() or ("HIDE" if element.get("hidden") == "1" else "SHOW")
    return Case(
        code=parts.get("testcode", ""),
        stdin=parts.get("stdin", ""),
        expected=parts.get("output", parts.get("expected", "")),
        extra=parts.get("extra", ""),
        # An example is printed under the question, whatever its `display` says.
        is_visible=display == "SHOW" or element.get("useasexample") == "1",
        is_for_precheck=element.get("testtype") == "1",
    )


def _text(element: Element) -> str:
    inner = element.find("text")
    text = (element if inner is None else inner).text or ""
    return text.replace("\r\n", "\n").replace("\r", "\n")
