"""A job behaves as the program would in real Python, and says faithfully what happened."""

import pytest

from causeline.sandbox import Author, Ending, Frame, Job, Phase


def test_runs_the_unsaved_text_as_main_from_its_folder(run, project):
    (project / "main.py").write_text("print('saved')")
    outcome = run("import os, sys\nprint(__name__, __file__, sys.argv[0], sys.path[0], os.getcwd(), sep='|')")
    assert outcome.ending is Ending.FINISHED
    assert outcome.stdout.strip().split("|") == [
        "__main__",
        *[str(project / "main.py")] * 2,
        *[str(project)] * 2,
    ]


def test_a_program_without_a_folder_gets_an_empty_one(runner, tmp_path):
    for path in (None, tmp_path / "deleted" / "a.py"):
        assert runner.run(Job("import os\nprint(os.listdir())", path)).stdout == "[]\n"


def test_nothing_is_kept_between_jobs(run):
    run("import builtins, math\nbuiltins.left = math.pi = 3")
    outcome = run("import math\nprint(round(math.pi, 2))\nleft")
    assert (outcome.stdout, outcome.crash.exception) == ("3.14\n", "NameError")


@pytest.mark.parametrize(
    "source",
    [
        "print(input())",
        "import sys\nsys.stdout.write(sys.stdin.read())",
        "import sys\nsys.stdout.buffer.write(sys.stdin.buffer.read())",
        "out = open(1, 'w', encoding='utf-8')\nout.write(open(0, encoding='utf-8').read())",
        "import os\nos.write(1, os.read(0, os.fstat(0).st_size))",
        "print(open('/dev/stdin', encoding='utf-8').read(), end='')",
    ],
)
def test_every_way_of_reading_and_writing(run, source):
    assert run(source, stdin="héllo 世界\n").stdout == "héllo 世界\n"


def test_prompts_can_be_left_out(run):
    assert run("print(input('Age? '))", stdin="7").stdout == "Age? 7\n"
    assert run("print(input('Age? '))", stdin="7", echo_prompts=False).stdout == "7\n"
    assert run("input('a', 'b')", echo_prompts=False).crash.exception == "TypeError"
    assert run("input()").crash.exception == "EOFError"


def test_prelude_program_and_test_run_in_order_even_after_exit(run):
    outcome = run("print(a)\nb = 2\nexit()\nb = 3", prelude="a = 1", code="print(b)")
    assert (outcome.ending, outcome.stdout) == (Ending.FINISHED, "1\n2\n")


@pytest.mark.parametrize(("returns", "matches"), [("3.0", True), ("'3'", False), (None, None)])
def test_a_call_is_compared_with_equals(run, returns, matches):
    outcome = run("def f(x): return x + 1", call="f(2)", returns=returns)
    assert (outcome.returned, outcome.returned_matches) == ("3", matches)


def test_long_or_broken_text_is_bounded(run):
    assert len(run("", call="'x' * 10**6").returned) == 2000
    assert run("class A:\n def __repr__(self): 1/0", call="A()").returned == "<A object>"
    assert run("raise ValueError('\\ud800' + 'x' * 10**6)").crash.message.startswith("\\ud800xx")


def test_the_end_is_as_in_real_python(run):
    outcome = run("""
        import atexit, threading, time
        class Pet:
            def __del__(self): print("deleted")
        def later():
            time.sleep(1)
            print("thread")
        pet = Pet()
        atexit.register(print, "atexit")
        threading.Thread(target=later).start()
    """)
    assert outcome.stdout.split() == ["thread", "atexit", "deleted"]


def test_a_crash_has_the_students_frames(run, runner):
    outcome = run("def f(d):\n    return 'é' + d['k']\nprint('before')\nf({})")
    crash = outcome.crash
    assert (outcome.ending, outcome.stdout) == (Ending.CRASHED, "before\n")
    assert (crash.exception, crash.message, crash.phase) == ("KeyError", "'k'", Phase.PROGRAM)
    assert crash.bases == ("LookupError", "Exception", "BaseException")
    outer, inner = ((0, 5), (18, 24)) if runner.interpreter.version >= (3, 11) else ((), ())
    assert crash.frames == outcome.frames == (Frame(4, 4, "<module>", *outer), Frame(2, 2, "f", *inner))


