"""One statement, judged on its own, so that no other mistake in the file can blur a trial repair."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from causeline.core.mistake import Fact
from causeline.source.compiler import Rejection, rejection_of
from causeline.stages.syntax.tokens import Kind, Token, tokens_of

_LEAD_IN = {"elif": "if _: _\n", "else": "if _: _\n", "except": "try: _\n", "finally": "try: _\n"}
_FOLLOW_UP = {"try": "\nfinally: _", "@": "\ndef _(): _"}
_NO_TOKEN = Token(Kind.NEWLINE, "", 0)


@dataclass(frozen=True)
class Change:
    start: int
    end: int
    text: str = ""


def swap(token: Token, text: str) -> Change:
    return Change(token.start, token.end, text)


def insert(position: int, text: str) -> Change:
    return Change(position, position, text)


@dataclass(frozen=True)
class Slip:
    """A diagnosis of the text from `start` to `end`. It is confirmed if Python accepts the `changes`."""

    rule: str
    start: int
    end: int
    changes: Sequence[Change]
    variant: str = ""
    facts: Mapping[str, Fact] = field(default_factory=dict)
    is_guess: bool = False
    """The changes confirm the diagnosis, but may not be what the student meant."""
    is_mechanical: bool = False
    """The changes are certain and teach nothing, so the editor may make them."""
    habit: str = ""
    """Slips with the same habit are one mistake, wherever they are in the file."""


@dataclass(frozen=True)
class Fragment:
    """A statement without its indentation. `origins` has each character's offset before any change."""

    text: str
    origins: Sequence[int] = ()
    has_block: bool = False
    known_names: frozenset[str] = frozenset()

    @cached_property
    def tokens(self) -> tuple[Token, ...]:
        return tokens_of(self.text)

    def at(self, index: int) -> Token:
        """The token with this index, or an empty one beyond either end."""
        return self.tokens[index] if 0 <= index < len(self.tokens) else _NO_TOKEN

    @property
    def last(self) -> Token:
        return self.at(len(self.tokens) - 1)

    @property
    def word(self) -> str:
        """The first token, `async` aside."""
        return self.at(1 if self.at(0).text == "async" else 0).text

    @cached_property
    def holders(self) -> tuple[int | None, ...]:
        """For each token, the index of the innermost bracket that is open just before it."""
        holders: list[int | None] = []
        opened: list[int] = []
        for index, token in enumerate(self.tokens):
            holders.append(opened[-1] if opened else None)
            if token.nesting > 0:
                opened.append(index)
            elif token.nesting < 0 and opened:
                opened.pop()
        return tuple(holders)

    def outermost(self) -> Iterator[tuple[int, Token]]:
        """The tokens outside all brackets, with their indexes."""
        return ((index, token) for index, token in enumerate(self.tokens) if self.holders[index] is None)

    def is_in_call(self, index: int) -> bool:
        holder = self.holders[index]
        return holder is not None and self.at(holder).text == "(" and self.at(holder - 1).ends_value

    @cached_property
    def verdict(self) -> Rejection | None:
        """Python's objection to the grammar, once the lines that this statement needs are put around it."""
        opens_block = self.last.text == ":"
        before = _LEAD_IN.get(self.word, "")
        after = ("\n  _" if opens_block else "") + _FOLLOW_UP.get(self.word, "")
        if self.word == "match" and opens_block:
            after = "\n case _: _"
        if self.word == "case" and rejection_of(self.text, grammar_only=True):
            before = "match _:\n "
        verdict = rejection_of(before + self.text.lstrip(" ") + after, grammar_only=True)
        return verdict and replace(verdict, line=max(verdict.line - before.count("\n"), 1))

    @cached_property
    def stop(self) -> int:
        """The index of the token at which Python gave up: past the last one, if it wanted more."""
        line, column = (self.verdict.line, self.verdict.column) if self.verdict else (1, 0)
        offset = sum(len(text) + 1 for text in self.text.split("\n")[: line - 1]) + column
        return next((i for i, token in enumerate(self.tokens) if token.end > offset), len(self.tokens))

    def changed(self, changes: Sequence[Change]) -> "Fragment":
        known = self.origins or range(len(self.text) + 1)
        pieces: list[str] = []
        origins: list[int] = []
        position = 0
        for change in sorted(changes, key=lambda change: (change.start, change.end)):
            pieces += self.text[position : change.start], change.text
            origins += known[position : change.start]
            origins += [known[change.start]] * len(change.text)
            position = change.end
        text = "".join(pieces) + self.text[position:]
        return replace(self, text=text, origins=(*origins, *known[position:]))

    def original(self, start: int, end: int) -> tuple[int, int]:
        """Where a stretch of this text stood before any change."""
        if not self.origins:
            return start, end
        return self.origins[start], self.origins[end - 1] + 1 if end > start else self.origins[start]
