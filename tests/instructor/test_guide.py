"""The instructor's guide works when it is followed as it is printed."""

import csv
import re
import shlex
from pathlib import Path

GUIDE = Path(__file__).parents[2] / "docs" / "instructors.md"


def blocks(language):
    found = re.findall(r"^```(\w*)\n(.*?)^```$", GUIDE.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)
    return [text for kind, text in found if kind == language]


def test_from_an_empty_folder_to_a_report(causeline, monkeypatch):
    init, cd, course_check, build, check, report, *_ = (
        shlex.split(line)[1:] for line in "".join(blocks("sh")).splitlines()
    )
    solution, mistake = blocks("python")
    checked, finding = blocks("")

    assert causeline(*init)[0] == 0
    monkeypatch.chdir(*cd)
    with Path("causeline.toml").open("a", encoding="utf-8") as course_file:
        course_file.write(*blocks("toml"))
    Path("solutions/next_year.py").write_text(solution)
    assert causeline(*course_check) == (0, checked)

    assert causeline(*build, "--yes")[0] == 0
    Path(check[-1]).write_text(mistake)
    assert finding in causeline(*check)[1].replace("\\", "/")

    Path("../submissions/student-01").mkdir(parents=True)
    Path("../submissions/student-01/next_year.py").write_text(mistake)
    # The program is this test's own, so it may run where the system can't confine it.
    assert causeline(*report, "--run-unconfined")[0] == 0
    with Path("../report/report.csv").open(encoding="utf-8-sig", newline="") as table:
        assert any({"student-01", "Next year", "TypeError"} <= set(row) for row in csv.reader(table))
