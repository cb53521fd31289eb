import json
import shutil

import pytest

from causeline import Certainty, Document, Label, Settings, Stage, diagnose
from causeline.core.candidate import Suspicion
from causeline.explain import render
from causeline.explain.voice import Voice
from causeline.pipeline import finished_analysis
from causeline.pipeline.decision import decide
from causeline.stages.model.bundle import MANIFEST, NETWORK, TOKENIZER, checksum, shipped_folder
from causeline.stages.model.features import extract_features, windows
from causeline.stages.run.observing import Observations
from causeline.stages.syntax import parse

ALONE = Settings(stages={Stage.MODEL})
READING = {Stage.SYNTAX, Stage.RULES, Stage.MODEL}
TYPO = "total = 10\nprint(totl)\n"


def marked(text):
    parsed = parse(Document(text))
    return extract_features(parsed, None, Observations(), ())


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


def test_a_suspicion_is_shown_only_past_its_threshold(bundle, tmp_path):
    timid = shutil.copytree(bundle, tmp_path / "timid")
    change_manifest(bundle, thresholds={"not run": 0.5})
    change_manifest(timid, thresholds={"rehearsed": 0.5})
    stages = {Stage.SYNTAX, Stage.MODEL}

    [finding] = diagnose(Document(TYPO), Settings(model=bundle, stages=stages)).findings
    assert (finding.rule, finding.certainty) == ("model-suspicion", Certainty.LIKELY)
    assert "suspicion" in finding.message
    assert diagnose(Document(TYPO), Settings(model=timid, stages=stages)).findings == ()


def test_the_marking_ignores_names_comments_and_spacing():
    assert marked("a = input()\nprint(a + 1)\n") == marked("年龄=input( )  # age\nprint(年龄+1)")


def test_the_marking_shows_kinds_and_failures():
    assert marked("a = input()\na + 1\n").rows[1].words == (
        *("depth 0", "fails TypeError", "Add", "variable 0", "is str", "1"),
    )


def test_the_marking_shows_what_the_rules_and_the_rehearsal_saw():
    text = "n = int(input())\nif n > 10**9:\n    print(totl)\nprint([1, 2][n - n + len(str(n)) + 1])\n"
    rehearsed = finished_analysis(Document(text), Settings(stages=READING | {Stage.RUN})).features()
    unrun = finished_analysis(Document(text), Settings(stages=READING)).features()

    assert unrun.header == ("compiles", "rules NameError", "not run")
    assert rehearsed.header[2] == "rehearsed"
    assert rehearsed.rows[2].words[1:3] == ("likely undefined-name", "not reached")
    assert rehearsed.rows[3].words[1:3] == ("guess IndexError", "always")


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
    sums = {name: checksum((bundle / name).read_bytes()) for name in (NETWORK, TOKENIZER)}
    change_manifest(bundle, sha256=sums)


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (shutil.rmtree, "there is no such folder"),
        (flip_a_byte, "model.onnx is damaged"),
        (swap_the_network, "can be loaded"),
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
