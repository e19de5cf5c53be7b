"""What the page says of a study's variants."""

import pandas as pd
import pytest

from support.browser import click, find, texts, top, visit
from support.pages import tables_of, write_report

pytestmark = pytest.mark.xdist_group("browser")
DIRECTION = "Is the difference between two languages one consistent direction?"
PROBE = "Does a language pair's direction tell which language a text is in?"


def test_a_changed_verdict_is_marked_and_what_could_not_be_compared_is_named(browser, finished, tmp_path):
    linearity = finished.table("linearity")
    tables = tables_of(finished, "table/m") | tables_of(finished, "variant/same/m")
    tables |= tables_of(finished, "variant/weak/m") | tables_of(finished, "variant/strict/m")
    tables["variant/weak/m/linearity"] = linearity.assign(established=0)
    tables["variant/strict/m/linearity"] = linearity.assign(q=None)
    del tables["variant/weak/m/probes"]
    tables["summary/robustness"] = pd.DataFrame(
        {
            "variant": ["main", "weak"],
            "model": "m",
            "measure": "median_pairs",
            "value": [40, 9],
            "low": 30,
            "high": 50,
        }
    )
    described = dict.fromkeys(("same", "strict", "weak"), "{seed: 1}")
    analyses = ["linearity", "probes", "layers", "similarity"]
    visit(browser, write_report(tmp_path, tables, analyses, described_variants=described))

    # Layers have no test, and three languages no similarity: neither counts as unchanged.
    assert [each for each in texts(browser, "#robustness > p") if "changed." in each][1:] == [
        "Of the 2 verdicts that could be compared, none changed.",
        "Of the 2 verdicts that could be compared, 1 changed.",
        "Of the 1 verdict that could be compared, 1 changed.",
    ]
    strict, weak = texts(browser, "#robustness .answer")
    assert strict.startswith(f"m: {DIRECTION} Yes becomes Not measured")
    assert weak.startswith(f"m: {DIRECTION} Yes becomes Not shown")
    uncompared = [
        " ".join(each.get_attribute("textContent").split()) for each in find(browser, ".uncompared")
    ]
    assert "(2) In which layers are languages separated? m" in uncompared[0]
    assert "Do similar languages have similar directions? m" in uncompared[0]
    assert [each for each in uncompared if PROBE in each] == [
        f"The variant has no results for these, so they could not be compared (1) {PROBE} m"
    ]
    assert texts(browser, "#robustness tbody tr") == ["m Word pairs per language pair, median 40 30 to 50 9"]

    marks = ["“Not measured” in the variant strict", "“Not shown” in the variant weak"]
    for place in ("article:first-child", ".overview tbody tr:first-child", "#linearity .answer"):
        assert [each for each in texts(browser, f"{place} .caveat") if "variant" in each] == marks
    click(browser, find(browser, ".overview .caveat a")[0])
    assert 0 <= top(browser, "#robustness") < 200
    assert browser.get_log("browser") == []
