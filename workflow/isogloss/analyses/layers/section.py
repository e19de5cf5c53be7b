"""The report on layers."""

import pandas as pd

from isogloss.report.sections import UNMEASURED, UNTESTABLE, Answer, Section

_NEARLY_PERFECT = 0.99


def deepened(layers: pd.DataFrame) -> Answer:
    if layers.empty:
        return Answer(UNMEASURED, "It takes two languages with both training and held-out contexts.")
    medians = layers.groupby("layer").auc.median()
    reached = medians.index[medians >= _NEARLY_PERFECT]
    found = (
        f"first reaches {_NEARLY_PERFECT} at layer {reached[0]}"
        if len(reached)
        else f"peaks at {medians.max():.2f} in layer {medians.idxmax()}"
    )
    return Answer(
        UNTESTABLE,
        f"The median AUC {found} of {medians.index.max()}. But merely counting a context's tokens, with no "
        f"model, gives {layers.tokens_auc.median():.3f}. So this shows where the model has gathered what the "
        "text makes plain, and not that it has learnt anything.",
    )


_METHOD = """
A model builds its state in layers, from layer 0, which is the input. At each layer, two languages' mean
states over training contexts give a direction, the difference of means. Its AUC says how well it tells
held-out contexts of the two apart: 1 is perfect, and 0.5 is guessing.
"""

SECTION = Section({"In which layers do languages come apart?": deepened}, method=_METHOD)
