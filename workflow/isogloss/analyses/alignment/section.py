"""The report on shared meaning."""

from collections.abc import Iterator

import pandas as pd

from isogloss.concepts import NOT_PARALLEL, OK
from isogloss.data.public.sources import BUNDLED
from isogloss.figures.catalogue import Catalogue
from isogloss.geometry.resampling import LEVEL
from isogloss.report.sections import (
    UNMEASURED,
    Answer,
    Bar,
    Highlight,
    Section,
    Summary,
    Topic,
    by_share,
    listed,
)

_MUCH = 0.1  # of a language's tokens or sentences


def _best_layer(alignment: pd.DataFrame) -> tuple[pd.DataFrame, int]:
    """Return the means over the languages at each layer, and the layer with the highest accuracy."""
    means = alignment.groupby("layer")[["accuracy", "centred_accuracy", "tokens_accuracy", "chance"]].mean()
    return means, int(means.accuracy.round(9).idxmax())


def shared(alignment: pd.DataFrame, alignment_languages: pd.DataFrame, catalogue: Catalogue) -> Answer:
    measured = alignment_languages[alignment_languages.status == OK]
    if measured.empty:
        return Answer(UNMEASURED, "No language has sentences that translate English ones.")
    (means, best), passed = _best_layer(alignment), measured.q < LEVEL
    sentence = (
        f"At layer {best} of {means.index.max()}, a sentence and its English version are each other's "
        f"nearest neighbour in {means.accuracy[best]:.0%} of cases, against {means.accuracy[0]:.0%} at "
        f"layer 0, {means.tokens_accuracy[best]:.0%} from token counts and {means.chance[best]:.1%} by "
        f"chance. Some layer beats both baselines in {passed.sum()} of {len(measured)} languages"
    )
    if passed.any() and not passed.all():
        rest = measured[~passed].sort_values("accuracy", kind="stable")
        sentence += f"; that is not shown for {listed(rest.language.map(catalogue.name))}"
    sentence += (
        f". Once each language's mean is removed, the share is {means.centred_accuracy[best]:.0%} at layer "
        f"{best} and {means.centred_accuracy[0]:.0%} at layer 0."
    )
    size = f"{passed.sum()} of {len(measured)} languages"
    return Answer(by_share(int(passed.sum()), len(measured)), sentence, size)


def _summary(alignment: pd.DataFrame, alignment_languages: pd.DataFrame) -> Iterator[Summary]:
    if len(measured := alignment_languages[alignment_languages.status == OK]):
        means, best = _best_layer(alignment)
        yield Summary(
            f"At layer {best}, {means.accuracy[best]:.0%} of sentences are matched to their English "
            f"translation. Some layer beats both baselines in {(measured.q < LEVEL).sum()} of "
            f"{len(measured)} languages.",
            "Sentences matched to their translation",
            [
                Bar(f"Layer {best}", means.accuracy[best]),
                Bar("Layer 0, the input", means.accuracy[0], is_control=True),
                Bar("Token counts alone", means.tokens_accuracy[best], is_control=True),
            ],
            ".0%",
        )


def warnings(alignment_languages: pd.DataFrame, catalogue: Catalogue) -> Iterator[str]:
    table = alignment_languages
    measured = table.status == OK
    is_mixed = table.contexts[measured].nunique() > 1
    for affected, warning in (
        (
            table.status == NOT_PARALLEL,
            "Alignment leaves out {}, whose sentences do not translate English ones. "
            "It needs the setting contexts: ntrex or contexts: bundled.",
        ),
        (
            measured & is_mixed & (table.contexts == BUNDLED),
            "Alignment reads the bundled sentences in {} and NTREX's in the rest, so their accuracies cannot "
            "be compared. Set contexts: ntrex for all.",
        ),
        (
            table.unknown_share > _MUCH,
            "Over a tenth of the tokens of {} are unknown to the tokenizer, which lowers alignment.",
        ),
        (table.n_split > 0, "Some sentences of {} are too long for one pass, and were read in pieces."),
        (
            table.n_untranslated > _MUCH * table.n,
            "Over a tenth of the sentences of {} are copies of the English, which raises alignment.",
        ),
    ):
        if affected.any():
            yield warning.format(listed(table.language[affected].map(catalogue.name)))


_METHOD = """
The model reads sentences and their English translations. At each layer, a sentence's hidden states are
averaged into one vector. If the languages share a representation of meaning there, a sentence and its
translation are nearer to each other than to any other sentence. The baselines are layer 0, which is the
input, and token counts, which need no model. They matter because names and numbers can match without any
meaning.
"""
_QUESTION = "Is there a layer that matches a sentence to its English translation?"

SECTION = Section(
    {_QUESTION: shared},
    warnings,
    method=_METHOD,
    highlights=[Highlight(28, _QUESTION, _summary)],
    topic=Topic(
        "Where languages share meaning",
        "It looks for layers at which a model represents a sentence and its translation alike.",
    ),
)
