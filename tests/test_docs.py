"""The manual's generated pages. `make docs` checks the links of all pages."""

from write_reference import DOCS, pages


def test_the_reference_is_that_of_the_code():
    for name, text in pages().items():
        assert (DOCS / name).read_text("utf-8") == text, "Run `python scripts/write_reference.py`."
