"""Needs every language's tokens. Makes vertices, simplices, the family test and the tree."""

VERTEX_SETTINGS = OWN_TOKEN_SETTINGS | {"languages": sources.named_languages(study), "min_tokens": study.min_pairs}


use rule cpu_template as hierarchy_tables with:
    """Vertices and simplices, with their controls."""
    input:
        **of_model("unembedding", "vocabulary", "whitening"),
        **OWN_TOKENS,
    output: **table_files("hierarchy", "vertices", "edges")
    params:
        version=1,
        **VERTEX_SETTINGS,
        resamples=study.resamples,
    threads: needs.threads
    resources: **needs.cpu(costs.vertices)


use rule cpu_template as view_tables with:
    """Coordinates for the hierarchy figures."""
    input:
        **of_model("random"),
        **OWN_TOKENS,
        **COUNTED_ROWS,
    output: **table_files("views", "view_points")
    params:
        version=1,
        **VERTEX_SETTINGS,
    resources: **needs.cpu(costs.over_languages)


use rule cpu_template as family_tables with:
    """The family test, and the tree."""
    input:
        **OWN_TOKENS,
        **COUNTED_ROWS,
    output: **table_files("families", "tree")
    params:
        version=2,
        **VERTEX_SETTINGS,
        resamples=study.resamples,
        shuffles=study.shuffles,
    resources: **needs.cpu(costs.over_languages)


use rule figure_template as simplex_figure with:
    input: **table_files("languages", "concepts", "hierarchy", "views", "view_points")
    output: **drawn("results/models/{model}/figures/simplex/{family}", "hierarchy", "simplex_figure")
    params:
        version=5,
        family=lambda w: study.families[w.family],


use rule figure_template as projection_figure with:
    input: **table_files("languages", "concepts", "hierarchy", "views", "view_points")
    output: **drawn("results/models/{model}/figures/projections/{family}", "hierarchy", "projection_figure")
    params:
        version=5,
        family=lambda w: study.families[w.family],


use rule figure_template as tree_figure with:
    input: **table_files("languages", "concepts", "tree")
    output: **drawn("results/models/{model}/figures/tree", "hierarchy", "tree_figure")
    params: version=5


rule hierarchy:
    """Are languages vertices, and families simplices?"""
    input:
        tables=model_tables(
            study, "hierarchy", "vertices", "edges", "views", "view_points", "families", "tree", "linearity", "spelling"
        ),
        figures=model_figures(
            study, *expand("{view}/{family}", view=["simplex", "projections"], family=list(study.families)), "tree"
        ),
