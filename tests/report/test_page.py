"""What the page of a whole study shows, and what it leaves out."""

import re

import pytest
from selenium import webdriver

from isogloss.analyses.registry import load_analysis
from isogloss.store.records import read_record
from isogloss.study.analysis_names import OF_THE_UNEMBEDDING
from support.browser import choose, click, find, texts, tips, top, visit
from support.pages import tables_of, write_report

pytestmark = pytest.mark.xdist_group("browser")
ODD_NAMES = {"=1+1", "<script>$x$"}


def test_it_opens_with_four_answers_from_the_tables_each_with_a_chart(page, finished):
    cards = find(page, "article")
    assert len(cards) == 4
    assert all(find(card, ".verdict") and find(card, ".track i") for card in cards)
    assert top(page, "#questions") < page.execute_script("return innerHeight")
    pairs = finished.table("linearity").query("concept != 'male-female'")
    assert "3 of 3 language pairs have a direction" in cards[0].text
    cosine, chance = pairs.heldout_cosine.median(), pairs.flipped_cosine.median()
    assert texts(page, "article:first-child .value") == [f"{cosine:.2f}", f"{chance:.2f}"]
    widths = [each.rect["width"] for each in find(cards[0], ".track, .track i")]
    assert (widths[1] / widths[0], widths[3] / widths[2]) == pytest.approx((cosine, chance), abs=0.01)
    assert "steering vector" in texts(page, ".intro")[0]


def test_a_run_of_the_geometry_alone_opens_with_its_own_answers(browser, finished, tmp_path):
    later = ("probes", "steering", "leakage", "leaks", "leakage_fit", "sparing")
    lacking = {f"table/m/{name}": f"results/models/m/tables/{name}.tsv" for name in later}
    tables = {role: path for role, path in tables_of(finished, "table/m").items() if role not in lacking}
    analyses = [*OF_THE_UNEMBEDDING, "probes", "steering"]
    visit(
        browser, write_report(tmp_path, tables, analyses, unfinished={"m": {"lacking": [*lacking.values()]}})
    )
    assert texts(browser, "article h2") == [
        "Is the difference between two languages one consistent direction?",
        "Are languages of one family closer to each other than to the rest?",
        "Do a language's words cluster in a place of their own?",
    ]
    assert "steering" not in texts(browser, ".intro")[0]
    assert {"Probes", "Next word"}.isdisjoint(texts(browser, "h2, nav a"))
    assert "Not run" not in texts(browser, ".verdict")
    assert "which language a text is in" in find(browser, "#unanswered")[0].get_attribute("textContent")


def test_what_has_nothing_to_show_is_left_out_and_its_questions_are_named(page, finished):
    """Three languages have no two pairs without a language in common, and no tree."""
    records = [read_record(finished.path / path) for path in finished.public_files("*.png")]
    blank = {record["step"] for record in records if record.get("blank")}
    assert {"tree_figure", "similarity_figure"} <= blank
    shown = {each.get_attribute("data-path") for each in find(page, "figure img")}
    drawn = {record["outputs"]["png"]["path"] for record in records if not record.get("blank")}
    assert shown == drawn - {"results/summary/comparison.png"}  # one model is compared with none
    assert {"Similarity", "The models side by side"}.isdisjoint(texts(page, "h2, nav a"))
    assert "Not measured" not in texts(page, ".overview .verdict")
    click(page, find(page, "#unanswered summary")[0])
    (question,) = load_analysis("similarity").load_section({"similarity", "linearity"}).questions
    assert f"{question} It needs four languages" in texts(page, "#unanswered")[0]


def test_every_link_within_the_page_has_its_target(page):
    script = "return [...document.querySelectorAll('a[data-at]')].map((link) => link.dataset.at)"
    ids = page.execute_script("return [...document.querySelectorAll('[id]')].map((each) => each.id)")
    assert len(ids) == len(set(ids))
    assert set(page.execute_script(script)) <= set(ids)
    assert {"steering vector", "unembedding row", "bystander"} <= set(texts(page, "a.term"))


