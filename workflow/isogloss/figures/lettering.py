"""Makes names in any script legible: in the right order, in a font that has them, or else in English."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from difflib import get_close_matches
from functools import cache

from matplotlib import font_manager, rcParams
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import FixedFormatter, FuncFormatter

from isogloss.errors import UserError

FONT = "DejaVu Sans"  # comes with matplotlib, and has Latin, Greek, Cyrillic, Hebrew and most of Arabic
_KINDS = {"sans": FONT, "sans-serif": FONT, "serif": "STIXGeneral", "times": "STIXGeneral"}  # all with it too
# These have a glyph for everything, but only a placeholder, or one that does not join its neighbours.
_UNFIT_FONTS = ("Last Resort", "LastResort", "Unifont", "Adobe Blank")
_LEFT_TO_RIGHT, _ISOLATE, _END_ISOLATE = "\u200e", "\u2068", "\u2069"
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]+")


def isolated(name: str) -> str:
    """Isolate a right-to-left name, or two of them would swap places round an arrow and so reverse it."""
    if not any(unicodedata.bidirectional(character) in ("R", "AL") for character in name):
        return name
    return f"{_LEFT_TO_RIGHT}{_ISOLATE}{name}{_END_ISOLATE}"


@cache
def _characters(family: str) -> frozenset[int]:
    path = font_manager.findfont(font_manager.FontProperties(family=[family]), fallback_to_default=False)
    return frozenset(font_manager.get_font(path).get_charmap())


def _visible(text: str) -> set[int]:
    return {ord(each) for each in text if unicodedata.category(each) not in ("Cc", "Cf")}


def installed_font(asked: str) -> str:
    known = {name.casefold(): name for name in font_manager.get_font_names()} | _KINDS
    if asked.casefold() not in known:
        near = get_close_matches(asked.casefold(), known, n=1)
        raise UserError(
            f"The machine that draws the figures has no font `{asked}`. "
            + (f"Did you mean `{known[near[0]]}`? Or install" if near else "Install")
            + " it, or set `figures.font` to `serif`, which is like Times, or to `sans`."
        )
    return known[asked.casefold()]


def _chief_font() -> str:
    return str(rcParams["font.family"][0]).replace("sans-serif", FONT)


def _font_for(word: str) -> str | None:
    """Return one font for the whole word, since letters of two fonts do not join."""
    return _chief_font() if _visible(word) <= _characters(_chief_font()) else _other_font(word)


@cache
def _other_font(word: str) -> str | None:
    if _visible(word) <= _characters(FONT):
        return FONT
    installed = {name for name in font_manager.get_font_names() if not name.startswith(_UNFIT_FONTS)}
    ranked = sorted(installed, key=lambda name: (not name.startswith("Noto Sans"), name))
    return next((family for family in ranked if _visible(word) <= _characters(family)), None)


def _words(text: str) -> list[str]:
    """Return the runs of characters that may need another font."""
    return _BEYOND_ASCII.findall(text)


def can_draw(name: str) -> bool:
    return all(map(_font_for, _words(name)))


def _fonts(text: str) -> list[str]:
    """Return the fonts for a text, in order.

    A letter takes the first font that has it. So where the main font has only some of a word's letters, that
    word's font must come before it.
    """
    chief = _chief_font()
    others = {word: font for word in _words(text) if (font := _font_for(word)) not in (chief, None)}
    before = [
        font
        for word, font in others.items()
        if any(each.isalpha() and ord(each) in _characters(chief) for each in word)
    ]
    return list(dict.fromkeys(filter(None, [*before, chief, *others.values()])))


def _code_points(word: str) -> str:
    return "".join(each if _visible(each) <= _characters(FONT) else f"\\u{ord(each):04x}" for each in word)


def _rewrite(figure: Figure, rewritten: Callable[[str], str]) -> None:
    # A tick's text is set again at each drawing, from its axis.
    artists = figure.findobj()
    for axis in (each for each in artists if isinstance(each, Axis)):
        if isinstance(axis.get_major_formatter(), FixedFormatter | FuncFormatter):
            labels = axis.get_major_formatter().format_ticks(list(axis.get_majorticklocs()))
            if (changed := list(map(rewritten, labels))) != labels:
                axis.set_major_formatter(FixedFormatter(changed))
    for text in (each for each in artists if isinstance(each, Text)):
        text.set_text(rewritten(text.get_text()))
        if (fonts := _fonts(text.get_text())) != [_chief_font()]:
            text.set_fontfamily(fonts)


def letter(figure: Figure, names: Iterable[str], stand_in: Callable[[str], str]) -> list[str]:
    """Rewrite a finished figure's text, and return a warning for each thing that no font has.

    One of `names` that no font has is replaced by `stand_in(name)`, and any other word by its code points.
    """
    special = sorted((name for name in names if isolated(name) != name or not can_draw(name)), key=len)
    # A title may have been wrapped inside a name.
    spellings = (r"\n?".join(map(re.escape, name)).replace(r"\ ", r"\s") for name in reversed(special))
    any_name = re.compile("|".join(f"({each})" for each in spellings) or "(?!)")
    replaced: dict[str, str] = {}

    def shown_name(found: re.Match[str]) -> str:
        name = special[-(found.lastindex or 0)]
        if can_draw(name):
            return "\n".join(map(isolated, found[0].split("\n")))
        return replaced.setdefault(name, stand_in(name))

    def shown_word(found: re.Match[str]) -> str:
        return found[0] if _font_for(found[0]) else replaced.setdefault(found[0], _code_points(found[0]))

    _rewrite(figure, lambda text: _BEYOND_ASCII.sub(shown_word, any_name.sub(shown_name, text)))
    return [
        f"No font on the machine that drew the figures has {isolated(name)}, so they say {shown}. "
        "Use another name, or install a font: see Other scripts in docs/adding-a-language.md."
        for name, shown in replaced.items()
    ]
