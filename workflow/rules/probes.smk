"""Needs directions and states. Makes each language's contexts' projections on each concept."""


rule probe_tables:
    """Contexts along concepts."""
    input:
        direction=expand(
            "results/cache/models/{{model}}/concepts/{concept}/direction.safetensors", concept=study.concepts
        ),
        states=expand(
            "results/cache/models/{{model}}/languages/{language}/states.safetensors",
            language=study.paired_codes,
        ),
        pairs=expand("results/cache/models/{{model}}/concepts/{concept}/pairs.tsv", concept=study.contrasts),
        random="results/cache/models/{model}/random.safetensors",
        unembedding="results/cache/models/{model}/unembedding.safetensors",
        due=keys.due(),
    output:
        probes="results/models/{model}/tables/probes.tsv",
        probe_projections="results/models/{model}/tables/probe_projections.tsv",
    params:
        step="probe_tables",
        version=2,
        code="isogloss.analyses.probes.tables",
        contrasts=study.limited_contrasts,
        words=counted,
        seed=study.seed,
        job=keys.job,
    log: "results/logs/probe_tables/{model}.log"
    conda: "../../envs/numeric.yaml"
    group: needs.group("results")
    resources: **needs.cpu(costs.probes)
    shell: keys.RUN


rule probe_figure:
    """The paper's Figure 3, for one contrast."""
    input:
        languages="results/models/{model}/tables/languages.tsv",
        concepts="results/models/{model}/tables/concepts.tsv",
        probes="results/models/{model}/tables/probes.tsv",
        probe_projections="results/models/{model}/tables/probe_projections.tsv",
        due=keys.due(),
    output:
        **drawn("results/models/{model}/figures/probes/{contrast}", "probes", "probe_figure"),
    params:
        step="probe_figure",
        version=5,
        code="isogloss.analyses.probes.probe_figure",
        look=LOOK,
        model="{model}",
        contrast="{contrast}",
        job=keys.job,
    log: "results/logs/probe_figure/{model}/{contrast}.log"
    conda: "../../envs/figures.yaml"
    group: needs.group("results")
    resources: **needs.cpu(costs.probes)
    shell: keys.RUN


rule probe_auc_figure:
    """Probe AUC by contrast and concept."""
    input:
        languages="results/models/{model}/tables/languages.tsv",
        concepts="results/models/{model}/tables/concepts.tsv",
        probes="results/models/{model}/tables/probes.tsv",
        due=keys.due(),
    output:
        **drawn("results/models/{model}/figures/probe_auc", "probes", "probe_auc_figure"),
    params:
        step="probe_auc_figure",
        version=4,
        code="isogloss.analyses.probes.probe_auc_figure",
        look=LOOK,
        model="{model}",
        job=keys.job,
    log: "results/logs/probe_auc_figure/{model}.log"
    conda: "../../envs/figures.yaml"
    group: needs.group("results")
    resources: **needs.cpu(costs.over_concepts)
    shell: keys.RUN


rule probes:
    """Do the directions tell languages' contexts apart?"""
    input:
        tables=model_tables(study, "probes", "probe_projections", "linearity"),
        figures=model_figures(
            study, *expand("probes/{contrast}", contrast=study.probed_contrasts), "probe_auc"
        ),
        headlines=model_tables(study, "probes"),
