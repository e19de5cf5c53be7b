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
    GEOMETRY,
    STRONG_COSINE,
    UNMEASURED,
    Answer,
    Bar,
    Highlight,
    Section,
    Summary,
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
        return Answer(UNMEASURED, "No language pair has enough word pairs, with five of them held out.")
    cosines, untested = tested.heldout_cosine, len(contrasts) - len(tested)
    sentence = (
        f"For {(tested.q < LEVEL).sum()} of {len(tested)} language pairs, the direction from the training "
        f"word pairs agrees with that from the held-out ones by more than chance (q < {LEVEL})"
        + (f"; {untested} more have too few word pairs to test" if untested else "")
        + f". The effect is {_strength(cosines.median())}: the cosine of the two has a median of "
        f"{cosines.median():z.2f} and runs from {cosines.min():z.2f} to {cosines.max():z.2f}, where 1 is the "
        f"same direction. Chance (sign flips) reaches {tested.flipped_cosine.median():z.2f}"
    )
    if pd.notna(enciphered := tested.split_cosine_enciphered.median()):
        sentence += f", and the same languages enciphered reach {enciphered:z.2f}"
    sentence += f". {tested.established.sum()} are established: stable, and not explained by spelling"
    sentence += " or topic." if contrasts.words.iloc[0] == TEXT else "."
    if len(unknown := spelling.language[spelling.beyond_spelling == 0]):
        sentence += f" Not distinguished from gibberish: {listed(unknown.map(catalogue.name))}."
    topical = tested[(tested.q < LEVEL) & (tested.beyond_spelling == 1) & (tested.established == 0)]
    if len(topical):
        sentence += (
            " These share their commonest words, as two topics in one language would: "
            f"{listed(topical.concept.map(catalogue.label))}."
        )
    size = f"{tested.established.sum()} of {len(contrasts)} pairs, cosine {cosines.median():z.2f}"
    caveat = "weak directions" if cosines.median() < STRONG_COSINE else ""
    return Answer(stability_verdict(linearity), sentence, size, caveat)


def _summary(linearity: pd.DataFrame) -> Iterator[Summary]:
    contrasts = of_contrasts(linearity)
    if len(tested := contrasts.dropna(subset="q")):
        cosine = tested.heldout_cosine.median()
        among = f" of the {len(tested)} that could be tested" if len(tested) < len(contrasts) else ""
        yield Summary(
            f"{tested.established.sum()} of {len(contrasts)} language pairs have a direction that holds for "
            f"new words and is more than spelling. The median agreement{among} is {cosine:z.2f}, "
            f"which is {_strength(cosine)}.",
            "Agreement of two sets of words (cosine)",
            [
                Bar("The model", cosine),
                Bar("Gibberish", tested.split_cosine_enciphered.median(), is_control=True),
                Bar("Chance, 1 time in 20", tested.flipped_cosine.median(), is_control=True),
            ],
        )


def _with_pieces(lacking: pd.Series, coverage: pd.DataFrame) -> Iterator[str]:
    usable = coverage[coverage.concept.isin(lacking) & ~coverage.outcome.isin(_LOST_TO_PIECES_TOO)]
    meanings = usable.groupby("concept").n_meanings.sum()
    if meanings.any():
        span = " to ".join(f"{count:,}" for count in sorted({meanings.min(), meanings.max()}))
        yield (
            f"Only words that are one token count here. With the setting words: pieces, the language "
            f"pairs that lack word pairs could use about {span} meanings each."
        )


def _warnings(catalogue: Catalogue, linearity: pd.DataFrame, coverage: pd.DataFrame) -> Iterator[str]:
    contrasts = of_contrasts(linearity)
    if (words := contrasts.words.iloc[0]) != SINGLE:
        yield (
            f"Each language is measured on {_COUNTED[words]} (words: {words}). So a word pair is not a "
            "translation: it is a token that is far more frequent in one language, with one that is "
            "far more frequent in the other."
        )
    if len(lacking := linearity.concept[linearity.status != OK]):
        yield f"Too few word pairs, and left out of every statistic: {listed(lacking.map(catalogue.label))}."
    if words == SINGLE:
        yield from _with_pieces(contrasts.concept[contrasts.status != OK], coverage)
    if len(few := linearity.concept[(linearity.status == OK) & (linearity.n_pairs < _FEW_PAIRS)]):
        yield f"Under {_FEW_PAIRS} word pairs, so expect noise: {listed(few.map(catalogue.label))}."


_METHOD = """
A model scores each token (a word, or a piece of one) with a vector of its own, which is the token's
unembedding row. Take a word pair with one meaning, such as king and roi, and subtract their rows. If the
model encodes "English to French" as one direction, that difference points the same way for every such word
pair.

A language pair's direction is the mean difference over 70% of its word pairs, the training pairs. The test is
whether the other 30%, which are held out, point the same way. The measure is the cosine, which is 1 for the
same direction and 0 for a right angle. Chance is what the held-out pairs reach one time in twenty when each
is reversed at random (sign flips). A q under 0.05 means more than chance, after allowing for the number of
tests. Angles are measured with the paper's causal inner product, which first whitens the space. Relations
such as male to female are measured in the same way, for comparison; a concept is a language pair or a
relation.

Gibberish has a stable direction too, if only because of its script. So each language is compared with a
placebo: the same language enciphered, with letters of similar frequency swapped. It must lie far from its
enciphered versions. Where all of a word's tokens count, a language pair must also be more stable than it is
when enciphered, and two running texts must differ by more than two samples of one language would. A direction
that is stable and passes these tests is established. Yes also needs a median cosine of 0.5. The verdicts on
probes, overlap, families, relations and leakage all depend on established directions.
"""
_QUESTION = "Is the difference between two languages one consistent direction?"

SECTION = Section(
    {_QUESTION: stable},
    _warnings,
    [Widget("contrast", "The words behind one direction", tables=["linearity", "meanings", "pairs"])],
    _METHOD,
    [Highlight(20, _QUESTION, _summary)],
    GEOMETRY,
)
