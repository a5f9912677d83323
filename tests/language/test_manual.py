import re
from pathlib import Path

import symgibbs


def test_every_public_name_is_in_the_manual():
    page = (Path(__file__).parents[2] / "docs" / "language.md").read_text(encoding="utf-8")
    assert set(symgibbs.__all__) - set(re.findall(r"`(\w+)", page)) == set()
