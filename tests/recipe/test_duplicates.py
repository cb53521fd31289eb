import pytest

from models.recipe.duplicates import skeleton


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("a = int(input())\nprint(a + 1)", "age=int( input() )  # years\r\n\r\nprint(age+1)\r\n"),
        ("def f(x):\n    '''Twice.'''\n    return x * 2", "def twice(n):\n\treturn n*2"),
        ("sum = 0\nprint(f'{sum}!')", 'total = 0\nprint(f"{total}!")'),
        ("if x\n  print('a'", "if y\nprint('a'"),
    ],
)
def test_names_comments_and_spacing_make_no_difference(one, other):
    assert skeleton(one) == skeleton(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("a = b = 1\nprint(a)", "a = b = 1\nprint(b)"),
        ("print(max(a))", "print(min(a))"),
        ("map(int, a)", "map(float, a)"),
        ("a.sort()", "a.reverse()"),
        ("print('#1')", "print('#2')"),
        ("a[0]", "a[1]"),
    ],
)
def test_anything_else_does(one, other):
    assert skeleton(one) != skeleton(other)
