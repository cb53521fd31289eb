"""The standard dialogs, as the user answers them."""

from __future__ import annotations

from typing import Any

from .tcl import pairs, text_of
from .user import User
from .widget import Application

_ANSWERS = {
    "abortretryignore": ("ignore", "abort"),
    "okcancel": ("ok", "cancel"),
    "retrycancel": ("cancel",),
    "yesno": ("yes", "no"),
    "yesnocancel": ("yes", "no"),
}
_SAVED_AS = "causeline-trial"


def message_box(tcl: Application, *words: Any) -> str:
    return tcl.user.pick(_ANSWERS.get(pairs(words).get("type", "ok"), ("ok",)), is_used_up=True)


def choose_file(tcl: Application, *words: Any) -> str:
    """Cancel, since what the file should hold can't be guessed."""
    tcl.user.act_blindly(for_good=True)
    return ""


def choose_new_file(tcl: Application, *words: Any) -> str:
    return _SAVED_AS + text_of(pairs(words).get("defaultextension", ""))


def choose_colour(tcl: Application, *words: Any) -> str:
    return "#3366cc"


def ask(user: User, kind: type, title: Any, prompt: Any, **options: Any) -> Any:
    """Answer one of `simpledialog`'s questions, which accepts only a value of its kind and range."""
    answer = user.next_answer() if user.is_guessing else input()
    if answer is None:
        user.leave()
    if kind is str:
        return user.enter(answer)
    try:
        value = kind(answer)
    except ValueError:
        value = kind(1)
    for name, limit in (("minvalue", max), ("maxvalue", min)):
        value = value if options.get(name) is None else kind(limit(value, options[name]))
    user.enter(f"{value:g}")
    return value
