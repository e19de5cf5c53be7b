import sys

from isogloss.engine.late_imports import imported_late
from support.studies import execute


def test_a_library_is_imported_when_it_is_used_and_not_before(tmp_path, monkeypatch):
    (tmp_path / "heavy_library.py").write_text("answer = 42")
    monkeypatch.syspath_prepend(tmp_path)
    with imported_late("heavy_library"):
        import heavy_library
    assert "heavy_library" not in sys.modules
    assert heavy_library.answer == sys.modules.pop("heavy_library").answer == 42


def test_snakemake_loads_without_pandas_and_its_plugin_can_still_use_it():
    program = """
import sys
from isogloss.engine.late_imports import import_snakemake
import_snakemake()
assert not {"pandas", "requests"} & sys.modules.keys()
from snakemake_executor_plugin_slurm.efficiency_report import parse_maxrss
assert parse_maxrss("2G") == 2048
"""
    execute(sys.executable, "-c", program)
