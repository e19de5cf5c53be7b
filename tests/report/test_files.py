"""Links to the study's files, and the tables inside the page."""

import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote
from urllib.request import ProxyHandler, build_opener

import pytest
from PIL import Image
from selenium.webdriver.support.wait import WebDriverWait

from isogloss import layout
from support.browser import choose, click, find, follow, search, settled, texts, visit

pytestmark = pytest.mark.xdist_group("browser")


def file_links(page):
    links = page.execute_script("return [...document.links].map((link) => link.getAttribute('href'))")
    return {unquote(link) for link in links if not link.startswith("#")}


def test_every_link_leads_to_a_file_in_a_renamed_folder(browser, finished, tmp_path):
    (renamed := tmp_path / "run 2").symlink_to(finished.path / layout.RESULTS)
    files = {renamed / link for link in file_links(visit(browser, renamed / "report.html"))}
    assert {path.suffix for path in files} == {".pdf", ".png", ".json"}
    assert all(path.is_file() for path in files)
    click(browser, find(browser, "figure summary")[0])
    assert "isogloss audit results/models/planted/figures/coverage.png" in texts(browser, "figure details")[0]


def test_the_links_work_where_the_results_are_a_web_root(browser, finished):
    handler = partial(SimpleHTTPRequestHandler, directory=finished.path / layout.RESULTS)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        browser.get(f"http://127.0.0.1:{server.server_port}/report.html")
        address = find(settled(browser), ".with-files a")[0].get_attribute("href")
        content = build_opener(ProxyHandler({})).open(address).read()
        server.shutdown()
    assert content.startswith(b"%PDF")


def test_a_lone_copy_has_no_link_to_a_file_even_in_another_studys_results(browser, finished, tmp_path):
    (tmp_path / layout.RESULTS).mkdir()
    shutil.copy(finished.path / layout.REPORT, tmp_path / layout.REPORT)
    assert file_links(visit(browser, tmp_path / layout.REPORT)) == set()
    assert "PDF" not in " ".join(texts(browser, ".links"))
    for path in finished.public_files("*.png"):
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (9, 9)).save(tmp_path / path)
    browser.refresh()
    assert file_links(settled(browser)) == set()
    follow(browser, "#linearity .answer", "linearity")
    assert texts(browser, "#tables th")[0] == "concept"


def test_lists_are_whole_and_saving_keeps_to_the_search(page, finished, tmp_path):
    def count(place):
        return page.execute_script(f"return document.querySelectorAll('{place} tbody tr').length")

    def saved(place, name):
        click(page, find(page, f"{place} [role=status] button")[-1])
        WebDriverWait(page, 20, 0.02).until(lambda _: (tmp_path / name).exists())
        content = (tmp_path / name).read_text()
        (tmp_path / name).unlink()
        return content

    page.execute_cdp_cmd("Page.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(tmp_path)})
    meanings = finished.table("meanings")
    assert count("#contrast-view") == (meanings.concept == "de_en").sum() > 200
    search(page, "word", "house")
    rows = saved("#contrast-view", "words-de_en.tsv").splitlines()
    assert rows[0].startswith("'=1+1\tEnglish")
    assert len(rows) - 1 == count("#contrast-view") > 0
    assert all("house" in row for row in rows[1:])

    choose(page, "[name=table]", "languages")
    stored = (finished.path / "results/models/planted/tables/languages.tsv").read_text()
    assert saved("#tables", "languages.tsv") == stored
    search(page, "rows", "germanic")
    assert saved("#tables", "languages.tsv").splitlines() == stored.splitlines()[:3]

    choose(page, "[name=table]", "meanings")
    assert count("#tables") < len(meanings)
    follow(page, "#tables", "Show all")
    assert count("#tables") == len(meanings)
