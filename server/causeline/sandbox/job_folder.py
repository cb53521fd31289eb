"""A job's files: its input, its output, its report, and the scratch folder behind its overlay."""

import json
import math
import os
import shutil
import tempfile
from contextlib import ExitStack, suppress
from io import FileIO
from pathlib import Path
from typing import Any

from causeline.sandbox.environment import withheld_variables
from causeline.sandbox.errors import TempFolderError
from causeline.sandbox.job import Job, Limits
from causeline.sandbox.outcome import Ending
from causeline.sandbox.report import BATCH_OUTPUT
from causeline.sandbox.tempdir import TempDir, writing_in
from causeline.sandbox.work import Work
from causeline.source.project.layout import is_too_wide, real_path

_LONGEST_REPORT = 4 << 20


def largest_file(limits: Limits) -> int:
    return max(limits.output, limits.scratch, _LONGEST_REPORT) + 1


class JobFolder:
    def __init__(self, work: Work, tempdir: TempDir, listed_files: list[str] | None) -> None:
        self.work, self._listed_files = work, listed_files
        self._worker_folder = tempdir.worker_folder
        self._system_folder = tempdir.folder.parent
        with writing_in(self._system_folder):
            self._folder = Path(tempfile.mkdtemp(dir=tempdir.folder))
        self._scratch, self._reuses, self._open_files = self._folder / "scratch", 0, ExitStack()
        try:
            with writing_in(self._system_folder):
                self._home = self._program_folder()
                self._stdin, self._stdout, self._report, self._next_job = (
                    self._open_files.enter_context(FileIO(os.fspath(self._folder / name), "x+"))
                    for name in ("stdin", "stdout", "report", "next_job")
                )
                _rewrite(self._stdin, work.job.stdin.encode(errors="replace"))
                self._scratch.mkdir()
        except TempFolderError:
            self.remove()
            raise
        self._filename = str(self._home / (work.job.path.name if work.job.path else "main.py"))

    def hold_next(self, work: Work) -> None:
        """Write a job into the files that the waiting process has open, as it can open no others."""
        before, self.work = self.work, work
        self._reuses += 1
        with writing_in(self._system_folder):
            if before.batch or work.job.stdin != before.job.stdin:
                _rewrite(self._stdin, work.job.stdin.encode(errors="replace"))
            _rewrite(self._stdout, b"")
            _rewrite(self._report, b"")
            _rewrite(self._next_job, json.dumps({"number": self._reuses, "task": self._asked()}).encode())

    def request(self, libraries: bool) -> dict[str, Any]:
        """Return the fields of `child.job.Job` for a new process."""
        job, is_plain = self.work.job, self.work.is_plain
        projects, shallow_folders = readable_folders(self._home, job.root)
        layout = job.layout if job.path and self._home == real_path(job.path).parent else None
        return {
            **self._asked(),
            "folder": str(layout.folder if layout else self._home),
            "import_paths": [str(each) for each in (layout.import_paths if layout else [self._home])],
            "package": layout.package if layout else "",
            "projects": [str(folder) for folder in projects],
            "shallow_folders": [str(folder) for folder in shallow_folders],
            "listed_files": self._listed_files,
            "libraries": libraries,
            "is_plain": is_plain,
            "may_load_compiled_code": libraries and not is_plain,
            "withheld_variables": [] if is_plain else withheld_variables(),
            "stdin_file": self._stdin.name,
            "stdout_file": self._stdout.name,
            "report_file": self._report.name,
            "next_job_file": self._next_job.name if is_plain else None,
            "scratch": str(self._scratch),
            "worker_folder": str(self._worker_folder),
            "longest_run": job.limits.longest_run,
            "memory": job.limits.memory,
            "file_size": largest_file(job.limits),
        }

    def has_too_much_output(self) -> bool:
        return _size(self._stdout) > self.work.job.limits.output

    def is_scratch_full(self) -> bool:
        size = 0
        for folder, _, names in os.walk(self._scratch):
            for name in names:
                with suppress(OSError):
                    size += Path(folder, name).lstat().st_size
        return size > self.work.job.limits.scratch

    def progress(self) -> int:
        """Return a number that grows whenever a run of a batch ends."""
        return _size(self._report) if self.work.batch else 0

    def stdout(self) -> str:
        text = _read(self._stdout, self.work.job.limits.output).decode(errors="replace")
        return text.replace(os.linesep, "\n")

    def report(self) -> bytes:
        return _read(self._report, BATCH_OUTPUT if self.work.batch else _LONGEST_REPORT)

    def remove(self) -> None:
        self._open_files.close()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _asked(self) -> dict[str, Any]:
        """Return the fields that differ between the jobs of one process. `child.batch` reads the batch."""
        job, batch, done = self.work.job, self.work.batch, self.work.done
        asked = {**self._task(job), "source": job.source, "batch": None}
        if batch:
            same_source = done[len(done) - len(done) % len(batch.jobs) :]
            asked["batch"] = {
                "sources": batch.sources,
                "tasks": [(self._task(each), each.stdin, each.limits.output) for each in batch.jobs],
                "start": len(done),
                "overruns": sum(each.ending not in (Ending.FINISHED, Ending.CRASHED) for each in same_source),
                "most_overruns": batch.most_overruns or math.inf,
            }
        return asked

    def _program_folder(self) -> Path:
        path = self.work.job.path
        if path is not None and os.access(path.absolute().parent, os.R_OK | os.X_OK):
            return path.absolute().parent.resolve()
        empty = self._folder / "program"
        empty.mkdir()
        return empty

    def _task(self, job: Job) -> dict[str, Any]:
        filename = self._filename
        names = [filename, *(str(part.path) for part in job.parts[1:])]
        return {
            "filename": filename,
            "parts": [
                (name, part.first_line, part.last_line) for name, part in zip(names, job.parts, strict=False)
            ],
            "test_lines": job.test_lines,
            "imported": job.imported,
            "suite": job.suite and {**vars(job.suite), "path": str(job.suite.path or filename)},
            "prelude": job.prelude,
            "call": job.call,
            "returns": job.returns,
            "tolerance": job.tolerance,
            "code": job.code,
            "arguments": job.arguments,
            "echo_prompts": job.echo_prompts,
            "seed": job.seed,
            "random_state": job.random_state,
            "silent_lines": job.silent_lines,
            "watch": job.watch and vars(job.watch),
            "recording": job.recording and vars(job.recording),
            "only_call": job.only_call,
            "seconds": job.limits.seconds,
        }


def _size(file: FileIO) -> int:
    return file.seek(0, os.SEEK_END)


def _rewrite(file: FileIO, data: bytes) -> None:
    if _size(file) > len(data):
        file.truncate(len(data))
    file.seek(0)
    while data:  # A full disk takes a part, and refuses the rest only then.
        data = data[file.write(data) :]


def _read(file: FileIO, most: int) -> bytes:
    size = _size(file)
    file.seek(0)
    return file.read(min(most, size))


def readable_folders(own_folder: Path, root: Path | None) -> tuple[list[Path], list[Path]]:
    """Return the folders that may be read to any depth, and those of which only the top level may."""
    folders = dict.fromkeys([own_folder] if root is None else [root.resolve(), own_folder])
    deep = [each for each in folders if not is_too_wide(each)]
    return deep, [] if own_folder in deep else [own_folder]
