"""What was stored in a released format opens whole. The fixtures are never made again."""

import shutil

import pytest

from isogloss import layout
from isogloss.api import Results
from isogloss.errors import UserError
from isogloss.provenance.records import read_record, write_record
from support.studies import ROOT, StudyFolder

TABLE = "results/summary/references.tsv"


@pytest.mark.filterwarnings("ignore:.*is out of date")
def test_an_export_in_format_1(tmp_path):
    shutil.copytree(ROOT / "tests/fixtures/format-1", tmp_path / "export")
    said = StudyFolder(tmp_path / "export").isogloss("audit", TABLE)
    assert "lexicon × 2" in said
    assert "left out of the export on purpose" in said
    table = Results(tmp_path / "export").table("references").set_index("reference")
    assert table.similarity["mine"] == 0.5


def test_a_newer_record_is_refused_with_the_remedy(tmp_path):
    write_record(tmp_path / "table.tsv", {"format_version": 2})
    assert layout.record(tmp_path / "table.tsv").exists()
    with pytest.raises(UserError, match="Upgrade isogloss"):
        read_record(tmp_path / "table.tsv")
