"""Every rule's example gives that rule, can be put into any voice, and is in the manual, whose links work."""

import re
from functools import cache
from itertools import product
from pathlib import Path
from unittest.mock import patch

import pytest

from causeline import Depth, Language
from causeline.explain import explain
from causeline.explain.voice import Voice
from docs.generate_rules import COMMAND, PAGES, pages, read_rules, run_example
from pythons import other_python

RULES = {rule.name: rule for rule in read_rules()}
ROOT = Path(__file__).parents[1]
MANUAL = [
    *(ROOT / name for name in ("README.md", "CONTRIBUTING.md", "bench/README.md", "models/README.md")),
    *sorted((ROOT / "docs").rglob("*.md")),
]


@cache
def outcome(name):
    """The example's finding, and the mistake behind it: each is run once, and worded many times."""
    rule = RULES[name]
    with patch("causeline.explain.explain", wraps=explain) as spy:
        finding = run_example(rule, rule.example_python and other_python(rule.example_python))
    mistakes = [call.args[0] for call in spy.call_args_list]
    assert "unexplained" not in [mistake.rule for mistake in mistakes]
    return finding, next(each for each in reversed(mistakes) if explain(each, Voice()) == finding)


@pytest.mark.parametrize("name", RULES)
def test_a_rules_example_in_every_voice(name):
    assert RULES[name].about and RULES[name].example
    _, mistake = outcome(name)

    for language, depth in product(Language, Depth):
        explanation = explain(mistake, Voice(language, depth)).explanation
        assert explanation.next_step
        for words in (explanation.headline, *explanation.details, explanation.meaning):
            prose = "".join(piece.text for piece in words.pieces if not piece.is_code)
            assert not re.search(r"\{\w+\}", prose)
            assert all(piece.text for piece in words.pieces)
            assert language is Language.ENGLISH or re.search("[\u4e00-\u9fff]", prose), prose


def stable_part(page):
    """Without the code in the output: Python's and libraries' own words change between versions."""
    return [re.sub(r"(`+).+?\1", "``", line) if line.startswith(">") else line for line in page.split("\n")]


def test_the_rule_pages_are_current():
    findings = {name: outcome(name)[0] for name, rule in RULES.items() if rule.shows_output}
    wanted = {name: stable_part(text) for name, text in pages(list(RULES.values()), findings).items()}
    present = {page.name: stable_part(page.read_text(encoding="utf-8")) for page in PAGES.glob("*.md")}

    assert present == wanted, f"The rule pages are out of date. Renew them with: {COMMAND}"


def outside_code_blocks(page):
    return re.sub(r"(?ms)^ *(`{3,}).*?^ *\1$", "", page.read_text(encoding="utf-8"))


def links(page):
    """Those within the repository, each as a file and the anchor in it."""
    for target in re.findall(r"\]\(([^):\s]+)\)", re.sub(r"(`+).+?\1", "", outside_code_blocks(page))):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.+)$", outside_code_blocks(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", MANUAL, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_a_pages_links_lead_somewhere(page):
    broken = [
        (file, anchor)
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]

    assert broken == []


def test_the_readme_lists_every_page():
    listed = {file for file, _ in links(ROOT / "README.md")}

    assert {page.resolve() for page in (ROOT / "docs").glob("*.md")} <= listed


def test_the_architecture_names_every_package_and_no_path_that_is_gone():
    package = ROOT / "server/causeline"
    named = set(re.findall(r"`([\w/]+(?:/|\.py))`", outside_code_blocks(ROOT / "docs/architecture.md")))

    assert [path for path in named - {"server/causeline/"} if not (package / path).exists()] == []
    assert {f"{file.parent.name}/" for file in package.glob("*/__init__.py")} <= named
