"""What the syntax stage promises beyond its findings' lines and words, which tests/programs/syntax checks."""

import ast
import random
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest

from causeline import Certainty, Document, Label, Settings, Stage, diagnose
from causeline.explain import explain
from causeline.explain.voice import Voice
from causeline.source import compiler
from causeline.stages.syntax import MOST_MISTAKES, parse

CORRECT = '''\
import math


class Shape:
    """A shape, and what it's made of."""

    def __init__(self, sides, name="square"):
        self.sides = [float(side) for side in sides]
        self.name = name

    @property
    def longest(self):
        return max(self.sides, default=0)


def describe(shape, units):
    sizes = {
        "small": 1,
        "large": 10,
    }
    for word, size in sizes.items():
        if shape.longest <= size and units != "":
            return f"a {word} {shape.name}"
        elif size == 10:
            break
    try:
        print("root:", math.sqrt(shape.longest), end="")
    except ValueError:
        pass
    return 'huge'


while True:
    text = input("边长: ")  # one side
    print(describe(Shape([text]), "cm"))
'''


def mistakes(text):
    return parse(Document(text)).mistakes


def rules(text):
    return [mistake.rule for mistake in mistakes(text)]


def refusal(source):
    with warnings.catch_warnings(action="ignore"):
        try:
            compile(source, "program", "exec")
        except SyntaxError as error:
            return error
    return None


def checked(text):
    """Parse, and check what must hold for any text."""
    document = Document(text)
    parsed = parse(document)
    error = refusal(document.source)
    assert bool(parsed.mistakes) == bool(error), text
    if error:
        assert parsed.mistakes[0].label == type(error).__name__, text
        assert parsed.mistakes[0].exception == f"{type(error).__name__}: {error.msg}"
        assert parsed.mistakes[0].certainty is Certainty.PROVEN
    assert refusal(parsed.program.source) is None, text
    assert len(parsed.program.document.lines) == len(document.lines)
    for mistake in parsed.mistakes:
        assert document.clamp(mistake.cause) == mistake.cause, text
        assert explain(mistake, Voice()).message
    return parsed


def edited(text):
    lines = text.split("\n")
    edits = [edit for mistake in mistakes(text) for edit in mistake.edits]
    for edit in sorted(edits, key=lambda edit: edit.span, reverse=True):
        line = lines[edit.span.line - 1]
        lines[edit.span.line - 1] = line[: edit.span.column] + edit.text + line[edit.span.end_column :]
    return "\n".join(lines)


def test_a_correct_program_is_handed_on_as_it_is():
    document = Document(CORRECT)
    parsed = parse(document)
    assert (parsed.mistakes, parsed.program.document, parsed.repaired_lines) == ((), document, frozenset())
    assert ast.dump(parsed.program.tree) == ast.dump(ast.parse(CORRECT))


def test_one_deleted_character_gives_at_most_one_finding():
    for position in range(len(CORRECT)):
        text = CORRECT[:position] + CORRECT[position + 1 :]
        assert len(checked(text).mistakes) <= 1, text


def test_a_program_typed_up_to_any_line_gives_at_most_one_finding():
    lines = CORRECT.split("\n")
    for count in range(len(lines)):
        assert len(checked("\n".join(lines[:count])).mistakes) <= 1, lines[count - 1]


def test_any_damage_leaves_a_program_that_compiles():
    chance = random.Random(0)
    junk = [*"()[]{}:\"'\\\t\n =,#@\f（“\xa0²", '"""', "\nelse:", "\n  try:\n", "\\\n"]
    for _ in range(150):
        text = CORRECT
        for _ in range(5):
            position = chance.randrange(len(text))
            text = text[:position] + chance.choice(junk) + text[position + chance.randrange(3) :]
        checked(text)


def test_the_first_mistake_is_the_one_that_python_names():
    text = 'return 1\nprint("a"\nx = "b\n'
    assert [mistake.cause.line for mistake in checked(text).mistakes] == [refusal(text).lineno, 1, 2]


