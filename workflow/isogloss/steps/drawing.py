"""What every figure step does: read its tables, draw, and save both files."""

from collections.abc import Callable

import pandas as pd
from matplotlib.figure import Figure

from isogloss.figures.catalogue import Catalogue
from isogloss.figures.style import apply_style, save
from isogloss.steps.runner import Step, run_step
from isogloss.storage.frames import read_frame

Tables = dict[str, pd.DataFrame]


def run_figure(draw: Callable[[Step, Catalogue, Tables], Figure]) -> None:
    def work(step: Step) -> None:
        tables = {name: read_frame(path) for name, path in step.inputs.items()}
        catalogue = Catalogue(
            tables["languages"].set_index("language"), tables["concepts"].set_index("concept")
        )
        apply_style()
        title = ", ".join(step.wildcards.values())
        save(draw(step, catalogue, tables), step.outputs["pdf"], step.outputs["png"], {"Title": title})

    run_step(work)
