"""The guards never make a correct program fail."""

import errno
import getpass
import os
import signal
import subprocess
import sys
import tempfile
import time
from types import SimpleNamespace

import pytest

from causeline import diagnose
from causeline.cli import main
from causeline.core import Document, RunStatus
from causeline.sandbox import (
    Ending,
    Job,
    Limits,
    Reason,
    Runner,
    Session,
    Watch,
    find_interpreter,
    session,
    stopwatch,
    tempdir,
)
from pythons import students_interpreter

needs_alarms = pytest.mark.skipif(not hasattr(signal, "alarm"), reason="Windows has none")

TIMED = {
    "timer": (
        """
        threading.Timer(200, print, ["ring"]).start()
        time.sleep(199)
        print("before")
        time.sleep(2)
        print("after")
        """,
        "before ring after",
    ),
    "sleepers": (
        """
        def wake(n):
            time.sleep(n * 60)
            print(n)
        threads = [threading.Thread(target=wake, args=(n,)) for n in (3, 1, 2)]
        start = time.time()
        for thread in threads: thread.start()
        for thread in threads: thread.join()
        print(round((time.time() - start) / 60))
        """,
        "1 2 3 3",
    ),
    "work while another sleeps": (
        """
        done = []
        threading.Thread(target=lambda: done.append(sum(range(2_000_000)))).start()
        time.sleep(100)
        print(len(done))
        """,
        "1",
    ),
    "time-outs": (
        """
        box = queue.Queue()
        threading.Timer(100, box.put, ["late"]).start()
        try:
            box.get(timeout=50)
        except queue.Empty:
            print("empty")
        print(box.get(timeout=500), threading.Event().wait(1000))
        slow = threading.Thread(target=time.sleep, args=(90,))
        slow.start()
        slow.join(30)
        print(slow.is_alive())
        """,
        "empty late False True",
    ),
    "pool": (
        """
        from concurrent.futures import ThreadPoolExecutor, as_completed
        pool = ThreadPoolExecutor(3)
        jobs = [pool.submit(lambda n: time.sleep(n * 60) or n, n) for n in (3, 1, 2)]
        print(*[job.result() for job in as_completed(jobs)])
        """,
        "1 2 3",
    ),
    "daemon": (
        """
        def tick():
            while True:
                time.sleep(100)
                print("tick")
        threading.Thread(target=tick, daemon=True).start()
        threading.Thread(target=time.sleep, args=(250,)).start()
        """,
        "tick tick",
    ),
    "asyncio with a thread": (
        """
        import asyncio
        async def main():
            await asyncio.get_running_loop().run_in_executor(None, time.sleep, 100)
            await asyncio.sleep(100)
            print("done")
        asyncio.run(main())
        """,
        "done",
    ),
    "a lock held in sleep": (
        """
        lock = threading.Lock()
        def pay(n):
            with lock:
                time.sleep(0.05)
                print("paid")
        for n in range(3): threading.Thread(target=pay, args=(n,)).start()
        """,
        "paid paid paid",
    ),
    "many threads": (
        """
        go = threading.Event()
        for _ in range(200): threading.Thread(target=go.wait).start()
        go.set()
        print("done")
        """,
        "done",
    ),
    "alarm": (
        """
        def ring(*_): raise TimeoutError
        signal.signal(signal.SIGALRM, ring)
        signal.alarm(100)
        time.sleep(60)
        print("early")
        try:
            time.sleep(60)
        except TimeoutError:
            print("timeout")
        """,
        "early timeout",
    ),
    "repeated alarm": (
        """
        signal.signal(signal.SIGALRM, lambda *_: print("ring"))
        signal.setitimer(signal.ITIMER_REAL, 100, 100)
        time.sleep(350)
        """,
        "ring ring ring",
    ),
}


