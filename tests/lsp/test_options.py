from pathlib import Path

import pytest

from causeline import RunLevel
from causeline.config.settings.resolver import resolve
from causeline.lsp.options import Options, OptionsError, stated_trust


def updated(sent, root=None, **before):
    options, complaints = Options(**before).updated(sent, root)
    assert complaints == []
    return options


@pytest.mark.parametrize("sent", [{"model": "mine"}, {"causeline": {"model": "mine", "trace": "off"}}])
def test_a_relative_model_starts_at_the_root(tmp_path, sent):
    (tmp_path / "mine").mkdir()
    assert updated(sent, tmp_path).model == tmp_path / "mine"


def test_only_a_bare_python_is_left_to_be_found_on_the_path(tmp_path):
    assert updated({"python": "python3"}, tmp_path).python == Path("python3")
    assert updated({"python": "./python3"}, tmp_path).python == tmp_path / "python3"


@pytest.mark.parametrize("sent", [None, [], {}, {"causeline": None}, {"python": {"x": 1}}, {"trusted": True}])
def test_what_is_not_mentioned_stays(tmp_path, sent):
    before = {"run": "never", "python": "python3", "model": str(tmp_path)}
    assert updated(sent, **before) == Options(**before)


@pytest.mark.parametrize("empty", [None, ""])
def test_an_empty_setting_means_the_default(tmp_path, empty):
    sent = dict.fromkeys(("run", "python", "model", "language", "depth", "trialSeconds"), empty)
    before = {"language": "zh-cn", "depth": "fix", "trialSeconds": 0}
    assert updated(sent, run="always", python="python3", model=str(tmp_path), **before) == Options()


@pytest.mark.parametrize(
    ("sent", "message"),
    [
        ({"model": 3}, "'model' can't be used: it must be the path of a folder"),
        ({"model": "gone"}, "'model' can't be used: there is no folder"),
        ({"modle": "x"}, "no setting 'modle'. Did you mean 'model'"),
        ({"run": False}, "'run' can't be used: it must be \"never\", "),
        ({"causeline": {"python": {}}}, "'python' can't be used: it must be the path"),
        ({"language": "fr"}, "'language' can't be used: it must be"),
        ({"depth": ["fix"]}, "'depth' can't be used: it must be"),
        *(({"trialSeconds": bad}, "'trialSeconds' can't be used") for bad in (-1, True, "2", 10**400)),
        ({"trial_seconds": 1}, "Did you mean 'trialSeconds'"),
        ("model", "must be an object"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(tmp_path, sent, message):
    options, [complaint] = Options().updated(sent, tmp_path)
    assert options == Options()
    assert message in complaint


def settings(options, *, is_trusted=True):
    return resolve(options.overrides(None, is_trusted=is_trusted), None).settings


def test_depth_and_trial_seconds_reach_the_pipeline():
    chosen = settings(updated({"depth": "nudge", "trialSeconds": 0}))
    assert (chosen.depth, chosen.trial_seconds, chosen.run) == ("nudge", 0, "safe")


def test_what_an_editor_only_found_gives_way_to_the_settings_file(machine):
    options = updated({"defaultPython": "found", "workspaceRun": "always"})
    assert (settings(options).python, settings(options).run) == (Path("found"), "safe")
    machine.settings.write_text('version = 1\npython = "mine"\nrun = "never"')
    assert (settings(options).python, settings(options).run) == (Path("mine"), "never")


def test_a_wrong_setting_does_not_undo_never(tmp_path):
    options, _ = Options().updated({"model": "gone", "run": "never"}, tmp_path)
    assert options.run is RunLevel.NEVER


def test_without_trust_there_is_neither_a_level_nor_a_python():
    options = Options(run="always", python="python3")
    untrusted, trusted = settings(options, is_trusted=False), settings(options)
    assert (untrusted.run, untrusted.python) == ("never", None)
    assert (trusted.run, trusted.python) == ("always", Path("python3"))


@pytest.mark.parametrize(
    ("sent", "stated"),
    [
        (None, None),
        ([], None),
        ({"trusted": None}, None),
        ({"trusted": False, "causeline": {"trusted": True}}, False),
        ({"causeline": {"trusted": True}}, True),
    ],
)
def test_stated_trust(sent, stated):
    assert stated_trust(sent) is stated


@pytest.mark.parametrize("value", ["false", 1])
def test_only_true_is_trust(value):
    with pytest.raises(OptionsError, match="true or false"):
        stated_trust({"trusted": value})
