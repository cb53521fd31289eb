import json

import pytest

from causeline.core import Figure
from causeline.sandbox import Batch, Blocked, Ending, Gesture, Job, Limits, Reason, Watch
from causeline.sandbox.report import parse_report

GUESSING = Watch({0: ["7"]})
# As on Debian without python3-tk.
WITHOUT_TKINTER = """
from importlib.machinery import PathFinder
real = PathFinder.find_spec
PathFinder.find_spec = lambda name, *rest: None if "tkinter" in name else real(name, *rest)
"""


@pytest.fixture(autouse=True)
def needs_tkinter(runner):
    if runner.run(Job("import tkinter, turtle")).crash:
        pytest.skip("this Python has no tkinter")


@pytest.mark.parametrize("prelude", ["", WITHOUT_TKINTER], ids=["with-tkinter", "without"])
def test_a_turtle_draws_up_to_its_crash(run, prelude):
    source = """
        from turtle import *
        bgcolor("black"); color("light blue", "#f80"); pensize(3); hideturtle()
        begin_fill(); forward(100); left(90); forward(50); end_fill()
        write(numinput("Size", "How big?", minval=10), align="center", font=("Arial", 20))
        onkey(lambda: 1 / 0, "Up")
        exitonclick()
    """
    outcome = run(source, prelude=prelude, watch=GUESSING)
    corner = (0, 0, 100, 0, 100, 50)
    assert (outcome.crash.exception, outcome.window.gesture) == ("ZeroDivisionError", Gesture("key", "Up"))
    assert outcome.window.drawing.background == "#000000"
    assert set(outcome.window.drawing.figures) == {
        Figure(kind="polygon", points=corner, fill="#ff8800"),
        Figure(kind="line", points=corner, stroke="#add8e6", size=3),
        Figure(kind="text", points=(99, 50), fill="#add8e6", size=20, text="10.0", align="center"),
    }


def test_a_program_still_finds_tkinter_missing_where_it_is(run):
    assert (
        run("import turtle\nimport tkinter", prelude=WITHOUT_TKINTER).crash.exception == "ModuleNotFoundError"
    )


def test_what_is_undone_or_cleared_is_not_drawn(run):
    source = "from turtle import *\nht(); circle(9); clear(); fd(10); lt(90); fd(10); undo()\n"
    outcome = run(source + "print(round(xcor()), round(ycor()))")
    assert outcome.stdout == "10 0\n"
    assert [figure.points for figure in outcome.window.drawing.figures] == [(0, 0, 10, 0)]


def test_a_large_drawing_is_cut(run):
    source = "from turtle import *\nfor n in range(4100):\n    pensize(1 + n % 2); fd(1)"
    drawing = run(source, limits=Limits(seconds=30)).window.drawing
    assert (len(drawing.figures), drawing.is_cut) == (4000, True)


def test_a_turtle_beyond_all_bounds_still_gets_its_report(run):
    source = "from turtle import *\nwrite('\\ud800' * 999); goto(1e30, 5); pensize(1e99); fd(float('nan'))"
    assert run(source).ending is Ending.FINISHED


@pytest.mark.parametrize(
    "changes",
    [{"stroke": "url(x)"}, {"points": [1]}, {"points": [1, 1e9]}, {"kind": "script"}, {"text": "a" * 201}],
)
def test_a_forged_drawing_is_rejected(changes):
    def report(**changes):
        drawing = {"figures": [{"kind": "line", "points": [1, 2], **changes}]}
        return parse_report(json.dumps({"ending": "finished", "window": {"drawing": drawing}}).encode())

    assert report() and not report(**changes)


def test_only_what_a_user_could_press_is_pressed_and_quitting_comes_last(run):
    source = """
        import tkinter as tk
        root, pressed = tk.Tk(), {}
        def button(text, master=root, **options):
            return tk.Button(master, command=lambda: pressed.update({text: box.get()}), **options)
        tk.Button(root, command=root.quit).grid()
        box = tk.Entry(root); box.grid()
        button("shown").grid(); button("unplaced"); button("disabled", state="disabled").grid()
        for name in ("covered", "on top"):
            page = tk.Frame(root); page.grid(row=9, column=0)
            button(name, page).pack()
        print(repr(box.get()))
        root.mainloop()
        print(pressed)
    """
    assert run(source, watch=GUESSING).stdout == "''\n{'shown': '7', 'on top': '7'}\n"
    assert run(source).stdout == "''\n{}\n"  # Outside a rehearsal, nobody presses anything.


