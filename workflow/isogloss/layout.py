"""Every path that a study writes, relative to the study."""

from pathlib import Path

CONFIG = Path("config/config.yaml")
RESULTS = Path("results")
PUBLIC = (RESULTS / "models", RESULTS / "summary")
REPORT = RESULTS / "report.html"
CACHE = RESULTS / "cache"
OUTDATED = RESULTS / "outdated"
LOGS = RESULTS / "logs"
BENCHMARKS = RESULTS / "benchmarks"
DOWNLOADS = RESULTS / "cache/downloads"
COMMITS = RESULTS / "cache/commits"
EXPORT_NOTE = Path("export.json")
RECORD_SUFFIX = ".provenance.json"

# Safe to delete at any time between runs.
SCRATCH = Path(".snakemake/isogloss")
LAUNCH = SCRATCH / "launch"
REMEMBERED_HASHES = SCRATCH / "hashes.json"
IMPORT_ROOT = SCRATCH / "python"

_LANGUAGE = "results/cache/languages/{language}"
_MODEL = "results/cache/models/{model}"
_MODEL_LANGUAGE = _MODEL + "/languages/{language}"
_SUMMARY = "results/summary"
_CONCEPT = _MODEL + "/concepts/{concept}"


def _files(folder: str, *names: str) -> dict[str, str]:
    return {name.partition(".")[0]: f"{folder}/{name}" for name in names}


def _tables(*names: str) -> dict[str, str]:
    return _files("results/models/{model}/tables", *(f"{name}.tsv" for name in names))


def _figure(name: str, folder: str = "results/models/{model}/figures") -> dict[str, str]:
    return {suffix: f"{folder}/{name}.{suffix}" for suffix in ("pdf", "png")}


# Step -> output name -> pattern.
OUTPUTS: dict[str, dict[str, str]] = {
    "fetch_model": _files(_MODEL, "checkpoint.json"),
    "refetch_model": _files(_MODEL, "refetched.json"),
    "fetch_wikipedia": _files(_LANGUAGE, "wikipedia.txt"),
    "lexicon": _files(_LANGUAGE, "lexicon.tsv", "english.tsv", "translations.tsv"),
    "contexts": _files(_LANGUAGE, "contexts.tsv"),
    "relation": _files("results/cache/relations/{relation}", "relation.tsv"),
    "vocabulary": _files(_MODEL, "tokenizer.json", "vocabulary.json"),
    "unembedding": _files(_MODEL, "unembedding.safetensors"),
    "covariance": _files(_MODEL, "whitening.safetensors", "spectrum.tsv"),
    "random_tokens": _files(_MODEL, "random.safetensors"),
    "tokens": _files(_MODEL_LANGUAGE, "words.tsv", "english.tsv", "rows.safetensors"),
    "relation_tokens": _files(
        _MODEL_LANGUAGE + "/{relation}", "first.tsv", "second.tsv", "pairs.tsv", "rows.safetensors"
    ),
    "states": _files(_MODEL_LANGUAGE, "states.safetensors", "logits.safetensors", "layers.safetensors"),
    "direction": _files(
        _CONCEPT, "pairs.tsv", "candidates.tsv", "direction.safetensors", "differences.safetensors"
    ),
    "cell": _files(_MODEL + "/cells/{contrast}/{relation}", "cell.tsv", "arrows.tsv"),
    "sweep": _files(_CONCEPT, "steering.tsv", "top_tokens.tsv", "normalisers.safetensors"),
    "generation": _files(_MODEL + "/generation/{contrast}", "texts.tsv"),
    "reference_table": _files(_SUMMARY, "references.tsv"),
    "catalogue_tables": _tables("languages", "concepts", "words", "contexts", "whitening"),
    "linearity_tables": _tables("pairs", "linearity", "projections", "coverage"),
    "separability_tables": _tables("inner_products", "overlap"),
    "probe_tables": _tables("probes", "probe_projections"),
    "hierarchy_tables": _tables("hierarchy", "vertices", "edges"),
    "view_tables": _tables("views", "view_points"),
    "family_tables": _tables("families", "tree"),
    "similarity_tables": _tables("similarity", "similarity_points"),
    "relation_tables": _tables("relations", "arrows"),
    "steering_tables": _tables("steering", "top_tokens"),
    "leakage_tables": _tables("leakage", "leakage_fit"),
    "transfer_tables": _tables("transfer", "transfer_similarity"),
    "layer_tables": _tables("layers", "layer_similarity"),
    "generation_tables": _tables("generation", "generated_texts"),
    "headline_table": _tables("headlines"),
    "coverage_figure": _figure("coverage"),
    "linearity_figure": _figure("linearity"),
    "separability_figure": _figure("separability/{metric}"),
    "probe_figure": _figure("probes/{contrast}"),
    "probe_auc_figure": _figure("probe_auc"),
    "simplex_figure": _figure("simplex/{family}"),
    "projection_figure": _figure("projections/{family}"),
    "arrow_figure": _figure("arrows/{relation}"),
    "steering_figure": _figure("steering"),
    "stability_figure": _figure("stability"),
    "control_figure": _figure("controls"),
    "similarity_figure": _figure("similarity"),
    "tree_figure": _figure("tree"),
    "leakage_figure": _figure("leakage"),
    "transfer_figure": _figure("transfer"),
    "layer_figure": _figure("layers"),
    "generation_figure": _figure("generation"),
    "summary": _files(_SUMMARY, "headlines.tsv", "agreement.tsv"),
    "comparison_figure": _figure("comparison", _SUMMARY),
    "report": {"report": str(REPORT)},
}


def record(output: Path) -> Path:
    return output.with_name(output.name + RECORD_SUFFIX)


def partial(output: Path) -> Path:
    """Where a file is written before it is renamed into place. The suffix still names the format."""
    return output.with_name(f".partial.{output.name}")


def set_aside(output: Path) -> Path:
    return OUTDATED / output.relative_to(RESULTS)


def _job_name(step: str, wildcards: list[str]) -> str:
    return "/".join([step, *(f"{{{wildcard}}}" for wildcard in wildcards)])


def log(step: str, wildcards: list[str]) -> str:
    return f"{LOGS}/{_job_name(step, wildcards)}.log"


def benchmark(step: str, wildcards: list[str]) -> str:
    return f"{BENCHMARKS}/{_job_name(step, wildcards)}.tsv"
