"""What was found in one version of a file, followed into the next."""

import pytest

from causeline import Document, Settings
from causeline.lsp.line_map import followed
from causeline.pipeline import finished_analysis
from projects import write

SHELF = "def price_of(name):\n    return dict(zip(['tea'], [3]))[name]\n"
SHOP = "from shelf import price_of\nprint('Prices')\nprint(price_of('jam'))\n"


@pytest.mark.parametrize(("old", "new", "left"), [("'jam'", "'tea'", 0), ("Prices", "Our prices", 1)])
def test_a_crash_in_another_file_goes_when_the_line_that_leads_there_is_replaced(tmp_path, old, new, left):
    write(tmp_path, {"shelf.py": SHELF, "shop.py": SHOP})
    path = tmp_path / "shop.py"
    found = finished_analysis(Document(SHOP, path), Settings(trial_seconds=0)).conclusion()

    assert len(found.mistakes) == 1
    assert len(followed(found, Document(SHOP.replace(old, new), path))[0].mistakes) == left
