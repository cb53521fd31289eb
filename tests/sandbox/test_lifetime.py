"""Cancelling, closing and dying leave nothing behind."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

from causeline.core.cancel import CancelledError
from causeline.sandbox import Ending, Job, Limits, Runner
from pythons import students_interpreter

# A loop in C, which lets no other thread of its process run.
ENDLESS = Job("print('running')\nsum(range(10**15))", limits=Limits(seconds=100))


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def is_running(folder):
    return any(path.stat().st_size for path in folder.glob("causeline-*/*/stdout"))


def processes_of(folder):
    """Those whose temporary folder lies in this one."""
    found = []
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if process.environ().get("MPLCONFIGDIR", "").startswith(str(folder)):
                found.append(process)
    return found


def are_dead(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.status() != psutil.STATUS_ZOMBIE:
                return False
    return True


@pytest.fixture
def own_runner(portable, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with Runner(students_interpreter(), libraries=False, portable=portable) as runner:
        yield runner


def test_cancelling_kills_the_job(own_runner, tmp_path):
    cancel = threading.Event()
    with ThreadPoolExecutor() as threads:
        running = threads.submit(own_runner.run, ENDLESS, cancel)
        wait_until(lambda: is_running(tmp_path))
        assert own_runner.check_syntax("x = 1") is None  # without waiting for the job
        job = max(processes_of(tmp_path), key=lambda process: process.cwd().endswith("program"))
        cancel.set()
        with pytest.raises(CancelledError):
            running.result()
    assert are_dead([job])
    assert [path.name for path in tmp_path.glob("*/*")] == ["worker"]
    assert own_runner.run(Job("print(1)")).stdout == "1\n"


def test_closing_cancels_and_cleans_up(own_runner, tmp_path):
    with ThreadPoolExecutor() as threads:
        running = threads.submit(own_runner.run, ENDLESS)
        wait_until(lambda: is_running(tmp_path))
        processes = processes_of(tmp_path)
        own_runner.close()
        with pytest.raises(CancelledError):
            running.result()
    assert processes and are_dead(processes)
    assert list(tmp_path.iterdir()) == []
    with pytest.raises(CancelledError):
        own_runner.run(Job(""))


def test_killed_workers_are_replaced(own_runner, tmp_path):
    with ThreadPoolExecutor() as threads:
        running = threads.submit(own_runner.run, ENDLESS)
        wait_until(lambda: is_running(tmp_path))
        for _ in range(2):  # first during a job, then between jobs
            own_runner.check_syntax("")
            for process in processes_of(tmp_path):
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            assert running.result().ending is Ending.LOST
            assert own_runner.run(Job("print(1)")).stdout == "1\n"
            assert own_runner.check_syntax("(").exception == "SyntaxError"


def test_closing_cleans_up_without_the_reaper(own_runner, tmp_path):
    others = set(psutil.Process().children())
    own_runner.run(Job("pass"))
    [reaper] = set(psutil.Process().children()) - others - set(processes_of(tmp_path))
    reaper.kill()
    wait_until(lambda: are_dead([reaper]))
    own_runner.close()
    assert list(tmp_path.iterdir()) == []


def test_threads_get_their_own_answers(runner):
    with ThreadPoolExecutor(4) as threads:
        outputs = threads.map(lambda number: runner.run(Job(f"print({number})")).stdout, range(8))
    assert list(outputs) == [f"{number}\n" for number in range(8)]


def test_nothing_outlives_a_killed_parent(portable, tmp_path):
    script = f"""
from causeline.run.guarded import *
runner = Runner(find_interpreter(), libraries=False, portable={portable})
runner.check_syntax("")
runner.run({ENDLESS!r})"""
    with subprocess.Popen(
        [sys.executable, "-c", script], env={**os.environ, "TMPDIR": str(tmp_path)}
    ) as parent:
        try:
            wait_until(lambda: is_running(tmp_path))
            children = psutil.Process(parent.pid).children(recursive=True)
        finally:
            parent.kill()
    assert len(children) >= 4
    wait_until(lambda: are_dead(children))
    assert list(tmp_path.iterdir()) == []


def test_the_portable_path_can_be_forced(monkeypatch):
    monkeypatch.setenv("CAUSELINE_PORTABLE_RUNNER", "1")
    with Runner(students_interpreter(), libraries=False) as runner:
        guards = runner.guards()
    assert (guards.forks, guards.landlock, guards.seccomp) == (False, 0, False)
