"""Every headline number as a LaTeX macro, so that those in a paper's text are outputs of the workflow."""

from isogloss.analyses.measures import DECIMAL
from isogloss.analyses.registry import all_labels
from isogloss.errors import UserError
from isogloss.paper.latex import escaped, macro_name, number
from isogloss.step import Step
from isogloss.storage.tables import read_table

_HEAD = """\
% Written by isogloss. Each number has a macro, and three more: ...Low and ...High are its 95% interval, and
% ...N is the number of cases that it summarises. A number that was not measured is n/a. Intervals are over
% languages, except that a family gap's is over tokens, and a share of generated texts' is over prompts.
"""
_PARTS = {"value": "", "low": "Low", "high": "High", "n": "N"}


def run(step: Step) -> None:
    lines, models = [_HEAD], dict[str, str]()
    for row in read_table(step.inputs["headlines"]):
        if (other := models.setdefault(prefix := macro_name(row["model"]), row["model"])) != row["model"]:
            raise UserError(
                f"The models {other} and {row['model']} would both have macros that start \\{prefix}. "
                "Rename one in the config, which repeats no forward pass."
            )
        label = all_labels()[row["measure"]]
        lines.append(f"% {escaped(row['model'])}: {label.text}")
        for column, suffix in _PARTS.items():
            shown = number(row[column], column == "n" or label.form != DECIMAL)
            lines.append(f"\\newcommand{{\\{prefix}{macro_name(row['measure'])}{suffix}}}{{{shown}}}")
    step.outputs["numbers"].write_text("\n".join(lines) + "\n", encoding="utf-8")