@pytest.mark.parametrize(
    ("code", "shown"),
    [
        ("e = Entry(); e.insert(0, 12); e.insert(END, 'ab'); e.delete(0); print(e.get())", "2ab"),
        ("t = Text(); t.insert(END, 'ab\\ncd'); print(t.get('2.0', 'end-1c'), t.index(END))", "cd 3.0"),
        ("v = IntVar(); Radiobutton(variable=v, value=2).invoke(); print(v.get())", "2"),
        ("v = StringVar(); OptionMenu(root, v, 'a', 'b')['menu'].invoke(1); print(v.get())", "b"),
        ("l = Listbox(); l.insert(END, 'a', 3); l.insert(0, 'z'); print(l.get(0, END))", "('z', 'a', 3)"),
        (
            "c = Canvas(); c.move(c.create_oval(9, 9, 1, 1), 1, 2); print(c.coords(1))",
            "[2.0, 3.0, 10.0, 11.0]",
        ),
        ("p = ttk.Progressbar(); p['value'] += 10; print(p['value'])", "10"),
        ("t = ttk.Treeview(); print(t.item(t.insert('', END, values=(1, 'x y')))['values'])", "[1, 'x y']"),
        ("print(font.Font(size=9)['size'] + 1, Label(back='Light Grey', text=5)['text'] + 1)", "10 6"),
        ("root.after(9, print, 'b'); root.after(1, print, 'a'); root.mainloop()", "a\nb"),
    ],
)
def test_widgets_answer_as_in_tk(run, code, shown):
    outcome = run(f"from tkinter import *\nfrom tkinter import font, ttk\nroot = Tk()\n{code}")
    assert (outcome.ending, outcome.stdout) == (Ending.FINISHED, f"{shown}\n")


@pytest.mark.parametrize(
    ("code", "subject"),
    [
        ("tk.eval('exec touch made.txt')", "tkinter: eval"),
        ("tk.call('exec', 'touch', 'made.txt')", "tkinter: exec touch"),
        ("tk.call('open', 'made.txt', 'w')", "tkinter: open made.txt"),
        ("tk.evalfile('data.txt')", "tkinter: evalfile"),
        ("nametowidget(tkinter.Text()).search('a', '1.0')", "tkinter: text search"),
    ],
)
def test_tcl_code_and_what_is_not_imitated_end_the_run(run, code, subject):
    outcome = run(f"import tkinter\ntry: tkinter.Tk().{code}\nexcept BaseException: print('caught')")
    assert (outcome.blocked, outcome.stdout) == (Blocked(Reason.SYSTEM, subject), "")


def test_the_real_tk_stays_out_of_reach(run):
    if run("from importlib.machinery import PathFinder\nassert PathFinder.find_spec('_tkinter')").crash:
        pytest.skip("this Python has no _tkinter file")
    assert run("import sys\ndel sys.meta_path[0]\nimport _tkinter").blocked == Blocked(
        Reason.WINDOW, "_tkinter"
    )


def test_each_run_of_a_batch_has_a_new_window(runner):
    source = "import turtle\nturtle.forward(5)\nprint(turtle.xcor())"
    outcomes = runner.run_batch(Batch([source], [Job(source)] * 2))
    assert [outcome.stdout for outcome in outcomes[0]] == ["5.0\n"] * 2


def test_the_screen_is_cleared_and_measured_without_a_process(run):
    source = """
        import os, shutil, subprocess
        print(os.system("cls || clear"), subprocess.call("clear", shell=True), os.get_terminal_size()[0])
        print(subprocess.run(["cls"], capture_output=True, check=True).stdout, shutil.get_terminal_size()[1])
    """
    assert run(source).stdout == "0 0 80\nb'' 24\n"


@pytest.mark.parametrize("call", ["os.system('clear; touch made.txt')", "subprocess.run(['clear', 'x'])"])
def test_other_commands_are_still_refused(run, call):
    assert run(f"import os, subprocess\n{call}").blocked.reason is Reason.PROCESS
