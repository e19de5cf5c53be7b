"""`isogloss init` with models or languages of the user's own."""

import shutil
from collections.abc import Iterator
from contextlib import chdir, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from isogloss import layout
from isogloss.cli.terminal import console, warn
from isogloss.engine.caches import prepare_caches
from isogloss.errors import UserError
from isogloss.languages import english_name
from isogloss.study import drafting
from isogloss.study.config import Study
from isogloss.study.language_lists import language_entries, listed_codes
from isogloss.study.loading import validate_typed
from isogloss.study.origin_review import origin_warnings
from isogloss.study.size import estimated_jobs

if TYPE_CHECKING:
    from isogloss.cli.init import Given
    from isogloss.review.words import Choice


@contextmanager
def _on_trial(folder: Path) -> Iterator[None]:
    """Enter the new study's folder, so that the run can reuse its downloads. Undo everything on failure."""
    whole = folder.resolve()
    made = (layout.CONFIG.parent, layout.RESULTS, layout.SCRATCH.parent)
    new = [path for path in (whole, *(whole / each for each in made)) if not path.exists()]
    try:
        (whole / layout.CONFIG).parent.mkdir(parents=True, exist_ok=True)
        (whole / layout.CONFIG).touch()  # `prepare_caches` recognises a study by this file
        with chdir(whole):
            prepare_caches()
            yield
    except BaseException:
        with suppress(OSError):
            (whole / layout.CONFIG).unlink()
        for path in new:
            shutil.rmtree(path, ignore_errors=True)
        raise


def _choose_words(study: Study) -> "Choice":
    # These import the Hub's client, which reads the environment that `prepare_caches` sets.
    from isogloss.engine.dag import Jobs
    from isogloss.engine.staleness import Plan
    from isogloss.review.model import review_model
    from isogloss.review.words import choose_words

    jobs, vocabularies = Jobs.read(study), {}
    for model in study.models:
        try:
            read_vocabulary, notes = review_model(jobs, Plan(jobs.maker), model, to_run=False)
        except UserError as error:
            said = str(error).replace("Add `tokenizer:` to this model in the config,", "Add --tokenizer,")
            raise UserError(f"{model}: {said}") from None
        vocabularies[model] = read_vocabulary()
        for note in notes:
            warn(f"{model}: {note}")
    return choose_words(jobs, vocabularies)


def _as_given(folder: Path, template: str, given: "Given") -> dict[str, Any]:
    """Return the template's settings, with the user's in their place."""
    settings = drafting.starting_settings(template)
    if given.tokenizer and not given.models:
        raise UserError("--tokenizer goes with --model. Give that too.")
    if given.languages:
        drafting.require_text(codes := listed_codes(given.languages))
        settings["languages"] = language_entries(codes)
        if "generation" in settings:
            settings["generation"] = drafting.with_pushes_among(settings["generation"], codes)
    if given.models:
        tokenizer = given.tokenizer and drafting.typed_source(given.tokenizer, folder)
        sources = [drafting.typed_source(each, folder) for each in given.models]
        settings["models"] = drafting.model_entries(sources, tokenizer)
    return settings | ({"mirror": drafting.for_study(given.mirror, folder)} if given.mirror else {})


def write_tailored(folder: Path, template: str, given: "Given") -> Study:
    """Write the config, and print each choice with its reason. The template's settings stay if they work."""
    own = _as_given(folder, template, given)
    codes, chosen = list(own["languages"]), dict[str, tuple[Any, str]]()

    def settings(words: str) -> dict[str, Any]:
        if own.get("analyses") == ["monitors"]:  # monitors bring their own sentences and need no word lists
            return own
        sources = drafting.data_sources(codes, words)
        chosen.update({key: each for key, each in sources.items() if key not in own})
        return own | {key: value for key, (value, _) in chosen.items()} | {"words": words}

    with _on_trial(folder):
        # Under `text` no language needs a lexicon, so this study is valid whatever is chosen.
        study = validate_typed(settings("text"), with_files=False)
        if estimated_jobs(study) > study.job_limit:
            source = min(codes, key=lambda code: code != "en")
            chosen["contrasts"] = {"from": source}, "every pair of these languages would be too many jobs"
        words, warnings = own.get("words", "text"), []
        if given.models or not study.is_atlas:
            choice = _choose_words(validate_typed(settings("text")))
            warnings = choice.warnings
            if not study.is_atlas and ("words" not in own or (choice.words == "text" != words)):
                words, chosen["words"] = choice.words, (choice.words, choice.reason)
        study = validate_typed(final := settings(words))
        reasons = {key: reason for key, (_, reason) in chosen.items()}
        layout.CONFIG.write_text(drafting.config_text(final, reasons), encoding="utf-8")
        warnings += origin_warnings(study)
    console.print(f"models: {', '.join(study.models)}")
    console.print(f"languages: {', '.join(f'{english_name(code)} ({code})' for code in codes)}")
    for key, (value, reason) in chosen.items():
        console.print(f"{drafting.config_line(key, value)}, since {reason}.")
    for warning in warnings:
        warn(warning)
    return study
