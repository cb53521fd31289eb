"""Writes the manual's rule pages from the English catalogue and what Causeline says of each example.

Run it as `python docs/generate_rules.py`. A rule's table in the catalogue gives `about` and `example`, and
where the example needs them:

- `example_tests`: a list of course tests
- `example_require`, `example_forbid`: the assignment's keys of those names
- `example_files`: a list of `{ name, text }` to lie beside it
- `example_stages`: the only stages that may answer
- `example_python`: the version of Python that must check it
"""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import BaseModel

from causeline import (
    Assignment,
    CourseTest,
    Document,
    Finding,
    RunLevel,
    RunStatus,
    Settings,
    Stage,
    diagnose,
)
from causeline.core.words import Piece, printable

COMMAND = "python docs/generate_rules.py"
PAGES = Path(__file__).parent / "rules"
MESSAGES = Path(__file__).parents[1] / "server/causeline/explain/messages"
# What is said when a message fails, so no program should give it.
FALLBACK = "unexplained"
_NOTICE = f"<!-- Written by `{COMMAND}`. Edit the message catalogue, not this page. -->"
# Ample, so that a slow machine finds the same edit.
_TRIAL_SECONDS = 30


@dataclass(frozen=True)
class Theme:
    page: str
    title: str
    summary: str
    files: tuple[str, ...]
    """Globs of catalogue files, without their suffix."""


THEMES = (
    Theme("statements", "Statements", "Lines that Python can't read", ("syntax",)),
    Theme("forms", "Constructs", "Imports, functions and the like, put together wrongly", ("syntax_forms",)),
    Theme("habits", "Not Python", "Pasted text, other languages, Python 2 and maths", ("syntax_habits",)),
    Theme("signs", "Signs and layout", "Characters, quotes, brackets and indentation", ("syntax_*",)),
    Theme("values", "Names and values", "Crashes that can be read off the code", ("names", "values")),
    Theme("logic", "Logic", "Code that runs, but not as it was meant to", ("logic", "requirements")),
    Theme("effects", "Work without effect", "Results, values and code that come to nothing", ("effects*",)),
    Theme("conditions", "Conditions and sums", "Tests and arithmetic that can't be meant", ("conditions*",)),
    Theme("surprises", "Surprises", "What a run shows without a crash", ("surprises*", "classics")),
    Theme(
        "runs",
        "Runs and tests",
        "What a run shows, and the model",
        ("runs", "causes*", "trials*", "classics", "model"),
    ),
    Theme("crashes", "Other crashes", "Classes, formatting, imports and the standard modules", ("crashes*",)),
    Theme("windows", "Windows", "turtle and tkinter", ("windows",)),
    Theme("data", "Data science", "pandas, NumPy, scikit-learn and Matplotlib", ("data*",)),
)


class ExampleFile(BaseModel):
    name: str
    text: str


class Rule(BaseModel):
    name: str
    file: str
    about: str = ""
    example: str = ""
    example_tests: tuple[CourseTest, ...] = ()
    example_require: tuple[str, ...] = ()
    example_forbid: tuple[str, ...] = ()
    example_files: tuple[ExampleFile, ...] = ()
    example_stages: frozenset[Stage] = frozenset(Stage)
    example_python: str | None = None

    @property
    def theme(self) -> Theme:
        for theme in THEMES:
            if any(Path(self.file).match(glob) for glob in theme.files):
                return theme
        raise LookupError(f"No theme in {Path(__file__).name} takes the catalogue file {self.file}.toml.")

    @property
    def shows_output(self) -> bool:
        """What another Python or a retrained model says would change the page from machine to machine."""
        return self.example_python is None and self.example_stages != {Stage.MODEL}


def read_rules() -> list[Rule]:
    return [
        Rule.model_validate({**table, "name": name, "file": file.stem})
        for file in sorted((MESSAGES / "en").glob("*.toml"))
        if not file.name.startswith("terms")
        for name, table in tomllib.loads(file.read_text(encoding="utf-8")).items()
        if name != FALLBACK
    ]