@pytest.mark.parametrize(
    ("fields", "phase", "author", "module"),
    [
        ({"source": "import json\njson.loads('')"}, Phase.PROGRAM, Author.LIBRARY, "json"),
        ({"source": "import sums\nsums.f()"}, Phase.PROGRAM, Author.NEIGHBOUR, "sums"),
        ({"source": "eval('1/0')"}, Phase.PROGRAM, Author.PROGRAM, None),
        ({"source": "open('absent.txt')"}, Phase.PROGRAM, Author.PROGRAM, None),
        ({"source": "import not_installed"}, Phase.PROGRAM, Author.PROGRAM, None),
        ({"source": "", "prelude": "1/0"}, Phase.PRELUDE, Author.COURSE, None),
        ({"source": "", "call": "f()"}, Phase.TEST, Author.COURSE, None),
        ({"source": "def f(): 1/0", "code": "f()"}, Phase.TEST, Author.PROGRAM, None),
    ],
)
def test_a_crash_says_whose_code_raised_it(run, project, fields, phase, author, module):
    (project / "sums.py").write_text("def f(): return 1/0")
    crash = run(**fields).crash
    assert (crash.phase, crash.raised_in, crash.module) == (phase, author, module)


def test_crashes_in_threads_and_in_compiling(run):
    assert run("import threading\nthreading.Thread(target=lambda: 1/0).start()").crash.frames[0].line == 2
    assert run("a = 1\nb = (").crash.frames[0].line == 2


def test_recursion_is_collapsed_and_has_its_usual_depth(run):
    assert run("def f(n):\n    return n and f(n - 1)\nf(997)").ending is Ending.FINISHED
    crash = run("def f():\n    f()\nf()").crash
    assert (crash.exception, [frame.line for frame in crash.frames]) == ("RecursionError", [3, 2])
    assert crash.frames[1].repeats > 990
    assert len(run("def f(): g()\ndef g(): f()\nf()").frames) == 40


def test_a_neighbour_shadows_the_standard_library_as_it_really_would(run, project):
    for name in ("random", "json", "threading", "turtle", "os"):
        (project / f"{name}.py").write_text("mine = True")
    outcome = run("import random, json, turtle, os\nprint(random.mine, json.mine, turtle.mine)\nos.mine")
    assert (outcome.stdout, outcome.crash.exception) == ("True True True\n", "AttributeError")


def test_sleep_is_free_and_clocks_move_on(run):
    outcome = run("""
        import asyncio, time
        from datetime import datetime
        clocks = time.time, time.monotonic, lambda: datetime.now().timestamp()
        clocks += (lambda: time.mktime(time.localtime()),)
        before = [clock() for clock in clocks]
        time.sleep(3600)
        async def main():
            await asyncio.gather(asyncio.sleep(3600), asyncio.sleep(7200))
        asyncio.run(main())
        print(*[round((clock() - start) / 3600) for clock, start in zip(clocks, before)])
        time.sleep("1")
    """)
    assert (outcome.stdout, outcome.crash.exception) == ("3 3 3 3\n", "TypeError")


def test_randomness_is_seeded(run):
    source = """
        import random, secrets, uuid
        print(random.random(), random.Random().random(), secrets.token_hex(), uuid.uuid4(), hash("a"))
        random.seed()
        print(random.random())
    """
    first = run(source)
    assert first.ending is Ending.FINISHED
    assert first.stdout == run(source).stdout != run(source, seed=1).stdout
    assert run("import random\nrandom.seed(1)\nprint(random.random())").stdout == "0.13436424411240122\n"


def test_ordinary_standard_modules_are_not_blocked(run):
    outcome = run("""
        import argparse, csv, dataclasses, decimal, doctest, getpass, logging, mimetypes, multiprocessing
        import platform, socket, statistics, subprocess, tempfile, unittest, urllib.request, uuid, warnings
        from concurrent.futures import ThreadPoolExecutor
        from datetime import datetime
        platform.platform(), platform.processor(), mimetypes.guess_type("a.txt"), doctest.testmod()
        warnings.warn("careful"), logging.warning("careful"), datetime.strptime("2020", "%Y")
        print(list(ThreadPoolExecutor().map(abs, [-1])))
    """)
    assert (outcome.blocked, outcome.crash, outcome.stdout) == (None, None, "[1]\n")
