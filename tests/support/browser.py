"""Headless Chromium, with no network."""

import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select


@pytest.fixture(scope="module")
def browser():
    if not (shutil.which("chromium") and shutil.which("chromedriver")):
        pytest.skip("needs chromium and chromedriver on the PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in (
        "headless=new",
        "no-sandbox",
        "window-size=1200,1000",
        "host-resolver-rules=MAP * ~NOTFOUND",
    ):
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        yield driver


def find(page, selector):
    return page.find_elements(By.CSS_SELECTOR, selector)


def settled(page):
    """Waits until the page shows what its address says."""
    page.execute_async_script(
        "const done = arguments[0], look = () => document.body.ariaBusy === 'false' ? done() : "
        "setTimeout(look, 10);setTimeout(look, 50);"
    )
    return page


def click(page, target):
    page.execute_script("arguments[0].scrollIntoView({block: 'center'})", target)
    target.click()
    settled(page)


def choose(page, menu, text):
    Select(find(page, menu)[0]).select_by_visible_text(text)
    settled(page)
