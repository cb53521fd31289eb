import pytest

from causeline.lsp.options import Options, OptionsError


@pytest.mark.parametrize("sent", [{"model": "mine"}, {"causeline": {"model": "mine", "trace": "off"}}])
def test_a_relative_model_starts_at_the_root(tmp_path, sent):
    (tmp_path / "mine").mkdir()
    assert Options().updated(sent, tmp_path).settings().model == tmp_path / "mine"


@pytest.mark.parametrize("sent", [None, [], {}, {"causeline": None}, {"python": {"x": 1}}, {"trusted": True}])
def test_what_is_not_mentioned_stays(tmp_path, sent):
    assert Options(model=str(tmp_path)).updated(sent, None).model == tmp_path


@pytest.mark.parametrize("empty", [None, ""])
def test_an_empty_model_means_the_shipped_one(tmp_path, empty):
    assert Options(model=str(tmp_path)).updated({"model": empty}, None).model is None


@pytest.mark.parametrize(
    ("sent", "message"),
    [
        ({"model": 3}, "'model' can't be used: it must be the path of a folder"),
        ({"model": "gone"}, "'model' can't be used: there is no folder '.*gone'"),
        ({"modle": "x"}, "no setting 'modle'. Did you mean 'model'"),
        ("model", "must be an object"),
    ],
)
def test_a_mistake_is_named(tmp_path, sent, message):
    with pytest.raises(OptionsError, match=message):
        Options().updated(sent, tmp_path)
