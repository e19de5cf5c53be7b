"""The inputs that depend on a setting, where they take more than a line or several rules share them."""

# What the steps that need every language's own tokens read, under each choice of `words`.
OWN_TOKENS = {
    "words": lambda w: [] if study.counted(w.model) else language_files(w.model, study.codes, "words.tsv"),
    "rows": lambda w: [] if study.counted(w.model) else language_files(w.model, study.codes, "rows.safetensors"),
    "counts": lambda w: language_files(w.model, study.codes, "counts.tsv") if study.counted(w.model) else [],
    "pieces": lambda w: language_files(w.model, study.codes, "pieces.tsv") if study.counted(w.model) else [],
}
# Counted tokens are too many to keep the rows of, so a step reads those that it needs.
COUNTED_ROWS = {
    "unembedding": lambda w: f"results/cache/models/{w.model}/unembedding.safetensors" if counted(w) else [],
    "whitening": lambda w: f"results/cache/models/{w.model}/whitening.safetensors" if counted(w) else [],
}
# The languages whose lexicons and contexts the catalogue and the report describe.
DESCRIBED = [] if study.is_atlas else study.codes
# The setting `look` of a figure of one model, and of one that compares models.
LOOK, SUMMARY_LOOK = study.figures.look("languages", "colours"), study.figures.look("models")


def counted(w):
    return study.counted(w.model, w.get("concept"))


def is_equalised(w):
    """Whether a contrast's two texts are cut to equal amounts. Translations have them already."""
    return counted(w) == "text" and not sources.are_parallel(study, ends(w.concept))


def atlas_is_equalised(_):
    return not sources.are_parallel(study, study.codes)


def texts_of(w):
    """The languages of a contrast that is measured on running text."""
    return ends(w.contrast) if counted(w) == "text" else []


def language_files(model, codes, name):
    return [f"results/cache/models/{model}/languages/{code}/{name}" for code in codes]


def single_side(w, place, name):
    """The single-token words of one side of a concept."""
    if not is_contrast(w.concept):
        return language_files(w.model, study.languages_of(w.concept), f"{w.concept}/{name}.tsv")[0]
    return [] if counted(w) else language_files(w.model, ends(w.concept), "words.tsv")[place]


def own_translations(w):
    language = study.written_in(w.relation)
    return f"results/cache/languages/{language}/translations.tsv" if language else []


def from_wikipedia(w, name):
    is_used = origin(study, "contexts", w.language).source == WIKIPEDIA
    return f"results/cache/languages/{w.language}/{name}" if is_used else []


def generation_downloads(name):
    """Each model's `chat.json` or `encoder.json`, where the study generates text."""
    models = sorted(study.models) if study.generated and "generation" in study.analyses else []
    return [f"results/cache/models/{model}/generation/{name}.json" for model in models]


def drawn(stem, analysis, step):
    """A figure's files, for `output:`."""
    files = {suffix: f"{stem}.{suffix}" for suffix in study.figures.suffixes}
    return files | {"png": report(files["png"], **described(analysis, step))}
