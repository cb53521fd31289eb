import json
import shutil
import sys

import pytest

from causeline import Certainty, Document, Label, Settings, Stage, diagnose
from causeline.core.candidate import Suspicion
from causeline.explain import render
from causeline.explain.voice import Voice
from causeline.pipeline import finished_analysis
from causeline.pipeline.decision import decide
from causeline.stages.model.bundle import MANIFEST, NETWORK, TOKENIZER, checksum, shipped_folder
from causeline.stages.model.features import extract_features, windows
from causeline.stages.syntax import parse

ALONE = Settings(stages={Stage.MODEL})
READING = {Stage.SYNTAX, Stage.RULES, Stage.MODEL}
TYPO = "total = 10\nprint(totl)\n"
NO_KIND_WORKS = """\
def swapped(table):
    result = {}
    for key, value in table.item():
        result[value] = key
    return result
"""


def marked(text):
    parsed = parse(Document(text))
    return extract_features(parsed, None)


@pytest.fixture
def bundle(tmp_path):
    return shutil.copytree(shipped_folder(), tmp_path / "bundle")


def change_manifest(bundle, **fields):
    path = bundle / MANIFEST
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))


def test_the_shipped_model_is_small():
    assert sum(file.stat().st_size for file in shipped_folder().iterdir()) < 25_000_000


@pytest.mark.parametrize(
    ("text", "label", "line"),
    [
        (TYPO, Label.NAME_ERROR, 2),
        ("print('sum')\nprint('n is ' + 3)\n", Label.TYPE_ERROR, 2),
        ("def down(n):\n    return n * down(n - 1)\n", Label.RECURSION_ERROR, 2),
        ("x = 1\n" * 300 + TYPO, Label.NAME_ERROR, 302),
    ],
    ids=["name", "type", "recursion", "long file"],
)
def test_the_model_alone_names_the_error_and_its_line(text, label, line):
    diagnosis = diagnose(Document(text), ALONE)

    assert (diagnosis.label, diagnosis.findings[0].cause.line) == (label, line)
    assert list(diagnosis.probabilities) == list(Label)
    assert sum(diagnosis.probabilities.values()) == pytest.approx(1)


def test_a_bundle_says_how_sure_the_model_must_be(bundle):
    change_manifest(bundle, threshold=1)

    assert diagnose(Document(NO_KIND_WORKS), Settings(model=bundle)).findings == ()


@pytest.mark.parametrize("run", ["never", "safe"])
@pytest.mark.parametrize(
    "text",
    [
        "print(1)",
        "if True print(1)",
        "n = input()\nprint(n + 1)",
        "xs = input().split()\nprint(xs[3])",
        "answer = input()\nif answer == 'y' or 'yes':\n    print(1)",
        "def first(items):\n    return items[0]",
        NO_KIND_WORKS,
    ],
)
def test_the_label_is_the_most_probable_and_its_finding_comes_first(text, run):
    diagnosis = diagnose(Document(text), Settings(run=run, trial_seconds=0))
    shares = diagnosis.probabilities
    errors = [each.label for each in diagnosis.findings if each.certainty is not Certainty.POSSIBLE]

    assert diagnosis.label is max(shares, key=shares.get) is next(iter(errors), Label.NO_ERROR)
    assert diagnosis.probability == shares[diagnosis.label]
    assert (list(shares), sum(shares.values())) == (list(Label), pytest.approx(1))


def test_the_model_believes_a_crash_that_the_fixed_rule_cannot_and_shows_its_call():
    [finding] = diagnose(Document(NO_KIND_WORKS), Settings(trial_seconds=0)).findings
    without_model = Settings(stages=set(Stage) - {Stage.MODEL})

    assert (finding.label, finding.effect.line, finding.certainty) == (Label.OTHER_ERROR, 3, Certainty.LIKELY)
    assert "it called `swapped(" in finding.message
    assert diagnose(Document(NO_KIND_WORKS), without_model).findings == ()


@pytest.mark.parametrize(
    ("text", "call"),
    [
        ("def average(marks):\n    return sum(marks) / len(marks)\n", "average([])"),
        ("def share(n):\n    return 60 // n\n", "share(0)"),
        ("def gap(marks):\n    return marks[1] - marks[0]\n\nprint(gap([5, 8]))\n", "gap([5])"),
        (
            "def place(names, name):\n    return names.index(name)\n\nplace(['a', 'b', 'c', 'd'], 'a')\n",
            "'q')",
        ),
    ],
)
def test_unfair_input_is_tried_and_accuses_no_correct_function(text, call):
    analysis = finished_analysis(Document(text), Settings())

    assert any(call in (each.run.job.call or "") for each in analysis.observed.failures if each.doubt)
    assert analysis.conclusion().mistakes == ()


