"""Typing key by key, with the real analysis. The student never pauses unless the test says so."""

import asyncio

import pytest

from causeline import Certainty, Document, Settings
from causeline.config.settings.resolver import resolve_given
from causeline.lsp.allowance import Allowance
from causeline.lsp.scheduler import Scheduler
from causeline.pipeline import conclusions
from lsp.editor import analysed, until

URI = "file:///a.py"
PAIRS = {"(": ")", "[": "]", "{": "}", '"': '"'}
CORRECT = {
    "a loop with a try": """\
total = 0
while True:
    try:
        n = int(input("N? "))
    except ValueError:
        break
    total += n
print(f"Sum: {total}")
""",
    "functions from the top down": '''\
def main():
    """Greet.
    """
    print(shout("hi"))

def shout(s):
    t = s.upper()
    return t

main()
''',
    "a class and a table": """\
AGES = {
    "a": 1,
}
class P:
    def show(self):
        return self.get()
    def get(self):
        return AGES["a"]
i = 0
while i < 2:
    print(P().show())
    i += 1
""",
}


class Typist:
    def __init__(self, text="", **settings):
        self.before, self.after, self.version, self.views = text, "", 0, []
        self.has_stopped = asyncio.Event()
        resolved = resolve_given(Settings(trial_seconds=0, **settings), None)
        never = asyncio.Event().wait
        self.scheduler = Scheduler(
            conclusions,
            lambda *_: None,
            lambda _: resolved,
            self.views.append,
            print,
            never,
            never,
            allowance=Allowance(lambda: 0),
        )

    async def send(self):
        self.version += 1
        self.scheduler.update(URI, self.version, Document(self.before + self.after))
        await analysed(self.scheduler)

    async def type(self, text, *, closes_brackets=False):
        for key in text:
            if closes_brackets and self.after.startswith(key) and key in PAIRS.values():
                self.after = self.after[1:]
            elif closes_brackets and key in PAIRS:
                self.after = PAIRS[key] + self.after
            self.before += key
            await self.send()

    async def stop(self):
        await self.scheduler.final_view(URI)

    @property
    def marks(self):
        return [(each.label, each.effect.line) for each in self.scheduler.view(URI).findings]


@pytest.fixture
async def typist():
    made = []

    async def start(text="", **settings):
        made.append(Typist(text, **settings))
        await made[-1].send()
        return made[-1]

    yield start
    for each in made:
        each.scheduler.stop()


@pytest.mark.parametrize("closes_brackets", [False, True], ids=["plain", "closing brackets added"])
@pytest.mark.parametrize("program", CORRECT.values(), ids=CORRECT)
async def test_a_correct_program_is_never_marked(typist, program, closes_brackets):
    student = await typist()
    await student.type(program, closes_brackets=closes_brackets)
    await student.stop()

    assert student.before + student.after == program
    assert len(student.views) > len(program)
    assert [view.document.text for view in student.views if view.findings] == []


@pytest.mark.parametrize(
    ("line", "label"), [("pritn(1)", "NameError"), ("x = 1 +* 2", "SyntaxError"), ("'a' + 1", "TypeError")]
)
async def test_a_wrong_line_is_marked_once_it_is_left_and_stays_so(typist, line, label):
    student = await typist("a = 1\n")
    await student.type(line)
    assert student.marks == []

    await student.type("\n")
    del student.views[:]
    await student.type("print(a)")
    assert {tuple((each.label, each.effect.line) for each in view.findings) for view in student.views} == {
        ((label, 2),)
    }


async def test_a_line_that_is_left_before_its_analysis_ends_is_still_marked(typist):
    student = await typist("a = 1\n")
    for version, text in enumerate(["pritn(1)", "pritn(1)\n", "pritn(1)\nx", "pritn(1)\nx ="], 2):
        student.scheduler.update(URI, version, Document(f"a = 1\n{text}"))
    await analysed(student.scheduler)

    assert student.marks == [("NameError", 2)]


async def test_a_half_typed_line_is_marked_when_the_student_stops(typist):
    student = await typist()
    await student.type("pr")
    await student.stop()

    assert student.marks == [("NameError", 1)]


async def test_a_mark_elsewhere_follows_its_lines_and_never_flips(typist):
    student = await typist()
    student.after = "\nage = input()\n\n\nprint(age + 1)\n"
    await student.send()
    del student.views[:]
    await student.type('print("a")\nif 1:\n    pass')

    assert {tuple(each.certainty for each in view.findings) for view in student.views} == {
        (Certainty.PROVEN,)
    }
    assert {view.diagnosis.run.status for view in student.views if view.diagnosis} == {"ran"}
    assert all(view.document.lines[view.findings[0].cause.line - 1][:3] == "age" for view in student.views)
    assert "Line 4 stored" in student.views[-1].findings[0].message


async def test_a_mark_goes_as_soon_as_it_is_mended_on_any_line(typist):
    student = await typist("\nprint(n)\n")
    student.before, student.after = "", "\nprint(n)\n"
    await student.type("n = ")
    assert student.marks == [("NameError", 2)]
    await student.type("1")

    assert student.marks == []


@pytest.mark.parametrize(
    ("wrong", "mended"),
    [("if age", "if age:"), ("print(agee)", "print(age)"), ("[0][int(age)]", "[0][-int(age)]")],
    ids=["syntax", "rule", "run"],
)
async def test_a_mended_mark_goes_when_its_line_is_left_though_keys_are_put_off(
    typist, monkeypatch, wrong, mended
):
    start = "import json\nage = json.dumps(1)\n"
    student = await typist(start + wrong)
    assert [line for _, line in student.marks] == [3]
    monkeypatch.setattr(Allowance, "_seconds", lambda _: -1)

    for version, text in enumerate((mended, f"{mended}\n"), 2):
        student.scheduler.update(URI, version, Document(start + text))

    await until(lambda: student.scheduler.view(URI).is_answered and not student.marks)
    assert student.scheduler.view(URI).document.text.endswith("\n")


async def test_what_a_run_with_libraries_found_stays_until_its_lines_change(typist):
    student = await typist("import numpy\nones = numpy.ones(int('2'))\nprint(ones[ones.argmax() + 2])\n")
    student.scheduler.run(URI, with_libraries=True)
    await student.stop()
    student.before, student.after = "", f"\n{student.before}"
    await student.type("# a")
    await student.stop()

    [finding] = student.scheduler.view(URI).findings
    assert (finding.label, finding.effect.line, finding.is_out_of_date) == ("IndexError", 4, True)
    assert "before your latest edits" in finding.message

    student.after = student.after.replace(" + 2", "")
    await student.send()
    assert student.marks == []
