"""Generated tests keep the rules that the examples show or the instructor states, and catch slips."""

import ast
from random import Random

import pytest

from causeline import Assignment, Document, Settings
from causeline.instructor.testgen import batch, generate, pool
from causeline.pipeline import session_for
from causeline.pipeline.grading import run_assignment
from causeline.stages.model.bundle import MANIFEST, Manifest

SUM = "n = int(input())\nprint(sum(x * i for i, x in enumerate(map(int, input().split()))))\n"
GRADE = """\
score = int(input())
if score < 0:
    print("invalid")
elif score >= 60:
    print("pass")
else:
    print("fail")
"""


def generation(reference, *tests, prelude="", **stated):
    fields = {"name": "A", "files": ["a.py"], "prelude": prelude, "test": tests, "generate": stated}
    assignment = Assignment.model_validate(fields)
    return generate(session_for(Document(reference), Settings(assignment=assignment)), assignment)


def generated(reference, *tests, **more):
    return [each.test for each in generation(reference, *tests, **more).tests]


def typed(reference, *inputs, tests=12, **stated):
    examples = ({"stdin": stdin, "stdout": ""} for stdin in inputs)
    found = [test.stdin for test in generated(reference, *examples, tests=tests, **stated)]
    assert len(set(found)) == len(found) >= 4
    return found


def numbers(stdin):
    return [list(map(int, line.split())) for line in stdin.splitlines()]


def arguments(reference, *calls, **more):
    tests = generated(reference, *({"call": call, "returns": "0"} for call in calls), **more)
    assert len(tests) >= 4
    return [[ast.literal_eval(each) for each in ast.parse(t.call, mode="eval").body.args] for t in tests]


def passes_all(source, tests):
    assignment = Assignment(name="A", files=("a.py",), tests=tests)
    return all(attempt.has_passed for attempt in run_assignment(assignment, Document(source)))


def test_every_case_of_the_reference_gets_a_test_and_a_slip_at_the_boundary_is_caught():
    found = generation(GRADE, {"stdin": "75\n", "stdout": "pass"})
    tests = tuple(each.test for each in found.tests)
    assert {test.stdout for test in tests} == {"invalid\n", "pass\n", "fail\n"}
    assert passes_all(GRADE, tests)
    assert not passes_all(GRADE.replace(">=", ">"), tests)
    assert len(found.caught_by_examples) < found.mutants
    assert found.values == ("a whole number",)
    assert next(each for each in found.tests if "-" in each.test.stdin).departures


@pytest.mark.parametrize(
    ("reference", "example", "judging"),
    [
        (
            "n = int(input())\nprint(n * 3 + n % 2 + 1)\n",
            {"stdin": "2\n", "stdout": "8"},
            {"tolerance": 2.0},
        ),
        (
            "def mean(a, b):\n    return (a + b) / 2 + 1\n",
            {"call": "mean(2, 4)", "returns": "4.0"},
            {"tolerance": 2.0},
        ),
        (
            "word = input()\nprint(word.upper() if len(word) > 3 else word.lower(), ' ' * 2, len(word))\n",
            {"stdin": "Tree\n", "stdout": "tree 4"},
            {"compare": "loose"},
        ),
    ],
)
def test_the_mutants_counted_as_caught_are_those_that_fail_the_tests(
    monkeypatch, reference, example, judging
):
    sources, real = [], pool.mutants

    def noted(*arguments):
        found = real(*arguments)
        sources.extend(found)
        return found

    def failing(*tests):
        judged = assignment.model_copy(update={"tests": tests})
        attempts = (run_assignment(judged, Document(source)) for source in sources)
        return {number for number, each in enumerate(attempts) if not all(a.has_passed for a in each)}

    monkeypatch.setattr(pool, "mutants", noted)
    monkeypatch.setattr(pool, "_MUTANTS", 30)
    assignment = Assignment.model_validate({"name": "A", "files": ["a.py"], "test": [example], **judging})
    found = generate(session_for(Document(reference), Settings(assignment=assignment)), assignment)

    assert found.tests
    assert found.caught_by_examples == failing(*assignment.tests)
    caught = found.caught_by_examples.union(*(each.caught for each in found.tests))
    assert caught == found.caught_by_examples | failing(*(each.test for each in found.tests))


