"""Puts the headline numbers of each series' steps in one table."""

from isogloss.step import Step
from isogloss.storage.tables import read_table, write_table

_COLUMNS = ("series", "step", "model", "measure", "value", "n", "low", "high")


def run(step: Step) -> None:
    tables = {model: read_table(path) for model, path in step.each("headlines").items()}
    rows = []
    for name, steps in step.settings["steps"].items():
        # A step that was deleted before it was measured has empty cells, so that its gap shows.
        like = next((tables[model] for _, model in steps if model in tables), [])
        empty = [dict.fromkeys(_COLUMNS, "") | {"measure": row["measure"]} for row in like]
        rows += [
            row | {"series": name, "step": number, "model": model}
            for number, model in steps
            for row in tables.get(model, empty)
        ]
    write_table(step.outputs["series"], _COLUMNS, rows)
