"""Needs the headline numbers and the records. Makes the files that a paper includes."""

SHOWN_MODELS = description.shown_models(study)
PAPER_TABLES = ["headlines", "languages", *(name for name in study.chosen_analyses if name in LABELS)]
PAPER_LANGUAGES = f"results/models/{SHOWN_MODELS[0]}/tables/languages.tsv"


rule paper_numbers:
    """Every headline number as a LaTeX macro."""
    input:
        headlines="results/summary/headlines.tsv",
        due=keys.due(),
    output:
        numbers="results/paper/numbers.tex",
    params:
        step="paper_numbers",
        version=2,
        code="isogloss.paper.numbers",
        job=keys.job,
    log: "results/logs/paper_numbers.log"
    conda: "../../envs/numeric.yaml"
    localrule: True
    resources: **needs.local()
    shell: keys.RUN


rule paper_tables:
    """The headline numbers and the languages, as LaTeX tables."""
    input:
        headlines="results/summary/headlines.tsv",
        languages=PAPER_LANGUAGES,
        due=keys.due(),
    output:
        **{name: f"results/paper/tables/{name}.tex" for name in PAPER_TABLES},
    params:
        step="paper_tables",
        version=2,
        code="isogloss.paper.tables",
        models=SHOWN_MODELS,
        english=description.in_english(study),
        job=keys.job,
    log: "results/logs/paper_tables.log"
    conda: "../../envs/numeric.yaml"
    localrule: True
    resources: **needs.local()
    shell: keys.RUN


rule paper_methods:
    """A methods paragraph, and BibTeX for what it cites. It reads its inputs' records."""
    input:
        **{f"table/{model}": f"results/models/{model}/tables/headlines.tsv" for model in SHOWN_MODELS},
        **{
            f"generation/{model}": f"results/models/{model}/tables/generation.tsv"
            for model in SHOWN_MODELS
            if "generation" in study.analyses
        },
        checkpoint=expand("results/cache/models/{model}/checkpoint.json", model=SHOWN_MODELS),
        encoder=generation_downloads("encoder"),
        languages=PAPER_LANGUAGES,
        due=keys.due(),
    output:
        methods="results/paper/methods.md",
        references="results/paper/references.bib",
    params:
        step="paper_methods",
        version=2,
        code="isogloss.paper.methods",
        study=description.stated_settings(study),
        stated_models=description.stated_models(study),
        default_encoder=DEFAULT_ENCODER,
        files={"template": PACKAGE / "paper/methods.md.jinja", "known": PACKAGE / "paper/references.bib"},
        job=keys.job,
    log: "results/logs/paper_methods.log"
    conda: "../../envs/figures.yaml"
    localrule: True
    resources: **needs.local()
    shell: keys.RUN


rule paper:
    """Numbers, tables, methods and references for a paper, and the figures that go with them."""
    input:
        rules.paper_numbers.output,
        rules.paper_tables.output,
        rules.paper_methods.output,
        FIGURES,
