"""Needs the study and its variants. Makes their comparison and the report. Variants omit this file."""

from isogloss.report.contents import page_files
from isogloss.study.fields import MAIN


use rule local_template as robustness_table with:
    """The headline numbers of the study and of each variant."""
    input:
        **{f"headlines/{MAIN}": "results/summary/headlines.tsv"},
        **{f"headlines/{name}": f"results/variants/{name}/summary/headlines.tsv" for name in study.varied},
    output: robustness="results/summary/robustness.tsv"
    params:
        version=1,
        variants=[MAIN, *study.varied],


use rule local_figure_template as robustness_figure with:
    input: robustness="results/summary/robustness.tsv"
    output: **drawn("results/summary/robustness", "summary", "robustness_figure")
    params:
        version=5,
        models=list(study.models),
        look=SUMMARY_LOOK,


use rule local_figure_template as report with:
    """The whole study on one page. Data files and downloads are inputs for the warnings in their records."""
    input:
        **{f"table/{Path(path).parts[2]}/{Path(path).stem}": path for path in CATALOGUE + chosen("tables")},
        **{
            f"variant/{Path(path).parts[2]}/{Path(path).parts[4]}/{Path(path).stem}": path
            for path in of_variants(rules, study, "tables")
            if Path(path).parts[3] == "models"
        },
        **{f"summary/{name}": f"results/summary/{name}.tsv" for name in ("agreement", "differences", "headlines", "robustness")},
        **{f"summary/{Path(path).stem}": path for path in of_series("tables")},
        **{suffix: [path for path in own_figures() if path.endswith(f".{suffix}")] for suffix in study.figures.suffixes},
        lexicon=data_files(DESCRIBED, "lexicon.tsv"),
        contexts=data_files(DESCRIBED, "contexts.tsv"),
        chat=generation_downloads("chat"),
        encoder=generation_downloads("encoder"),
        **{f"text/{code}": f"results/cache/languages/{code}/text.txt" for code in study.text_codes},
    output: report="results/report.html"
    params:
        version=9,
        colours=study.figures.colours or None,
        models=list(study.models),
        sources=lambda _: {name: description.hub_source(model) for name, model in study.models.items()},
        analyses=study.chosen_analyses if study.models else [],
        series=sorted(study.series) or None,
        described_variants=description.described_variants(study),
        unfinished={},
        files={f"part/{name}": path for name, path in page_files([*study.analyses, *summaries]).items()},
