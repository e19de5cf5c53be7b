"""A study of training runs alone, from made-up tables."""

from itertools import product

import pandas as pd
import pytest

from support.browser import follow, texts, visit
from support.pages import write_report

pytestmark = pytest.mark.xdist_group("browser")
STEPS = [0, 500, 1000]


def test_it_opens_with_what_moved_and_when_and_gives_the_reason_where_nothing_could(browser, tmp_path):
    drift = pd.DataFrame(
        product(["tuned", "lora"], STEPS[1:], ["de", "en"]), columns=["series", "step", "language"]
    )
    is_trained = drift.language == "de"
    drift = drift.assign(drift=drift.step / is_trained.map({True: 1e4, False: 1e6}), control=0.002, since=0)
    drift["status"] = drift.series.map({"tuned": "ok", "lora": "same_unembedding"})
    drift["moved"] = is_trained.astype(int).where(drift.status == "ok")
    steps = pd.DataFrame(product(["tuned", "lora"], STEPS), columns=["series", "step"])
    tables = {
        "drift": drift,
        "series_steps": steps.assign(same_weights_as=None, same_unembedding_as=None),
        "series_languages": pd.DataFrame(
            {"language": ["de", "en"], "name": ["German", "English"], "family": "G"}
        ),
        "series": steps[:3].assign(measure="median_heldout_cosine", value=[0.8, 0.7, 0.6]),
    }
    summaries = {f"summary/{name}": table for name, table in tables.items()}
    visit(browser, write_report(tmp_path, summaries, [], series=["tuned", "lora"]))
    assert texts(browser, "h1") == ["What training did to a model's languages"]
    assert "steer" not in texts(browser, "#answers")[0]
    which, when, directions = texts(browser, "article")
    assert "Yes tuned 1 of 2 languages moved: German. The drift of German reaches 0.1, against 0.002" in which
    assert "Not measured lora Training has left the unembedding unchanged" in which
    assert when.endswith("Drift of German Step 500 0.0500 Step 1000 0.1000")
    assert "0.80 at step 0, and 0.60 at step 1000" in directions
    follow(browser, "#series .answer", "drift")
    assert len(texts(browser, "#tables tbody tr")) == len(drift)
    assert browser.get_log("browser") == []
