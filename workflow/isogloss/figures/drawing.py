"""What every figure step does: read its tables, draw, and save both files."""

import warnings
from collections.abc import Callable
from typing import Any

from matplotlib.figure import Figure

from isogloss.figures.catalogue import Catalogue
from isogloss.figures.lettering import letter
from isogloss.figures.style import apply_style, save
from isogloss.provenance.records import FIGURE_MARK
from isogloss.step import Step
from isogloss.storage.frames import read_frame


def figure_step(draw: Callable[..., Figure]) -> Callable[[Step], None]:
    """`draw` takes the rule's tables and settings by name, with `languages` and `concepts` as a catalogue.

    The setting `model` only goes into the files' title.
    """

    def run(step: Step) -> None:
        arguments: dict[str, Any] = {name: read_frame(path) for name, path in step.inputs.items()}
        if "languages" in arguments:
            arguments["catalogue"] = Catalogue.of(arguments.pop("languages"), arguments.pop("concepts", None))
        arguments |= {name: value for name, value in step.settings.items() if name != "model"}
        apply_style()
        # The key leads a copy of the figure back to its record.
        metadata = {"Title": ", ".join(map(str, step.settings.values())), "Subject": FIGURE_MARK + step.key}
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph")  # seaborn draws once before the fonts are chosen
            figure = draw(**arguments)
        catalogue = arguments.get("catalogue")
        names = (catalogue.own_names, catalogue.in_english) if catalogue else ([], str)
        if replaced := letter(figure, *names):
            step.facts["warnings"] = replaced
            print(*replaced, sep="\n")
        save(figure, step.outputs["pdf"], step.outputs["png"], metadata)

    return run
