"""Takes the commands that tkinter would send to Tcl, for one root window and all that is in it."""

from __future__ import annotations

from functools import partial
from typing import Any, Callable

from . import dialogs, layout, looks
from .buttons import Button, Menu, Scale, Toggle
from .canvas import Canvas
from .fields import Entry, Picker, Text
from .lists import Listbox, Treeview
from .tcl import NotImitatedError, TclError, integer, text_of
from .user import User
from .widget import Application, Panes, Widget, Window

VERSION = "8.6"
_WIDGETS: dict[str, type[Widget]] = {
    **dict.fromkeys(("frame", "label", "labelframe", "message", "scrollbar"), Widget),
    **dict.fromkeys(("progressbar", "separator", "sizegrip"), Widget),
    **dict.fromkeys(("button", "menubutton"), Button),
    **dict.fromkeys(("checkbutton", "radiobutton"), Toggle),
    **dict.fromkeys(("combobox", "spinbox"), Picker),
    **dict.fromkeys(("notebook", "panedwindow"), Panes),
    "canvas": Canvas,
    "entry": Entry,
    "listbox": Listbox,
    "menu": Menu,
    "scale": Scale,
    "text": Text,
    "toplevel": Window,
    "treeview": Treeview,
}
_COMMANDS: dict[str, Callable[..., Any]] = {
    **{name: partial(layout.manage, name) for name in ("pack", "grid", "place")},
    **dict.fromkeys(("tk_getOpenFile", "tk_chooseDirectory"), dialogs.choose_file),
    "tk_getSaveFile": dialogs.choose_new_file,
    "tk_chooseColor": dialogs.choose_colour,
    "tk_messageBox": dialogs.message_box,
    "wm": layout.window_manager,
    "winfo": layout.window_info,
    "raise": partial(layout.restack, True),
    "lower": partial(layout.restack, False),
    "font": looks.font,
    "ttk::style": looks.style,
}
_IGNORED = ("bell", "option", "tk_setPalette", "tk_popup", "ttk::setTheme", "ttk::notebook::enableTraversal")


class Interpreter(Application):
    """Stands in for Tcl's interpreter. A method `do_x` is the Tcl command `x`."""

    def __init__(self, user: User) -> None:
        super().__init__(user)
        self.widgets["."] = Window(self, ".", "toplevel")
        self.variables.update(tk_version=VERSION, tcl_version=VERSION)
        self._focus = "."
        self._clipboard = ""

    def call(self, command: Any, *words: Any) -> Any:
        name = str(command)
        if name in self.widgets:
            return self.widgets[name].call(*words)
        if name.startswith("."):
            raise TclError(f'invalid command name "{name}"')
        if method := getattr(self, f"do_{name}", None):
            return method(*words)
        if name in _COMMANDS:
            return _COMMANDS[name](self, *words)
        if name in self.images:
            return self.images.call(name, *words)
        if kind := _WIDGETS.get(name.removeprefix("ttk::")):
            widget = kind(self, words[0], name)
            widget.do_configure(*words[1:]) if words[1:] else widget.configured({})
            self.widgets[widget.path] = widget
            return widget.path
        if name not in _IGNORED:
            raise NotImitatedError
        return ""

    def do_trace(self, verb: str, *words: Any) -> None:
        name, modes, command = words[-3:]
        if verb in ("remove", "vdelete"):
            raise NotImitatedError
        if "w" in text_of(modes):
            self.traces.setdefault(name, []).append(text_of(command))

    def do_bind(self, tag: Any, *words: Any) -> Any:
        return self.bind(self.widget(tag).path if str(tag).startswith(".") else str(tag), *words)

    def do_event(self, verb: str, path: Any, sequence: Any, *options: Any) -> None:
        if verb != "generate" or options:
            raise NotImitatedError
        self.widget(path).announce(sequence)

    def do_destroy(self, path: Any) -> None:
        for widget in [each for each in self.widgets.values() if each.parent and each.parent.path == path]:
            self.do_destroy(widget.path)
        if gone := self.widgets.pop(path, None):
            gone.put_in(None, "")
            self.bindings.pop(path, None)
            self.grab = None if self.grab is gone else self.grab
        if path == ".":
            self.user.note_closing()

    def do_after(self, delay: Any, command: Any = None) -> Any:
        if delay == "cancel":
            return self.user.timers.cancel(command)
        if delay == "info":
            return self.user.timers.command_of(command), "timer"
        if delay != "idle" and not text_of(delay).strip().lstrip("-").isdecimal():
            raise TclError(f'bad argument "{text_of(delay)}": must be cancel, idle, info, or an integer')
        seconds = 0 if delay == "idle" else max(integer(delay), 0) / 1000
        return (
            self.user.timers.sleep(seconds)
            if command is None
            else self.user.timers.add(seconds, command, partial(self._run_timer, command))
        )

    def _run_timer(self, command: str) -> None:
        if self.widgets:
            self.run(command)

    def do_update(self, *only_idle_tasks: Any) -> None:
        if not only_idle_tasks:
            self.user.note_frame()

    def do_tkwait(self, what: str, name: Any) -> None:
        name, before = str(name), self.variables.get(str(name))
        if what == "window":
            self.user.use_until(lambda: name not in self.widgets, within=name)
            if name in self.widgets:
                self.user.act_blindly(for_good=True)  # The user closes the dialog unanswered.
                self.do_destroy(name)
        elif what == "variable":
            self.user.use_until(lambda: self.variables.get(name) is not before)
            if self.variables.get(name) is before:
                self.user.leave()

    def do_focus(self, *words: Any) -> str:
        if words and words[0] not in ("-displayof", "-lastfor"):
            self._focus = str(words[-1])
        return self._focus if self._focus in self.widgets else "."

    def do_grab(self, verb: str, *words: Any) -> None:
        if verb in ("set", "release"):
            self.grab = self.widget(words[-1]).window if verb == "set" else None

    def do_clipboard(self, verb: str, *words: Any) -> str:
        if verb != "get":
            self._clipboard = self._clipboard + text_of(words[-1]) if verb == "append" else ""
        return self._clipboard

    def do_image(self, *words: Any) -> Any:
        return self.images.command(*words)

    def do_info(self, what: str, name: str = "") -> Any:
        return {"exists": name in self.variables, "patchlevel": f"{VERSION}.0"}[what]

    def do_tk(self, what: str, *words: Any) -> Any:
        return {"windowingsystem": "x11", "scaling": 96 / 72}[what]
