import pytest

from causeline import Category, Label


def test_labels_are_in_pymetas_order():
    assert " ".join(Label) == (
        "NoError LogicError SyntaxError NameError TypeError IndentationError UnboundLocalError KeyError "
        "IndexError EOFError RecursionError ValueError TabError OtherError"
    )


def test_the_coarser_levels():
    assert [label.category for label in Label] == [
        Category.NO_ERROR,
        Category.LOGIC_ERROR,
        *[Category.EXPLICIT_ERROR] * 12,
    ]
    assert [label for label in Label if not label.is_error] == [Label.NO_ERROR]


@pytest.mark.parametrize("name", ["ZeroDivisionError", "UnicodeDecodeError", "NoError", "LogicError"])
def test_any_other_exception_is_other_error(name):
    assert Label.of_exception(name) is Label.OTHER_ERROR
