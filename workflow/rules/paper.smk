"""Needs the headline numbers and the records. Makes the files that a paper includes."""

from functools import cache

from isogloss.analyses.registry import load_analysis
from isogloss.bundle import PACKAGE
from isogloss.study.sections import DEFAULT_ENCODER

SHOWN_MODELS = description.shown_models(study)
PAPER_LANGUAGES = f"results/models/{SHOWN_MODELS[0]}/tables/languages.tsv"
PAPER_TABLES = {
    name: f"results/paper/tables/{name}.tex"
    for name in ("headlines", "languages", *(name for name in study.chosen_analyses if load_analysis(name).labels))
}
runs_models = cache(lambda: keys.without_forward_pass(chosen("tables")) != chosen("tables"))


use rule local_template as paper_numbers with:
    """Every headline number as a LaTeX macro."""
    input: headlines="results/summary/headlines.tsv"
    output: numbers="results/paper/numbers.tex"
    params: version=4


use rule local_template as paper_tables with:
    """The headline numbers and the languages, as LaTeX tables."""
    input:
        headlines="results/summary/headlines.tsv",
        languages=PAPER_LANGUAGES,
    output: **PAPER_TABLES
    params:
        version=3,
        models=SHOWN_MODELS,
        english=description.in_english(study),


use rule local_figure_template as paper_methods with:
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
    output:
        methods="results/paper/methods.md",
        references="results/paper/references.bib",
    params:
        version=4,
        study=lambda _: description.stated_settings(study, runs_models()),
        stated_models=lambda _: description.stated_models(study, runs_models()),
        default_encoder=DEFAULT_ENCODER,
        files={"template": PACKAGE / "paper/methods.md.jinja", "known": PACKAGE / "paper/references.bib"},
    resources: **needs.local()


rule paper:
    """Numbers, tables, methods and references for a paper, and the figures that go with them."""
    input:
        "results/paper/numbers.tex",
        PAPER_TABLES.values(),
        "results/paper/methods.md",
        "results/paper/references.bib",
        own_figures(),