@pytest.mark.parametrize(
    ("text", "shown", "column"),
    [
        ('s = "😀你"; print(s', "(", 15),
        ('if "😀你" = s:\n    pass', "=", 8),
        ('s = "😀你"; return s', "return", 10),
        ("\ufeffx = 1\r\nif x：\r\n    pass", "：", 4),
        ("if a ≥ 1 && b:\n    pass", "&&", 9),
        ("# coding: latin-1\ns = '你好' + 007", "007", 11),
        ("print('a, x, 'b')", "'a, x, '", 6),
    ],
)
def test_spans_count_code_points_of_the_original(text, shown, column):
    cause = mistakes(text)[-1].cause
    assert (Document(text).text_at(cause), cause.column) == (shown, column)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("print（“你好，世界”，name）", 'print("你好，世界",name)'),
        ("print(‘it’s’)", "print('it’s')"),
        ("if x  # why\n    pass", "if x:  # why\n    pass"),
        ("if （x）\n    pass", "if (x):\n    pass"),
        ("if x:\n\xa0\xa0a = 1\n\xa0\xa0b =\xa02", "if x:\n  a = 1\n  b = 2"),
        ("if x:\n    a = 1\n\u3000\u3000b = 2", "if x:\n    a = 1\n    b = 2"),
        ("a\u200b = 1\n\xa0\n", "a = 1\n \n"),
        ("if x:\n    a = 1\n\tif a:\n\t\tb = 2", "if x:\n    a = 1\n    if a:\n        b = 2"),
    ],
)
def test_edits_mend_slips_that_teach_nothing(text, expected):
    assert edited(text) == expected


@pytest.mark.parametrize(
    "text", ["if x = 1:\n    pass", "print(1", "x = 'a", "x = （1 ? ? 2）", "print(Hi！)"]
)
def test_no_edits_for_a_lesson_or_a_guess(text):
    assert [mistake.edits for mistake in mistakes(text)] == [()]


def test_odd_spaces_all_through_a_file_are_one_finding():
    assert rules("def f():\n" + "\xa0\xa0\xa0\xa0x = 1\n" * 30) == ["invisible-character"]


@pytest.mark.parametrize(
    "text", ["```python\nprint(1)\n```\n", "<<<<<<< HEAD\nprint(1)\n=======\n>>>>>>> a\n"]
)
def test_pasted_marks_are_one_finding_and_leave_the_code_to_be_checked(text):
    parsed = checked(text)
    assert [mistake.rule for mistake in parsed.mistakes] == ["pasted-marks"]
    assert parsed.program.document.lines[1] == "print(1)"


def test_an_added_colon_leaves_the_line_open_to_later_stages():
    parsed = checked("total = 10\nfor i in range(totl)\n    if i = 1:\n        print(i)\n")
    assert parsed.program.document.lines[1:3] == ("for i in range(totl):", "    if i == 1:")
    assert (parsed.repaired_lines, parsed.program.lost_names) == ({3}, frozenset())


@pytest.mark.parametrize(
    "text",
    [
        "lives = 3\nif:\n    print('alive')\n",
        "while:\n    print(1)\n",
        "if 1 > 2:\n    pass\nelse if:\n    pass\n",
        "print(lambda)\n",
        "throw ValueError()\nprint(1)\n",
        "class = 'a'\nprint(class + 1)\n",
        "word = 'a'\nword++\n",
        "word = 'a'\nif word && word > 1:\n    pass\n",
        ">>> word = 'a'\n>>> print(word)\na\n\nprint(word)\n",
    ],
)
def test_nothing_that_a_repair_put_in_is_reported(text):
    settings = Settings(stages={Stage.SYNTAX, Stage.RULES, Stage.RUN, Stage.CAUSE}, trial_seconds=0)
    [finding] = diagnose(Document(text), settings).findings
    assert finding.label is Label.SYNTAX_ERROR


