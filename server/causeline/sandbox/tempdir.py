"""A runner's temporary folder, and the promise that neither it nor any worker is left behind."""

import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from causeline.sandbox import reaper
from causeline.sandbox.interpreter import NO_WINDOW


class TempDir:
    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="causeline-")).resolve()
        self._workers: set[int] = set()
        self._reaper = self._start_reaper()

    @property
    def worker_folder(self) -> Path:
        # Made anew if need be: systems clear out old temporary files while an editor stays open.
        folder = self.folder / "worker"
        self.folder.mkdir(mode=0o700, exist_ok=True)
        folder.mkdir(exist_ok=True)
        return folder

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
