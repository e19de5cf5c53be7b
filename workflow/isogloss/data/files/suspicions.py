"""Signs that a user's list is not what it is labelled as. Published lists have had each of these faults."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from operator import ge

from langcodes import Language

from isogloss.concepts import ENGLISH
from isogloss.data.files.columns import Entry
from isogloss.data.frequency import common_zipfs, frequency_list, has_full_list, zipf
from isogloss.languages import english_name

_SAMPLE = 2000
_LEAST_WORDS = 8
_MARGIN = 1.5  # Zipf: thirty times as frequent
_FOREIGN_SHARE = 0.12
_FOREIGN_SHARE_WITHOUT_LIST = 0.7
_LEAST_MATCHED = 0.25
_SOME_FOREIGN, _PLAINLY_FOREIGN = 0.15, 0.5
_ENGLISH_MARGIN = 0.7  # Zipf: five times as frequent
_ENOUGH_TO_NAME = 0.35
_SOME_RARE, _MOST_RARE, _FEW_COMMON = 0.4, 0.7, 0.2
_RARE_ENGLISH = 2.0  # Zipf: once in ten million words
_MOST_PHRASES = 0.7
_LEAST_NOUNS = 5
_GERMAN_NOUN = re.compile(r".{3,}(ung|heit|keit|schaft|tät)$")

MARKUP = re.compile(r"</\w+>|<(br|img|a|span|div|p)\b[^<>]*>|&(#x?\w+|[A-Za-z]{2,6});|\[\[.+\]\]|\{\{.+\}\}")
GARBLED = (
    "hold letters that a wrong encoding has garbled. Check `encoding:`, or export the file again as UTF-8"
)


def _sample(words: Sequence[str]) -> list[str]:
    distinct = sorted(set(words))
    return distinct[:: len(distinct) // _SAMPLE + 1]


def _english_share(words: list[str]) -> float:
    return sum(zipf(word, ENGLISH, "small") >= 3.5 for word in words) / len(words)


def _rare_share(words: list[str], listed: str, least: float) -> float:
    """Of the words and parts of phrases below Zipf `least`. The large list is slow, so it is asked last."""
    parts = [part for word in words for part in re.split(r"[\s_'’-]+", word) if part] or words
    return sum(not zipf(x, listed, "small") and zipf(x, listed) < least for x in parts) / len(parts)


def _likeliest_other(sample: list[str], listed: str | None, least: float) -> tuple[str, float] | None:
    """The language in which `least` or more of them are far more frequent than in their own, and how many."""
    # The small lists hold what is above Zipf 3, which is what a word must reach to count.
    others = {other: values for other, values in common_zipfs(sample).items() if other != listed}
    for size in ("small", "best"):  # the large list is slow to load, and can only lower the shares
        bars = [max(3, zipf(word, listed, size) + _MARGIN) if listed else 3 for word in sample]
        shares = {other: sum(map(ge, values, bars)) / len(sample) for other, values in others.items()}
        likeliest = max(shares, key=lambda other: (shares[other], sum(others[other])))
        if shares[likeliest] < least:
            return None
    return likeliest, shares[likeliest]


def other_language(words: Sequence[str], language: str, least: float = _FOREIGN_SHARE) -> str | None:
    """Says so, where many of the words are far more frequent in one other language than in their own."""
    sample, listed = _sample(words), frequency_list(language)
    if len(sample) < _LEAST_WORDS:
        return None
    least = max(least if listed else _FOREIGN_SHARE_WITHOUT_LIST, 3 / len(sample))
    if not (found := _likeliest_other(sample, listed, least)):
        return None
    looks = f"{found[1]:.0%} of its words look {english_name(found[0])}, not {english_name(language)}"
    return f"{looks}. Check that it is the right file for `{language}`."


def _latin_share(texts: Sequence[str]) -> float | None:
    letters = [letter for text in _sample(texts) for letter in text[:100] if letter.isalpha()]
    return sum("LATIN" in unicodedata.name(x, "") for x in letters) / len(letters) if letters else None


def other_script(texts: Sequence[str], language: str) -> str | None:
    """Says so, where a romanisation stands in place of the language's own script, or the other way round."""
    share, script = _latin_share(texts), Language.get(language).maximize().script
    if share is None or (share > 0.1 if script == "Latn" else share < 0.9):
        return None
    return (
        f"it is {'not ' * (script == 'Latn')}in Latin letters, but the script of `{language}` is {script}. "
        "Check the file and its `columns:`, or name the script in the language's code, as in `sr-Latn`."
    )


def is_garbled(text: str) -> bool:
    """Whether it is UTF-8 that was opened as Western text, as `KÃ¤se` is, or has lost letters on the way."""
    try:
        return "\ufffd" in text or text.encode("cp1252").decode() != text
    except UnicodeError:
        return False


