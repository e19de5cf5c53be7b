"""Needs the whitening and each language's text. Makes one vector for each language, and compares them all.

No job here is for a pair of languages, and none runs the model.
"""

from isogloss.analyses.atlas import settings as atlas_settings

# Texts that are not known to be translations are cut to equal amounts, which takes their rows again.
ATLAS_VECTORS = {
    "vectors": lambda w: language_files(w.model, study.codes, "vector.safetensors"),
    "vocabulary": "results/cache/models/{model}/vocabulary.json",
    "unembedding": "results/cache/models/{model}/unembedding.safetensors",
    "whitening": "results/cache/models/{model}/whitening.safetensors",
}


rule atlas_vector:
    """One language's mean over the tokens of its text, whatever `words` is."""
    input:
        tokenizer="results/cache/models/{model}/tokenizer.json",
        vocabulary="results/cache/models/{model}/vocabulary.json",
        unembedding="results/cache/models/{model}/unembedding.safetensors",
        whitening="results/cache/models/{model}/whitening.safetensors",
        text="results/cache/languages/{language}/text.txt",
        due=keys.due(),
    output:
        vector="results/cache/models/{model}/languages/{language}/vector.safetensors",
        placebo="results/cache/models/{model}/languages/{language}/text_placebo.tsv",
    params:
        step="atlas_vector",
        version=2,
        code="isogloss.analyses.atlas.vector",
        seed=study.seed,
        job=keys.job,
    log: "results/logs/atlas_vector/{model}/{language}.log"
    conda: "../../envs/numeric.yaml"
    group: needs.group("tokens")
    resources: **needs.cpu(costs.placebo)
    shell: keys.RUN


rule atlas_similarity_tables:
    """The cosine and the inner product of each two languages."""
    input:
        **ATLAS_VECTORS,
        due=keys.due(),
    output:
        atlas_similarity="results/models/{model}/tables/atlas_similarity.tsv",
        atlas_products="results/models/{model}/tables/atlas_products.tsv",
    params:
        step="atlas_similarity_tables",
        version=2,
        code="isogloss.analyses.atlas.similarity_tables",
        equalised=atlas_is_equalised,
        seed=study.seed,
        job=keys.job,
    log: "results/logs/atlas_similarity_tables/{model}.log"
    conda: "../../envs/numeric.yaml"
    group: needs.group("results")
    resources: **needs.cpu(atlas_settings.cost)
    shell: keys.RUN


rule atlas_language_tables:
    """Each language's stability, cost and neighbour, and the languages that have a twin."""
    input:
        **ATLAS_VECTORS,
        placebo=lambda w: language_files(w.model, study.codes, "text_placebo.tsv"),
        text=lambda _: [f"results/cache/languages/{code}/text.txt" for code in study.codes],
        english=lambda w: (  # whether or not the study has it
            f"results/cache/models/{w.model}/languages/{ENGLISH}/vector.safetensors"
            if atlas_settings.parallel_languages(study)
            else []
        ),
        due=keys.due(),
    output:
        atlas_languages="results/models/{model}/tables/atlas_languages.tsv",
        atlas_twins="results/models/{model}/tables/atlas_twins.tsv",
    params:
        step="atlas_language_tables",
        version=2,
        code="isogloss.analyses.atlas.language_tables",
        languages=lambda _: atlas_settings.described_languages(study),
        parallel=lambda _: atlas_settings.parallel_languages(study),
        translations=lambda _: atlas_settings.translations(study),
        equalised=atlas_is_equalised,
        seed=study.seed,
        shuffles=study.shuffles,
        job=keys.job,
    log: "results/logs/atlas_language_tables/{model}.log"
    conda: "../../envs/numeric.yaml"
    group: needs.group("results")
    resources: **needs.cpu(atlas_settings.cost)
    shell: keys.RUN


rule atlas_tree_fit_table:
    """The quartet distance to Glottolog."""
    input:
        **ATLAS_VECTORS,
        due=keys.due(),
    output:
        atlas_tree_fit="results/models/{model}/tables/atlas_tree_fit.tsv",
    params:
        step="atlas_tree_fit_table",
        version=2,
        code="isogloss.analyses.atlas.tree_fit_table",
        lineages=lambda _: atlas_settings.lineages(study),
        scripts=lambda _: {code: atlas_settings.written_script(study, code) for code in study.codes},
        equalised=atlas_is_equalised,
        seed=study.seed,
        resamples=study.resamples,
        shuffles=study.shuffles,
        job=keys.job,
    log: "results/logs/atlas_tree_fit_table/{model}.log"
    conda: "../../envs/numeric.yaml"
    group: needs.group("results")
    resources: **needs.cpu(atlas_settings.cost)
    shell: keys.RUN


