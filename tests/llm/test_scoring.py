"""`python -m bench --llm`."""

import json
from dataclasses import replace

import pytest

from bench.benchmark import Benchmark, Bug, Case
from bench.cli import main
from bench.datasets.dsdbench.scoring import score_single
from bench.datasets.pymeta import score_labels, score_sets
from bench.scoring.llm import Llm, with_llm
from bench.scoring.result import measure
from causeline import Label, Settings, Stage
from causeline.config.endpoint import find_endpoint
from causeline.llm.store import Replies
from llm.stand_in import PROGRAM, claim, claiming, completion, failure

KINDS = (Label.TYPE_ERROR, Label.NAME_ERROR, Label.EOF_ERROR)
CASES = [
    Case(id="1", code=PROGRAM + "print(missing)\n", gold="EOFError", gold_set=KINDS),
    Case(id="2", code="print(1\n", gold="SyntaxError", gold_set=(Label.SYNTAX_ERROR,)),
]
BENCHMARK = Benchmark(name="tiny", data="Tiny", origin="", cases=CASES, score=score_labels)
SETTINGS = Settings(run="never", stages={Stage.SYNTAX, Stage.RULES})


@pytest.fixture
def bench(tmp_path, monkeypatch):
    monkeypatch.setattr("bench.cli.gather", lambda arguments: [BENCHMARK])
    monkeypatch.setattr("bench.scoring.picture.draw", lambda *arguments, failed: None)

    def run(*options):
        code = main(["suite", "--stages", "syntax,rules", "--out", str(tmp_path), "--llm", *options])
        return code, {
            path.name.partition(".")[0]: json.loads(path.read_text()) for path in tmp_path.glob("*.json")
        }

    return run


def test_both_rows_are_scored_and_a_second_run_asks_only_what_failed(bench, llm):
    good = claiming(claim("EOFError", 1, 1))
    llm.answers = [good, good, failure(500), good]
    assert (bench("--yes")[0], len(llm.requests)) == (1, 3)
    code, results = bench("--yes", "--jobs", "2")

    assert (code, len(llm.requests)) == (0, 4)
    names = ("tiny", "tiny-escalated", "tiny-llm-alone")
    assert [results[name]["headline"]["accuracy"] for name in names] == [50, 100, 50]
    cost = results["tiny-llm-alone"]["tables"]["LLM"]["questions"]
    assert (cost["replies"], cost["resumed"], cost["tokens in"], cost["tokens out"]) == (2, 1, 200, 20)
    assert ["Evidence" in each["messages"][1]["content"] for each in llm.requests] == [True, *[False] * 3]


def test_nothing_is_sent_unasked_and_a_wrong_key_stops_the_run(bench, llm, capsys):
    assert (bench()[0], llm.requests) == (2, [])
    llm.answers = [failure(401)]
    assert bench("--yes")[0] == 2 and "wants a valid key" in capsys.readouterr().err


def headlines(benchmark, folder):
    rows = with_llm([measure(benchmark, SETTINGS)], Llm(find_endpoint(), Replies(folder), 2, judges=True))
    return [each.scores.headline for each in rows.values()]


def test_sets_of_errors(llm, tmp_path):
    llm.answers = [claiming(claim("EOFError", 1, 1))]
    escalated, alone = headlines(replace(BENCHMARK, score=score_sets), tmp_path)
    assert (escalated["exact set"], alone["exact set"]) == (100, 0)


def test_lines_and_judged_messages(llm, tmp_path):
    bug = Bug('age = input("Age: ")', "print(age + 1)", "TypeError", "can only concatenate str")
    case = Case(id="1", code=PROGRAM, gold="TypeError", bugs=(bug,))
    llm.answers = [
        lambda request: (
            completion('{"score": 0.75}')
            if "Recorded:" in request["messages"][1]["content"]
            else claiming(claim(exception="TypeError: can't add str and int"))
        )
    ]
    _, alone = headlines(replace(BENCHMARK, cases=[case], score=score_single), tmp_path)
    marks = [alone[name] for name in ("cause", "effect", "type", "message", "judged message")]
    assert marks == [100, 100, 100, 0, 100]
