import multiprocessing
from functools import partial

import pytest

from causeline import Label, Settings
from causeline.cli.outcome import Refused, check_file
from causeline.cli.parallel import WorkerError, in_order
from downloads import lay_out
from misbehaving import misbehave


def reason(item, why):
    return why


def test_answers_keep_their_order_and_a_dead_worker_costs_one_item():
    finished = []
    items = ["dawdle", "a", "die", "b"]

    answers = list(in_order(misbehave, items, reason, jobs=2, on_each=lambda: finished.append(1)))

    assert answers[:2] + answers[3:] == ["DAWDLE", "A", "B"]
    assert "died" in answers[2]
    assert len(finished) == 4
    assert not multiprocessing.active_children()


def test_a_worker_that_hangs_is_replaced():
    answers = in_order(misbehave, ["hang", "a"], reason, jobs=1, patience=2)

    assert list(answers) == ["Checking this file took over 2 seconds.", "A"]


def test_closing_stops_the_workers():
    answers = in_order(misbehave, ["a", "hang", "hang"], reason, jobs=2)

    assert next(answers) == "A"
    answers.close()
    assert not multiprocessing.active_children()


class Unloadable:
    def __reduce__(self):
        return int, ("no number",)


def test_workers_that_cannot_start_blame_no_item():
    with pytest.raises(WorkerError):
        list(in_order(Unloadable(), ["a"], reason))


def test_check_file_works_in_workers_and_they_import_nothing_from_the_working_folder(tmp_path, monkeypatch):
    lay_out(tmp_path, {"signal.py": "open('ran', 'w')", "a.py": "print(totl)"})
    monkeypatch.chdir(tmp_path)
    work = partial(check_file, settings=Settings(run="never"))

    checked, missing = in_order(work, [tmp_path / "a.py", tmp_path / "b.py"], Refused, jobs=1)

    assert checked.diagnosis.label is Label.NAME_ERROR
    assert "totl" in checked.diagnosis.findings[0].message
    assert isinstance(missing, Refused)
    assert not (tmp_path / "ran").exists()
