"""A job's files: its input, its output, its report, and the scratch folder behind its overlay."""

import json
import math
import os
import shutil
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from causeline.sandbox.environment import withheld_variables
from causeline.sandbox.errors import TempFolderError
from causeline.sandbox.job import Batch, Job
from causeline.sandbox.outcome import Ending, Outcome
from causeline.sandbox.plainness import is_plain, is_plain_text
from causeline.sandbox.tempdir import TempDir, writing_in
from causeline.source.project.layout import is_too_wide, real_path

_LONGEST_REPORT = 4 << 20


class JobFolder:
    def __init__(self, job: Job, tempdir: TempDir, listed_files: list[str] | None) -> None:
        self._job, self._listed_files = job, listed_files
        self._worker_folder = tempdir.worker_folder
        self._system_folder = tempdir.folder.parent
        with writing_in(self._system_folder):
            self._folder = Path(tempfile.mkdtemp(dir=tempdir.folder))
        self._stdin, self._stdout, self._report, self._scratch = (
            self._folder / name for name in ("stdin", "stdout", "report", "scratch")
        )
        self._next_job, self._reuses = self._folder / "next_job", 0
        try:
            with writing_in(self._system_folder):
                self._home = self._program_folder()
                _write(self._stdin, job.stdin.encode(errors="replace"))
                for path in (self._stdout, self._report, self._next_job):
                    _write(path, b"")
                self._scratch.mkdir()
        except TempFolderError:
            self.remove()
            raise

    def hold_next_job(self, job: Job) -> None:
        """Write a job into the files that the waiting process has open, as it can open no others."""
        self._reuses += 1
        with writing_in(self._system_folder):
            if job.stdin != self._job.stdin:
                _write(self._stdin, job.stdin.encode(errors="replace"))
            for path in (self._stdout, self._report):
                if path.stat().st_size:
                    _write(path, b"")
            _write(self._next_job, json.dumps({"number": self._reuses, "task": self._task(job)}).encode())
        self._job = job

    def request(self, libraries: bool, *, is_plain: bool) -> dict[str, Any]:
        """Return the fields of `child.job.Job` for this job."""
        job = self._job
        projects, shallow_folders = _readable_folders(self._home, job.root)
        layout = job.layout if job.path and self._home == real_path(job.path).parent else None
        return {
            **self._task(job),
            "batch": None,
            "folder": str(layout.folder if layout else self._home),
            "import_paths": [str(each) for each in (layout.import_paths if layout else [self._home])],
            "package": layout.package if layout else "",
            "projects": [str(folder) for folder in projects],
            "shallow_folders": [str(folder) for folder in shallow_folders],
            "listed_files": self._listed_files,
            "libraries": libraries,
            "may_load_compiled_code": libraries and not is_plain,
            "withheld_variables": [] if is_plain else withheld_variables(),
            "stdin_file": str(self._stdin),
            "stdout_file": str(self._stdout),
            "report_file": str(self._report),
            "next_job_file": str(self._next_job) if is_plain else None,
            "scratch": str(self._scratch),
            "worker_folder": str(self._worker_folder),
            "seconds": job.limits.seconds,
            "memory": job.limits.memory,
            "file_size": max(job.limits.output, job.limits.scratch, _LONGEST_REPORT) + 1,
        }

    def batch_request(self, libraries: bool, batch: Batch, done: Sequence[Outcome]) -> dict[str, Any]:
        """Return the request for the runs of a batch that follow those `done`, as `child.batch` reads it."""
        same_source = done[len(done) - len(done) % len(batch.jobs) :]
        runs = {
            "sources": batch.sources,
            "tasks": [
                (self._task(job), job.stdin, job.limits.seconds, job.limits.output) for job in batch.jobs
            ],
            "start": len(done),
            "overruns": sum(each.ending not in (Ending.FINISHED, Ending.CRASHED) for each in same_source),
            "most_overruns": batch.most_overruns or math.inf,
        }
        are_plain = all(map(is_plain, batch.jobs)) and all(map(is_plain_text, batch.sources))
        return {**self.request(libraries, is_plain=are_plain), "batch": runs, "next_job_file": None}

    def has_too_much_output(self) -> bool:
        return self._stdout.stat().st_size > self._job.limits.output

    def is_scratch_full(self) -> bool:
        size = 0
        for folder, _, names in os.walk(self._scratch):
            for name in names:
                with suppress(OSError):
                    size += Path(folder, name).lstat().st_size
        return size > self._job.limits.scratch

    def stdout(self) -> str:
        text = _read(self._stdout, self._job.limits.output).decode(errors="replace")
        return text.replace(os.linesep, "\n")

    def report(self, most: int = _LONGEST_REPORT) -> bytes:
        return _read(self._report, most)

    def remove(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def _program_folder(self) -> Path:
        path = self._job.path
        if path is not None and os.access(path.absolute().parent, os.R_OK | os.X_OK):
            return path.absolute().parent.resolve()
        empty = self._folder / "program"
        empty.mkdir()
        return empty

    def _task(self, job: Job) -> dict[str, Any]:
        filename = str(self._home / ("main.py" if job.path is None else job.path.name))
        names = [filename, *(str(part.path) for part in job.parts[1:])]
        return {
            "filename": filename,
            "parts": [
                (name, part.first_line, part.last_line) for name, part in zip(names, job.parts, strict=False)
            ],
            "test_lines": job.test_lines,
            "imported": job.imported,
            "suite": job.suite and {**vars(job.suite), "path": str(job.suite.path or filename)},
            "source": job.source,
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
        }


def _write(path: Path, data: bytes) -> None:
    # Emptying a file as it is opened makes ext4 write it to disk when it is closed.
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | getattr(os, "O_BINARY", 0), 0o600), "wb") as file:
        file.write(data)
        file.truncate()


def _read(path: Path, most: int) -> bytes:
    with path.open("rb", buffering=0) as file:
        return file.read(min(most, os.fstat(file.fileno()).st_size))


def _readable_folders(own_folder: Path, root: Path | None) -> tuple[list[Path], list[Path]]:
    """Return the folders that may be read to any depth, and those of which only the top level may."""
    folders = [own_folder] if root is None else [root.resolve(), own_folder]
    return [each for each in folders if not is_too_wide(each)], [own_folder] if is_too_wide(
        own_folder
    ) else []