def test_the_seed_decides_the_tests():
    first, again, other = (typed(SUM, "3\n4 1 7\n", seed=seed) for seed in (1, 1, 2))
    assert first == again != other


def test_a_count_goes_on_counting_although_the_reference_ignores_it():
    inputs = list(map(numbers, typed(SUM, "4\n3 9 3 5\n")))
    assert all(count == len(values) and min(values) > 0 for [count], values in inputs)
    assert len({count for [count], _ in inputs}) > 1


def test_a_number_that_only_seems_to_count_is_varied():
    reference = "k = int(input())\na, b = map(int, input().split())\nprint(k * a + b)\n"
    assert len({numbers(stdin)[0][0] for stdin in typed(reference, "2\n5 7\n")}) > 1


def test_rows_and_columns_follow_their_counts():
    reference = "h, w = map(int, input().split())\nprint([input().find('#') for _ in range(h)])\n"
    for stdin in typed(reference, "3 4\n#..#\n..#.\n#..#\n"):
        heading, *rows = stdin.splitlines()
        assert {heading} == {f"{len(rows)} {len(row)}" for row in rows}
        assert set("".join(rows)) <= {"#", "."}


@pytest.mark.parametrize(
    ("example", "keeps_to_it"),
    [
        ("5\n2 4 9 11 30\n", lambda values: values == sorted(set(values))),
        ("4\n2 4 1 3\n", lambda values: sorted(values) == list(range(1, len(values) + 1))),
        ("6\n0 1 1 0 1 0\n", lambda values: set(values) <= {0, 1}),
    ],
)
def test_the_invariants_of_a_list_are_kept(example, keeps_to_it):
    assert all(keeps_to_it(numbers(stdin)[1]) for stdin in typed(SUM, example))


def test_edges_stay_a_tree():
    reference = "print([sum(map(int, input().split())) for _ in range(int(input()) - 1)])\n"
    for [nodes], *edges in map(numbers, typed(reference, "5\n1 2\n4 2\n2 3\n3 5\n")):
        reached = {1}
        for _ in edges:
            reached = reached.union(*(edge for edge in edges if reached & set(edge)))
        assert (len(edges), reached) == (nodes - 1, set(range(1, nodes + 1)))


def test_a_line_whose_length_differs_between_examples_may_have_any():
    inputs = typed("print(sum(map(int, input().split(','))))\n", "1,2\n", "7\n", "5,3,3\n")
    assert max(stdin.count(",") for stdin in inputs) > 2


def test_a_typed_python_value_keeps_its_form():
    inputs = typed("print(max(eval(input()).items()))\n", '{"a":1,"b":5}\n', lengths=[1, 4])
    assert all(isinstance(ast.literal_eval(stdin), dict) and " " not in stdin for stdin in inputs)


def test_stated_ranges_hold_even_where_the_example_lies_outside_them():
    reference = "a, b = map(int, input().split())\nprint(a - b if a > 5 else a * b)\n"
    pairs = [numbers(s)[0] for s in typed(reference, "3 400\n", numbers=[-9, -1], values={"1": [1, 12]})]
    assert all(1 <= a <= 12 and -9 <= b <= -1 for a, b in pairs)
    assert {a > 5 for a, _ in pairs} == {True, False}


def test_stated_lengths_and_letters_hold():
    calls = arguments(
        "def f(s):\n    return s.count('x') * len(s)\n", "f('abc')", lengths=[0, 2], letters="xy"
    )
    assert all(len(text) <= 2 and set(text) <= set("xy") for [text] in calls)


def test_the_references_asserts_rule_inputs_out():
    reference = "def f(a, b):\n    assert (a + b) % 3 == 0\n    return a * b\n"
    assert all((a + b) % 3 == 0 for a, b in arguments(reference, "f(4, 5)"))


def test_endless_and_random_answers_are_dropped():
    reference = """\
import random
def f(n):
    while n == 5:
        pass
    return random.random() if n == 6 else n * 2
"""
    assert not {5, 6} & {n for [n] in arguments(reference, "f(3)", tests=8)}


def test_an_answer_in_a_sets_own_order_is_dropped():
    calls = arguments("def f(items):\n    return list(set(items))\n", "f([2, 2, 2])")
    assert all(len(set(items)) == 1 for [items] in calls)


