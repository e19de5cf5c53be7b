"""The step that gathers the study's analyses into the report."""

from pathlib import Path

from isogloss.analyses.registry import all_labels, load_analysis
from isogloss.report.chapters import Declaration
from isogloss.report.page import write_page
from isogloss.report.sections import Section
from isogloss.step import Step


def run(step: Step) -> None:
    lacking = [Path(path) for each in step.settings["unfinished"].values() for path in each["lacking"]]
    tables = {path.stem for path in (*step.each("table").values(), *step.each("summary").values(), *lacking)}

    def declared(name: str) -> Declaration:
        analysis = load_analysis(name)
        section = analysis.load_section(tables) if step.settings["models"] or name == "series" else Section()
        return Declaration(name, analysis.figures, section)

    write_page(
        step,
        [declared(name) for name in (*step.settings["analyses"], "summary")],
        {name: label.text for name, label in all_labels().items()},
        declared("series") if step.settings.get("series") else None,
    )
