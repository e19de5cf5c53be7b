"""The report on linearity."""

from collections.abc import Iterator

import pandas as pd

from isogloss.concepts import OK
from isogloss.data.counts import PIECES, SINGLE, TEXT
from isogloss.data.selection import COGNATE, SAME_TOKEN
from isogloss.data.words import HOMOGRAPH, UNKNOWN_TOKEN
from isogloss.figures.catalogue import Catalogue
from isogloss.geometry.resampling import LEVEL
from isogloss.report.sections import (
    STRONG_COSINE,
    UNMEASURED,
    Answer,
    Section,
    Widget,
    listed,
    of_contrasts,
    stability_verdict,
)

_FEW_PAIRS = 30
_COUNTED = {PIECES: "all the tokens of its words", TEXT: "the tokens of its running text"}
_LOST_TO_PIECES_TOO = (UNKNOWN_TOKEN, HOMOGRAPH, SAME_TOKEN, COGNATE)


def _strength(cosine: float) -> str:
    return "strong" if cosine >= STRONG_COSINE else "weak"


def stable(catalogue: Catalogue, linearity: pd.DataFrame, spelling: pd.DataFrame) -> Answer:
    contrasts = of_contrasts(linearity)
    tested = contrasts.dropna(subset="q")
    if tested.empty:
        return Answer(UNMEASURED, "No contrast has enough pairs, and five held out.")
    cosines, untested = tested.heldout_cosine, len(contrasts) - len(tested)
    sentence = (
        f"For {(tested.q < LEVEL).sum()} of {len(tested)} contrasts, the direction from the training pairs "
        f"agrees with that from the held-out pairs by more than chance (q < {LEVEL})"
        + (f"; {untested} more have too few pairs to test" if untested else "")
        + f". The effect is {_strength(cosines.median())}: the cosine of the two has a median of "
        f"{cosines.median():z.2f} and runs from {cosines.min():z.2f} to {cosines.max():z.2f}, where 1 is the "
        f"same direction. Sign flips reach {tested.flipped_cosine.median():z.2f}"
    )
    if pd.notna(enciphered := tested.split_cosine_enciphered.median()):
        sentence += f", and the same contrasts with their letters swapped {enciphered:z.2f}"
    sentence += f". {tested.established.sum()} are established: stable, and more than spelling"
    sentence += " or topic." if contrasts.words.iloc[0] == TEXT else "."
    if len(unknown := spelling.language[spelling.beyond_spelling == 0]):
        sentence += f" Not told from gibberish: {listed(unknown.map(catalogue.name))}."
    topical = tested[(tested.q < LEVEL) & (tested.beyond_spelling == 1) & (tested.established == 0)]
    if len(topical):
        sentence += f" These share their commonest words, as two topics would: {listed(topical.concept)}."
    size = f"{tested.established.sum()} of {len(contrasts)}"
    if pd.notna(cosine := cosines[tested.established == 1].median()):
        size += f", {_strength(cosine)}: cosine {cosine:z.2f}"
    return Answer(stability_verdict(linearity), sentence, size)


def _with_pieces(lacking: pd.Series, coverage: pd.DataFrame) -> Iterator[str]:
    usable = coverage[coverage.concept.isin(lacking) & ~coverage.outcome.isin(_LOST_TO_PIECES_TOO)]
    meanings = usable.groupby("concept").n_meanings.sum()
    if meanings.any():
        span = " to ".join(f"{count:,}" for count in sorted({meanings.min(), meanings.max()}))
        yield (
            f"Only words that are one token count here. With the setting words: pieces, the contrasts "
            f"that lack pairs could use about {span} meanings each."
        )


def _warnings(linearity: pd.DataFrame, coverage: pd.DataFrame) -> Iterator[str]:
    contrasts = of_contrasts(linearity)
    if (words := contrasts.words.iloc[0]) != SINGLE:
        yield (
            f"Each language is measured on {_COUNTED[words]} (words: {words}). So a contrast's pair is no "
            "translation: it is a token that is far more frequent in one language, with one that is "
            "far more frequent in the other."
        )
    if len(lacking := linearity.concept[linearity.status != OK]):
        yield f"Too few pairs, and left out of every statistic: {listed(lacking)}."
    if words == SINGLE:
        yield from _with_pieces(contrasts.concept[contrasts.status != OK], coverage)
    if len(few := linearity.concept[(linearity.status == OK) & (linearity.n_pairs < _FEW_PAIRS)]):
        yield f"Under {_FEW_PAIRS} pairs, so expect noise: {listed(few)}."


_METHOD = """
A model scores each token (a word, or a piece of one) with a vector of its own: the token's row in the
unembedding. Take a pair of words with one meaning, such as king and roi, and subtract their rows. If the
model holds "English to French" as one direction, that difference points the same way for every such pair.
Two languages that are compared in this way are a contrast.

The direction is the mean difference over 70% of the pairs, the training pairs. The test is whether the
other 30%, which are held out, point the same way. Chance is what those reach one time in twenty when each
is turned round at random (sign flips). A q under 0.05 means more than chance, after allowing for the number
of tests. Angles are under the paper's causal inner product, which the section on overlap explains.
Relations such as male to female are measured alike, for comparison; a concept is a contrast or a relation.

Gibberish too has a stable direction, if only by its script. So each language is compared with a placebo:
itself enciphered, with letters of like frequency swapped. It must lie far from its enciphered versions.
Where all of a word's tokens count, a contrast must also be more stable than it is enciphered, and two running
texts must differ by more than two samples of one language would. A direction that is stable and passes these
is established. Yes also takes a median cosine of 0.5. The verdicts on probes, overlap, families, relations
and leakage all rest on established directions.
"""

SECTION = Section(
    {"Is the difference between two languages one consistent direction?": stable},
    _warnings,
    [Widget("contrast", "The words behind one direction", tables=["linearity", "meanings", "pairs"])],
    _METHOD,
)
