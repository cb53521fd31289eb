"""Converts a question's HTML to plain text that keeps its paragraphs, lists, tables and code."""

import re
from html.parser import HTMLParser

_PARAGRAPHS = frozenset({"p", "pre", "table", "blockquote", "hr", "h1", "h2", "h3", "h4", "h5", "h6"})
_LINES = frozenset({"div", "li", "tr", "dt", "dd", "ul", "ol"})
_WITHOUT_END = frozenset({"br", "hr", "img", "input", "link", "meta", "col", "source", "wbr"})
_NOT_PROSE = frozenset({"script", "style", "template", "textarea"})
_MARKS = {"sup": "^", "sub": "_"}


def as_text(html: str) -> str:
    reader = _Reader()
    reader.feed(html)
    reader.close()
    lines = (line.rstrip() for line in reader.text.replace("\xa0", " ").split("\n"))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip("\n")


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.text = ""
        self._is_preformatted = False
        self._counters: list[int | None] = []
        """For each open list, its last number, or None if it has bullets."""
        self._unseen: list[str] = []
        """The hidden element that is open, and those of its name inside it. It may hold an answer."""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = dict(attrs)
        if self._unseen or _is_unseen(tag, attributes):
            if tag not in _WITHOUT_END and self._unseen[:1] in ([], [tag]):
                self._unseen.append(tag)
            return
        self._break_at(tag)
        if tag == "pre":
            self._is_preformatted = True
        elif tag in ("ul", "ol"):
            self._counters.append(0 if tag == "ol" else None)
        elif tag == "li":
            self.text += "  " * (len(self._counters) - 1) + self._bullet()
        elif tag in ("td", "th") and not self.text.endswith("\n"):
            self.text = self.text.rstrip(" ") + " | "
        elif tag == "br":
            self.text += "\n"
        elif tag == "img":
            self.text += f"[picture: {alt}]" if (alt := attributes.get("alt")) else "[picture]"
        self.text += _MARKS.get(tag, "")

    def handle_endtag(self, tag: str) -> None:
        if self._unseen:
            if tag == self._unseen[-1]:
                self._unseen.pop()
            return
        if tag == "pre":
            self._is_preformatted = False
        elif tag in ("ul", "ol") and self._counters:
            self._counters.pop()
        self._break_at(tag)

    def handle_data(self, data: str) -> None:
        if self._unseen:
            return
        if not self._is_preformatted:
            data = re.sub(r"[ \t\n\f]+", " ", data)
            if self.text[-1:] in ("", " ", "\n"):
                data = data.lstrip(" ")
        self.text += data

    def _bullet(self) -> str:
        if not self._counters or (last := self._counters[-1]) is None:
            return "- "
        self._counters[-1] = last + 1
        return f"{last + 1}. "

    def _break_at(self, tag: str) -> None:
        if tag == "p" and self._counters and self.text.endswith(" "):
            return  # A list item's first paragraph stays beside its bullet.
        if tag in _PARAGRAPHS or (tag in ("ul", "ol") and not self._counters):
            self.text += "\n\n"
        elif tag in _LINES and not self.text.endswith("\n"):
            self.text += "\n"


def _is_unseen(tag: str, attributes: dict[str, str | None]) -> bool:
    style = (attributes.get("style") or "").lower()
    is_styled_away = re.search(r"display\s*:\s*none|visibility\s*:\s*hidden", style)
    return tag in _NOT_PROSE or "hidden" in attributes or bool(is_styled_away)
