import csv
import re
from html import unescape
from pathlib import Path
from types import SimpleNamespace

import pytest


@pytest.fixture
def report(causeline):
    """Makes a report, and gives what was printed, its rows, its page, and the page's headings and text."""

    def run(*options):
        code, said = causeline(
            "report", *options, "--out", "out", "--overwrite", "--jobs", "1", "--run-unconfined"
        )
        assert code == 0, said
        with Path("out/report.csv").open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file))
        html = Path("out/report.html").read_text(encoding="utf-8")
        headings = [text_of(each) for each in re.findall(r"<h\d>(.*?)</h\d>", html)]
        return SimpleNamespace(said=said, rows=rows, html=html, headings=headings, text=text_of(html))

    return run


def text_of(html):
    return unescape(re.sub("<[^>]*>", "", html))
