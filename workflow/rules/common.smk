"""Helpers and constants that several rule files use. Rule files do not define any for each other."""

from pathlib import Path

from isogloss.concepts import ENGLISH, ends, is_contrast
from isogloss.data.public.sources import WIKIPEDIA
from isogloss.engine.rule_helpers import gathered, model_figures, model_tables, of_variants, report_entry
from isogloss.study import costs, description, model_sources, sources
from isogloss.study.origins import local_folder, origin

# The setting `look` of a figure of one model, and of one that compares models.
LOOK, SUMMARY_LOOK = study.figures.look("languages", "colours"), study.figures.look("models")
# The tables that every study has, and the languages whose lexicons and contexts they describe.
CATALOGUE = model_tables(study, "languages", "concepts", "words", "contexts", "whitening")
DESCRIBED = [] if study.is_atlas else study.codes


def of_model(*names):
    """A model's own intermediates by name, such as `tokenizer` and `whitening`."""
    arrays = ("unembedding", "whitening", "random")
    return {name: f"results/cache/models/{{model}}/{name}.{'safetensors' if name in arrays else 'json'}" for name in names}


def of_concept(wildcard, *files):
    """The intermediates of the concept that this wildcard names, each by its file's stem."""
    return {Path(file).stem: f"results/cache/models/{{model}}/concepts/{{{wildcard}}}/{file}" for file in files}


def of_concepts(concepts, *files):
    """The intermediates of a list of concepts, as a list of paths for each file's stem."""
    folders = [f"results/cache/models/{{model}}/concepts/{concept}" for concept in concepts]
    return {Path(file).stem: [f"{folder}/{file}" for folder in folders] for file in files}


def of_language(*files):
    """A model's intermediates for the job's language, each by its file's stem."""
    return {Path(file).stem: f"results/cache/models/{{model}}/languages/{{language}}/{file}" for file in files}


def language_files(model, codes, file):
    return [f"results/cache/models/{model}/languages/{code}/{file}" for code in codes]


def of_languages(codes, *files):
    """A model's intermediates for a list of languages, as a list of paths for each file's stem."""
    return {Path(file).stem: language_files("{model}", codes, file) for file in files}


def data_files(codes, file):
    """These languages' normalised data, which is the same for all models."""
    return [f"results/cache/languages/{code}/{file}" for code in codes]


def table_files(*names):
    """A model's tables by name."""
    return {name: f"results/models/{{model}}/tables/{name}.tsv" for name in names}


def drawn(stem, analysis, step):
    """A figure's files in each of the study's formats."""
    files = {suffix: f"{stem}.{suffix}" for suffix in study.figures.suffixes}
    return files | {"png": report(files["png"], **report_entry(analysis, step, opened.variant))}


def model_weights(after="results/cache/models/{model}/clearance.json", spared_by=None, download="refetched"):
    """The inputs of a rule that reads a model's own files, once the check `after` has passed the model.

    `download` names the output of the rule that fetches what it reads. By default that is all the files.
    """
    return of_model("checkpoint") | {"due": keys.due(of_model(download)[download], after, spared_by)}


def counted(w):
    """The setting `words`: `pieces`, `text`, or None for single tokens."""
    return study.counted(w.model, w.get("concept"))


def unless_text(file):
    """An input from the language's lexicon, or no input if the model is measured on running text."""
    return lambda w: [] if counted(w) == "text" else f"results/cache/languages/{w.language}/{file}"


def running_text(w):
    return f"results/cache/languages/{w.language}/text.txt" if counted(w) == "text" else []


def single_side(w, place, name):
    """The single-token words of one side of a concept."""
    if not is_contrast(w.concept):
        return language_files(w.model, study.languages_of(w.concept), f"{w.concept}/{name}.tsv")[0]
    return [] if counted(w) else language_files(w.model, ends(w.concept), "words.tsv")[place]


def equalised_texts(w):
    """A language pair's codes if their texts must be cut to equal amounts. Parallel texts need no cutting."""
    codes = ends(w.get("concept") or w.contrast)
    return codes if counted(w) == "text" and not sources.are_parallel(study, codes) else []


def from_wikipedia(file):
    """An input that a language has only if its sentences come from Wikipedia."""
    is_used = lambda w: origin(study, "contexts", w.language).source == WIKIPEDIA
    return lambda w: f"results/cache/languages/{w.language}/{file}" if is_used(w) else []


def generation_downloads(name):
    """Each model's `chat.json` or `encoder.json`, if the study generates text."""
    models = sorted(study.models) if study.generated and "generation" in study.analyses else []
    return [f"results/cache/models/{model}/generation/{name}.json" for model in models]


def chosen(kind):
    """The `tables`, `figures` or `downloads` of the study's analyses."""
    return gathered(rules, study.chosen_analyses, kind)


def of_series(kind):
    """The `tables`, `figures` or `checkpoints` of the study's series, if it has any."""
    return gathered(rules, ["series"] if study.series else [], kind)


def summary_figure(name):
    return [f"results/summary/{name}.{suffix}" for suffix in study.figures.suffixes]


def own_figures():
    """The study's figures, without those of its variants."""
    compared = summary_figure("comparison") if study.models and not study.is_atlas else []
    compared += summary_figure("robustness") if study.variants else []
    return chosen("figures") + compared + of_series("figures")


# The inputs and settings of a step that needs every language's own tokens, under each choice of `words`.
OWN_TOKENS = {
    "words": lambda w: [] if counted(w) else language_files(w.model, study.codes, "words.tsv"),
    "rows": lambda w: [] if counted(w) else language_files(w.model, study.codes, "rows.safetensors"),
    "counts": lambda w: language_files(w.model, study.codes, "counts.tsv") if counted(w) else [],
    "pieces": lambda w: language_files(w.model, study.codes, "pieces.tsv") if counted(w) else [],
}
OWN_TOKEN_SETTINGS = {
    "words": counted,
    "homographs": study.homographs,
    "drop_cognates": study.drop_cognates,
    "seed": study.seed,
}
# With `words: pieces` or `text` there are too many tokens to store their rows, so a step reads the matrix.
COUNTED_ROWS = {
    "unembedding": lambda w: f"results/cache/models/{w.model}/unembedding.safetensors" if counted(w) else [],
    "whitening": lambda w: f"results/cache/models/{w.model}/whitening.safetensors" if counted(w) else [],
}
# The settings of a step that reads a language's sentences from their source.
SENTENCE_SOURCE = {
    "source": lambda w: origin(study, "contexts", w.language).source,
    "pin": lambda w: origin(study, "contexts", w.language).pin,
    "encoding": lambda w: sources.encoding(study, "contexts", w.language),
    "column": lambda w: sources.columns(study, "contexts", w.language),
    "seed": study.seed,
    "files": lambda w: sources.context_files(study, w.language),
}
