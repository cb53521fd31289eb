"""Where each key stands in a TOML text, which tomllib doesn't tell. The text may be half typed."""

import re
import tomllib
from contextlib import suppress
from dataclasses import dataclass, field

from causeline.config.course.complaints import KeyPath

_TOKEN = re.compile(
    r'''"""(?:\\.|[^\\])*?(?:"{3,5}|\\?\Z)|"(?:\\[^\n]|[^"\\\n])*"?'''
    r"""|'''.*?(?:'{3,5}|\Z)|'[^'\n]*'?"""
    r"""|#[^\n]*|[\[\]{}=,.\n]|[^\s\[\]{}=,.#"']+""",
    re.DOTALL,
)


@dataclass
class _Bracket:
    path: KeyPath
    index: int | None
    """The index of the present item, or None in an inline table."""


@dataclass
class Outline:
    """The keys' `places`, as offsets in a text. The other fields say what was being read when it ended."""

    places: dict[KeyPath, tuple[int, int]] = field(default_factory=dict)
    table: KeyPath = ()
    keys: list[re.Match[str]] = field(default_factory=list)
    heading_brackets: int = 0
    _target: KeyPath | None = None
    _open: list[_Bracket] = field(default_factory=list)
    _counts: dict[KeyPath, int] = field(default_factory=dict)

    @classmethod
    def of(cls, text: str) -> "Outline":
        """Return the outline of a text whose lines end in line feeds."""
        outline = cls()
        for token in _TOKEN.finditer(text):
            outline._read(token)
        return outline

    def nearest(self, path: KeyPath) -> tuple[int, int] | None:
        """Return the place of a key or, for a missing key, that of its table."""
        known = (path[:length] for length in range(len(path), 0, -1) if path[:length] in self.places)
        return self.places.get(next(known, ()))

    @property
    def value_path(self) -> KeyPath | None:
        """The path of the value that is being read, or None where a key is due."""
        if self._target is None and self._open and (index := self._open[-1].index) is not None:
            return (*self._open[-1].path, index)
        return self._target

    @property
    def key_path(self) -> KeyPath:
        """The path of the key that is being read, as far as it goes."""
        base = self._open[-1].path if self._open else () if self.heading_brackets else self.table
        return (*base, *map(_unquoted, self.keys))

    def _read(self, token: re.Match[str]) -> None:
        sign = token[0][0]
        if sign == "\n" and not self._open:
            self.keys, self.heading_brackets, self._target = [], 0, None
        elif sign in "]}" and self._open:
            self._open.pop()
            self.keys, self._target = [], None
        elif sign == "," and self._open:
            self._target, index = None, self._open[-1].index
            self._open[-1].index = None if index is None else index + 1
        elif sign in "#\n":
            pass
        elif (path := self.value_path) is not None:
            self._read_value(token, path)
        elif sign == "[":
            self.heading_brackets += 1
        elif sign == "]" and self.keys:
            self._enter_table()
        elif sign == "=" and self.keys:
            path = self._target = self.key_path
            for hidden, key in enumerate(reversed(self.keys)):
                self.places.setdefault(path[: len(path) - hidden], key.span())
            self.keys = []
        elif sign not in "]{}=,.":
            self.keys.append(token)

    def _read_value(self, token: re.Match[str], path: KeyPath) -> None:
        start, end = self.places.setdefault(path, token.span())
        if token[0] in ("[", "{"):
            self._open.append(_Bracket(path, 0 if token[0] == "[" else None))
            self._target = None
        elif "\n" not in token[0]:
            self.places[path] = start, max(end, token.end())

    def _enter_table(self) -> None:
        path: KeyPath = ()
        place = self.keys[0].start(), self.keys[-1].end()
        for key in self.keys:
            path = (*path, _unquoted(key))
            self.places.setdefault(path, place)
            if key is self.keys[-1] and self.heading_brackets > 1:
                self._counts[path] = self._counts.get(path, 0) + 1
            if path in self._counts:
                path = (*path, self._counts[path] - 1)
                self.places.setdefault(path, place)
        self.table, self.keys = path, []


def _unquoted(key: re.Match[str]) -> str:
    if key[0][0] in "\"'":
        with suppress(tomllib.TOMLDecodeError):
            return next(iter(tomllib.loads(f"{key[0]} = 0")))
    return key[0]