def cell_suspicions(entries: Sequence[Entry]) -> Iterator[str]:
    markup = "hold HTML or other markup, so their words are lost. Export the list as plain text"
    for test, problem in ((MARKUP.search, markup), (is_garbled, GARBLED)):
        if found := [(entry.line, cell) for entry in entries for cell in entry[1:] if test(cell)]:
            yield f"{len(found)} cells, such as `{found[0][1][:40]}` on line {found[0][0]}, {problem}."


def lost_capitals(words: Sequence[str], nouns: Sequence[str], language: str) -> Iterator[str]:
    """`nouns` are those of the words that translate an English noun."""
    if language.partition("-")[0] not in ("de", "lb"):
        return
    # `work` and `love` are verbs too, and German verbs end in n.
    sure = sorted({word for word in nouns if word[-1] != "n"} | set(filter(_GERMAN_NOUN.match, words)))
    lower = [word for word in sure if word.islower()]
    if len(lower) >= max(_LEAST_NOUNS, len(sure) / 2):
        yield (
            f"its nouns lack their capitals ({', '.join(lower[:3])}), and so are other tokens than those of "
            f"{english_name(language)} text, or none. Write them as they stand inside a sentence."
        )


def _not_words(english: Sequence[str], words: Sequence[str], language: str) -> str | None:
    """Says so, where the column holds something else: word classes, examples, pronunciations."""
    sample, listed = _sample(words), frequency_list(language)
    shown, remedy = ", ".join(list(dict.fromkeys(words))[:3])[:60], "Name the right column with `columns:`."
    if len(set(words)) < len(set(english)) / 4:
        return f"it has only {len(set(words))} different translations ({shown}). {remedy}"
    if len(sample) < _LEAST_WORDS:
        return None
    most_spaces = 2 if language.partition("-")[0] == "vi" else 0  # Vietnamese spaces its syllables
    if sum(word.count(" ") > most_spaces for word in sample) > _MOST_PHRASES * len(sample):
        return f"most of its translations are phrases ({shown}), and a phrase is no token. {remedy}"
    if listed and has_full_list(listed) and _rare_share(sample, listed, 1) > _MOST_RARE:
        return f"most of its translations ({shown}) are no known {english_name(language)} words. {remedy}"
    return None


def instead_of_english(first: Sequence[str], second: Sequence[str]) -> str | None:
    """Where the words are plainly not English, the code of their language, which is empty if unknown."""
    sample = [word for word in _sample([*first, *second]) if word[:1].isalpha()]
    if not sample or _english_share(sample) > 1 - _SOME_FOREIGN:
        return None
    # Names such as Berlin speak for neither language, so what speaks for each is weighed.
    if found := _likeliest_other(sample, ENGLISH, max(_SOME_FOREIGN, 3 / len(sample))):
        other, share = found
        leads = [zipf(word, ENGLISH, "small") - max(3, zipf(word, other, "small")) for word in sample]
        if sum(lead > _ENGLISH_MARGIN for lead in leads) / len(sample) <= share / 3:
            return {"sh": "hr"}.get(other, other) if share >= _ENOUGH_TO_NAME else ""
    # Short words of any language turn up in English text, so not all of them are rare there.
    most_rare = _SOME_RARE if _english_share(sample) < _FEW_COMMON else _MOST_RARE
    is_unknown = len(sample) >= _LEAST_WORDS and _rare_share(sample, ENGLISH, _RARE_ENGLISH) > most_rare
    return "" if is_unknown or _latin_share(sample) == 0 else None


def relation_suspicions(first: Sequence[str], second: Sequence[str], language: str) -> Iterator[str]:
    for name, words in (("first", first), ("second", second)):
        if language == ENGLISH and _english_share(_sample(words)) > 0.7:
            continue
        if problem := other_language(words, language, _PLAINLY_FOREIGN) or other_script(words, language):
            yield f"in its {name} column, {problem}"
            return


def lexicon_suspicions(
    english: Sequence[str], words: Sequence[str], matched: float, language: str
) -> Iterator[str]:
    """`matched` is the share of the English words that have a meaning which other lexicons share."""
    first, second = _english_share(_sample(english)), _english_share(_sample(words))
    if language.partition("-")[0] != ENGLISH and second > first + 0.15:
        yield "its columns look swapped: the second is the more English. Put English first, or add a header."
        return
    problem = other_language(words, language) or other_script(words, language)
    if problem := problem or _not_words(english, words, language):
        yield problem
    # German capitalises its nouns, which are about half of a list.
    if sum(word[0].isupper() for word in words) > 0.9 * len(words) >= _LEAST_WORDS:
        yield (
            "nearly all its words are capitalised, so its contrasts would measure case as well as language. "
            "Unless they are names or German nouns, write them as they stand inside a sentence."
        )
    if matched < _LEAST_MATCHED:
        yield (
            f"only {matched:.0%} of its English words match a known meaning; the rest pair only with "
            "English and with your other lists. Translate the bundled English words, or set "
            "`lexicon: wiktionary`."
        )
