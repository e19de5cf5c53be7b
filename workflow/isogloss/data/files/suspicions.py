"""Finds signs that a user's file has the wrong language, script, case or column, and writes the warnings."""

import re
from collections.abc import Iterator, Sequence
from operator import ge
from pathlib import Path

import regex

from isogloss.concepts import ENGLISH
from isogloss.data.frequency import common_zipfs, frequency_list, has_full_list, zipf
from isogloss.data.relations import RelationWord
from isogloss.errors import file_error
from isogloss.languages import english_name, script_of

_LEAST_WORDS = 8
_MARGIN, _ENGLISH_MARGIN = 1.5, 0.7  # Zipf: thirty times and five times as frequent
_GARBLED = re.compile("\ufffd|[ÂÃÅÐÑ][\x80-\xbf€‚„…†‡‰Š‹ŒŽ•™š›œžŸ]")  # UTF-8 opened as Western text
_GERMAN_NOUN = re.compile(r".{3,}(ung|heit|keit|schaft|tät)$")
_MORE_COLUMNS = re.compile(
    r'^[(\[]?\d+[.):,;|\]]? ?[^\W\d_]|[^\s\d][,;|]"?[\w.-]+"?$|^"?[\w-]+"?[,;|][^\s\d]|[.!?]"?[,;|]"?\w| \| '
)


