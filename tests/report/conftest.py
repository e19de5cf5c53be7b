"""The pages that several files test. The planted study's German is `=1+1`, and its French `<script>$x$`."""

import json

import pytest

from isogloss import layout
from support.browser import browser, visit  # noqa: F401
from support.inprocess import run_recorded


@pytest.fixture
def page(browser, finished):  # noqa: F811
    """Whatever a test does there causes no console message, and no request outside the study's results."""
    yield visit(browser, finished.path / layout.REPORT)
    assert browser.get_log("browser") == []
    events = (json.loads(entry["message"])["message"] for entry in browser.get_log("performance"))
    asked = {
        each["params"]["request"]["url"] for each in events if each["method"] == "Network.requestWillBeSent"
    }
    allowed = ("data:", "blob:", (finished.path / layout.RESULTS).as_uri())
    assert [url for url in asked if not url.startswith(allowed)] == []


@pytest.fixture(scope="session")
def two_models(finished, tmp_path_factory):
    """Other names for the same weights restore most results. The config's order is not the alphabet's."""
    study = finished.copy(tmp_path_factory.mktemp("two") / "study")
    models = {"step-500": "my model", "step-1000": {"source": "my model", "words": "pieces"}}
    run_recorded(study.configure(models=models, analyses=["linearity"]))
    return study.path / layout.REPORT