def run_example(rule: Rule, python: Path | None = None) -> Finding:
    tests, require, forbid = rule.example_tests, rule.example_require, rule.example_forbid
    assignment = Assignment(name="Example", files=("*.py",), test=tests, require=require, forbid=forbid)
    settings = Settings(
        python=python,
        assignment=assignment if tests or require or forbid else None,
        stages=rule.example_stages,
        trial_seconds=_TRIAL_SECONDS if tests else 0,
    )
    with TemporaryDirectory() as folder:
        for file in rule.example_files:
            Path(folder, file.name).write_text(file.text, encoding="utf-8")
        document = Document(rule.example, Path(folder, "example.py"))
        diagnosis = diagnose(document, settings)
        is_foreseen = any(finding.rule == rule.name for finding in diagnosis.findings)
        if diagnosis.run and diagnosis.run.status is RunStatus.NEEDS_LIBRARY and not is_foreseen:
            diagnosis = diagnose(document, settings.model_copy(update={"run": RunLevel.ALWAYS}))
    for finding in diagnosis.findings:
        if finding.rule == rule.name:
            return finding
    found = [finding.rule for finding in diagnosis.findings]
    run = diagnosis.run.words if diagnosis.run else ""
    raise LookupError(f"The example of {rule.name} gives {found or 'no finding'} instead. {run}")


def pages(rules: list[Rule], findings: dict[str, Finding]) -> dict[str, str]:
    """Each page by its file name. `findings` are those of the rules that show their output."""
    written, rows = {}, []
    for theme in THEMES:
        own = sorted((rule for rule in rules if rule.theme is theme), key=lambda rule: rule.name)
        if not own:
            continue
        sections = (part for rule in own for part in _section(rule, findings.get(rule.name)))
        intro = f"{theme.summary}. See also [all rules](README.md)."
        written[f"{theme.page}.md"] = _page(theme.title, intro, *sections)
        links = ", ".join(f"[{rule.name}]({theme.page}.md#{rule.name})" for rule in own)
        rows.append(f"## [{theme.title}]({theme.page}.md)\n\n{theme.summary}: {links}.")
    intro = (
        "Every finding names the rule that made it. Each rule is shown with an example, and what Causeline\n"
        "says of it at the depth `explain`. Examples that import a library need the run level `always`."
    )
    return written | {"README.md": _page("Rules", intro, *rows)}


def _page(title: str, *parts: str) -> str:
    return "\n\n".join([_NOTICE, f"# {title}", *parts]) + "\n"


def _section(rule: Rule, finding: Finding | None) -> list[str]:
    parts = [f"## {rule.name}", rule.about.strip(), _block("python", rule.example)]
    for file in rule.example_files:
        parts += [f"Beside it lies `{file.name}`:", _block("text", file.text)]
    for test in rule.example_tests:
        fields = test.model_dump(exclude_defaults=True).items()
        spelt = (Piece(f"{key} = {value!r}", is_code=True).markdown() for key, value in fields)
        parts.append(f"Course test: {', '.join(spelt)}")
    for key, entries in (("require", rule.example_require), ("forbid", rule.example_forbid)):
        if entries:
            parts.append(f"Its assignment has `{key} = {list(entries)}`.")
    if rule.example_python:
        parts.append(f"Python {rule.example_python} refuses this.")
    if Stage.RUN not in rule.example_stages and finding:
        parts.append("This is what is said before a run, or without one. A run may tell more.")
    if finding:
        place = f"{finding.label} on line {finding.effect.line}"
        if finding.cause.line != finding.effect.line:
            place += f", cause on line {finding.cause.line}"
        explanation = finding.explanation
        lines = [f"**{explanation.headline.markdown()}**", *(each.markdown() for each in explanation.details)]
        parts += [f"{place}:", "\\\n".join(f"> {line}" for line in lines)]
    return parts


def _block(language: str, text: str) -> str:
    lines = ("\t".join(map(printable, line.split("\t"))) for line in text.rstrip("\n").split("\n"))
    return "\n".join([f"```{language}", *lines, "```"])


def main() -> None:
    rules = read_rules()
    written = pages(rules, {rule.name: run_example(rule) for rule in rules if rule.shows_output})
    PAGES.mkdir(exist_ok=True)
    for old in PAGES.glob("*.md"):
        old.unlink()
    for name, text in written.items():
        (PAGES / name).write_text(text, encoding="utf-8", newline="\n")
    print(f"Wrote {len(rules)} rules on {len(written)} pages in {PAGES}.")


if __name__ == "__main__":
    main()
