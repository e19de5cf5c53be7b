"""The report on probes."""

from collections.abc import Iterator

import pandas as pd

from isogloss.geometry.resampling import LEVEL
from isogloss.report.sections import GEOMETRY, UNMEASURED, Answer, Bar, Highlight, Section, Summary, by_share

_HIGH = 0.9


def probed(probes: pd.DataFrame, linearity: pd.DataFrame) -> Answer:
    own = probes[probes.contrast == probes.concept]
    if own.empty:
        return Answer(UNMEASURED, "No language pair has enough word pairs for a direction.")
    high = own[(own.auc >= _HIGH) & (own.q < LEVEL)]
    passed = int(high.contrast.isin(linearity.concept[linearity.established == 1]).sum())
    sentence = (
        "A language pair's own direction separates its two languages' contexts with a median AUC of "
        f"{own.auc.median():.2f}. A direction from a single word pair gives "
        f"{own.one_pair_auc.median():.2f}. One from two random tokens gives {own.random_auc.median():.2f}, "
        f"and one time in twenty {own.random_auc_high.median():.2f}. {len(high)} of {len(own)} language "
        f"pairs reach {_HIGH} and beat the random directions (q < {LEVEL}), and {passed} of those have an "
        "established direction."
    )
    size = f"AUC {own.auc.median():.2f}, random {own.random_auc.median():.2f}"
    is_easy = passed and own.one_pair_auc.median() >= _HIGH
    caveat = f"a single word pair gives {own.one_pair_auc.median():.2f}" if is_easy else ""
    return Answer(by_share(passed, len(own)), sentence, size, caveat)


def _summary(probes: pd.DataFrame) -> Iterator[Summary]:
    if len(own := probes[probes.contrast == probes.concept]):
        yield Summary(
            "Used as a probe, a language pair's direction separates texts in its two languages with a median "
            f"AUC of {own.auc.median():.2f}.",
            "AUC, where 0.5 is guessing",
            [
                Bar("The direction", own.auc.median()),
                Bar("One word pair", own.one_pair_auc.median(), is_control=True),
                Bar("Two random tokens", own.random_auc.median(), is_control=True),
            ],
        )


_METHOD = """
The directions come from word lists. This section asks whether they also appear in running text. The model
reads a context, which is the start of a sentence, and its last hidden state is projected on a direction. That
is a linear probe. Its AUC is the chance that a context in the second language scores higher than one in the
first: 1 is perfect, and 0.5 is guessing.

Two languages' hidden states lie so far apart that most directions separate them somewhat. So the probe must
beat directions between two random tokens, each taken whichever way round is better. Where the direction of a
single word pair does as well as that of them all, the probe says little about the other words.
"""
_QUESTION = "Does a language pair's direction tell which language a text is in?"

SECTION = Section(
    {_QUESTION: probed}, method=_METHOD, highlights=[Highlight(40, _QUESTION, _summary)], topic=GEOMETRY
)
