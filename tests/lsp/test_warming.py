from pathlib import Path

from causeline import Document
from causeline.pipeline.context import warm_libraries
from causeline.sandbox import find_interpreter
from causeline.sandbox.session import shared_runner


def test_a_half_typed_programs_libraries_reach_the_runner(monkeypatch):
    runner, asked = shared_runner(find_interpreter(), libraries=True), []
    monkeypatch.setattr(runner, "warm", asked.extend)
    document = Document("import numpy as np\nfrom sklearn.tree import export_text\nprint(np\n")

    warm_libraries(document, Path("gone/python"))
    assert asked == []
    warm_libraries(document, None)
    assert asked == ["numpy", "sklearn.tree"]