rule atlas_factor_table:
    """Family against script against shared tokens."""
    input:
        **ATLAS_VECTORS,
        due=keys.due(),
    output:
        atlas_factors="results/models/{model}/tables/atlas_factors.tsv",
    params:
        step="atlas_factor_table",
        version=2,
        code="isogloss.analyses.atlas.factor_table",
        lineages=lambda _: atlas_settings.lineages(study),
        scripts=lambda _: {code: atlas_settings.written_script(study, code) for code in study.codes},
        equalised=atlas_is_equalised,
        seed=study.seed,
        resamples=study.resamples,
        shuffles=study.shuffles,
        job=keys.job,
    log: "results/logs/atlas_factor_table/{model}.log"
    conda: "../../envs/numeric.yaml"
    group: needs.group("results")
    resources: **needs.cpu(atlas_settings.cost)
    shell: keys.RUN


rule atlas_layout_tables:
    """The two trees and the map."""
    input:
        **ATLAS_VECTORS,
        due=keys.due(),
    output:
        atlas_tree="results/models/{model}/tables/atlas_tree.tsv",
        atlas_map="results/models/{model}/tables/atlas_map.tsv",
    params:
        step="atlas_layout_tables",
        version=2,
        code="isogloss.analyses.atlas.layout_tables",
        lineages=lambda _: atlas_settings.lineages(study),
        equalised=atlas_is_equalised,
        seed=study.seed,
        job=keys.job,
    log: "results/logs/atlas_layout_tables/{model}.log"
    conda: "../../envs/numeric.yaml"
    group: needs.group("results")
    resources: **needs.cpu(atlas_settings.cost)
    shell: keys.RUN


rule atlas_map_figure:
    """The languages by family and script."""
    input:
        languages="results/models/{model}/tables/atlas_languages.tsv",
        atlas_map="results/models/{model}/tables/atlas_map.tsv",
        due=keys.due(),
    output:
        **drawn("results/models/{model}/figures/atlas_map", "atlas", "atlas_map_figure"),
    params:
        step="atlas_map_figure",
        version=4,
        code="isogloss.analyses.atlas.atlas_map_figure",
        look=LOOK,
        model="{model}",
        job=keys.job,
    log: "results/logs/atlas_map_figure/{model}.log"
    conda: "../../envs/figures.yaml"
    group: needs.group("results")
    resources: **needs.cpu(atlas_settings.cost)
    shell: keys.RUN


rule atlas_tree_figure:
    """The model's tree beside Glottolog's."""
    input:
        languages="results/models/{model}/tables/atlas_languages.tsv",
        atlas_map="results/models/{model}/tables/atlas_map.tsv",
        atlas_tree="results/models/{model}/tables/atlas_tree.tsv",
        atlas_tree_fit="results/models/{model}/tables/atlas_tree_fit.tsv",
        due=keys.due(),
    output:
        **drawn("results/models/{model}/figures/atlas_tree", "atlas", "atlas_tree_figure"),
    params:
        step="atlas_tree_figure",
        version=4,
        code="isogloss.analyses.atlas.atlas_tree_figure",
        look=LOOK,
        model="{model}",
        job=keys.job,
    log: "results/logs/atlas_tree_figure/{model}.log"
    conda: "../../envs/figures.yaml"
    group: needs.group("results")
    resources: **needs.cpu(atlas_settings.cost)
    shell: keys.RUN


rule atlas_matrix_figure:
    """The cosines in the order of the tree."""
    input:
        languages="results/models/{model}/tables/atlas_languages.tsv",
        atlas_similarity="results/models/{model}/tables/atlas_similarity.tsv",
        atlas_tree="results/models/{model}/tables/atlas_tree.tsv",
        due=keys.due(),
    output:
        **drawn("results/models/{model}/figures/atlas_matrix", "atlas", "atlas_matrix_figure"),
    params:
        step="atlas_matrix_figure",
        version=4,
        code="isogloss.analyses.atlas.atlas_matrix_figure",
        look=LOOK,
        model="{model}",
        job=keys.job,
    log: "results/logs/atlas_matrix_figure/{model}.log"
    conda: "../../envs/figures.yaml"
    group: needs.group("results")
    resources: **needs.cpu(atlas_settings.cost)
    shell: keys.RUN


rule atlas:
    """Where does the model place each language among all the others?"""
    input:
        tables=model_tables(
            study,
            *("atlas_languages", "atlas_similarity", "atlas_products", "atlas_twins"),
            *("atlas_tree_fit", "atlas_factors", "atlas_tree", "atlas_map"),
        ),
        figures=model_figures(study, "atlas_map", "atlas_tree", "atlas_matrix"),
        headlines=model_tables(study, "atlas_languages", "atlas_tree_fit", "atlas_factors"),
