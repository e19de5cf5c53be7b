"""Placebo sets of tokens that belong to no language of the study, so that their shift is not leakage."""

from collections.abc import Collection, Iterable

import numpy as np
import regex

from isogloss.analyses.leakage.roles import UNDETERMINED
from isogloss.analyses.leakage.trial import LEAST_WORDS
from isogloss.geometry.arrays import Ints
from isogloss.model.vocabulary import Vocabulary
from isogloss.seeds import generator

# Scripts that few languages share come first.
_SCRIPTS = ("Geor", "Ethi", "Hang", "Thai", "Armn", "Taml", "Grek", "Hebr", "Deva", "Arab", "Cyrl", "Hani")
_MOST_SETS, _MOST_TOKENS, _LEAST_TOKENS = 3, 200, 20


def placebo_tokens(
    vocabulary: Vocabulary, scripts: Collection[str], used: Iterable[int], seed: int
) -> dict[str, Ints]:
    """Return sets of tokens in scripts that the study lacks, or else one set of tokens not in `used`."""
    free = np.setdiff1d(vocabulary.ids.ordinary(), list(used))
    free = generator(seed, "placebo tokens").permutation(free)
    texts = vocabulary.tokenizer.decode_batch(free[:, None].tolist())
    foreign = [
        (token, text.strip(" #")) for token, text in zip(free, texts, strict=True) if not text.isascii()
    ]
    sets: dict[str, Ints] = {}
    for script in (script for script in _SCRIPTS if script not in scripts):
        letters = regex.compile(rf"\p{{Script={script}}}+")
        found = [token for token, text in foreign if letters.fullmatch(text)]
        if len(found) >= _LEAST_TOKENS and len(sets) < _MOST_SETS:
            sets[f"{UNDETERMINED}-{script}"] = np.array(found[:_MOST_TOKENS])
    return sets or ({UNDETERMINED: free[:_MOST_TOKENS]} if len(free) >= LEAST_WORDS else {})
