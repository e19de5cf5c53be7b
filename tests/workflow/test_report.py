"""The page, in headless Chromium. The study's German is called `=1+1`, and its French `<script>$x$`."""

import json
from urllib.parse import unquote

import pytest
from selenium import webdriver
from selenium.webdriver.support.select import Select

from isogloss import layout
from isogloss.analyses import PAIRWISE
from isogloss.report.contents import figures_of
from support.browser import browser, find  # noqa: F401

pytestmark = pytest.mark.xdist_group("browser")
ODD_NAMES = {"=1+1", "<script>$x$"}


@pytest.fixture
def page(browser, finished):  # noqa: F811
    """Whatever a test does there causes no console message and no request."""
    address = (finished.path / layout.REPORT).as_uri()
    browser.get("data:,")
    browser.get_log("performance")
    browser.get(address)
    yield browser
    assert browser.get_log("browser") == []
    events = (json.loads(entry["message"])["message"] for entry in browser.get_log("performance"))
    asked = {
        each["params"]["request"]["url"] for each in events if each["method"] == "Network.requestWillBeSent"
    }
    assert {url for url in asked if not url.startswith("data:")} == {address}


def tips(page, canvas, step):
    """What the tooltip says as the pointer passes over the canvas."""
    script = """const [canvas, step] = arguments, box = canvas.getBoundingClientRect(), said = new Set();
    for (let x = box.left; x < box.right; x += step) for (let y = box.top; y < box.bottom; y += step) {
      canvas.dispatchEvent(new PointerEvent("pointermove", {clientX: x, clientY: y}));
      said.add(document.getElementById("tip").textContent);
    }
    return [...said].filter(Boolean);"""
    return [tip.split("\n") for tip in page.execute_script(script, canvas, step)]


def test_it_opens_with_answers_from_the_tables_and_every_link_leads_to_a_file(page, finished):
    stable = find(page, ".answer")[0].text
    median = finished.table("linearity").query("concept != 'male-female'").heldout_cosine.median()
    assert stable.startswith("planted Yes")
    assert f"{median:.2f}" in stable
    assert len(find(page, "figure")) == len(finished.public_files("*.png"))
    assert {each.text.partition(":")[0] for each in find(page, "figure h4")} == {
        e.title for e in figures_of([*PAIRWISE, "summary"]).values() if e.title != "Robustness"
    }
    links = page.execute_script("return [...document.links].map((link) => link.getAttribute('href'))")
    files = {finished.path / "results" / unquote(link) for link in links if not link.startswith("#")}
    assert {path.suffix for path in files} == {".pdf", ".tsv", ".json"}
    assert all(path.is_file() for path in files)
    find(page, "summary")[0].click()
    assert "isogloss audit results/summary/comparison.png" in find(page, "details")[0].text


def test_odd_names_stay_text(page, finished):
    assert {cell.text for cell in find(page, "#coverage td")} >= ODD_NAMES
    assert len(find(page, "script")) == 2
    assert set(finished.table("languages")["name"]) >= ODD_NAMES
    assert "\t'=1+1\t" in (finished.path / "results/models/planted/tables/languages.tsv").read_text()


def test_the_heatmap_tells_its_values(page, finished):
    cosine = finished.table("inner_products").query("metric == 'causal' and concept_a == 'de_en'")
    expected = f"{cosine.set_index('concept_b').cosine['en_fr']:.3f}"
    assert ["=1+1 → English", "English → <script>$x$", expected] in tips(
        page, find(page, "[data-widget=heatmap] canvas")[0], 14
    )


def test_the_simplex_turns_and_tells_its_words(page, finished):
    (canvas,) = find(page, "[data-widget=simplex] canvas")
    words = {word for word, _ in tips(page, canvas, 12)}
    assert len(words) > 5
    assert words <= set(finished.table("view_points").query("kind == 'heldout'").word)
    before = page.execute_script("arguments[0].scrollIntoView(); return arguments[0].toDataURL()", canvas)
    webdriver.ActionChains(page).click_and_hold(canvas).move_by_offset(60, 10).release().perform()
    assert page.execute_script("return arguments[0].toDataURL()", canvas) != before


def test_generations_stand_side_by_side(page, finished):
    Select(find(page, "[data-widget=texts] th select")[0]).select_by_index(2)
    texts = finished.table("generated_texts").query("fold == 'heldout'")
    prompt, plain, pushed, *_ = (
        page.execute_script("return arguments[0].firstChild.textContent", cell)
        for cell in find(page, "[data-widget=texts] tr:nth-child(2) td")
    )
    assert (prompt, plain) == tuple(texts.iloc[0][["prompt", "text"]])
    assert pushed == texts.query("method == 'final' and alpha == 4").text.iloc[0]


def test_nothing_sticks_out_at_a_phones_width(page):
    size = {"width": 360, "height": 700, "deviceScaleFactor": 1, "mobile": False}
    page.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
    width = page.execute_script("return document.documentElement.scrollWidth")
    page.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    assert width <= 360


def test_snakemakes_own_report_has_captions_and_categories(finished, tmp_path):
    study = finished.copy(tmp_path / "copy")
    study.isogloss("run", "--", "--report", "snakemake.html")
    written = (study.path / "snakemake.html").read_text()
    for part in ("Steering", "Stability on held-out pairs", "The tree is a picture, not a test"):
        assert part in written
