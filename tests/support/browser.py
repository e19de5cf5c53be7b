"""Headless Chromium, with no network. All the tests of one process share it."""

import atexit
import base64
import shutil
import subprocess
from functools import cache

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select


@cache
def _chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in (
        "headless=new",
        "no-sandbox",
        "window-size=1280,1000",
        "host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ):
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    driver = webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver")))
    atexit.register(driver.quit)
    return driver


@pytest.fixture
def browser():
    """A blank tab of the usual size, with empty logs."""
    if not (shutil.which("chromium") and shutil.which("chromedriver")):
        pytest.skip("needs chromium and chromedriver on the PATH")
    driver = _chromium()
    driver.get("data:,")
    driver.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    driver.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": False})
    driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": []})
    for log in ("browser", "performance"):
        driver.get_log(log)
    return driver


def find(page, selector):
    return page.find_elements(By.CSS_SELECTOR, selector)


def texts(page, selector):
    """The text of each element that is displayed, in one call to the browser."""
    script = "return [...document.querySelectorAll(arguments[0])].filter((each) => each.checkVisibility())"
    return [
        " ".join(text.split())
        for text in page.execute_script(script + ".map((each) => each.innerText)", selector)
    ]


def settled(page):
    """Waits until the page shows what its address says."""
    page.execute_async_script(
        "const done = arguments[0], look = () => document.body.ariaBusy === 'false' ? done() : "
        "setTimeout(look, 10);setTimeout(look, 20);"
    )
    return page


def visit(page, path, address=""):
    page.get(path.absolute().as_uri() + address)
    return settled(page)


def click(page, target):
    page.execute_script("arguments[0].scrollIntoView({block: 'center'})", target)
    target.click()
    settled(page)


def follow(page, within, text):
    """Clicks the link or button with this text, inside the first element that the selector finds."""
    click(page, find(page, within)[0].find_element(By.XPATH, f'.//*[self::a or self::button][. = "{text}"]'))


def choose(page, menu, text):
    Select(find(page, menu)[0]).select_by_visible_text(text)
    settled(page)


def value(page, name):
    return find(page, f"[name='{name}']")[0].get_attribute("value")


def search(page, name, text):
    (box,) = find(page, f"[name='{name}']")
    page.execute_script(
        "arguments[0].value = arguments[1]; arguments[0].dispatchEvent(new Event('input'))", box, text
    )


def top(page, selector):
    """How far below the top of the window the element starts."""
    return page.execute_script("return arguments[0].getBoundingClientRect().top", find(page, selector)[0])


def as_a_phone(page):
    size = {"width": 360, "height": 700, "deviceScaleFactor": 1, "mobile": False}
    page.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
    page.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": True})
    page.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")


def tap(page, canvas, x, y):
    """Puts a finger on the canvas and lifts it. Returns the lines of the tip that is then shown."""
    script = """const [canvas, x, y] = arguments;
    scrollBy(0, canvas.getBoundingClientRect().top + y - innerHeight / 2);
    const box = canvas.getBoundingClientRect();
    return {x: box.left + x, y: box.top + y};"""
    point = page.execute_script(script, canvas, x, y)
    for kind, points in (("touchStart", [point]), ("touchEnd", [])):
        page.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    return find(page, "#tip")[0].text.splitlines()


def tips(page, canvas, step):
    """What the tip says as the mouse passes over the canvas, each with a place at which it says that."""
    script = """const [canvas, step] = arguments, box = canvas.getBoundingClientRect(), said = {};
    for (let x = 0; x < box.width; x += step) for (let y = 0; y < box.height; y += step) {
      canvas.dispatchEvent(new PointerEvent("pointermove", {clientX: box.left + x, clientY: box.top + y}));
      (said[document.getElementById("tip").textContent] ??= []).push([x, y]);
    }
    document.getElementById("tip").hidden = true;
    return said;"""
    found = page.execute_script(script, canvas, step)
    return {tuple(tip.split("\n")): places[len(places) // 2] for tip, places in found.items() if tip}


def printed(page, *command):
    """Prints the page, and returns what one of Poppler's commands, by default pdftotext, makes of the PDF."""
    command = command or ("pdftotext", "-raw", "-", "-")
    if not shutil.which(command[0]):
        pytest.skip(f"needs {command[0]} on the PATH")
    content = base64.b64decode(page.print_page())
    return subprocess.run(command, input=content, capture_output=True, check=True).stdout.decode()
