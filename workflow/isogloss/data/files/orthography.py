"""Respells a word from a dictionary or a foreign keyboard as running text spells it, to match its token."""

import unicodedata
from functools import cache

import regex

from isogloss.data.frequency import zipf
from isogloss.languages import script_of

_ARABIC = "ar arz ary acm aeb apc ajp ars acq"
# The marks that running text leaves out, in NFD, by script or by language.
_MARKS = {
    "Cyrl": r"(?<=[аеиоуъыэюяіє]\p{M}*)[\u0300\u0301´]",
    "Arab": r"\u0640",
    f"{_ARABIC} fa ur ps": r"(?<!\u0627)\u064b|[\u064c-\u0652]",  # text does write fathatan after an alef
    _ARABIC: r"\u0670",
    "he": r"(?=\p{Mn})\p{Hebrew}",
    "sr hr bs sh sl": r"(?<=[aeiourаеиоур]\p{M}*)[\u0300-\u0302\u0304\u030f\u0311\u0323]",
    "lt": r"[\u0300\u0301\u0303]|(?<=i\u0328?)\u0307",
    "la grc ang ha": r"[\u0304\u0306]",
    "fil ceb id ms ha": r"[\u0300-\u0302]",
    "ro": r"\u0301",
    "de en nl": r"(?<=\w)[·‧](?=\w)",
}
_WRITTEN_WITH_MARKS = {"bg": ("ѝ",), "mk": ("ѝ", "сѐ", "нѐ")}
# A neighbouring language's letters, and the letters that replace them.
_LETTERS = {"ro": ("şţŞŢ", "șțȘȚ"), "tr az": ("șȘ", "şŞ"), "fa ur ckb": ("يىك", "ییک"), "ps": ("ك", "ک")}
_LETTERS[_ARABIC] = "یکٱ", "يكا"
_LATIN, _CYRILLIC = "aceijopsxyəABCEHIJKMOPSTX", "асеіјорѕхуәАВСЕНІЈКМОРЅТХ"
_LOOK_ALIKES = {"Cyrl": (_LATIN, _CYRILLIC), "Latn": (_CYRILLIC, _LATIN)}
_LOOK_ALIKES["Grek"] = "oµABEHIKMNOPTXYZ", "ομΑΒΕΗΙΚΜΝΟΡΤΧΥΖ"
_GLYPHS = regex.compile(r"[\ufb00-\ufdff\ufe70-\uffef]+")  # ligatures, joined forms and other widths


@cache
def _unwritten_marks(base: str, script: str) -> regex.Pattern[str]:
    patterns = (pattern for keys, pattern in _MARKS.items() if {base, script} & {*keys.split()})
    return regex.compile("|".join(patterns), regex.IGNORECASE)


def _in_one_script(letters: str, script: str) -> str:
    """Replace look-alike letters from another script, if that leaves a mixed run wholly in `script`."""
    mended, own = letters.translate(str.maketrans(*_LOOK_ALIKES[script])), rf"\p{{{script}}}"
    return mended if regex.search(own, letters) and regex.fullmatch(rf"[{own}\p{{M}}]+", mended) else letters


def as_in_text(word: str, language: str) -> str:
    """Return the word without the marks that only dictionaries write, and in its language's own letters."""
    base, script = language.partition("-")[0], script_of(language)
    text = unicodedata.normalize("NFD", _GLYPHS.sub(lambda run: unicodedata.normalize("NFKC", run[0]), word))
    if script in _LOOK_ALIKES and not set(text).isdisjoint(_LOOK_ALIKES[script][0]):
        text = regex.sub(r"[\p{L}\p{M}]+", lambda run: _in_one_script(run[0], script), text)
    if word.lower() not in _WRITTEN_WITH_MARKS.get(base, ()):
        text = _unwritten_marks(base, script).sub("", text) or text
    letters = next((pair for keys, pair in _LETTERS.items() if base in keys.split()), ("", ""))
    mended = unicodedata.normalize("NFC", text).translate(str.maketrans(*letters))
    if base == "ar" and text.endswith("ی"):  # Persian has one letter for two Arabic ones
        return max(mended, f"{mended[:-1]}ى", key=lambda spelling: zipf(spelling, "ar"))
    return mended
