"""Writes a report straight from tables, with no workflow and no figures."""

from isogloss.analyses.summary import report
from isogloss.report.contents import page_files
from isogloss.step import Step


def write_report(folder, tables, analyses, **settings):
    """`tables` are DataFrames or paths by role, such as `table/MODEL/linearity`. Returns the page's path."""
    inputs = {f"part/{name}": path for name, path in page_files([*analyses, "series", "summary"]).items()}
    for number, (role, table) in enumerate(tables.items()):
        inputs[role] = table
        if hasattr(table, "to_csv"):
            inputs[role] = folder / str(number) / f"{role.rpartition('/')[2]}.tsv"
            inputs[role].parent.mkdir()
            table.to_csv(inputs[role], sep="\t", index=False)
    models = list(dict.fromkeys(role.split("/")[1] for role in tables if role.startswith("table/")))
    usual = {"models": models, "analyses": analyses, "colours": None, "described_variants": {}}
    report.run(Step(usual | {"unfinished": {}} | settings, inputs, {"report": folder / "report.html"}))
    return folder / "report.html"


def tables_of(study, role, model="planted"):
    """The model's tables, as the inputs whose roles start with `role`."""
    return {f"{role}/{path.stem}": path for path in study.path.glob(f"results/models/{model}/tables/*.tsv")}