@pytest.mark.parametrize("name", [pytest.param(n, marks=[needs_alarms] * ("alarm" in n)) for n in TIMED])
def test_what_is_timed_comes_in_its_real_order(run, name):
    code, printed = TIMED[name]
    outcome = run(f"\n        import queue, signal, threading, time{code}", limits=Limits(seconds=20))
    assert (outcome.ending, outcome.stdout.split()) == (Ending.FINISHED, printed.split())


def test_lines_that_only_a_thread_reaches_are_seen(run):
    source = "import threading\ndef work():\n    print(1)\nthreading.Thread(target=work).start()"
    assert run(source, watch=Watch()).seen.lines == {1, 2, 3, 4}


def test_a_long_wait_that_cannot_be_skipped_is_not_called_endless(run):
    source = """
        import threading, time
        lock = threading.Lock()
        with lock:
            threading.Thread(target=lock.acquire).start()
            time.sleep(600)
    """
    assert run(source).blocked.reason is Reason.SLOWED


def test_many_file_checks_are_not_called_endless(run):
    source = "import os\nopen('log.txt', 'w').close()\nfor _ in range(10**7): os.path.exists('log.txt')"
    assert run(source, limits=Limits(seconds=0.3)).blocked.reason is Reason.SLOWED


def test_files_keep_their_times_and_take_new_ones(run, run_with_libraries, project):
    os.utime(project / "data.txt", (0, 86400))
    source = """
        import os, shutil, time
        print(os.path.getmtime("data.txt"), os.path.getmtime(shutil.copy2("data.txt", "copy.txt")))
        os.utime("notes/monday.txt", (5, 7))
        os.chmod("copy.txt", 0o755)
        os.rename("copy.txt", "run.sh")
        print(os.stat("notes/monday.txt").st_mtime, os.access("run.sh", os.X_OK))
        time.sleep(7200)
        open("data.txt", "a").close()
        print(round((time.time() - os.path.getmtime("data.txt")) / 3600))
    """
    assert run(source).stdout == run_with_libraries(source).stdout == "86400.0 86400.0\n7.0 True\n0\n"


def test_the_user_has_a_name(run):
    source = "import getpass, os\nprint(getpass.getuser(), os.getlogin())"
    assert run(source).stdout.split() == [getpass.getuser()] * 2
    if sys.platform != "win32":
        assert run("import os, pwd\npwd.getpwuid(os.getuid()).pw_dir").ending is Ending.FINISHED


def test_a_password_is_read_from_the_input(run):
    assert run("import getpass\nprint(getpass.getpass())", stdin="secret\n").stdout == "secret\n"


def test_the_systems_lists_of_file_types_stop_nothing(run):
    assert run("import mimetypes\nprint(mimetypes.guess_type('a.png')[0])").stdout == "image/png\n"


def test_a_crash_for_want_of_a_withheld_variable_is_no_error(run, monkeypatch):
    monkeypatch.setenv("COURSE_KEY", "abc")
    assert run("import os\n'key ' + os.getenv('COURSE_KEY')").blocked.subject == "COURSE_KEY"
    assert run("import os\n'key ' + os.getenv('NEVER_SET')").crash.exception == "TypeError"


def test_shelve_runs_at_every_level(run, run_with_libraries):
    source = "import shelve\nwith shelve.open('store') as s: s['a'] = 1\nprint(shelve.open('store')['a'])"
    assert run(source).stdout == run_with_libraries(source).stdout == "1\n"


def test_a_run_during_which_the_laptop_sleeps_is_made_again(runner, monkeypatch):
    readings = iter(range(10**9))

    def clock(real):
        return lambda: real() + (3600 if asleep[0] else 0)

    def monotonic():
        asleep[0] |= next(readings) > 6 and runner._waiting is None
        return clock(time.monotonic)()

    asleep = [False]
    runner.run(Job("import os"))
    monkeypatch.setattr(stopwatch, "time", SimpleNamespace(monotonic=monotonic, time=clock(time.time)))
    job = Job("print(sum(n for n in range(5_000_000)) > 0)", limits=Limits(seconds=20))
    assert Session(runner, job, None).run().outcome.stdout == "True\n"
    assert asleep[0]


