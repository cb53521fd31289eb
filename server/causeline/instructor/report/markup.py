"""Builds HTML in such a way that any plain string is text."""

from collections.abc import Iterable
from html import escape

from causeline.core import printable


class Html(str):
    """Markup that Causeline built, and that needs no escaping."""


Content = str | int | None | Iterable["Content"]


def tag(name: str, /, *content: Content, **attributes: str | int | None) -> Html:
    """Build an element. `name` may carry classes, as in "p.note". In an attribute's name, `_` is `-`."""
    name, *classes = name.split(".")
    written = "".join(
        f' {key.replace("_", "-")}="{escape(printable(str(value)))}"'
        for key, value in {"class": " ".join(classes) or None, **attributes}.items()
        if value is not None
    )
    if name in ("meta", "input", "link"):
        return Html(f"<{name}{written}>")
    return Html(f"<{name}{written}>{joined(content)}</{name}>")


def joined(content: Content) -> Html:
    if content is None or isinstance(content, Html):
        return content or Html()
    if isinstance(content, str | int):
        return Html(escape(printable(str(content)), quote=False))
    return Html("".join(map(joined, content)))
