import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from symgibbs import catalogue

ROOT = Path(__file__).parents[2]
PAGES = runpy.run_path(ROOT / "docs" / "generate.py")["PAGES"]


@pytest.mark.parametrize("name", catalogue)
def test_each_statement_gets_its_expected_verdict(name):
    verdict = catalogue[name].verify()
    assert verdict.status == catalogue[name].expect, str(verdict)


def test_names_are_unique_and_sources_are_given():
    assert len({*catalogue, *catalogue.topics}) == len(catalogue) + len(catalogue.topics)
    assert [name for name, statement in catalogue.items() if not statement.source] == []


def test_a_result_is_found_by_its_label():
    assert catalogue["Theorem 4"] is catalogue["theorem_4"]
    assert {"lemma_3", "generalization_lemma_3"} <= {entry.name for entry in catalogue.find("lemma 3")}
    assert all("Theorem 14" not in entry.statement.source for entry in catalogue.find("Theorem 1"))
    assert catalogue.find("renyi") == catalogue.find("Rényi")
    assert catalogue["Gibbs' inequality"].name == "kl_nonnegative"


def test_an_unknown_or_ambiguous_name_is_a_key_error():
    assert "pinskr" not in catalogue
    with pytest.raises(KeyError, match="did you mean pinsker"):
        catalogue["pinskr"]
    with pytest.raises(KeyError, match="corollary_5_first, corollary_5_second"):
        catalogue["Corollary 5"]


def test_one_name_loads_one_file_and_topics_are_modules(tmp_path):
    (tmp_path / "identities").mkdir()
    (tmp_path / "identities" / "__init__.py").write_text("raise RuntimeError('the folder of a user')")
    code = (
        "from symgibbs import catalogue, collection; from symgibbs.identities.variations import lemma_3;"
        "print(catalogue['lemma_3'].lhs == lemma_3.lhs, collection._load.cache_info().currsize)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True) == "True 1\n"


@pytest.mark.parametrize("page", PAGES)
def test_the_generated_pages_are_current(page):
    assert (ROOT / "docs" / page).read_text(encoding="utf-8") == PAGES[page](), "run: python docs/generate.py"
