"""Two languages' contexts along every concept: the paper's Figure 3."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from isogloss.figures.catalogue import Catalogue
from isogloss.figures.drawing import figure_step
from isogloss.figures.histograms import draw_histograms
from isogloss.figures.ranges import Samples, draw_ranges, has_too_many
from isogloss.figures.style import add_note, legend_above, notice

_MEASURE = "Projection of the context's hidden state on the concept's direction"


def draw_probes(
    catalogue: Catalogue, contrast: str, probes: pd.DataFrame, probe_projections: pd.DataFrame
) -> Figure:
    languages = list(catalogue.concepts.loc[contrast, ["source", "target"]])
    hues = catalogue.hue(languages[0]), catalogue.hue(languages[1])
    colours = (hues[0], "#222222") if hues[0] == hues[1] else hues
    own = probe_projections[probe_projections.language.isin(languages)]
    values = own.groupby(["concept", "language"]).projection
    samples = {
        row.concept: Samples([values.get_group((row.concept, code)) for code in languages], colours, row.auc)
        for row in probes[probes.contrast == contrast].itertuples()
    }
    if not samples:
        return notice("No concept has enough word pairs.")
    scores = "".join(
        f"\nOwn direction: AUC {row.auc:.2f}. From one word pair: {row.one_pair_auc:.2f}.\n"
        f"From random tokens: {row.random_auc:.2f}, and {row.random_auc_high:.2f} one time in twenty."
        for row in probes[(probes.contrast == contrast) & (probes.concept == contrast)].itertuples()
    )
    if has_too_many(len(catalogue.concepts)):
        figure = draw_ranges(catalogue, samples, _MEASURE, bold=contrast)
        add_note(figure, scores.strip())
    else:
        notes = {concept: f"AUC {each.auc:.2f}" for concept, each in samples.items()}
        figure = draw_histograms(catalogue, samples, _MEASURE + scores, notes, bold=contrast)
    counts = own.groupby("language").context.nunique()
    labels = [
        f"{catalogue.name(c)} contexts" + (f" (n = {counts[c]})" if c in counts else "") for c in languages
    ]
    patches = Patch(color=colours[0], alpha=0.6, lw=0), Patch(fc=(colours[1], 0.2), ec=colours[1])
    legend_above(figure, dict(zip(labels, patches, strict=True)))
    return figure


run = figure_step(draw_probes)
