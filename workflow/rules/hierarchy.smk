"""Needs every language's tokens. Makes vertices, simplices, the family test and the tree."""


rule hierarchy_tables:
    """Vertices and simplices, with their controls."""
    input:
        unembedding="results/cache/models/{model}/unembedding.safetensors",
        vocabulary="results/cache/models/{model}/vocabulary.json",
        whitening="results/cache/models/{model}/whitening.safetensors",
        **OWN_TOKENS,
        due=keys.due(),
    output:
        hierarchy="results/models/{model}/tables/hierarchy.tsv",
        vertices="results/models/{model}/tables/vertices.tsv",
        edges="results/models/{model}/tables/edges.tsv",
    params:
        step="hierarchy_tables",
        version=1,
        code="isogloss.analyses.hierarchy.tables",
        languages=sources.named_languages(study),
        words=counted,
        homographs=study.homographs,
        drop_cognates=study.drop_cognates,
        min_tokens=study.min_pairs,
        seed=study.seed,
        resamples=study.resamples,
        job=keys.job,
    log: "results/logs/hierarchy_tables/{model}.log"
    conda: "../../envs/numeric.yaml"
    group: needs.group("results")
    threads: needs.threads
    resources: **needs.cpu(costs.vertices)
    shell: keys.RUN


rule view_tables:
    """Coordinates for the hierarchy figures."""
    input:
        random="results/cache/models/{model}/random.safetensors",
        **OWN_TOKENS,
        **COUNTED_ROWS,
        due=keys.due(),
    output:
        views="results/models/{model}/tables/views.tsv",
        view_points="results/models/{model}/tables/view_points.tsv",
    params:
        step="view_tables",
        version=1,
        code="isogloss.analyses.hierarchy.view_tables",
        languages=sources.named_languages(study),
        words=counted,
        homographs=study.homographs,
        drop_cognates=study.drop_cognates,
        min_tokens=study.min_pairs,
        seed=study.seed,
        job=keys.job,
    log: "results/logs/view_tables/{model}.log"
    conda: "../../envs/numeric.yaml"
    group: needs.group("results")
    resources: **needs.cpu(costs.over_languages)
    shell: keys.RUN


rule family_tables:
    """The family test, and the tree."""
    input:
        **OWN_TOKENS,
        **COUNTED_ROWS,
        due=keys.due(),
    output:
        families="results/models/{model}/tables/families.tsv",
        tree="results/models/{model}/tables/tree.tsv",
    params:
        step="family_tables",
        version=2,
        code="isogloss.analyses.hierarchy.family_tables",
        languages=sources.named_languages(study),
        words=counted,
        homographs=study.homographs,
        drop_cognates=study.drop_cognates,
        min_tokens=study.min_pairs,
        seed=study.seed,
        resamples=study.resamples,
        shuffles=study.shuffles,
        job=keys.job,
    log: "results/logs/family_tables/{model}.log"
    conda: "../../envs/numeric.yaml"
    group: needs.group("results")
    resources: **needs.cpu(costs.over_languages)
    shell: keys.RUN


rule simplex_figure:
    """The paper's Figure 4, for one family."""
    input:
        languages="results/models/{model}/tables/languages.tsv",
        concepts="results/models/{model}/tables/concepts.tsv",
        hierarchy="results/models/{model}/tables/hierarchy.tsv",
        views="results/models/{model}/tables/views.tsv",
        view_points="results/models/{model}/tables/view_points.tsv",
        due=keys.due(),
    output:
        **drawn("results/models/{model}/figures/simplex/{family}", "hierarchy", "simplex_figure"),
    params:
        step="simplex_figure",
        version=4,
        code="isogloss.analyses.hierarchy.simplex_figure",
        look=LOOK,
        model="{model}",
        family=lambda w: study.families[w.family],
        job=keys.job,
    log: "results/logs/simplex_figure/{model}/{family}.log"
    conda: "../../envs/figures.yaml"
    group: needs.group("results")
    resources: **needs.cpu(costs.over_concepts)
    shell: keys.RUN


rule projection_figure:
    """The paper's Figures 19 to 29, for one family."""
    input:
        languages="results/models/{model}/tables/languages.tsv",
        concepts="results/models/{model}/tables/concepts.tsv",
        hierarchy="results/models/{model}/tables/hierarchy.tsv",
        views="results/models/{model}/tables/views.tsv",
        view_points="results/models/{model}/tables/view_points.tsv",
        due=keys.due(),
    output:
        **drawn("results/models/{model}/figures/projections/{family}", "hierarchy", "projection_figure"),
    params:
        step="projection_figure",
        version=4,
        code="isogloss.analyses.hierarchy.projection_figure",
        look=LOOK,
        model="{model}",
        family=lambda w: study.families[w.family],
        job=keys.job,
    log: "results/logs/projection_figure/{model}/{family}.log"
    conda: "../../envs/figures.yaml"
    group: needs.group("results")
    resources: **needs.cpu(costs.over_concepts)
    shell: keys.RUN


rule tree_figure:
    """The tree of languages."""
    input:
        languages="results/models/{model}/tables/languages.tsv",
        concepts="results/models/{model}/tables/concepts.tsv",
        tree="results/models/{model}/tables/tree.tsv",
        due=keys.due(),
    output:
        **drawn("results/models/{model}/figures/tree", "hierarchy", "tree_figure"),
    params:
        step="tree_figure",
        version=4,
        code="isogloss.analyses.hierarchy.tree_figure",
        look=LOOK,
        model="{model}",
        job=keys.job,
    log: "results/logs/tree_figure/{model}.log"
    conda: "../../envs/figures.yaml"
    group: needs.group("results")
    resources: **needs.cpu(costs.over_concepts)
    shell: keys.RUN


rule hierarchy:
    """Are languages vertices, and families simplices?"""
    input:
        tables=model_tables(
            study, "hierarchy", "vertices", "edges", "views", "view_points", "families", "tree", "linearity", "spelling"
        ),
        figures=model_figures(
            study,
            *expand("{view}/{family}", view=["simplex", "projections"], family=list(study.families)),
            "tree",
        ),
        headlines=model_tables(study, "hierarchy", "vertices", "families"),
