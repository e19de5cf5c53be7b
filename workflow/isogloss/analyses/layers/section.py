"""The report on layers."""

import pandas as pd

from isogloss.report.sections import GEOMETRY, UNMEASURED, UNTESTABLE, Answer, Section

_NEARLY_PERFECT = 0.99


def deepened(layers: pd.DataFrame) -> Answer:
    if layers.empty:
        return Answer(UNMEASURED, "It takes two languages with both training and held-out contexts.")
    medians = layers.groupby("layer").auc.median()
    reached = medians.index[medians >= _NEARLY_PERFECT]
    found = (
        f"first reaches {_NEARLY_PERFECT} at layer {reached[0]}"
        if len(reached)
        else f"peaks at {medians.max():.2f} at layer {medians.idxmax()}"
    )
    return Answer(
        UNTESTABLE,
        f"The median AUC {found} of {medians.index.max()}. But merely counting a context's tokens, with no "
        f"model, gives {layers.tokens_auc.median():.3f}. So this shows where the model has gathered what the "
        "tokens already show, and not that it has learnt anything.",
        f"AUC {found}",
        f"token counts alone give {layers.tokens_auc.median():.3f}",
    )


_METHOD = """
A model computes its hidden state in layers, starting from layer 0, which is the input. At each layer, two
languages' mean hidden states over the training contexts give a direction, the difference of means. Its AUC
says how well it separates held-out contexts of the two: 1 is perfect, and 0.5 is guessing.
"""

SECTION = Section({"In which layers are languages separated?": deepened}, method=_METHOD, topic=GEOMETRY)
