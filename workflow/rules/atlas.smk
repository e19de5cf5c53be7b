"""Needs the whitening and each language's text. Makes one vector for each language, and compares them all.

No job here is for a pair of languages, and none runs the model.
"""

from isogloss.analyses.atlas import settings as atlas_settings

# Texts that are not parallel are cut to equal amounts, and that needs their tokens' unembedding rows again.
ATLAS_VECTORS = {
    "vectors": lambda w: language_files(w.model, study.codes, "vector.safetensors"),
    **of_model("vocabulary", "unembedding", "whitening"),
}
ATLAS_TEST_SETTINGS = {
    "lineages": lambda _: atlas_settings.lineages(study),
    "scripts": lambda _: {code: atlas_settings.written_script(study, code) for code in study.codes},
    "resamples": study.resamples,
    "shuffles": study.shuffles,
}


use rule cpu_template as atlas_vector with:
    """One language's mean unembedding row over the tokens of its text, whatever `words` is."""
    input:
        **of_model("tokenizer", "vocabulary", "unembedding", "whitening"),
        text="results/cache/languages/{language}/text.txt",
    output:
        **of_language("vector.safetensors"),
        placebo="results/cache/models/{model}/languages/{language}/text_placebo.tsv",
    params:
        version=2,
        seed=study.seed,
    group: needs.group("tokens")
    resources: **needs.cpu(costs.placebo)


use rule cpu_template as atlas_template with:
    """A table over all the languages' vectors."""
    params:
        equalised=lambda _: not sources.are_parallel(study, study.codes),
        seed=study.seed,
    resources: **needs.cpu(atlas_settings.cost)


use rule atlas_template as atlas_similarity_tables with:
    """The cosine and the inner product of each two languages."""
    input: **ATLAS_VECTORS
    output: **table_files("atlas_similarity", "atlas_products")
    params: version=2


use rule atlas_template as atlas_language_tables with:
    """Each language's stability, token cost and nearest neighbour, and its other scripts or regions (twins).
    """
    input:
        **ATLAS_VECTORS,
        placebo=lambda w: language_files(w.model, study.codes, "text_placebo.tsv"),
        text=lambda _: data_files(study.codes, "text.txt"),
        english=lambda w: (  # even if English is not in the study
            f"results/cache/models/{w.model}/languages/{ENGLISH}/vector.safetensors"
            if atlas_settings.parallel_languages(study)
            else []
        ),
    output: **table_files("atlas_languages", "atlas_twins")
    params:
        version=2,
        languages=lambda _: atlas_settings.described_languages(study),
        parallel=lambda _: atlas_settings.parallel_languages(study),
        translations=lambda _: atlas_settings.translations(study),
        shuffles=study.shuffles,


use rule atlas_template as atlas_tree_fit_table with:
    """The quartet distance between the model's tree of languages and Glottolog's."""
    input: **ATLAS_VECTORS
    output: **table_files("atlas_tree_fit")
    params:
        version=2,
        **ATLAS_TEST_SETTINGS,


use rule atlas_template as atlas_factor_table with:
    """How far family, script and shared tokens each explain the similarities."""
    input: **ATLAS_VECTORS
    output: **table_files("atlas_factors")
    params:
        version=2,
        **ATLAS_TEST_SETTINGS,


use rule atlas_template as atlas_layout_tables with:
    """The model's and Glottolog's trees, and the two-dimensional map."""
    input: **ATLAS_VECTORS
    output: **table_files("atlas_tree", "atlas_map")
    params:
        version=2,
        lineages=lambda _: atlas_settings.lineages(study),


use rule figure_template as atlas_map_figure with:
    input:
        languages="results/models/{model}/tables/atlas_languages.tsv",
        **table_files("atlas_map"),
    output: **drawn("results/models/{model}/figures/atlas_map", "atlas", "atlas_map_figure")
    params: version=5
    resources: **needs.cpu(atlas_settings.cost)


use rule figure_template as atlas_tree_figure with:
    input:
        languages="results/models/{model}/tables/atlas_languages.tsv",
        **table_files("atlas_map", "atlas_tree", "atlas_tree_fit"),
    output: **drawn("results/models/{model}/figures/atlas_tree", "atlas", "atlas_tree_figure")
    params: version=5
    resources: **needs.cpu(atlas_settings.cost)


use rule figure_template as atlas_matrix_figure with:
    input:
        languages="results/models/{model}/tables/atlas_languages.tsv",
        **table_files("atlas_similarity", "atlas_tree"),
    output: **drawn("results/models/{model}/figures/atlas_matrix", "atlas", "atlas_matrix_figure")
    params: version=5
    resources: **needs.cpu(atlas_settings.cost)


rule atlas:
    """Where does the model place each language among all the others?"""
    input:
        tables=model_tables(
            study,
            *("atlas_languages", "atlas_similarity", "atlas_products", "atlas_twins"),
            *("atlas_tree_fit", "atlas_factors", "atlas_tree", "atlas_map"),
        ),
        figures=model_figures(study, "atlas_map", "atlas_tree", "atlas_matrix"),
