"""The audit hook: the guard that every system has."""

from __future__ import annotations

import _thread
import os
import sys
from typing import Any, Callable

from .access import Access, is_null_device
from .violation import Refuse

WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND

_REFUSED = {
    "process": """os.exec os.fork os.forkpty os.killpg os.posix_spawn os.spawn os.startfile os.system
        pty.spawn subprocess.Popen _posixsubprocess.fork_exec _winapi.CreateProcess _winapi.OpenProcess
        _winapi.TerminateProcess cpython.PyInterpreterState_New sys.remote_exec""",
    "window": "webbrowser.open",
    "system": """os.link os.symlink resource.prlimit syslog.openlog syslog.syslog _winapi.CopyFile2
        _winapi.CreateFile _winapi.CreateJunction _winapi.CreateNamedPipe _wmi.exec_query
        winreg.ConnectRegistry winreg.CreateKey winreg.DeleteKey winreg.DeleteValue winreg.LoadKey
        winreg.OpenKey winreg.SaveKey winreg.SetValue sqlite3.enable_load_extension""",
}
_NETWORK = """socket.__new__ socket.bind socket.connect socket.getaddrinfo socket.gethostbyaddr
    socket.gethostbyname socket.getnameinfo socket.sendmsg socket.sendto socket.sethostname"""
_CTYPES = "ctypes.dlopen ctypes.dlsym ctypes.dlsym/handle ctypes.call_function ctypes.cdata"
_CHANGES = """os.chflags os.chmod os.chown os.mkdir os.remove os.removexattr os.rmdir os.setxattr
    os.truncate os.utime"""


class Exemptions(_thread._local):
    """What the guards themselves are doing on this thread."""

    next_open = False  # open() announces the name it was given; the overlay's opener then shows the real one
    socket_pair = False  # asyncio wakes itself through a pair of sockets joined to each other


class AuditHook:
    def __init__(self, access: Access, refuse: Refuse, exemptions: Exemptions, libraries: bool) -> None:
        self._access = access
        self._refuse = refuse
        self._exemptions = exemptions
        self.was_needed = False
        self.lend: Callable[[str], str] | None = None
        self._checks: dict[str, Callable[[str, tuple[Any, ...]], None]] = {
            "open": self._open,
            "os.listdir": self._list,
            "os.scandir": self._list,
            "os.rename": self._rename,
            "os.kill": self._kill,
            "sqlite3.connect": self._database,
            **dict.fromkeys(_CHANGES.split(), self._change),
            **dict.fromkeys(_NETWORK.split(), self._network),
            **dict.fromkeys([] if libraries else _CTYPES.split(), lambda *_: refuse("unguarded", "ctypes")),
        }
        self._reasons = {event: reason for reason, events in _REFUSED.items() for event in events.split()}
        self._checks.update(dict.fromkeys(self._reasons, self._always))
        if libraries:  # on Windows they read the registry as they are imported, for time zones and fonts
            del self._checks["winreg.OpenKey"]
            self._checks["winreg.ConnectRegistry"] = self._connect_registry

    def install(self) -> None:
        checks = self._checks

        def hook(event: str, arguments: tuple[Any, ...]) -> None:
            if event in checks:
                self.was_needed = True
                checks[event](event, arguments)

        sys.addaudithook(hook)

    def _always(self, event: str, arguments: tuple[Any, ...]) -> None:
        self._refuse(self._reasons[event], event)

    def _network(self, event: str, arguments: tuple[Any, ...]) -> None:
        if not self._exemptions.socket_pair:
            self._refuse("network", event)

    def _connect_registry(self, event: str, arguments: tuple[Any, ...]) -> None:
        if arguments[0]:  # another computer's
            self._refuse("network", event)

    def _kill(self, event: str, arguments: tuple[Any, ...]) -> None:
        # On Windows, signals 0 and 1 are console events, which reach other processes too.
        if arguments[0] != os.getpid() or (sys.platform == "win32" and arguments[1] in (0, 1)):
            self._refuse("process", event)

    def _open(self, event: str, arguments: tuple[Any, ...]) -> None:
        path, _, flags = arguments
        if self._exemptions.next_open:
            self._exemptions.next_open = False
        elif isinstance(path, int) or is_null_device(os.fsdecode(path)):
            return
        elif self.lend and not os.path.isabs(path):  # it has passed the overlay by, into the mirror
            self.lend(os.fsdecode(path))
            self._open(event, (self._access.resolve(os.fsdecode(path)), None, flags))
        elif flags & WRITING:
            self._change(event, arguments)
        else:
            self._read(os.fsdecode(path))

    def _list(self, event: str, arguments: tuple[Any, ...]) -> None:
        if not isinstance(arguments[0], int):
            self._read(os.fsdecode(arguments[0] or "."))

    def _read(self, path: str) -> None:
        if self._access.is_remote(path):
            self._refuse("network", path)
        # A file that isn't there is missing on every run, guarded or not.
        if not self._access.may_read(path):
            if self._access.exists(path):
                self._refuse("read", path)
        elif self._access.is_unlisted(path):
            self._refuse("unlisted", self._access.resolve(path))

    def _change(self, event: str, arguments: tuple[Any, ...]) -> None:
        """Refuse a change outside the scratch folder, which must have found a way around the overlay."""
        if isinstance(arguments[0], int):
            if event != "os.truncate":  # which needs a descriptor that was opened for writing
                self._refuse("write", event)
            return
        path = os.fsdecode(arguments[0])
        if not os.path.isabs(path) or self._access.is_remote(path) or not self._access.may_write(path):
            self._refuse("write", path)

    def _rename(self, event: str, arguments: tuple[Any, ...]) -> None:
        self._change(event, arguments[:1])
        self._change(event, arguments[1:])

    def _database(self, event: str, arguments: tuple[Any, ...]) -> None:
        if arguments[0] not in (":memory:", b":memory:", "", b""):
            self._change(event, arguments)
