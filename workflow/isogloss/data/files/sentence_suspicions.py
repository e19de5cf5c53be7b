"""Signs that a user's sentences are not plain sentences of their language."""

import re
from collections.abc import Callable, Iterator, Sequence

from isogloss.data.files.suspicions import GARBLED, MARKUP, is_garbled, other_language, other_script

_LEAST_SENTENCES = 4


def _has_no_capital(sentence: str) -> bool:
    return sentence.islower() and sentence.title() != sentence  # Georgian's letters have no title case


def _is_broken_off(sentence: str) -> bool:
    return sentence[0].title() != sentence[0] and sentence != sentence.lower() and sentence[-1].isalpha()


# A test of one sentence, the share that real text stays below, and what to say.
_SIGNS: list[tuple[Callable[[str], object], float, str]] = [
    (MARKUP.search, 0.03, "hold HTML or wiki markup. Save them as plain text"),
    (
        re.compile(r"\\u[0-9a-fA-F]{4}|\\x[0-9a-f]{2}|\\n").search,
        0.03,
        "hold escapes. Save them as plain text",
    ),
    (is_garbled, 0.03, GARBLED),
    (
        re.compile(r"\(?\d+[.):,;|]? ?[^\W\d_]|\[?\d+:\d\d|[-*•] ").match,
        0.7,
        "start with a number, a time or a bullet. Remove it, or name their column with `columns:`",
    ),
    (
        re.compile(r'[^\s\d][,;|]"?[\w.-]+"?$|^"?[\w-]+"?[,;|][^\s\d]|[.!?]"?[,;|]"?\w|\S \| \S').search,
        0.7,
        "seem to hold further columns. Name the one to read with `columns:`",
    ),
    (
        re.compile(r"\w \.$|\w , |@@ |▁|\w/[A-Z]{2,} ").search,
        0.7,
        "are split into tokens, as a model never sees them. Give the text as it was written",
    ),
    (_has_no_capital, 0.9, "have no capitals, which makes other tokens. Give the text as it was written"),
    (str.isupper, 0.9, "are all in capitals, which makes other tokens. Give the text as it was written"),
    (_is_broken_off, 0.25, "start and end inside a sentence. Put each sentence on one line"),
]


def sentence_suspicions(sentences: Sequence[str], language: str) -> Iterator[str]:
    for test, most, problem in _SIGNS:
        found = list(filter(test, sentences))
        if len(found) > most * len(sentences) and len(sentences) >= _LEAST_SENTENCES:
            yield f"{len(found) / len(sentences):.0%} of its lines, such as `{found[0][:60]}`, {problem}."
    words = [word.lower() for sentence in sentences for word in re.findall(r"[^\W\d_]+", sentence)]
    if problem_of_language := other_language(words, language) or other_script(sentences, language):
        yield problem_of_language
