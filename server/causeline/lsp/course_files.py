"""Squiggles in course files: in the editor's text while one is open, and otherwise in the saved one."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from lsprotocol import types

from causeline import Document
from causeline.config.course import Course, find_course_file
from causeline.config.course.checking import CourseMistake, check_content, check_text
from causeline.core import printable
from causeline.lsp.folders import is_course_file, path_of, uri_key
from causeline.lsp.positions import Positions
from causeline.source.reading.decoding import saved_text


@dataclass(frozen=True)
class _Open:
    uri: str
    version: int
    text: str


class CourseFiles:
    def __init__(
        self, publish: Callable[[types.PublishDiagnosticsParams], None], encoding: Callable[[], str]
    ) -> None:
        self._publish, self._encoding = publish, encoding
        self._open: dict[str, _Open] = {}
        self._marked: set[str] = set()

    def text(self, uri: str) -> str | None:
        """Return the text of an open course file, or None for any other uri."""
        file = self._open.get(uri_key(uri))
        return file.text if file else None

    def update(self, uri: str, version: int, text: str) -> None:
        old = self._open.get(uri_key(uri))
        file = self._open[uri_key(uri)] = _Open(old.uri if old else uri, version, text)
        self._show(file.uri, version, text, check_text(text))

    def close(self, uri: str) -> None:
        if file := self._open.pop(uri_key(uri), None):
            self.follow_disk(file.uri)

    def follow_disk(self, uri: str) -> None:
        """Check a saved course file again. An open one, or any other file, is ignored."""
        path = path_of(uri)
        if not path or not is_course_file(path) or uri_key(uri) in self._open:
            return
        content = b""
        checked: Course | list[CourseMistake] = []
        with suppress(OSError):
            content = path.read_bytes()
            checked = check_content(content)
        if uri_key(uri) in self._marked or (checked and isinstance(checked, list)):
            self._show(uri, None, saved_text(content, errors="replace"), checked)

    def follow_course_of(self, program: Path | None) -> None:
        if program and (course_file := find_course_file(program)):
            self.follow_disk(course_file.as_uri())

    def _show(self, uri: str, version: int | None, text: str, checked: Course | list[CourseMistake]) -> None:
        positions = Positions(Document(text), self._encoding())
        marks = [
            types.Diagnostic(
                positions.range(mistake.place),
                printable(f"{mistake.text[0].upper()}{mistake.text[1:]}."),
                types.DiagnosticSeverity.Error,
                source="causeline",
            )
            for mistake in (checked if isinstance(checked, list) else ())
        ]
        (self._marked.add if marks else self._marked.discard)(uri_key(uri))
        self._publish(types.PublishDiagnosticsParams(uri=uri, version=version, diagnostics=marks))
