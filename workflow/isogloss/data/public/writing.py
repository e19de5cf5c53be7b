"""Tells a language's scripts apart, in sources that mix them."""

from functools import cache

import regex

from isogloss.languages import script_of

# Wiktionary or Wikipedia has these in two scripts, of which a text uses one. Japanese and Korean use several
# at once, and in other languages a foreign word such as `Java` is no reason to look.
_TWO_SCRIPTS = {"az", "bs", "hr", "ku", "ms", "ro", "sr", "vi"}
# Traditional Chinese has these characters, but in Simplified text they mostly stand for others: 后 for 後.
_MOSTLY_SIMPLIFIED = set("划于么并儿后占筑几听采丰尸吁准云余涌杰斗坏杆愿夸郁佣虫")


@cache
def _han_script(character: str) -> str | None:
    """`Hans` or `Hant` for a character that is common in only that one, by their national encodings."""
    simplified = bool(character.encode("gb2312", "ignore"))
    in_big5 = b"\xa4\x40" <= character.encode("big5", "ignore") <= b"\xc6\x7e"  # its common characters
    traditional = in_big5 and character not in _MOSTLY_SIMPLIFIED
    return None if simplified == traditional else "Hans" if simplified else "Hant"


def _is_chinese_in(text: str, script: str) -> bool:
    return {_han_script(character) for character in regex.findall(r"\p{Han}", text)} <= {script, None}


def _foreign_share(text: str, language: str) -> float:
    """Of the letters, those in another script than the tag's."""
    if language.partition("-")[0] not in _TWO_SCRIPTS:
        return 0
    letters = regex.findall(r"[^\P{L}\p{Common}]", text)
    own = regex.findall(rf"\p{{Script={script_of(language)}}}", "".join(letters))
    return 1 - len(own) / len(letters) if letters else 0


def is_own_word(word: str, language: str) -> bool:
    """Wiktionary's Chinese is Simplified, so only Traditional has anything to leave out."""
    if script_of(language) == "Hant":
        return _is_chinese_in(word, "Hant")
    return _foreign_share(word, language) == 0


def is_own_sentence(sentence: str, language: str) -> bool:
    """A sentence may quote a name in another script."""
    if language.partition("-")[0] == "zh":
        return _is_chinese_in(sentence, script_of(language))
    return _foreign_share(sentence, language) < 0.5
