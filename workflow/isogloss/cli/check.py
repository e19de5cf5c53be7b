"""`isogloss check`: the pairs that a run would use, from tokenizers alone."""

import sys
from collections.abc import Iterator

from isogloss.cli.count_review import count_in_pieces, count_in_text, show_counted, show_text_counts
from isogloss.cli.data_review import relation_sides, review_data
from isogloss.cli.model_review import review_model
from isogloss.cli.terminal import console, counted, errors, show_table
from isogloss.concepts import ENGLISH, is_contrast
from isogloss.data.counts import TEXT
from isogloss.data.lexicon import Lexicon, load_lexicon
from isogloss.data.public.sources import NTREX
from isogloss.data.relations import Sides, lower_and_upper
from isogloss.data.selection import COGNATE, KEPT, meanings_by_outcome, select_pairs
from isogloss.data.sentences import load_sentences
from isogloss.data.words import FLAGGED, Word, contrast_sides, homograph_share
from isogloss.errors import UserError
from isogloss.provenance.extracts import is_extract
from isogloss.provenance.jobs import Jobs
from isogloss.study.config import Study
from isogloss.study.loading import load_study
from isogloss.study.origins import origin, own_files
from isogloss.study.wildcards import needed_languages

_LOSSES = {
    "not_single_token": "not one\ntoken",
    "unknown_token": "unknown\ntoken",
    "homograph": "homo-\ngraph",
    "same_token": "same\ntoken",
    COGNATE: "spelt\nalike",
    "token_taken": "token\ntaken",
}


def _losses(study: Study) -> dict[str, str]:
    return {loss: label for loss, label in _LOSSES.items() if loss != COGNATE or study.drop_cognates}


def _relation_sides(jobs: Jobs, name: str, english: Lexicon) -> Sides:
    return (
        lower_and_upper(english.words, ENGLISH) if jobs.study.is_derived(name) else relation_sides(jobs, name)
    )


def _share(value: float | None) -> str:
    return "-" if value is None else f"{value:.0%}"


def _concept_rows(study: Study, sides: dict[str, Sides]) -> Iterator[list[str]]:
    for concept, (first, second) in sides.items():
        same_word = study.is_derived(concept)
        selection = select_pairs(
            first,
            second,
            study.homographs,
            study.seed,
            same_word,
            bool(study.drop_cognates) and is_contrast(concept),
        )
        counts = meanings_by_outcome([(each.source.meaning, outcome) for each, outcome in selection.outcomes])
        flagged = sum(pair.homograph == FLAGGED for pair in selection.pairs)
        yield [
            concept,
            str(counts.total()),
            *(str(counts[loss]) for loss in _losses(study)),
            str(counts[KEPT]),
            _share(flagged / counts[KEPT] if counts[KEPT] else None),
            "" if counts[KEPT] >= study.min_pairs else "too few",
        ]


def _show_languages(words: dict[str, list[Word]]) -> None:
    show_table(
        ["language", "words", "single tokens", "homographs"],
        (
            [
                code,
                str(len({w.text for w in each})),
                str(len({w.text for w in each if not w.loss})),
                _share(homograph_share(each)),
            ]
            for code, each in words.items()
        ),
    )


def _show_pairs(study: Study, model: str, sides: dict[str, Sides], noun: str) -> list[str]:
    """Returns the concepts that have too few."""
    rows = list(_concept_rows(study, sides))
    lacking = [row[0] for row in rows if row[-1]]
    console.print(
        f"{model}: {len(rows) - len(lacking)} of {counted(len(rows), noun)} have enough pairs", style="bold"
    )
    show_table(["concept", "meanings", *_losses(study).values(), "pairs", "with a\nhomograph", ""], rows)
    return lacking


def _check_model(jobs: Jobs, model: str, lexicons: dict[str, Lexicon], relations: dict[str, Sides]) -> None:
    vocabulary, study = review_model(jobs, model), jobs.study
    if study.is_atlas:
        show_text_counts(jobs, model, vocabulary)
        return
    tokenise = vocabulary.tokenise
    relations = {name: (tokenise(first), tokenise(second)) for name, (first, second) in relations.items()}
    if mode := study.counted(model):
        found = (
            count_in_text(jobs, vocabulary)
            if mode == TEXT
            else count_in_pieces(study, vocabulary, lexicons, study.contrasts)
        )
        show_counted(study, f"{model}: `words: {mode}` gives", found)
        if relations:
            _show_pairs(study, model, relations, "relation")
        return
    words = {code: tokenise(lexicons[code].words) for code in study.codes}
    brought = {code: tokenise(lexicons[code].english) for code in study.codes}
    sides = {contrast: contrast_sides(contrast, words, brought) for contrast in study.contrasts}
    lacking = list(filter(is_contrast, _show_pairs(study, model, sides | relations, "concept")))
    _show_languages(words)
    heading = f"{model}: where single tokens are too few, `words: pieces` would give"
    show_counted(study, heading, count_in_pieces(study, vocabulary, lexicons, lacking))


def _read_data(jobs: Jobs) -> tuple[dict[str, Lexicon], dict[str, Sides]]:
    lexicons = {}
    for code in needed_languages(jobs.study):
        job = jobs.one("lexicon", language=code)
        lexicons[code] = load_lexicon(code, job.settings, job.file_paths, job.options["mirror"])
        if origin(jobs.study, "contexts", code).source == NTREX:  # so that a failed download shows here
            job = jobs.one("contexts", language=code)
            load_sentences(job.settings, job.file_paths, job.options["mirror"])
    relations = {name: _relation_sides(jobs, name, lexicons[ENGLISH]) for name in jobs.study.named_relations}
    return lexicons, relations


def check_study() -> None:
    jobs = Jobs.read(load_study())
    if any(map(is_extract, own_files(jobs.study).values())):
        raise UserError("This is an export, which lacks the files to check. Use `isogloss audit` on it.")
    review_data(jobs, show_rows=True)
    lexicons, relations = ({}, {}) if jobs.study.is_atlas else _read_data(jobs)
    failed = False
    for model in jobs.study.models:
        try:
            _check_model(jobs, model, lexicons, relations)
        except UserError as error:
            errors.print(f"error: {model}: {error}")
            failed = True
    if failed:
        sys.exit(1)
    console.print("The config and data are sound.")
