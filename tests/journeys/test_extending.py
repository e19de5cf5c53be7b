"""The analysis of docs/extending.md, as it is written. test_installed.py runs that page's module."""

import re

import pytest

from isogloss import layout
from support.studies import ROOT, checkout_copy

pytestmark = pytest.mark.slow
FOLDER = "workflow/isogloss/analyses/length"
HEADLINES = """
from isogloss.analyses.measures import ANY, Label, mean_of

def measures({table}):
    yield mean_of("extra_letters", {table}, "extra_letters", ANY)

ANALYSIS = Analysis(ANALYSIS.figures, measures, {{"extra_letters": Label("Extra letters", "extra letters")}})
"""


def test_an_analysis_is_one_folder_one_rule_file_and_one_line(finished, tmp_path):
    study = finished.copy(tmp_path / "study")
    study.env = checkout_copy(checkout := tmp_path / "checkout")

    def edit(name, old, new):
        (checkout / name).write_text((checkout / name).read_text().replace(old, new))

    (checkout / FOLDER).mkdir()
    page = (ROOT / "docs/extending.md").read_text()
    for name, text in re.findall(r"^`(workflow/\S+)`[^\n]*:\n\n```python\n(.*?)```", page, re.S | re.M):
        (checkout / name).write_text(text)
    edit("workflow/isogloss/study/analysis_names.py", '"linearity",', '"linearity", "length",')
    assert "there is no length_figure.rst" in study.isogloss("run", "length", ok=False)
    (checkout / FOLDER / "length_figure.rst").write_text("How many letters longer target words are.")

    assert study.run("length") == {"length_table/planted", "length_figure/planted"}
    pairs = study.table("pairs").query("concept == 'de_en'")
    expected = (pairs.target_word.str.len() - pairs.source_word.str.len()).mean()
    assert study.table("length").set_index("concept").extra_letters["de_en"] == pytest.approx(expected)
    heading = '<h4>Word length <span class="quiet">· planted</span></h4>'
    assert heading in (study.path / layout.REPORT).read_text()
    assert "direction × 4" in study.isogloss("audit", "results/models/planted/figures/length.png")

    declaration = checkout / FOLDER / "__init__.py"
    declared = declaration.read_text()
    declaration.write_text(declared.replace("Word length", "Letters"))
    assert re.search(r"The code of .*report is not the code", study.isogloss("run", "--dry-run"))
    declaration.write_text(declared + HEADLINES.format(table="lenght"))
    assert "`measures` reads the table `lenght`" in study.isogloss("run", ok=False)
    declaration.write_text(declared + HEADLINES.format(table="length"))
    study.run()
    assert re.search(r"extra letters +-?\d", study.output)
