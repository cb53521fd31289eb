"""A runner's temporary folder, and the promise that neither it nor any worker is left behind."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from causeline.sandbox import reaper
from causeline.sandbox.errors import TempFolderError
from causeline.sandbox.process_tree import NO_WINDOW

_LEAST_FREE = 1 << 20  # bytes


@contextmanager
def writing_in(folder: Path) -> Iterator[None]:
    """Turn a failure to write in the temporary folder into a TempFolderError."""
    try:
        yield
    except OSError as error:
        raise TempFolderError.of(folder, error) from error


def make_folder() -> Path:
    """Return a new folder in the system's temporary one. Raises TempFolderError."""
    named = (os.environ.get(name) for name in ("TMPDIR", "TEMP", "TMP"))
    expected = Path(next(filter(None, named), "/tmp"))
    with suppress(OSError):
        # Python's last resort is the working folder, which is the student's.
        expected = found if (found := Path(tempfile.gettempdir())) != Path.cwd() else expected
    with writing_in(expected):
        return Path(tempfile.mkdtemp(prefix="causeline-", dir=expected)).resolve()


class TempDir:
    def __init__(self) -> None:
        self.folder = make_folder()
        self._workers: set[int] = set()
        self._reaper = self._start_reaper()

    @property
    def worker_folder(self) -> Path:
        # Made anew if need be: systems clear out old temporary files while an editor stays open.
        folder = self.folder / "worker"
        with writing_in(self.folder.parent):
            self.folder.mkdir(mode=0o700, exist_ok=True)
            folder.mkdir(exist_ok=True)
        return folder

    def require_room(self, *, by_writing: bool) -> None:
        """Raise TempFolderError if the disk is full. Only writing shows a quota that is used up."""
        with writing_in(self.folder.parent):
            if by_writing or shutil.disk_usage(self.folder).free < _LEAST_FREE:
                with tempfile.TemporaryFile(dir=self.folder) as file:
                    file.write(bytes(_LEAST_FREE))

    def admit(self, pid: int) -> None:
        if self._reaper.poll() is not None:
            self._stop_reaper()
            self._reaper = self._start_reaper()
        self._workers.add(pid)
        self._tell("".join(f"+{each}\n" for each in list(self._workers)))

    def release(self, pid: int) -> None:
        self._workers.discard(pid)
        self._tell(f"-{pid}\n")

    def close(self) -> None:
        self._stop_reaper()
        shutil.rmtree(self.folder, ignore_errors=True)  # in case the reaper was killed

    def _start_reaper(self) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            [sys.executable, "-I", "-S", reaper.__file__, self.folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd=self.folder.parent,
            bufsize=0,
            start_new_session=True,
            creationflags=NO_WINDOW,
        )

    def _stop_reaper(self) -> None:
        assert self._reaper.stdin is not None
        self._reaper.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            self._reaper.wait(5)

    def _tell(self, lines: str) -> None:
        assert self._reaper.stdin is not None
        with suppress(OSError, ValueError):
            self._reaper.stdin.write(lines.encode())
