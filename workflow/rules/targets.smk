"""The named targets, besides `all` and each analysis's own."""

from isogloss.engine.rule_helpers import refusal
from isogloss.study.analysis_names import PAIRWISE
from isogloss.study.wildcards import needed_languages

GEOMETRIC = dict.fromkeys([*(PAIRWISE if study.contrasts else []), *study.chosen_analyses])


rule fetch:
    """All that needs the network."""
    input:
        expand("results/cache/models/{model}/checkpoint.json", model=sorted(study.models)),
        [] if study.is_atlas else data_files(needed_languages(study), "lexicon.tsv"),
        [] if study.is_atlas else data_files(needed_languages(study), "contexts.tsv"),
        data_files(study.text_codes, "text.txt"),
        [
            f"results/cache/relations/{name}/relation.tsv"
            for name, entry in study.named_relations.items()
            if not entry.is_bundled
        ],
        chosen("downloads"),
        of_series("checkpoints"),
        of_variants(rules, study, "fetch"),
        keys.refetches(lambda: [*rules.tables.input, *rules.figures.input]),


rule whitening:
    """Each model's covariance and whitening."""
    input:
        expand("results/cache/models/{model}/whitening.safetensors", model=sorted(study.models)),


rule geometry:
    """Every analysis's tables and figures that need no forward pass."""
    input:
        lambda _: keys.without_forward_pass(
            CATALOGUE + gathered(rules, GEOMETRIC, "tables") + gathered(rules, GEOMETRIC, "figures")
            + of_series("tables") + of_series("figures")
        ),


rule tables:
    """The tables of the study's analyses, and its variants'."""
    input:
        CATALOGUE,
        chosen("tables"),
        of_series("tables"),
        model_tables(study, "headlines"),
        expand("results/summary/{name}.tsv", name=["headlines", "agreement", "differences"]),
        [] if study.is_atlas else "results/summary/references.tsv",
        [] if opened.variant else "results/summary/robustness.tsv",
        of_variants(rules, study, "tables"),


rule figures:
    """The figures of the study's analyses, and its variants'."""
    input:
        own_figures(),
        of_variants(rules, study, "figures"),


# An atlas without language pairs has no rules for the pairwise analyses, so their targets explain that.
for target in () if study.contrasts else PAIRWISE:

    rule:
        name: target
        input:
            refusal(study, target),
