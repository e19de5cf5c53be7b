"""A measure against a similarity between languages, with its test."""

from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes

from isogloss.figures.catalogue import ACROSS
from isogloss.figures.style import stated

_NAMES = {"cognates": "Cognate share", "edit": "Edit similarity"}


def reference_name(reference: str) -> str:
    return _NAMES.get(reference, reference)


def scatter_with_fit(axes: Axes, x: pd.Series, y: pd.Series, test: Any) -> None:
    many = len(x) > 600
    dots = {"s": 3 if many else 7, "alpha": 0.3 if many else 0.65, "linewidth": 0, "rasterized": many}
    sns.scatterplot(x=x.to_numpy(), y=y.to_numpy(), color=ACROSS, ax=axes, **dots)
    reach = np.array([x.min(), x.max()])
    if len(x) >= test.n:  # a line through some of the points would not be the one that r is of
        axes.plot(reach, np.polyval(np.polyfit(x, y, 1), reach), color="black", lw=1)
    chance = ["too few to test"] if pd.isna(test.p) else [stated("p", test.p), stated("q", test.q)]
    parts = [f"r = {test.r:z.2f}".replace("-", "−"), *chance]
    whole = ", ".join(part.replace(" ", "\N{NO-BREAK SPACE}") for part in parts)  # a column wraps the title
    axes.set_title(f"{whole}\n{test.n_languages} languages, n = {test.n}")
