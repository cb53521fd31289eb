"""An application's state, and what all its widgets have: options, bindings, and a place in a window."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any, Callable

from .callback import Callback
from .events import Pattern, event_fields, handlers_in, parse_pattern
from .images import Images
from .options import check_value, full_name, options_of
from .tcl import NotImitatedError, TclError, pairs, split, stored, text_of, whole_pixels
from .user import CHOOSING, Action, User

_DEFAULTS = {
    **dict.fromkeys(("background", "activebackground", "highlightbackground"), "#d9d9d9"),
    **dict.fromkeys(("foreground", "activeforeground", "highlightcolor"), "#000000"),
    **dict.fromkeys(("width", "height", "from", "offvalue", "value", "highlightthickness"), 0),
    **dict.fromkeys(("borderwidth", "padx", "pady", "onvalue", "resolution", "increment", "tearoff"), 1),
    "state": "normal",
    "relief": "flat",
    "font": "TkDefaultFont",
    "to": 100,
    "maximum": 100,
}
_EMPTY_AT_FIRST = "columns command cursor image menu show style text textvariable values variable"
_NUMBERS = ("width", "height")
_WINDOW_SIZE = (400, 300)


class Application:
    """One root window, with all the widgets, variables and callbacks that belong to it."""

    def __init__(self, user: User) -> None:
        self.user = user
        self.widgets: dict[str, Widget] = {}
        self.variables: dict[str, Any] = {}
        self.traces: dict[str, list[str]] = {}
        self.callbacks: dict[str, Callback] = {}
        self.bindings: dict[object, dict[Pattern, str]] = {}
        self.fonts: dict[str, dict[str, Any]] = {}
        self.images = Images()
        self.grab: Widget | None = None
        self._being_traced: set[str] = set()

    @property
    def is_open(self) -> bool:
        return bool(self.widgets)

    def actions(self, within: str | None) -> Iterator[tuple[Action, Callback | None]]:
        """Yield what a user can do now, in any window or `within` one, each with the function behind it."""
        only = within or (self.grab and self.grab.path)
        for widget in self.widgets.values():
            if only in (None, widget.window.path) and widget["state"] != "disabled" and widget.is_shown:
                yield from ((action, self.callbacks.get(str(action.command))) for action in widget.actions())

    def widget(self, path: Any) -> Widget:
        if widget := self.widgets.get(str(path)):
            return widget
        if not self.widgets:
            raise TclError('can\'t invoke "winfo" command: application has been destroyed')
        raise TclError(f'bad window path name "{path}"')

    def run(self, command: Any, *arguments: Any) -> Any:
        """Call the Python function behind a command. Any other text would be Tcl code, which never runs."""
        name, *given = split(command or "") or ("",)
        callback = self.callbacks.get(name)
        return callback(*map(text_of, given), *arguments) if callback else ""

    def get_variable(self, name: str) -> Any:
        for field in self._fields_of(name):
            field.fill_in()
        if name not in self.variables:
            raise NotImitatedError  # A widget may have made it.
        return self.variables[name]

    def set_variable(self, name: str, value: Any) -> None:
        self.variables[name] = stored(value)
        for field in self._fields_of(name):
            field.note_change()
        self.run_traces(name)

    def run_traces(self, name: str) -> None:
        if name not in self._being_traced:
            self._being_traced.add(name)
            for command in self.traces.get(name, ()):
                self.run(command, name, "", "write")
            self._being_traced.remove(name)

    def _fields_of(self, name: str) -> list[Widget]:
        return [each for each in self.widgets.values() if each["textvariable"] == name]

    def bind(self, tag: object, sequence: Any = None, script: Any = None) -> Any:
        scripts = self.bindings.setdefault(tag, {})
        if sequence is None:
            return tuple(map(str, scripts))
        pattern = parse_pattern(text_of(sequence))
        if script is None:
            return scripts.get(pattern, "")
        scripts[pattern] = scripts.get(pattern, "") * script.startswith("+") + script
        self.user.note_new_handler()
        return ""


class Widget:
    """A widget's stand-in. A method `do_x` is its subcommand `x`. Those in `IGNORED` only change looks."""

    IGNORED: tuple[str, ...] = (
        "flash",
        "see",
        "scan",
        "activate",
        "start",
        "stop",
        "step",
        "set",
        "sash",
        "paneconfigure",
    )

    def __init__(self, tcl: Application, path: str, kind: str) -> None:
        self.tcl, self.path, self.kind = tcl, path, kind
        self.parent = None if path == "." else tcl.widget(path.rpartition(".")[0] or ".")
        self.options: dict[str, Any] = {}
        # What manages its place, in which widget, and with what options.
        self.manager, self.master = "", self.parent
        self.place: dict[str, Any] = {}
        self.slaves: list[Widget] = []  # from the bottom of the stack to its top
        self.propagates = True

    def call(self, name: str, *arguments: Any) -> Any:
        method = getattr(self, f"do_{name}", None)
        if method is None and name not in self.IGNORED:
            raise NotImitatedError
        return method(*arguments) if method else ""

    def __getitem__(self, name: str) -> Any:
        return self.options.get(name, _DEFAULTS.get(name, ""))

    def do_cget(self, option: str) -> Any:
        name = full_name(option[1:], options_of(self.kind))
        if name not in (*self.options, *_DEFAULTS, *_EMPTY_AT_FIRST.split()):
            raise NotImitatedError
        return self.tcl.variables.get(self["textvariable"], self[name]) if name == "text" else self[name]

    def do_configure(self, *words: Any) -> Any:
        known = options_of(self.kind)
        if len(words) < 2:
            names = [full_name(words[0][1:], known)] if words else sorted(known or self.options)
            described = [(f"-{name}", name, name.title(), "", self[name]) for name in names]
            return described[0] if words else tuple(described)
        given = {full_name(name, known): value for name, value in pairs(words).items()}
        for name, value in given.items():
            if known and "style" not in known:
                check_value(name, value)
            if name == "image":
                self.tcl.images.check(value)
            if name in _NUMBERS and str(value).isdecimal():
                given[name] = int(value)
        self.options.update(given)
        self.configured(given)
        return ""

    def configured(self, given: dict[str, Any]) -> None:
        if (name := given.get("textvariable")) and name not in self.tcl.variables:
            self.tcl.variables[name] = self["text"]

    def fill_in(self) -> None:
        """Let the user type, if this widget is for that, as the program is about to read its variable."""

    def note_change(self) -> None:
        """Note that the program has set its variable."""

    def do_state(self, changes: Any = ()) -> tuple[str, ...]:
        for change in split(changes):
            if change.lstrip("!") in ("disabled", "readonly"):
                self.options["state"] = "normal" if change.startswith("!") else change
        return () if self["state"] == "normal" else (self["state"],)

    def do_instate(self, wanted: Any) -> bool:
        return all((each.lstrip("!") in self.do_state()) != each.startswith("!") for each in split(wanted))

    def do_xview(self, *arguments: Any) -> Any:
        return "" if arguments else (0.0, 1.0)

    do_yview = do_xview

    @property
    def label(self) -> str:
        return text_of(self.tcl.variables.get(self["textvariable"], self["text"]))

    @property
    def window(self) -> Widget:
        return self if self.kind == "toplevel" or not self.parent else self.parent.window

    @property
    def size(self) -> tuple[int, int]:
        """A likely size: no layout is worked out."""
        own = [whole_pixels(self[name]) for name in _NUMBERS]
        if "font" in options_of(self.kind) or "ttk::" in self.kind:
            return 8 * (own[0] or len(self.label) or 10), 20 * (own[1] or 1)
        around = self.parent.size if self.parent else _WINDOW_SIZE
        return own[0] or around[0], own[1] or around[1]

    @property
    def is_shown(self) -> bool:
        return bool(self.manager and self.master and self.master.shows(self) and self.master.is_shown)

    def shows(self, slave: Widget) -> bool:
        """Whether a slave is in sight. Pages are often frames that are stacked in one place."""
        if slave.manager == "pack" or not slave.kind.endswith("frame"):
            return True
        above = self.slaves[self.slaves.index(slave) + 1 :]
        return not any(each.kind.endswith("frame") and each.place == slave.place for each in above)

    def put_in(self, master: Widget | None, manager: str) -> None:
        if self.master and self.manager:
            self.master.slaves.remove(self)
        self.master, self.manager = master, manager
        if master and manager:
            master.slaves.append(self)

    def actions(self) -> Iterator[Action]:
        """Yield what a user can do with the widget while it is shown."""
        return self.bound_actions(self.path)

    def bound_actions(self, tag: object, point: tuple[int, int] | None = None) -> Iterator[Action]:
        for pattern, script in self.tcl.bindings.get(tag, {}).items():
            if pattern.turn is not None and (handlers := handlers_in(script)):
                kind = "key" if pattern.is_key else "click" if pattern.kind == "Button" else "event"
                subject = (pattern.detail or "a") if pattern.is_key else str(pattern)
                do = partial(self._make_event, pattern, tag, point)
                yield Action((tag, pattern), kind, subject, handlers[0][0], do, pattern.turn)

    def menu_actions(self, path: str) -> Iterator[Action]:
        return menu.actions() if (menu := self.tcl.widgets.get(path)) else iter(())

    def _make_event(self, pattern: Pattern, tag: object, point: tuple[int, int] | None) -> None:
        if pattern.is_aimed:
            self.tcl.user.act_blindly(for_good=True)
        self.send(pattern, tag, point or self.tcl.user.point_in(*self.size))

    def send(self, pattern: Pattern, tag: object = None, point: tuple[int, int] = (0, 0)) -> None:
        fields = event_fields(pattern, self.path, *point)
        for name, wanted in handlers_in(self.tcl.bindings.get(tag or self.path, {}).get(pattern, "")):
            self.tcl.run(name, *(fields.get(each, "??") for each in wanted))

    def announce(self, virtual_event: str) -> None:
        self.send(parse_pattern(virtual_event))

    def choice(self, subject: Any, do: Callable[[], object], key: object = None) -> Action:
        return Action((self.path, key), "choice", text_of(subject), self["command"], do, CHOOSING)


