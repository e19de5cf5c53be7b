"""`isogloss check`: validates a study, and counts the word pairs that a run would use, without weights."""

import sys

from isogloss.cli.findings import show_findings
from isogloss.cli.terminal import console, errors, show_table, warn
from isogloss.data.counts import TEXT
from isogloss.data.selection import COGNATE, KEPT
from isogloss.data.words import Word, homograph_share
from isogloss.engine.dag import Jobs
from isogloss.engine.staleness import Plan
from isogloss.errors import UserError
from isogloss.names import counted
from isogloss.review.data import review_data
from isogloss.review.model import review_model
from isogloss.review.monitors import review_fit
from isogloss.review.pairs import PairCounter, TokenPairs, WordLists, read_word_lists
from isogloss.store.extracts import is_extract
from isogloss.study.config import Study
from isogloss.study.loading import load_study
from isogloss.study.origins import own_files
from isogloss.study.series import is_deleted, step_name
from isogloss.study.site import slurm_settings

_MOST_STEPS = 8
_LOSSES = {
    "not_single_token": "not one\ntoken",
    "unknown_token": "unknown\ntoken",
    "homograph": "homo-\ngraph",
    "same_token": "same\ntoken",
    COGNATE: "spelt\nalike",
    "token_taken": "token\ntaken",
}


def _share(value: float | None) -> str:
    return "-" if value is None else f"{value:.0%}"


def _verdict(study: Study, pairs: int) -> str:
    return "" if pairs >= study.min_pairs else "too few"


def _show_languages(words: dict[str, list[Word]]) -> None:
    rows = []
    for code, own in words.items():
        spellings, single = {word.text for word in own}, {word.text for word in own if not word.loss}
        rows.append([code, str(len(spellings)), str(len(single)), _share(homograph_share(own))])
    show_table(["language", "words", "single tokens", "homographs"], rows)


def _show_single_pairs(
    study: Study, model: str, counter: PairCounter, concepts: list[str], noun: str
) -> list[str]:
    """Print each concept's word pairs, kept and dropped. Return the concepts that have too few."""
    losses = {loss: label for loss, label in _LOSSES.items() if loss != COGNATE or study.drop_cognates}
    rows = []
    for concept in concepts:
        outcomes, flagged = counter.in_single_tokens(concept)
        counts, kept = (outcomes.total(), *(outcomes[each] for each in (*losses, KEPT))), outcomes[KEPT]
        rows.append(
            [concept, *map(str, counts), _share(flagged / kept if kept else None), _verdict(study, kept)]
        )
    lacking = [row[0] for row in rows if row[-1]]
    console.print(
        f"{model}: {len(rows) - len(lacking)} of {counted(len(rows), noun)} have enough pairs", style="bold"
    )
    show_table(["concept", "meanings", *losses.values(), "pairs", "with a\nhomograph", ""], rows)
    return lacking


def _show_token_pairs(study: Study, heading: str, found: dict[str, TokenPairs]) -> None:
    rows = [
        [contrast, *("-" if cell is None else str(cell) for cell in each), _verdict(study, each.pairs)]
        for contrast, each in found.items()
    ]
    if rows:
        usable = sum(not row[-1] for row in rows)
        console.print(
            f"{heading} enough pairs for {usable} of {counted(len(rows), 'language pair')}", style="bold"
        )
        show_table(["language pair", "meanings", "tokens", "token pairs", ""], rows)


def _note_uncounted(counter: PairCounter, codes: list[str]) -> None:
    for code in (code for code in codes if counter.text(code) is None):
        console.print(f"note: {code}: Wikipedia is downloaded by `run`, so its tokens are not counted here.")


def _show_texts(study: Study, model: str, counter: PairCounter) -> None:
    _note_uncounted(counter, study.codes)
    counts = {code: text.counts() for code in study.codes if (text := counter.text(code))}
    console.print(f"{model}: tokens in the text of {counted(len(counts), 'language')}", style="bold")
    show_table(
        ["language", "tokens", "different tokens"],
        ([code, f"{sum(each.values()):,}", f"{len(each):,}"] for code, each in counts.items()),
    )


def _check_model(jobs: Jobs, plan: Plan, model: str, lists: WordLists) -> None:
    study, (vocabulary, notes) = jobs.study, review_model(jobs, plan, model)
    for note in notes:
        warn(f"{model}: {note}")
    review_fit(jobs, model)
    if not (study.reads_contexts and (model in study.models or jobs.of("direction", model=model))):
        return
    counter = PairCounter(jobs, plan, model, vocabulary, lists)
    if study.is_atlas:
        _show_texts(study, model, counter)
    elif mode := study.counted(model):
        _note_uncounted(counter, study.paired_codes if mode == TEXT else [])
        count = counter.in_text if mode == TEXT else counter.in_pieces
        _show_token_pairs(study, f"{model}: `words: {mode}` gives", count(study.contrasts))
        if lists.relations:
            _show_single_pairs(study, model, counter, list(lists.relations), "relation")
    else:
        lacking = _show_single_pairs(study, model, counter, study.concepts, "concept")
        _show_languages(counter.words)
        heading = f"{model}: where single tokens are too few, `words: pieces` would give"
        _show_token_pairs(study, heading, counter.in_pieces([c for c in study.contrasts if c in lacking]))


def check_study() -> None:
    jobs = Jobs.read(load_study())
    if any(map(is_extract, own_files(jobs.study).values())):
        raise UserError("This is an export, which lacks the files to check. Use `isogloss audit` on it.")
    show_findings(review_data(jobs, in_full=True))
    slurm_settings(jobs.study)  # refuses a faulty site file
    plan = Plan(jobs.maker)
    lists, failed = read_word_lists(jobs, plan), False
    latest = []  # only the last checkpoint of each series is checked
    for name, steps in jobs.study.steps.items():
        numbers = list(map(str, steps.models))
        shown = numbers if len(numbers) <= _MOST_STEPS else [*numbers[: _MOST_STEPS - 2], "…", numbers[-1]]
        console.print(f"{name} has {counted(len(numbers), 'step')}: {', '.join(shown)}.")
        latest += [step_name(name, step) for step, each in steps.models.items() if not is_deleted(each)][-1:]
    for model in (*jobs.study.models, *latest):
        try:
            _check_model(jobs, plan, model, lists)
        except UserError as error:
            errors.print(f"error: {model}: {error}")
            failed = True
    if failed:
        sys.exit(1)
    console.print("The config and data are valid.")