def test_a_caveat_is_beside_its_number_wherever_that_is_shown(browser, finished, tmp_path):
    weak = finished.table("linearity").assign(heldout_cosine=0.2, n_pairs=12, established=[1, 1, 0, 1])
    visit(
        browser,
        write_report(tmp_path, tables_of(finished, "table/m") | {"table/m/linearity": weak}, ["linearity"]),
    )
    for place in ("article .heading", ".overview td[data-name]", "#linearity .answer"):
        assert texts(browser, f"{place} .caveat")[0] == "weak directions"
    click(browser, find(browser, "article .caveat a")[0])
    assert "Under 30 word pairs, so expect noise" in browser.switch_to.active_element.text
    assert texts(browser, "#pairs td").count("0.20†") == 2


def test_odd_names_stay_text(page, finished):
    assert set(texts(page, "#coverage td")) >= ODD_NAMES
    assert len(find(page, "script")) == 2
    assert set(finished.table("languages")["name"]) >= ODD_NAMES
    assert "\t'=1+1\t" in (finished.path / "results/models/planted/tables/languages.tsv").read_text()


def test_the_heatmap_tells_its_values(page, finished):
    cosine = finished.table("inner_products").query("metric == 'causal' and concept_a == 'de_en'")
    expected = f"cosine {cosine.set_index('concept_b').cosine['en_fr']:.3f}".replace("-", "−")
    found = tips(page, find(page, "#heatmap-view canvas")[0], 14)
    assert ("=1+1 → English", "English → <script>$x$", expected) in found


def test_the_simplex_has_a_key_and_turns_and_tells_its_words(page, finished):
    (canvas,) = find(page, "#simplex-view canvas")
    words = {word for word, _ in tips(page, canvas, 16)}
    assert len(words) > 5
    assert words <= set(finished.table("view_points").query("kind == 'heldout'").word)
    assert texts(page, ".key span") == ["=1+1", "English", "random tokens"]
    blues = [
        re.findall(r"\d+", each.value_of_css_property("background-color"))[2] for each in find(page, ".key i")
    ]
    assert abs(int(blues[0]) - int(blues[1])) > 150
    before = page.execute_script("arguments[0].scrollIntoView(); return arguments[0].toDataURL()", canvas)
    webdriver.ActionChains(page, 0).click_and_hold(canvas).move_by_offset(60, 10).release().perform()
    assert page.execute_script("return arguments[0].toDataURL()", canvas) != before


def test_generations_stand_side_by_side(page, finished):
    choose(
        page,
        "[name=final]",
        next(each.text for each in find(page, "[name=final] option") if "α = 4" in each.text),
    )
    written = finished.table("generated_texts").query("fold == 'heldout'")
    script = "return [...arguments[0].cells].map((cell) => cell.firstChild.textContent)"
    prompt, plain, steered, *_ = page.execute_script(script, find(page, "#texts-view tbody tr")[0])
    assert (prompt, plain) == tuple(written.iloc[0][["prompt", "text"]])
    assert steered == written.query("method == 'final' and alpha == 4").text.iloc[0]


def test_full_size_enlarges_a_figure_on_a_wide_screen(page):
    for figure in find(page, "figure")[:2]:
        (image,), (zoom,) = find(figure, "img"), find(figure, ".zoom")
        width = image.size["width"]
        click(page, zoom)
        assert image.size["width"] >= 1.5 * width
        click(page, zoom)
        assert image.size["width"] == width


def test_it_is_dark_where_the_reader_asks_for_that(page):
    def brightness():
        colours = (
            find(page, "body")[0].value_of_css_property(name) for name in ("background-color", "color")
        )
        return [int(re.search(r"\d+", colour)[0]) > 128 for colour in colours]

    assert brightness() == [True, False]
    page.execute_cdp_cmd(
        "Emulation.setEmulatedMedia", {"features": [{"name": "prefers-color-scheme", "value": "dark"}]}
    )
    assert brightness() == [False, True]


@pytest.mark.slow
def test_snakemakes_own_report_has_captions_and_categories(finished, tmp_path):
    study = finished.copy(tmp_path / "copy")
    study.isogloss("run", "--", "--report", "snakemake.html")
    written = (study.path / "snakemake.html").read_text()
    for part in ("Leakage", "Stability on held-out pairs", "The tree is a picture, not a test"):
        assert part in written
