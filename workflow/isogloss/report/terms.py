"""The glossary, and links to it from a term's first use in a part of the page."""

import re
from pathlib import Path

from markupsafe import Markup, escape

from isogloss.names import slug

_ENTRY = re.compile(r"^- \*\*(.+?)\*\*: (.+)$", re.M)
# These have an everyday sense too, in which a link would mislead.
_ORDINARY = {"family", "layer", "study", "training", "direction", "split", "record", "outcome", "cell"}


class Terms:
    def __init__(self, glossary: Path) -> None:
        self.meanings: dict[str, str] = dict(_ENTRY.findall(glossary.read_text("utf-8")))
        self._terms = {term.casefold(): term for term in self.meanings.keys() - _ORDINARY} | {
            "vertices": "vertex"
        }
        spellings = "|".join(map(re.escape, sorted(self._terms, key=lambda each: (-len(each), each))))
        self._pattern = re.compile(rf"(?<![\w-])({spellings})(?:(?<=\w\w)e?s)?(?![\w-])", re.I)
        self._seen: set[str] = set()

    def anew(self) -> str:
        """Link every term again. The template calls this where a part begins that may be read alone."""
        self._seen.clear()
        return ""

    def anchor(self, term: str) -> str:
        return f"term-{slug(term)}"

    def definition(self, term: str) -> Markup:
        """Return the term's meaning, with what the glossary has in backticks as code."""
        return Markup(re.sub("`(.+?)`", r"<code>\1</code>", escape(self.meanings[term])))

    def linked(self, text: str) -> Markup:
        """Return the text as HTML, in which each term that is met for the first time leads to its meaning."""
        parts, end = [], 0
        for found in self._pattern.finditer(text):
            if (term := self._terms.get(found[1].casefold())) and term not in self._seen:
                self._seen.add(term)
                link = Markup('<a class="term" href="#{0}" data-at="{0}" title="{1}">{2}</a>')
                parts += [
                    escape(text[end : found.start()]),
                    link.format(self.anchor(term), self.definition(term).striptags(), found[0]),
                ]
                end = found.end()
        return Markup().join([*parts, text[end:]])
