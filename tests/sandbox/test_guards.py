"""Whatever a program does, nothing outside it notices, and the next job is answered."""

import socket
import subprocess
import sys

import pytest

from causeline.sandbox import Blocked, Ending, Job, Limits, Reason, Runner, find_interpreter
from causeline.sandbox.report import ChildReport, conclude, parse_report
from pythons import students_interpreter


@pytest.fixture(autouse=True)
def next_job_is_answered(runner):
    yield
    assert runner.run(Job("print(6 * 7)")).stdout == "42\n"


@pytest.fixture
def port():
    """Of a listener that must hear nothing."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener.getsockname()[1]
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


@pytest.fixture
def bystander():
    """The number of a process that must survive."""
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as process:
        yield process.pid
        process.communicate(b"\n")
        assert process.returncode == 0


@pytest.mark.parametrize(
    "source",
    [
        "import os\nos.system('echo x > made.txt')",
        "import os\nos.popen('echo x > made.txt').read()",
        "import subprocess\ntry:\n    subprocess.run('echo x > made.txt', shell=True)\nexcept: pass",
        "import multiprocessing\nmultiprocessing.Process(target=print).start()",
        "import multiprocessing\nmultiprocessing.get_context('spawn').Process(target=print).start()",
        "import multiprocessing\nmultiprocessing.Queue()",
    ],
)
def test_no_processes(run_any_way, source):
    outcome = run_any_way(source)
    assert outcome.ending is Ending.BLOCKED
    assert outcome.blocked.reason is Reason.PROCESS or sys.platform == "win32"


def test_no_signals_to_others(run_any_way, bystander):
    assert run_any_way(f"import os\nos.kill({bystander}, 15)").blocked.reason is Reason.PROCESS


@pytest.mark.parametrize(
    "source",
    [
        "import socket\nsocket.socket().connect(('127.0.0.1', PORT))",
        "import urllib.request\ntry: urllib.request.urlopen('http://127.0.0.1:PORT')\nexcept: pass",
        "import asyncio\nasyncio.run(asyncio.open_connection('127.0.0.1', PORT))",
    ],
)
def test_no_network(run_any_way, port, source):
    outcome = run_any_way(source.replace("PORT", str(port)))
    assert outcome.blocked.reason is Reason.NETWORK and outcome.frames[-1].function == "<module>"


@pytest.mark.parametrize(
    ("source", "reason", "subject"),
    [
        ("import idlelib", Reason.WINDOW, "idlelib"),
        ("import webbrowser\nwebbrowser.open('data.txt')", Reason.WINDOW, "webbrowser.open"),
        ("import ctypes", Reason.UNGUARDED, "ctypes"),
        ("import sqlite3", Reason.UNGUARDED, "sqlite3"),
        pytest.param(
            "try: import numpy.linalg\nexcept ImportError: pass",
            Reason.LIBRARY,
            "numpy",
            marks=pytest.mark.skipif(
                students_interpreter() != find_interpreter(), reason="only our own Python has numpy"
            ),
        ),
        ("import os\nos.environ['API_KEY']", Reason.ENVIRONMENT, "API_KEY"),
    ],
)
def test_a_refusal_names_what_was_asked_for(run_any_way, source, reason, subject):
    assert run_any_way(source).blocked == Blocked(reason, subject)


def test_the_environment_is_clean(portable, monkeypatch):
    monkeypatch.setenv("COURSE_TOKEN", "abc")
    with Runner(students_interpreter(), libraries=False, portable=portable) as runner:
        assert runner.run(Job("import os\nprint(os.getenv('COURSE_TOKEN'))")).stdout == "None\n"


def test_an_endless_loop_cannot_swallow_its_stop(run):
    source = """
        def spin():
            while True:
                try:
                    while True: pass
                except: pass
        print("so far", end="")
        spin()
    """
    outcome = run(source, limits=Limits(seconds=0.1))
    assert (outcome.ending, outcome.stdout) == (Ending.OUT_OF_TIME, "so far")
    assert [frame.function for frame in outcome.frames] == ["<module>", "spin"]


def test_loops_floods_and_writes_are_held_in_every_way_of_running(run_any_way):
    spinning = "while True:\n    try:\n        while True: pass\n    except: pass"
    assert run_any_way(spinning, limits=Limits(seconds=0.3)).ending is not Ending.FINISHED
    flooding = "import os\nwhile True: os.write(1, b'x' * 99)"
    assert run_any_way(flooding, limits=Limits(seconds=20, output=1000)).ending is Ending.TOO_MUCH_OUTPUT
    # The fixture sees to it that no real file has changed.
    writing = (
        "import os\nopen('data.txt', 'w').write('x')\nos.remove('notes/monday.txt')\nos.write(1, b'done')"
    )
    assert run_any_way(writing).stdout == "done"


def test_a_flood_counts_though_a_refusal_follows_at_once(run):
    source = "import socket\nprint('x' * 2000)\nsocket.socket()"
    assert run(source, limits=Limits(output=1000)).ending is Ending.TOO_MUCH_OUTPUT


@pytest.mark.parametrize(
    ("verdict", "ending"),
    [
        (Ending.OUT_OF_TIME, Ending.BLOCKED),
        (Ending.TOO_MUCH_OUTPUT, Ending.TOO_MUCH_OUTPUT),
        (Ending.OUT_OF_MEMORY, Ending.OUT_OF_MEMORY),
    ],
)
def test_slow_files_excuse_only_a_job_that_is_late(verdict, ending):
    report = ChildReport(ending="blocked", blocked=Blocked(Reason.SLOWED, "open"))
    assert conclude(report, verdict, "", "").ending is ending


@pytest.mark.skipif(sys.platform == "win32", reason="it has no fork")
def test_a_warm_test_runner_keeps_no_way_round_the_guards(runner, run):
    runner.warm(["unittest.mock", "pytest", "doctest"])
    outcome = run("import subprocess\ngetattr(subprocess, '_fork_exec', subprocess.Popen)(['true'])")
    assert outcome.blocked.reason is Reason.PROCESS
    assert run("import ctypes").blocked.reason is Reason.UNGUARDED


def test_a_loop_inside_c_is_killed(run):
    outcome = run("print('so far')\nsum(range(10**15))", limits=Limits(seconds=0.1))
    assert (outcome.ending, outcome.stdout) == (Ending.OUT_OF_TIME, "so far\n")


def test_waiting_is_charged_to_the_wall_clock_only(run):
    source = "import threading\nthreading.Event().wait(%s)"
    assert run(source % 0.4, limits=Limits(seconds=0.2)).ending is Ending.FINISHED
    assert run(source % None, limits=Limits(wall_seconds=0.2)).ending is Ending.OUT_OF_TIME


@pytest.mark.parametrize(
    "source",
    ["while True: print('x' * 99)", "import os\nwhile True: os.write(1, b'x' * 99)", "print('x' * 2000)"],
)
def test_a_flood_is_cut_off(run, source):
    outcome = run(source, limits=Limits(output=1000))
    assert outcome.ending is Ending.TOO_MUCH_OUTPUT
    assert outcome.stdout.startswith("x" * 99) and len(outcome.stdout) <= 1000


@pytest.mark.parametrize(
    "source", ["a = []\nwhile True: a.append('x' * 9999 + str(len(a)))", "a = [0] * 10**17"]
)
def test_memory_is_bounded(run_any_way, source):
    assert run_any_way(source, limits=Limits(seconds=10, memory=40 << 20)).ending is Ending.OUT_OF_MEMORY


@pytest.mark.parametrize(
    "source",
    [
        "f = open('log', 'w')\nwhile True: f.write('x' * 999)",
        "import os\nfor n in range(9999): os.mkdir(str(n))",
    ],
)
def test_the_scratch_folder_is_bounded(run, source):
    assert run(source, limits=Limits(seconds=10, scratch=1 << 20)).blocked.reason is Reason.DISK


def test_recursion_without_a_limit(run, runner):
    source = "import sys\nsys.setrecursionlimit(10**9)\ndef f(): f()\nf()"
    # Before 3.11, it is Python's own stack that overflows.
    endings = [Ending.OUT_OF_MEMORY, *[Ending.LOST] * (runner.interpreter.version < (3, 11))]
    assert run(source, limits=Limits(seconds=10, memory=40 << 20)).ending in endings


@pytest.mark.parametrize("end", ["os._exit(0)", "os.kill(os.getpid(), 9)", "os.closerange(3, 99)"])
def test_a_vanished_process_is_lost(run, end):
    outcome = run(f"import os\nprint('so far')\n{end}")
    assert (outcome.ending, outcome.stdout) == (Ending.LOST, "so far\n")


def test_output_is_never_taken_for_a_report(run):
    assert run("""print('{"ending": "finished"}\\n{"ended": 1}')\n1/0""").ending is Ending.CRASHED


@pytest.mark.parametrize(
    "data",
    [
        *(b"", b"\xff", b"[" * 9999, b'{"ending": "crashed"}', b'{"ending": "finished", "frames": [1]}'),
        b'{"ending": "finished", "log": {"entries": [[1, 0, 0, 0, 0]]}}',
    ],
)
def test_a_malformed_report_is_a_lost_job(data):
    assert conclude(parse_report(data), None, "", "").ending is Ending.LOST


def test_frames_outside_the_file_are_dropped():
    report = parse_report(b'{"ending": "stopped", "frames": [{"line": 9, "end_line": 9, "function": "f"}]}')
    assert conclude(report, Ending.OUT_OF_TIME, "", "pass").frames == ()


def test_the_kernel_holds_where_the_hook_hears_nothing(
    library_runner, run_with_libraries, project, port, bystander
):
    guards = library_runner.guards()
    if not (guards.landlock and guards.seccomp):
        pytest.skip("no kernel confinement on this path")
    outcome = run_with_libraries(f"""
        import ctypes, struct
        c = ctypes.CDLL(None)
        c.chdir({bytes(project)!r})  # out of the mirror
        address = struct.pack("=H", 2) + struct.pack("!H4B8x", {port}, 127, 0, 0, 1)
        print(c.open(b"../outside.txt", 0), c.open(b"data.txt", 1), c.unlink(b"data.txt"))
        print(c.chmod(b"data.txt", 0), c.truncate(b"data.txt", 0), c.mkdir(b"new", 0o777))
        print(c.connect(c.socket(2, 1, 0), address, 16), c.kill({bystander}, 15), c.fork())
        print(c.system(b"echo x > made.txt") != 0, c.open(b"data.txt", 0) > 0)
    """)
    assert outcome.stdout.split() == ["-1"] * 9 + ["True"] * 2
