"""The headline numbers as LaTeX tables: all in one, and each analysis's with their intervals."""

from collections.abc import Iterator, Mapping

from isogloss.analyses.measures import DECIMAL, OUT_OF, Label, Rows
from isogloss.analyses.registry import load_analysis
from isogloss.paper.latex import can_set, escaped, number, tabular
from isogloss.step import Step
from isogloss.storage.tables import read_table
from isogloss.study.analysis_names import ANALYSES

_WORDS = r"p{0.4\linewidth}"


def _wrapped(text: str) -> str:
    return rf"\raggedright\hangindent=1em {escaped(text)}"


def _cell(row: dict[str, str] | None, label: Label, with_interval: bool) -> str:
    if row is None:
        return number("")
    value, low, high = (number(row[name], label.form != DECIMAL) for name in ("value", "low", "high"))
    if row["value"] and label.form == OUT_OF:
        return f"{value} of {number(row['n'], True)}"
    if not (with_interval and row["low"] and row["low"] != row["high"]):
        return value
    return rf"\begin{{tabular}}[t]{{@{{}}r@{{}}}}{value} \\ \scriptsize ({low}, {high})\end{{tabular}}"


def _rows(
    headlines: Rows, models: list[str], labels: Mapping[str, Label], with_intervals: bool
) -> Iterator[list[str]]:
    found = {(row["measure"], row["model"]): row for row in headlines if row["value"]}
    for measure, label in labels.items():
        if any(own := [found.get((measure, model)) for model in models]):
            yield [_wrapped(label.text), *(_cell(row, label, with_intervals) for row in own)]


def _heading(model: str) -> str:
    """Return a model's column heading. A long name is broken at hyphens, to keep the column narrow."""
    lines = [""]
    for part in model.replace("-", "-\n").split("\n"):
        lines[-1:] = [lines[-1] + part] if len(lines[-1] + part) <= 12 or not lines[-1] else [lines[-1], part]
    return r"\shortstack[r]{" + r"\\".join(rf"\strut {escaped(line)}" for line in lines) + "}"


def _languages(languages: Rows, english: dict[str, dict[str, str]]) -> str:
    def named(row: dict[str, str], column: str) -> str:
        return escaped(row[column] if can_set(row[column]) else english[row["language"]][column])

    rows = (
        [named(row, "name"), row["language"], named(row, "family"), number(row["n_words"], True)]
        for row in languages
    )
    return tabular("lllr", ["Language", "Code", "Family", "Words"], [rows])


def run(step: Step) -> None:
    headlines, models = read_table(step.inputs["headlines"]), step.settings["models"]
    alignment, head = _WORDS + "r" * len(models), ["", *map(_heading, models)]
    labels = {name: own for name in ANALYSES if (own := load_analysis(name).labels)}
    texts = {
        name: tabular(alignment, head, [_rows(headlines, models, labels[name], True)])
        for name in step.outputs.keys() & labels.keys()
    }
    texts["headlines"] = tabular(
        alignment, head, (_rows(headlines, models, own, False) for own in labels.values())
    )
    texts["languages"] = _languages(read_table(step.inputs["languages"]), step.settings["english"])
    for name, text in texts.items():
        step.outputs[name].write_text(text, encoding="utf-8")