def _sample(words: Sequence[str]) -> list[str]:
    distinct = sorted(set(words))
    return distinct[:: len(distinct) // 2000 + 1]


def _english_share(words: Sequence[str]) -> float:
    return sum(zipf(word, ENGLISH, "small") >= 3.5 for word in _sample(words)) / len(_sample(words))


def _rare_share(words: list[str], listed: str, least: float) -> float:
    """Return the share of words below Zipf `least`. The large list is slow, so it is asked last."""
    parts = [part for word in words for part in re.split(r"[\s_'’-]+", word) if part] or words
    return sum(not zipf(x, listed, "small") and zipf(x, listed) < least for x in parts) / len(parts)


def _likeliest_other(sample: list[str], listed: str | None, least: float) -> tuple[str, float] | None:
    """Return the language in which a share of `least` or more words are far more frequent, and the share."""
    others = {other: values for other, values in common_zipfs(sample).items() if other != listed}
    for size in ("small", "best"):  # the large list is slow to load, and can only lower the shares
        bars = [max(3, zipf(word, listed, size) + _MARGIN) if listed else 3 for word in sample]
        shares = {other: sum(map(ge, values, bars)) / len(sample) for other, values in others.items()}
        likeliest = max(shares, key=lambda other: (shares[other], sum(others[other])))
        if shares[likeliest] < max(least, 3 / len(sample)):
            return None
    return likeliest, shares[likeliest]


def other_language(words: Sequence[str], code: str, least: float = 0.12) -> str | None:
    """Return a warning if the words have garbled letters, look like another language, or are romanised."""
    sample, listed, script = _sample(words), frequency_list(code), script_of(code)
    if len(garbled := list(filter(_GARBLED.search, sample))) > 0.01 * len(sample):
        return f"a wrong encoding has garbled words such as `{garbled[0][:40]}`. Check `encoding:`."
    if len(sample) >= _LEAST_WORDS and (found := _likeliest_other(sample, listed, least if listed else 0.7)):
        looks = f"{found[1]:.0%} of its words look {english_name(found[0])}, not {english_name(code)}"
        return f"{looks}. Check that it is the right file for `{code}`."
    latin, letters = (len(regex.findall(kind, "".join(sample))) for kind in (r"\p{Latin}", r"\p{L}"))
    if latin < 0.1 * letters if script == "Latn" else latin > 0.9 * letters:
        fault = f"it is {'not ' * (script == 'Latn')}in Latin letters, but the script of `{code}` is {script}"
        return f"{fault}. Check its `columns:`, or name the script in the language's code, as in `sr-Latn`."
    return None


def lost_capitals(words: Sequence[str], nouns: Sequence[str], code: str) -> Iterator[str]:
    """Warn of German nouns in lower case. `nouns` are the words that translate an English noun."""
    # `work` and `love` are verbs too, and German verbs end in n.
    sure = {word for word in nouns if word[-1] != "n"} | set(filter(_GERMAN_NOUN.match, words))
    lower = sorted(filter(str.islower, sure))
    if code.partition("-")[0] in ("de", "lb") and len(lower) >= max(5, len(sure) / 2):
        yield f"its nouns lack their capitals ({', '.join(lower[:3])}), which changes the tokens. Add them."


def lexicon_suspicions(english: list[str], words: list[str], matched: float, code: str) -> Iterator[str]:
    """Warn of a lexicon's faults. `matched` is the share of its English words that have a known meaning."""
    if code.partition("-")[0] != ENGLISH and _english_share(words) > _english_share(english) + 0.15:
        yield "its columns look swapped: the second looks more English. Put English first, or add a header."
        return
    sample, listed, is_enough = _sample(words), frequency_list(code), len(set(words)) >= _LEAST_WORDS
    remedy = f"({', '.join(list(dict.fromkeys(words))[:3])[:60]}). Name the right column with `columns:`."
    most_spaces = 2 if code.partition("-")[0] == "vi" else 0  # Vietnamese spaces its syllables
    if problem := other_language(words, code):
        yield problem
    elif len(set(words)) < len(set(english)) / 4:
        yield f"it has only {len(set(words))} different translations {remedy}"
    elif is_enough and sum(word.count(" ") > most_spaces for word in sample) > 0.7 * len(sample):
        yield f"most of its translations are phrases {remedy}"
    elif is_enough and listed and has_full_list(listed) and _rare_share(sample, listed, 1) > 0.7:
        yield f"most of its translations are not known {english_name(code)} words {remedy}"
    if sum(word[0].isupper() for word in words) > 0.9 * len(words) >= _LEAST_WORDS:
        yield "nearly all its words are capitalised, which changes the tokens. Write them as in a sentence."
    if matched < 0.25:
        yield f"only {matched:.0%} of its English words match a known meaning. Try `lexicon: wiktionary`."


def sentence_suspicions(sentences: Sequence[str], code: str) -> Iterator[str]:
    """Warn of sentences that are in one case, hold further columns, or are not in their language."""
    in_one_case = [x for x in sentences if x.isupper() or (x.islower() and x.title() != x)]  # not Georgian
    if len(in_one_case) > 0.9 * len(sentences):
        yield "it has no capitals or only capitals, which changes the tokens. Give it as it was written."
    if len(wide := list(filter(_MORE_COLUMNS.search, sentences))) > 0.7 * len(sentences):
        yield f"lines such as `{wide[0][:60]}` seem to hold a number or further columns. Set `columns:`."
    if problem := other_language(regex.findall(r"[^\s\d\p{P}]+", " ".join(sentences)), code):
        yield problem


def relation_suspicions(words: Sequence[RelationWord], code: str) -> Iterator[str]:
    """Warn of the first of a relation's columns that is not in its language, and of lost capitals."""
    for side, name in enumerate(("first", "second")):
        texts = [word.text for word in words if word.side == side]
        is_english = code == ENGLISH and _english_share(texts) > 0.7
        if not is_english and (problem := other_language(texts, code, 0.5)):
            yield f"in its {name} column, {problem}"
            break
    yield from lost_capitals([word.text for word in words], [], code)


def require_english(path: Path, words: Sequence[RelationWord]) -> None:
    """Refuse a relation that names no language if its words are plainly not English."""
    sample = [text for text in _sample([word.text for word in words]) if text[:1].isalpha()]
    if not sample or _english_share(sample) > 0.85:
        return
    # Names such as Berlin are evidence for neither language, so weigh the evidence for each.
    other, share = _likeliest_other(sample, ENGLISH, 0.15) or (ENGLISH, 0)
    leads = [zipf(word, ENGLISH, "small") - max(3, zipf(word, other, "small")) for word in sample]
    is_other = share > 0 and sum(lead > _ENGLISH_MARGIN for lead in leads) / len(sample) <= share / 3
    # Short words of any language turn up in English text, so not all of them are rare there.
    most_rare = 0.4 if _english_share(sample) < 0.2 else 0.7
    is_unknown = len(sample) >= _LEAST_WORDS and _rare_share(sample, ENGLISH, 2) > most_rare
    if is_other or is_unknown or not regex.search(r"\p{Latin}", "".join(sample)):
        code = {"sh": "hr"}.get(other, other) if is_other and share >= 0.35 else "CODE"
        looks = "do not look English" if code == "CODE" else f"look {english_name(code)}, not English"
        remedy = f"Name their language in the config: `{{file: {path}, language: {code}}}`"
        raise file_error(path, None, f"its words {looks}. {remedy}. If they are English, say `language: en`.")