def test_a_script_is_tried_on_a_count_of_zero():
    text = "count = int(input())\nmarks = [int(input()) for _ in range(count)]\nprint(10 / len(marks))\n"
    analysis = finished_analysis(Document(text), Settings())

    assert [each.run.outcome.crash.exception for each in analysis.observed.failures] == ["ZeroDivisionError"]
    assert analysis.conclusion().mistakes == ()


def test_without_onnxruntime_the_fixed_rule_decides_and_a_notice_says_why(monkeypatch):
    monkeypatch.setitem(sys.modules, "causeline.stages.model.classifier", None)
    text = (
        "n = int(input())\nrows = [input() for _ in range(n)]\nfor i in range(n):\n    print(rows[i + 1])\n"
    )
    diagnosis = diagnose(Document(text))

    assert (diagnosis.label, diagnosis.probability, diagnosis.probabilities) == (Label.INDEX_ERROR, None, {})
    assert "a library that it needs can't be loaded" in diagnosis.notices[0]


def test_the_marking_ignores_names_comments_and_spacing():
    assert marked("a = input()\nprint(a + 1)\n") == marked("年龄=input( )  # age\nprint(年龄+1)")


def test_the_marking_shows_kinds_and_failures():
    assert marked("a = input()\na + 1\n").rows[1].words == (
        *("depth 0", "fails TypeError", "Add", "variable 0", "is str", "1"),
    )


def test_the_marking_shows_what_the_rules_saw_and_is_the_same_after_a_run():
    text = "n = int(input())\nif n > 10**9:\n    print(totl)\nprint([1, 2][n - n + len(str(n)) + 1])\n"
    rehearsed = finished_analysis(Document(text), Settings(stages=READING | {Stage.RUN})).features()
    unrun = finished_analysis(Document(text), Settings(stages=READING)).features()

    assert unrun.header == ("compiles", "rules NameError", "not run")
    assert unrun.rows[2].words[1] == "likely undefined-name"
    assert rehearsed == unrun


def test_windows_hold_every_row_once():
    pieces = list(windows(marked("x = [" + "1, " * 99 + "]\n" + "x = 1\n" * 50), 32))

    assert [line for piece in pieces for line in piece.lines] == list(range(1, 52))
    assert max(len(piece.words) for piece in pieces) == 32


def flip_a_byte(bundle):
    content = bytearray((bundle / NETWORK).read_bytes())
    content[len(content) // 2] ^= 1
    (bundle / NETWORK).write_bytes(content)


def swap_the_network(bundle):
    (bundle / NETWORK).write_bytes(b"no network")
    sums = json.loads((bundle / MANIFEST).read_text())["sha256"]
    change_manifest(bundle, sha256=sums | {NETWORK: checksum(b"no network")})


def drop_the_decider(bundle):
    sums = json.loads((bundle / MANIFEST).read_text())["sha256"]
    change_manifest(bundle, sha256={name: sums[name] for name in (NETWORK, TOKENIZER)})


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (shutil.rmtree, "there is no such folder"),
        (flip_a_byte, "model.onnx is damaged"),
        (swap_the_network, "can be loaded"),
        (drop_the_decider, "names no decider.onnx"),
        (lambda bundle: (bundle / "decider.onnx").write_bytes(b""), "decider.onnx is damaged"),
        (lambda bundle: (bundle / TOKENIZER).unlink(), "tokenizer.json is missing"),
        (lambda bundle: (bundle / MANIFEST).write_bytes(b"\xff{"), "not valid JSON"),
        (lambda bundle: (bundle / MANIFEST).write_text("[]"), "wrong value for its content"),
        (lambda bundle: change_manifest(bundle, temperature=0), "wrong value for temperature"),
        (lambda bundle: change_manifest(bundle, format_version=99), "it has format 99"),
        (lambda bundle: change_manifest(bundle, marking_version=99), "another version"),
    ],
)
def test_an_unusable_bundle_gets_a_clear_notice_and_the_rules_still_answer(bundle, damage, reason):
    damage(bundle)
    diagnosis = diagnose(Document(TYPO), Settings(model=bundle, stages=READING))

    assert (diagnosis.label, diagnosis.probability) == (Label.NAME_ERROR, None)
    assert reason in diagnosis.notices[0]
    assert str(bundle) in diagnosis.notices[0]


@pytest.mark.parametrize("run", ["never", "safe"])
@pytest.mark.parametrize(
    "text", ["print(1)", "n = input()\nprint(n + 1)", "xs = input().split()\nprint(xs[3])"]
)
def test_the_decision_without_the_model_can_be_read_from_the_candidates(text, run):
    document, settings = Document(text), Settings(run=run, trial_seconds=0)
    analysis = finished_analysis(document, settings)
    others = [each for each in analysis.candidates if not isinstance(each.evidence, Suspicion)]
    without_model = settings.model_copy(update={"stages": settings.stages - {Stage.MODEL}})

    assert decide(others, analysis.facts) == finished_analysis(document, without_model).decision()
    assert render(analysis.conclusion(), Voice()) == diagnose(document, settings)
