"""Whether two texts differ in their commonest words, as two languages do and two topics do not."""

from collections import Counter
from collections.abc import Iterable, Sequence

import regex

_COMMONEST, _TIMES_AS_FREQUENT = 20, 5
# In a script without spaces, each character stands for a word.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{lb=SA}]"
_WORD = regex.compile(rf"[{_UNSPACED}&&\p{{L}}]\p{{M}}*|[[\p{{L}}\p{{M}}]--{_UNSPACED}]+", regex.V1)


def _share(own: Counter[str], other: Counter[str]) -> float:
    common = own.most_common(_COMMONEST)
    # The other text gets one more use of each word, since a short text lacks many words by chance.
    unshared = (
        count
        for word, count in common
        if count * other.total() >= _TIMES_AS_FREQUENT * (other[word] + 1) * own.total()
    )
    return sum(unshared) / max(sum(count for _, count in common), 1)


def unshared_share(texts: Sequence[Iterable[str]]) -> float:
    """Return the share of uses of a text's commonest words that belong to words far rarer in the other text.

    `texts` holds the sentences of two texts, and the result is the smaller of their two shares.
    """
    first, second = (Counter(_WORD.findall(" ".join(sentences).casefold())) for sentences in texts)
    return min(_share(first, second), _share(second, first))
