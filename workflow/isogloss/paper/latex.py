"""Text, numbers and tables for LaTeX."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from isogloss.seeds import stable_hash

MISSING = "n/a"
_ESCAPES = {each: f"\\{each}" for each in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\textquotedbl{}",
    "`": r"\textasciigrave{}",
    # A row that starts with one of these would be read as an option of the line break before it.
    "[": "{[}",
    "*": "{*}",
}
_LIGATURE = re.compile(r"([-',])(?=\1)")
# The characters that pdfLaTeX can typeset with the T1 font encoding and no other package.
_SETTABLE = re.compile(r"(?![ĦħĸĿŀŉŦŧſ])[ -~¡-ſȘ-ț–—‘’“”]")
_DIGITS = ("Zero", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine")


def can_set(text: str) -> bool:
    return all(map(_SETTABLE.fullmatch, text))


def escaped(text: str) -> str:
    """Escape text for LaTeX. A letter that pdfLaTeX cannot typeset becomes its code point."""
    spelt = (_ESCAPES.get(each, each) if can_set(each) else f"U+{ord(each):04X}" for each in text)
    return _LIGATURE.sub(r"\1{}", "".join(spelt))


def number(cell: str, is_count: bool = False) -> str:
    """Format a table cell as a LaTeX number.

    It has three decimals, one from 10 up, none from 100 up, and up to six if it would otherwise round to 0.
    """
    if not cell:
        return MISSING
    value = float(cell)
    if is_count or abs(value) >= 100:
        digits = int(is_count and value % 1 == 0.5)
    else:
        digits = 1 if abs(value) >= 10 else 3
        while 0 < abs(value) < 0.5 * 10**-digits and digits < 6:
            digits += 1
    return r"\ensuremath{" + f"{value:z,.{digits}f}".replace(",", "{,}") + "}"


def macro_name(name: str) -> str:
    """Return a name of ASCII letters only, as TeX requires: `gpt2-xl` becomes GptTwoXl."""
    plain = "".join(each for each in unicodedata.normalize("NFKD", name) if not unicodedata.combining(each))
    parts = re.findall(r"[A-Za-z]+|[0-9]", plain)
    spelt = "".join(_DIGITS[int(part)] if part.isdigit() else part[0].upper() + part[1:] for part in parts)
    if spelt and plain.isascii():
        return spelt
    return f"{spelt or 'Model'}{''.join(chr(97 + stable_hash(name, place) % 26) for place in range(4))}"


def tabular(alignment: str, head: Sequence[str], groups: Iterable[Iterable[Sequence[str]]]) -> str:
    """Return a booktabs table from cells that are already LaTeX, with a gap between groups of rows."""
    lines = ("\n".join(" & ".join(row) + r" \\" for row in rows) for rows in ([head], *groups))
    title, *blocks = filter(None, lines)
    body = "\n\\addlinespace\n".join(blocks)
    return (
        "% Written by isogloss. It needs \\usepackage{booktabs} and \\usepackage[T1]{fontenc}.\n"
        f"\\begin{{tabular}}{{@{{}}{alignment}@{{}}}}\n\\toprule\n{title}\n\\midrule\n{body}\n"
        "\\bottomrule\n\\end{tabular}\n"
    )