class Window(Widget):
    def __init__(self, tcl: Application, path: str, kind: str) -> None:
        super().__init__(tcl, path, kind)
        self.settings: dict[str, Any] = {"title": "tk", "state": "normal"}

    @property
    def is_shown(self) -> bool:
        return bool(self.settings["state"] != "withdrawn")

    def actions(self) -> Iterator[Action]:
        yield from super().actions()
        yield from self.bound_actions("all")
        yield from self.menu_actions(self["menu"])


class Panes(Widget):
    """A notebook or a paned window. Every page counts as shown, as a user may turn to it."""

    IGNORED = (*Widget.IGNORED, "hide", "pane", "sashpos")
    _selected = ""

    def do_add(self, path: Any, *words: Any) -> None:
        page = self.tcl.widget(path)
        page.put_in(self, "pack")
        page.place = {"text": "", **pairs(words)}

    def do_insert(self, position: Any, path: Any, *words: Any) -> None:
        self.do_add(path, *words)

    def do_forget(self, page: Any) -> None:
        self._page(page).put_in(None, "")

    def do_tabs(self) -> tuple[str, ...]:
        return tuple(page.path for page in self.slaves)

    do_panes = do_tabs

    def do_select(self, page: Any = None) -> str:
        if page is not None:
            self._selected = self._page(page).path
        return self._selected or "".join(self.do_tabs()[:1])

    def do_index(self, page: Any) -> int:
        return len(self.slaves) if page == "end" else self.slaves.index(self._page(page))

    def do_tab(self, page: Any, *words: Any) -> Any:
        return query(self._page(page).place, words)

    def _page(self, name: Any) -> Widget:
        if isinstance(name, int):
            return self.slaves[name]
        return self.tcl.widget(self.do_select() if name == "current" else name)


def query(options: dict[str, Any], words: tuple[Any, ...]) -> Any:
    """Return all the options or the one that `words` name, or else set those that they give."""
    if not words:
        return tuple(word for name, value in options.items() for word in (f"-{name}", value))
    if len(words) == 1:
        return options[words[0][1:]]
    options.update(pairs(words))
    return ""
