"""What every figure step does: read its tables, draw, and save both files."""

from collections.abc import Callable
from typing import Any

from matplotlib.figure import Figure

from isogloss.figures.catalogue import Catalogue
from isogloss.figures.style import apply_style, save
from isogloss.provenance.records import FIGURE_MARK
from isogloss.steps.runner import Step, run_step
from isogloss.storage.frames import read_frame


def run_figure(draw: Callable[..., Figure]) -> None:
    """`draw` takes the job's tables and settings by name, with `languages` and `concepts` as a catalogue."""

    def work(step: Step) -> None:
        arguments: dict[str, Any] = {name: read_frame(path) for name, path in step.inputs.items()}
        if "languages" in arguments:
            languages, concepts = arguments.pop("languages"), arguments.pop("concepts")
            arguments["catalogue"] = Catalogue(languages.set_index("language"), concepts.set_index("concept"))
        apply_style()
        # The key leads a copy of the figure back to its record.
        metadata = {"Title": ", ".join(step.wildcards.values()), "Subject": FIGURE_MARK + step.key}
        save(draw(**arguments, **step.settings), step.outputs["pdf"], step.outputs["png"], metadata)

    run_step(work)
