"""Distinguishes a language's scripts, in sources that mix them."""

from functools import cache

import regex

from isogloss.languages import script_of

# Wiktionary or Wikipedia has these languages in two scripts, and a text uses only one. Other languages are
# not filtered: Japanese and Korean mix scripts, and elsewhere a foreign word such as `Java` is harmless.
_TWO_SCRIPTS = {"az", "bs", "hr", "ku", "ms", "ro", "sr", "vi"}
# These are valid in Traditional Chinese, but mostly occur as simplifications of others: 后 for 後.
_MOSTLY_SIMPLIFIED = set("划于么并儿后占筑几听采丰尸吁准云余涌杰斗坏杆愿夸郁佣虫")


@cache
def _han_script(character: str) -> str | None:
    """Return `Hans` or `Hant` for a character that is common in only one of their national encodings."""
    simplified = bool(character.encode("gb2312", "ignore"))
    in_big5 = b"\xa4\x40" <= character.encode("big5", "ignore") <= b"\xc6\x7e"  # its common characters
    traditional = in_big5 and character not in _MOSTLY_SIMPLIFIED
    return None if simplified == traditional else "Hans" if simplified else "Hant"


def _is_chinese_in(text: str, script: str) -> bool:
    return {_han_script(character) for character in regex.findall(r"\p{Han}", text)} <= {script, None}


def _foreign_share(text: str, language: str) -> float:
    """Return the share of the letters that are not in the tag's script."""
    if language.partition("-")[0] not in _TWO_SCRIPTS:
        return 0
    letters = regex.findall(r"[^\P{L}\p{Common}]", text)
    own = regex.findall(rf"\p{{Script={script_of(language)}}}", "".join(letters))
    return 1 - len(own) / len(letters) if letters else 0


def is_own_word(word: str, language: str) -> bool:
    """Return whether a word is in the tag's script. Wiktionary's Chinese always passes as Simplified."""
    if script_of(language) == "Hant":
        return _is_chinese_in(word, "Hant")
    return _foreign_share(word, language) == 0


def is_own_sentence(sentence: str, language: str) -> bool:
    """Return whether a sentence is mostly in the tag's script. It may quote a name in another."""
    if language.partition("-")[0] == "zh":
        return _is_chinese_in(sentence, script_of(language))
    return _foreign_share(sentence, language) < 0.5
