"""Changes to particular modules, so that they work within the guards or are stopped by them."""

from __future__ import annotations

import os
from functools import partial
from types import ModuleType
from typing import Any

from . import terminal
from .access import Access
from .audit import Exemptions
from .imports import Adapter
from .overlay import Overlay
from .report import Report
from .violation import Refuse

_POSIX_CALLS = "chroot mkfifo mknod pidfd_open setns setpgid setpgrp setpriority setsid unshare"

# Functions of which the audit hook hears nothing.
_SILENT_FUNCTIONS = {
    "posix": ("system", _POSIX_CALLS),
    "time": ("system", "clock_settime clock_settime_ns"),
    "readline": ("write", "append_history_file read_history_file read_init_file write_history_file"),
    "signal": ("process", "pidfd_send_signal"),
    "_posixsubprocess": ("process", "fork_exec"),
    "_posixshmem": ("process", "shm_open shm_unlink"),
    "multiprocessing.synchronize": ("process", "SemLock.__init__"),
    "msvcrt": ("system", "getch getche getwch getwche kbhit"),
    "webbrowser": ("window", "get open"),
    "cv2": ("window", "imshow namedWindow VideoCapture waitKey"),
}
_SCREEN_BACKENDS = ("gtk", "macosx", "nbagg", "notebook", "qt", "tk", "webagg", "wx")


def guard_adapters(
    report: Report, refuse: Refuse, access: Access, overlay: Overlay, exemptions: Exemptions
) -> dict[str, Adapter]:
    return {
        **{name: partial(_disable, refuse, *entry) for name, entry in _SILENT_FUNCTIONS.items()},
        "os": partial(_adapt_os, refuse),
        "subprocess": partial(_adapt_subprocess, refuse),
        "socket": partial(_allow_socket_pairs, exemptions),
        "threading": partial(_report_crashes_in_threads, report),
        "_sqlite3": partial(_keep_databases_in_overlay, overlay),
        "_winapi": _copy_files_in_python,
        "matplotlib": _draw_off_screen,
        "getpass": _read_passwords_as_input,
        "mimetypes": partial(_keep_readable_lists, access),
        "urllib.request": _look_for_no_proxy,
    }


def _disable(refuse: Refuse, reason: str, functions: str, module: ModuleType) -> None:
    def refused(name: str, /, *arguments: object, **options: object) -> None:
        refuse(reason, name)

    for function in functions.split():
        owner_name, _, name = function.rpartition(".")
        owner = getattr(module, owner_name, None) if owner_name else module
        if hasattr(owner, name):
            setattr(owner, name, partial(refused, f"{module.__name__}.{function}"))


def _adapt_subprocess(refuse: Refuse, module: ModuleType) -> None:
    # If a warm test runner imported it before the guards, it has its own name for `fork_exec`.
    _disable(refuse, "process", "_fork_exec", module)
    terminal.adapt_subprocess(module)


def _adapt_os(refuse: Refuse, module: ModuleType) -> None:
    _disable(refuse, "system", _POSIX_CALLS, module)
    terminal.adapt_os(module)


def _allow_socket_pairs(exemptions: Exemptions, socket: Any) -> None:
    real = socket.socketpair

    def socketpair(*arguments: Any, **options: Any) -> Any:
        exemptions.socket_pair = True
        try:
            return real(*arguments, **options)
        finally:
            exemptions.socket_pair = False

    socket.socketpair = socketpair


def _report_crashes_in_threads(report: Report, threading: Any) -> None:
    def excepthook(failure: Any) -> None:
        if not isinstance(failure.exc_value, SystemExit):
            report.crash(failure.exc_value)

    threading.excepthook = excepthook


def _keep_databases_in_overlay(overlay: Overlay, sqlite: Any) -> None:
    real = sqlite.connect

    def confine(action: int, argument: str | None, *details: object) -> int:
        if action == sqlite.SQLITE_ATTACH and argument not in ("", ":memory:"):
            overlay.refuse("write", "ATTACH")  # ATTACH and VACUUM INTO open files on their own
        return int(sqlite.SQLITE_OK)

    def connect(database: Any, *arguments: Any, **options: Any) -> Any:
        name = os.fsdecode(database)
        query = ""
        if options.get("uri") and name.startswith("file:"):
            name, query = _parts_of_uri(name)
        if "mode=memory" in query:
            name = ":memory:"
        if name not in ("", ":memory:"):
            may_create = "mode=" not in query or "mode=rwc" in query
            try:
                name = overlay.for_opening(name, os.O_RDWR | os.O_CREAT * may_create)
            except (FileNotFoundError, IsADirectoryError, NotADirectoryError):
                raise sqlite.OperationalError("unable to open database file") from None
        connection = real(name, *arguments, **options)
        connection.set_authorizer(confine)
        if "mode=ro" in query:
            connection.execute("pragma query_only = on")
        return connection

    sqlite.connect = connect


def _parts_of_uri(uri: str) -> tuple[str, str]:
    """Return the path and the query of a `file:` address."""
    from urllib.parse import unquote, urlsplit  # unlike urllib.request, this imports little

    parts = urlsplit(uri)
    path = unquote(parts.path)
    return path[1:] if os.name == "nt" and path[2:3] == ":" else path, parts.query


def _copy_files_in_python(winapi: ModuleType) -> None:
    vars(winapi).pop("CopyFile2", None)  # without it, shutil falls back on open()


def _read_passwords_as_input(getpass: Any) -> None:
    getpass.getpass = getpass.fallback_getpass  # as Python does where it finds no terminal


def _keep_readable_lists(access: Access, mimetypes: Any) -> None:
    mimetypes.knownfiles[:] = filter(access.may_read, mimetypes.knownfiles)


def _look_for_no_proxy(request: Any) -> None:
    # Windows would ask its registry, and that refusal would hide the one of the network.
    request.getproxies, request.proxy_bypass = (
        request.getproxies_environment,
        request.proxy_bypass_environment,
    )


def _draw_off_screen(matplotlib: Any) -> None:
    real = matplotlib.use

    def use(backend: Any, **options: Any) -> None:
        real("agg" if str(backend).lower().startswith(_SCREEN_BACKENDS) else backend, **options)

    matplotlib.use = use