@pytest.mark.parametrize(
    ("source", "subject", "words"),
    [
        ("import socket\nsocket.socket()", "socket", "uses the network"),
        ("import subprocess\nsubprocess.run(['ls'])", "subprocess.run", "another process"),
        ("import os\nos.system('ls')", "os.system", "another process"),
        ("import os\nos.environ['API_KEY']", "API_KEY", "environment variable"),
        ("import os\nos.link('a', 'b')", "os.link", "out of reach"),
        ("open('big', 'wb').write(bytes(70 << 20))", None, "more room"),
    ],
)
def test_a_stop_is_told_in_the_students_words(source, subject, words):
    run = diagnose(Document(source)).run
    assert run.status is RunStatus.STOPPED_BY_GUARD and words in str(run.words)
    assert subject is None or (run.subject == subject and f"`{subject}`" in str(run.words))


@pytest.fixture
def fresh_runners(monkeypatch):
    monkeypatch.setattr(session, "_runners", {})
    yield
    session._close_runners()


def test_an_unusable_temporary_folder_is_named(tmp_path, monkeypatch, capsys, fresh_runners):
    (tmp_path / "main.py").write_text("print(1)\n")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "main.py"))
    assert main(["check", str(tmp_path / "main.py")]) != 0
    said = " ".join("".join(capsys.readouterr()).split())
    assert said.count("temporary folder") == 1 and "can't be written to" in said
    assert "no errors" not in said and "fault in Causeline" not in said


def test_a_disk_that_fills_up_is_named(monkeypatch, fresh_runners):
    def fail(**options):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(tempdir.shutil, "disk_usage", lambda folder: SimpleNamespace(free=0))
    monkeypatch.setattr(tempdir.tempfile, "TemporaryFile", fail)
    diagnosis = diagnose(Document("print(1)"))
    assert diagnosis.run.status is RunStatus.UNAVAILABLE
    assert ["is full" in notice for notice in diagnosis.notices] == [True]


def test_every_file_of_a_large_home_folder_can_be_read(portable, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    for number in range(150):
        (tmp_path / f"{number}.txt").write_text("1")
    with Runner(students_interpreter(), libraries=False, portable=portable) as runner:
        for count in (2, 150):
            source = f"print(sum(int(open(f'{{n}}.txt').read()) for n in range({count})))"
            assert runner.run(Job(source, tmp_path / "main.py")).stdout == f"{count}\n"


def test_a_python_that_keeps_compiled_modules_apart(portable, job_in_project, project, tmp_path_factory):
    """As Apple's does."""
    folder = tmp_path_factory.mktemp("apple")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder / "env"], check=True)
    packages = next(folder.glob("env/[Ll]ib/**/site-packages"))
    (packages / "caches.pth").write_text(f"import sys; sys.pycache_prefix = {str(folder / 'Caches')!r}")
    python = folder / "env" / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    (project / "helper.py").write_text("N = 1")
    source = "import fractions, helper, random\nprint(helper.N)"
    subprocess.run([python, "-E", "-c", source], cwd=project, check=True, capture_output=True)
    assert list((folder / "Caches").rglob("helper.*.pyc"))
    with Runner(find_interpreter(python), libraries=False, portable=portable) as runner:
        assert runner.run(job_in_project(source)).stdout == "1\n"


def test_a_font_in_the_users_own_folder_may_be_read(portable, job_in_project, tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("HOME", str(home))
    font = home / "Library" / "Fonts" / "Own.ttf"
    font.parent.mkdir(parents=True)
    font.write_text("letters")
    with Runner(students_interpreter(), libraries=False, portable=portable) as runner:
        assert runner.run(job_in_project(f"print(open({str(font)!r}).read())")).stdout == "letters\n"
