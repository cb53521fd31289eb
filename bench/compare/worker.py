"""A script that diagnoses programs with whichever Causeline it can import: `worker.py PROGRAMS ANSWERS`.

Both files are JSON Lines. It uses the public API alone, so that it runs against every release.
"""

import json
import sys
from dataclasses import astuple
from pathlib import Path
from typing import Any

from causeline import Document, Finding, Settings, diagnose


def answer(program: dict[str, Any]) -> dict[str, object]:
    """Return a program's diagnosis in four parts, which are compared one by one."""
    path = Path(program["path"]) if program["path"] else None
    cells = program["cells"]
    document = Document(program["text"], path) if cells is None else Document.from_cells(cells, path)
    try:
        diagnosis = diagnose(document, Settings.model_validate(program["settings"]))
    except Exception as error:
        return {"label": [f"diagnose raised {type(error).__name__}: {error}"], "lines": [], "words": []}
    findings, run = diagnosis.findings, diagnosis.run
    words = [f"{each.message}\n{each.explanation.meaning}" for each in findings]
    return {
        "label": [diagnosis.label, *(f"{each.certainty} {each.label} {each.rule}" for each in findings)],
        "lines": [f"cause {each.cause.line}, effect {each.effect.line}" for each in findings],
        "words": [*words, *([str(run.words)] if run else []), *diagnosis.notices],
        "details": [
            f"probability {diagnosis.probability and round(diagnosis.probability, 3)}",
            f"kinds {' '.join(diagnosis.kinds)}",
            f"stages {' '.join(diagnosis.stages)}",
            f"run {run and run.status}",
            *map(_details, findings),
        ],
    }


def _details(finding: Finding) -> str:
    details = {
        "cause": astuple(finding.cause),
        "effect": astuple(finding.effect),
        "calls": list(map(astuple, finding.calls)),
        "steps": [(astuple(step.place), str(step.words)) for step in finding.steps],
        "edits": list(map(astuple, finding.edits)),
        "exception": finding.exception,
        "guess": finding.is_cause_a_guess,
    }
    return "\n".join(f"{name} {value}" for name, value in details.items())


def main(programs: Path, answers: Path) -> None:
    with programs.open(encoding="ascii") as given, answers.open("w", encoding="ascii") as written:
        for program in map(json.loads, given):
            written.write(
                json.dumps({"id": program["id"], "input": program["input"], **answer(program)}) + "\n"
            )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
