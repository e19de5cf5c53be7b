"""A link carries all of its view and nothing of an earlier one, and the reader's place is never lost."""

import pytest
from selenium.webdriver.common.keys import Keys

from support.browser import choose, click, find, follow, search, settled, texts, top, value, visit

pytestmark = pytest.mark.xdist_group("browser")


def test_a_number_in_the_grid_opens_that_number_whatever_was_chosen_before(page):
    choose(page, "[name=alpha]", find(page, "[name=alpha] option")[1].text)
    for measure, place in (
        ("target", "#push-view"),
        ("bystander", "#push-view"),
        ("probe", "#contrast-view"),
    ):
        choose(page, "[name=measure]", find(page, f"[name=measure] [value={measure}]")[0].text)
        number = (cell := find(page, "#pairs td a")[-1]).text
        click(page, cell)
        assert number in texts(page, place)[0].replace(";", " ").split()
        assert 0 <= top(page, place) < 200


def test_choices_within_a_view_do_not_follow_the_reader_to_the_next(page):
    def narrow_the_words():
        choose(page, "[name=outcome]", find(page, "[name=outcome] [value=kept]")[0].text)
        search(page, "word", "house")

    narrow_the_words()
    choose(page, "[name=contrast]", "English → <script>$x$")
    assert (value(page, "word"), value(page, "outcome")) == ("", "all")
    narrow_the_words()
    click(page, find(page, "#pairs td a")[0])
    assert (value(page, "contrast"), value(page, "word"), value(page, "outcome")) == ("de_en", "", "all")

    best = value(page, "residual")
    other = next(each for each in find(page, "[name=residual] option") if each.get_attribute("value") != best)
    choose(page, "[name=residual]", other.text)
    choose(page, "[name=push]", find(page, f"[name=push] [value={value(page, 'texts')}]")[0].text)
    follow(page, "#push-view", "What the model wrote with it")
    assert value(page, "residual") == best
    assert find(page, "[name=final] :checked")[0].text.startswith("last hidden state, α = 1")

    follow(page, "#contrast-view", "Its tokens, in the table pairs")
    assert (value(page, "table"), value(page, "rows")) == ("pairs", "de_en")
    follow(page, "#linearity .answer", "linearity")
    assert (value(page, "table"), value(page, "rows")) == ("linearity", "")


def test_the_keyboard_leads_from_a_number_to_its_words_and_back(page, finished):
    def press(*keys):
        page.switch_to.active_element.send_keys(*keys)
        return settled(page).switch_to.active_element

    assert press(Keys.TAB).text == "Answers"
    assert (
        press(*[Keys.TAB] * texts(page, "nav a").index("Language by language")).text == "Language by language"
    )
    assert press(Keys.ENTER).get_attribute("id") == "pairs"
    press(Keys.TAB)
    assert press(Keys.ARROW_DOWN).get_attribute("name") == "measure"  # it is drawn anew, and keeps the focus
    pairs = str(finished.table("linearity").set_index("concept").n_pairs["de_en"])
    assert press(Keys.TAB, Keys.TAB).text == pairs
    place = top(page, "#pairs")
    assert press(Keys.ENTER).get_attribute("id") == "contrast-view"
    page.back()
    assert settled(page).switch_to.active_element.text == pairs
    assert top(page, "#pairs") == pytest.approx(place, abs=2)


def test_reloading_and_coming_back_from_a_file_keep_the_place(page):
    link = find(page, "#hierarchy .with-files a")[-1]
    page.execute_script("arguments[0].scrollIntoView({block: 'center'})", link)
    place = top(page, "#hierarchy")
    page.refresh()
    assert top(settled(page), "#hierarchy") == pytest.approx(place, abs=2)
    find(page, "#hierarchy .with-files a")[-1].click()
    assert page.current_url.endswith(".png")
    page.back()
    assert top(settled(page), "#hierarchy") == pytest.approx(place, abs=2)
    assert page.switch_to.active_element.text == "PNG"


def test_an_address_that_is_pasted_into_an_open_tab_moves_the_page(page):
    base = page.current_url
    for address, place in (("at=push-view&push=fr_en", "#push-view"), ("glossary", "#glossary")):
        page.get(f"{base}#{address}")
        assert 0 <= top(settled(page), place) < 200
    page.back()
    assert value(settled(page), "push") == "fr_en"


def test_the_model_survives_back_reloading_and_sharing(browser, two_models):
    def shown():
        (model,) = {
            title.rpartition("· ")[2] for title in texts(settled(browser), "[data-model] h4, .widget h4")
        }
        assert find(browser, "#model")[0].get_attribute("value") == model
        assert ("Pairs of tokens" in texts(browser, "#contrast-view dl")[0]) == (model == "step-1000")
        return model, value(browser, "contrast"), value(browser, "word")

    assert texts(visit(browser, two_models), ".overview th")[1:] == ["step-500", "step-1000"]
    assert shown() == ("step-500", "de_en", "")
    choose(browser, "[name=contrast]", "English → <script>$x$")
    search(browser, "word", "house")
    choose(browser, "#model", "step-1000")
    assert shown() == ("step-1000", "en_fr", "")
    address = browser.current_url
    browser.refresh()
    assert shown() == ("step-1000", "en_fr", "")
    browser.back()
    assert shown() == ("step-500", "en_fr", "house")
    browser.get("data:,")
    browser.get(address)
    assert shown() == ("step-1000", "en_fr", "")
    assert browser.execute_script("return scrollY") > 500
    follow(browser, "#linearity .answer", "This model's figures")
    assert shown()[0] == "step-500"