@pytest.mark.parametrize(
    ("text", "version"),
    [
        ("class Box[T]:\n    item: T\n", (3, 12)),
        ("async def first[T: int](items: list[T]) -> T:\n    return items[0]\n", (3, 12)),
        ("type Pair[T] = tuple[T, T]\n", (3, 12)),
        ("""print(f"{", ".join("ab")}")\n""", (3, 12)),
        ("""print(f"{'\\n'.join('ab')}")\n""", (3, 12)),
        ("greeting = t'Hello {1}'\n", (3, 14)),
        ("try:\n    pass\nexcept ValueError, TypeError:\n    pass\n", (3, 14)),
    ],
)
def test_newer_syntax_names_the_version_that_it_needs(text, version):
    messages = [explain(mistake, Voice()).message for mistake in checked(text).mistakes]
    assert len(messages) == (sys.version_info < version)
    assert all("{}.{}".format(*version) in message for message in messages)


def test_a_dropped_header_keeps_its_function_and_block():
    parsed = checked("def area(width ? ? height):\n    return width\n\nprint(area(1, 2))\n")
    function, call = parsed.program.tree.body
    assert (function.name, type(function.body[0]), call.lineno) == ("area", ast.Return, 4)
    assert parsed.repaired_lines == {1}
    assert {"width", "height"} <= parsed.program.lost_names


def test_names_of_a_function_whose_body_is_a_guess_are_lost():
    assert {"price", "tax"} <= checked("def f(price):\ntax = 1\nprint(price + tax)\n").program.lost_names


@pytest.mark.parametrize("character", ["\0", "\ud800"])
@pytest.mark.parametrize("line", ["b = 2{}", "b = '{}'", "b = 2 # {}"])
def test_a_character_that_no_program_can_hold(character, line):
    parsed = parse(Document(f"a = 1\n{line.format(character)}\n"))
    [mistake] = parsed.mistakes
    assert (mistake.rule, mistake.label) == ("unreadable-character", Label.SYNTAX_ERROR)
    assert (mistake.cause.line, mistake.cause.column) == (2, line.index("{"))
    assert len(parsed.program.tree.body) == 2


def test_text_in_another_encoding_is_one_finding():
    assert rules(CORRECT.encode("utf-16-le").decode("latin-1")) == ["unreadable-character"]


@pytest.mark.parametrize(
    "code",
    [
        "x = " + "(" * 500 + "1" + ")" * 500,
        "x = " + "-" * 20_000 + "1",
        "x = 1" + "+1" * 30_000,
        "".join(" " * depth + "if a:\n" for depth in range(120)) + " " * 120 + "pass",
    ],
    ids=["brackets", "signs", "sum", "blocks"],
)
def test_absurd_nesting(code):
    parsed = parse(Document(f"a = 1\n{code}\n"))
    assert [mistake.rule for mistake in parsed.mistakes] == ["nested-too-deeply"]
    assert parsed.mistakes[0].cause.line > 1
    assert parsed.program.tree.body[0].lineno == 1


def test_warnings_neither_show_nor_raise_in_any_thread(recwarn):
    warnings.simplefilter("error")
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(mistakes, ["x = '\\d'\nprint(x is 1)\n"] * 40)) == {()}
    assert not recwarn
    with pytest.raises(SyntaxWarning):
        warnings.warn("of someone else", SyntaxWarning, stacklevel=1)


@pytest.mark.parametrize("line", ["print(1\n", "return 1\n", "x = 1 +\n", "x = [\n"])
def test_the_number_of_findings_is_bounded(line):
    assert 1 <= len(checked(line * 300).mistakes) <= MOST_MISTAKES


@pytest.mark.parametrize("text", ["print(1\n" + "x = 1\n" * 3000, "x = [\n" + " 1,\n" * 3000 + " 2 3 ? ]"])
def test_one_mistake_in_a_long_file_is_compiled_only_a_few_times_over(text, monkeypatch):
    sizes = []
    real = compiler._compile
    monkeypatch.setattr(
        compiler, "_compile", lambda code, flags: sizes.append(len(code)) or real(code, flags)
    )
    assert len(mistakes(text)) == 1
    assert sum(sizes) < 25 * len(text)
