"""What every figure step does: read its tables, keep to what `figures:` shows, draw, and save."""

import warnings
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from isogloss.figures.catalogue import Catalogue
from isogloss.figures.lettering import letter
from isogloss.figures.page import misfits
from isogloss.figures.style import add_note, apply_style, is_notice, save
from isogloss.step import Step
from isogloss.storage.frames import read_frame
from isogloss.store.records import FIGURE_MARK

_OF_LANGUAGES = ("language", "language_a", "language_b", "source", "target")
_OF_CONCEPTS = ("contrast", "concept", "concept_a", "concept_b")
_OF_MODELS = ("model", "model_a", "model_b")


def _without(table: pd.DataFrame, columns: Collection[str], hidden: Collection[str]) -> pd.DataFrame:
    return table[~table[[name for name in columns if name in table]].isin(hidden).any(axis=1)]


def _hide_languages(arguments: dict[str, Any], shown: list[str]) -> str:
    """Drop the other languages from the figure's arguments, and return a note that says so."""
    whole = arguments["catalogue"]
    if (contrast := arguments.get("contrast")) is not None:  # a figure of its own two languages
        shown = [*shown, *contrast.split("_")]
    part = arguments["catalogue"] = whole.keeping(shown)
    codes, concepts = (
        {*getattr(whole, kind).index} - {*getattr(part, kind).index} for kind in ("languages", "concepts")
    )
    for name, table in arguments.items():
        if isinstance(table, pd.DataFrame):
            arguments[name] = _without(_without(table, _OF_LANGUAGES, codes), _OF_CONCEPTS, concepts)
    if not codes:
        return ""
    return f"{len(part.languages)} of {len(whole.languages)} languages are drawn. All took part in the tests."


@dataclass(frozen=True)
class FigureStep:
    draw: Callable[..., Figure]
    whole: bool

    def figure(self, tables: Mapping[str, Any], settings: Mapping[str, Any]) -> tuple[Figure, list[str]]:
        """Return the figure and any warnings about it. This sets matplotlib's style."""
        look, note, arguments = settings.get("look") or {}, "", dict(tables)
        if shown := look.get("models"):
            hidden = {name for table in arguments.values() for name in table.get("model", ())} - {*shown}
            arguments = {name: _without(table, _OF_MODELS, hidden) for name, table in arguments.items()}
        arguments |= {name: value for name, value in settings.items() if name not in ("model", "look")}
        if "languages" in arguments:
            described = arguments.pop("languages"), arguments.pop("concepts", None)
            arguments["catalogue"] = Catalogue.of(*described, look.get("colours"))
            if "languages" in look and not self.whole:
                note = _hide_languages(arguments, look["languages"])
        apply_style(look.get("width"), look.get("font"))
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph")  # seaborn measures labels before the fonts are chosen
            figure = self.draw(**arguments)
        if note:
            add_note(figure, note)
        drawn = arguments.get("catalogue")
        return figure, letter(figure, *((drawn.own_names, drawn.in_english) if drawn else ([], str)))

    def __call__(self, step: Step) -> None:
        figure, said = self.figure({name: read_frame(p) for name, p in step.inputs.items()}, step.settings)
        title = ", ".join(
            str(value) for name, value in step.settings.items() if name not in ("look", "models")
        )
        # The key leads a copy of the figure back to its record.
        size = save(figure, step.outputs, title, FIGURE_MARK + step.key)
        if is_notice(figure):
            step.facts["blank"] = True  # the report leaves it out
        if said := [*said, *misfits(*size)]:
            step.facts["warnings"] = said
            print(*said, sep="\n")


def figure_step(draw: Callable[..., Figure], whole: bool = False) -> FigureStep:
    """Return a step that saves the figure which `draw` returns.

    `draw` takes the rule's tables and settings by name, with `languages` and `concepts` as a catalogue.
    The setting `model` only goes into the files' title, and `look` is the config's `figures`. A figure that
    is `whole` has every language, since leaving one out would change what it means.
    """
    return FigureStep(draw, whole)
