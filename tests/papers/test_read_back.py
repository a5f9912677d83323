"""What symgibbs exports, it reads back and proves again."""

import pytest

from symgibbs import catalogue
from symgibbs.latex.export import document
from symgibbs.papers import check_paper


@pytest.mark.parametrize(
    "name", ["lemma_3", "kl_chain_rule", "elbo_gap", "lemma_6", "shannon_secrecy", "f_dual", "log_partition_convex"]
)
def test_an_exported_proof_is_proved_again(name, tmp_path):
    (path := tmp_path / "export.tex").write_text(document([catalogue[name]]), encoding="utf-8")
    report = check_paper(path, seconds=20)
    checked = [result for result in report.results if "comment before it" not in result.reason]
    assert f"eq:{name}" in [result.name for result in checked]
    assert {result.status for result in checked} == {"proved"}, report.text()
    assert not report.warnings