def test_an_empty_example_is_filled_with_what_the_reference_takes():
    calls = arguments("def f(words):\n    return [word.upper() for word in words]\n", "f([])")
    assert all(isinstance(word, str) for [words] in calls for word in words)


def test_an_empty_example_does_not_unsort_the_others():
    reference = "def f(a, b):\n    return [*a, 0, *b]\n"
    calls = arguments(reference, "f([1, 4], [2, 3, 9])", "f([2, 5, 8], [2])", "f([], [])")
    assert all(items == sorted(items) for call in calls for items in call)


def test_records_and_sentences_keep_their_form():
    reference = "def f(people, text):\n    return sorted(people, key=lambda p: p[1]), text.title()\n"
    for people, text in arguments(reference, "f([('Al', 30), ('Bo', 4)], 'to be or not')"):
        assert {tuple(map(type, person)) for person in people} == {(str, int)}
        assert text == " ".join(text.split())


def test_the_preludes_functions_are_passed_in_turn():
    prelude = "def double(x): return 2 * x\ndef square(x): return x * x\n"
    example = {"call": "twice(double, 3)", "returns": "12"}
    tests = generated("def twice(f, x):\n    return f(f(x))\n", example, prelude=prelude)
    assert any("square" in test.call for test in tests)


def test_code_tests_vary_their_values_and_keep_their_labels_and_comparison():
    example = {"code": "n = 4\nprint('Got', half(n))", "stdout": "Got 2", "compare": "loose", "hint": "Four"}
    tests = generated("def half(n):\n    return n // 2\n", example)
    assert len(tests) > 1
    assert all(t.stdout.startswith("Got ") and (t.compare, t.hint) == ("loose", "") for t in tests)


@pytest.mark.parametrize(
    "code",
    [
        "for i in range(3): print(dbl(i))",
        "print(*(dbl(i) for i in range(3)))",
    ],
)
def test_a_loop_in_a_code_test_gets_other_values_and_not_just_more(code):
    tests = generated("def dbl(x):\n    return 2 * x\n", {"code": code, "stdout": "0"})
    assert len({test.stdout.split()[0] for test in tests}) > 1


def test_another_way_to_work_out_a_decimal_passes():
    tests = generated(
        "def area(r):\n    return 3.141 * r**2\n", {"call": "area(2)", "returns": "12.564"}, tests=12
    )
    assert passes_all("def area(r):\n    return 3.141 * r * r\n", tuple(tests))


def test_a_long_decimal_does_not_inherit_a_tolerance_of_zero():
    tests = generated("print(int(input()) / 7)\n", {"stdin": "14\n", "stdout": "2", "tolerance": 0.0})
    assert {test.margin for test in tests if len(test.stdout) > 9} == {1e-6}


def test_without_examples_the_input_is_guessed():
    assert {test.stdout for test in generated(GRADE)} == {"invalid\n", "pass\n", "fail\n"}
    tests = generated("def total(items):\n    return sum(items) + len(items)\n")
    assert not passes_all("def total(items):\n    return sum(items[1:]) + len(items)\n", tuple(tests))


@pytest.mark.parametrize(
    ("reference", "tests", "why"),
    [
        ("print('hi')", [{"stdout": "hi"}], "no values to vary"),
        ("print(input())", [{"stdin": "1", "stdout": "[0-9]", "compare": "regex"}], "has a pattern"),
        ("raise ValueError(input())", [], "Write one test"),
        (
            "import random\nprint(input(), random.random())",
            [{"stdin": "1", "stdout": ""}],
            "no steady answer",
        ),
    ],
)
def test_it_says_why_there_are_no_tests(reference, tests, why):
    found = generation(reference, *tests)
    assert not found.tests
    assert why in found.obstacle


def test_slips_are_drawn_by_the_models_chances_and_evenly_without_it(monkeypatch, tmp_path):
    monkeypatch.setattr(batch, "shipped_folder", lambda: tmp_path)
    assert len(set(batch.mutants(GRADE, 10, Random(0)).values())) > 2

    manifest = Manifest(encoder="", window=16, sha256={}, edit_kinds={"boundary": 0, "remove": -50})
    (tmp_path / MANIFEST).write_text(manifest.model_dump_json())
    assert set(batch.mutants(GRADE, 2, Random(0)).values()) == {"boundary"}
