"""Paper and a phone get what a mouse gets."""

import pytest

from support.browser import as_a_phone, click, find, printed, search, tap, texts, tips, visit

pytestmark = pytest.mark.xdist_group("browser")


def test_nothing_sticks_out_on_a_phone_and_what_scrolls_says_so(page):
    as_a_phone(page)
    edges = """return [...document.querySelectorAll("img, article, #texts-view td")]
      .map((each) => each.getBoundingClientRect().right)"""
    assert (
        max(page.execute_script("return document.documentElement.scrollWidth"), *page.execute_script(edges))
        <= 360
    )
    hint = "return getComputedStyle(arguments[0], '::before').content"
    assert "Scroll sideways" in page.execute_script(hint, find(page, "#push-view .scroll")[0])
    assert page.execute_script(hint, find(page, "#texts-view .scroll")[0]) == "none"
    click(page, find(page, ".zoom")[0])
    assert "Scroll sideways" in page.execute_script(hint, find(page, ".zoomed .scroll")[0])


def test_a_tapped_value_stays_until_the_next_tap(page):
    as_a_phone(page)
    for canvas in find(page, "#heatmap-view canvas, #simplex-view canvas"):
        expected, place = next(iter(tips(page, canvas, 12).items()))
        assert tuple(tap(page, canvas, *place)) == expected
        assert tap(page, canvas, 5, -8) == []


def test_print_has_the_answers_the_steering_vector_and_the_whole_word_list(page, finished):
    words, shifts = texts(page, "#contrast-view tbody tr"), texts(page, "#push-view tbody tr")
    prompts = texts(page, "#texts-view td:first-child")
    search(page, "rows", "median_pairs")
    pages = [" ".join(each.split()) for each in printed(page).split("\f")]
    whole = " ".join(pages)
    assert [
        row
        for row in (words[0], words[-1], *shifts, *prompts)
        if row.replace(" ", "") not in whole.replace(" ", "")
    ] == []
    assert sum("What became of them" in each for each in pages) > 1  # the head repeats
    assert "It needs four languages" in whole  # from a list that is folded on the screen


def test_print_has_every_models_figures(browser, two_models):
    listed = printed(visit(browser, two_models), "pdfimages", "-list", "-")
    assert len(listed.splitlines()[2:]) == len(find(browser, "img")) == 7
