"""`python -m bench groups`, on a made-up corpus."""

import json
import re

from bench.cli import main


def test_wrong_answers_are_counted_by_what_groups_them(tmp_path, capsys):
    problem = {"id": "p", "source": "made-up", "tests": [{"call": "f(5)", "returns": "15"}]}
    bodies = {"print(n * 3)": "LogicError", "pass": "LogicError", "return n * 3": "NoError"}
    rows = [
        {"id": body, "problem": "p", "source": "made-up", "code": f"def f(n):\n    {body}\n", "label": label}
        for body, label in bodies.items()
    ]
    (tmp_path / "dev").mkdir()
    (tmp_path / "dev/problems.jsonl").write_text(json.dumps(problem))
    (tmp_path / "dev/submissions.jsonl").write_text("\n".join(map(json.dumps, rows)))

    assert main(["groups", str(tmp_path), "--out", str(tmp_path / "out")]) == 0

    out = capsys.readouterr().out
    assert re.search(r"not started +1 +50\.0", out) and re.search(r"nothing +0 +0\.0", out)
    assert "Prints instead of returning" in (tmp_path / "out/report.html").read_text(encoding="utf-8")
