"""Needs the whitening and each language's text. Makes one vector for each language, and compares them all.

No job here is for a pair of languages, and none runs the model.
"""

ATLAS_VECTORS = expand("results/cache/models/{{model}}/languages/{language}/vector.safetensors", language=study.codes)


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
    params:
        step="atlas_vector",
        version=1,
        code="isogloss.analyses.atlas.vector",
        seed=study.seed,
        job=keys.job,
    log: "results/logs/atlas_vector/{model}/{language}.log"
    benchmark: "results/benchmarks/atlas_vector/{model}/{language}.tsv"
    conda: "../../envs/numeric.yaml"
    group: needs.group("tokens")
    resources: **needs.cpu(costs.tokens)
    shell: keys.RUN


rule atlas_similarity_tables:
    """The cosine and the inner product of each two languages."""
    input:
        vectors=ATLAS_VECTORS,
        due=keys.due(),
    output:
        atlas_similarity="results/models/{model}/tables/atlas_similarity.tsv",
        atlas_products="results/models/{model}/tables/atlas_products.tsv",
    params:
        step="atlas_similarity_tables",
        version=1,
        code="isogloss.analyses.atlas.similarity_tables",
        job=keys.job,
    log: "results/logs/atlas_similarity_tables/{model}.log"
    benchmark: "results/benchmarks/atlas_similarity_tables/{model}.tsv"
    conda: "../../envs/numeric.yaml"
    group: needs.group("results")
    resources: **needs.cpu()
    shell: keys.RUN


rule atlas:
    """Where does the model place each language among all the others?"""
    input:
        tables=model_tables(study, "atlas_similarity", "atlas_products"),
        figures=[],
