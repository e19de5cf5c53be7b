"""Needs the study and its variants. Makes what compares them, and the report. A variant has neither."""

SUMMARY_TABLES += ["results/summary/robustness.tsv"]
FIGURES += expand("results/summary/robustness.{suffix}", suffix=study.figures.suffixes if study.variants else [])


rule robustness_table:
    """The headline numbers of the study and of each variant."""
    input:
        **{f"headlines/{MAIN}": "results/summary/headlines.tsv"},
        **{f"headlines/{name}": f"results/variants/{name}/summary/headlines.tsv" for name in study.varied},
        due=keys.due(),
    output:
        robustness="results/summary/robustness.tsv",
    params:
        step="robustness_table",
        version=1,
        code="isogloss.analyses.summary.robustness_table",
        variants=[MAIN, *study.varied],
        job=keys.job,
    log: "results/logs/robustness_table.log"
    conda: "../../envs/numeric.yaml"
    localrule: True
    resources: **needs.local()
    shell: keys.RUN


rule robustness_figure:
    """Each headline number across variants."""
    input:
        robustness="results/summary/robustness.tsv",
        due=keys.due(),
    output:
        **drawn("results/summary/robustness", "summary", "robustness_figure"),
    params:
        step="robustness_figure",
        version=4,
        code="isogloss.analyses.summary.robustness_figure",
        look=SUMMARY_LOOK,
        job=keys.job,
    log: "results/logs/robustness_figure.log"
    conda: "../../envs/figures.yaml"
    localrule: True
    resources: **needs.local(costs.over_concepts)
    shell: keys.RUN


rule report:
    """The whole study on one page. The records of data and downloads hold their warnings."""
    input:
        **{f"table/{Path(path).parts[2]}/{Path(path).stem}": path for path in MODEL_TABLES},
        **{
            f"variant/{Path(path).parts[2]}/{Path(path).parts[4]}/{Path(path).stem}": path
            for path in of_variants(rules, study, "tables")
            if Path(path).parts[3] == "models"
        },
        **{f"summary/{name}": f"results/summary/{name}.tsv" for name in ("agreement", "differences", "headlines", "robustness")},
        **{suffix: [p for p in FIGURES if p.endswith(f".{suffix}")] for suffix in study.figures.suffixes},
        lexicon=expand("results/cache/languages/{language}/lexicon.tsv", language=DESCRIBED),
        contexts=expand("results/cache/languages/{language}/contexts.tsv", language=DESCRIBED),
        chat=generation_downloads("chat"),
        encoder=generation_downloads("encoder"),
        **{f"text/{code}": f"results/cache/languages/{code}/text.txt" for code in study.text_codes},
        due=keys.due(),
    output:
        report="results/report.html",
    params:
        step="report",
        version=6,
        code="isogloss.report.page",
        colours=study.figures.colours or None,
        models=sorted(study.models),
        sources=lambda _: {name: description.hub_source(model) for name, model in study.models.items()},
        analyses=study.chosen_analyses,
        described_variants=described_variants(study),
        unfinished={},
        files={f"part/{name}": path for name, path in contents.page_files([*study.analyses, "summary"]).items()},
        job=keys.job,
    log: "results/logs/report.log"
    conda: "../../envs/figures.yaml"
    localrule: True
    resources: **needs.local(costs.over_concepts)
    shell: keys.RUN
