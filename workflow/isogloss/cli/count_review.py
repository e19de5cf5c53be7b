"""The part of `isogloss check` for contrasts that are measured on `pieces` or `text`."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from isogloss.cli.terminal import console, counted, show_table
from isogloss.concepts import ends
from isogloss.data.counts import Counts, count_kept, pair_words, token_pair_places, weigh
from isogloss.data.lexicon import Lexicon
from isogloss.data.public.sources import WIKIPEDIA
from isogloss.data.selection import KEPT
from isogloss.data.sentence_tokens import SentenceTokens, equalised
from isogloss.data.steps.text import training_sentences
from isogloss.data.words import contrast_sides
from isogloss.model.counting import best_words, sentence_tokens
from isogloss.model.vocabulary import Vocabulary
from isogloss.provenance.jobs import Jobs
from isogloss.study.config import Study
from isogloss.study.origins import origin
from isogloss.study.sources import are_parallel


class Counted(NamedTuple):
    contrast: str
    meanings: int | None
    tokens: int
    pairs: int


def _counted(study: Study, contrast: str, meanings: int | None, source: Counts, target: Counts) -> Counted:
    weighting = weigh(source, target, study.seed)
    return Counted(contrast, meanings, len(weighting.ids), token_pair_places(weighting).shape[1])


def count_in_pieces(
    study: Study, vocabulary: Vocabulary, lexicons: Mapping[str, Lexicon], contrasts: list[str]
) -> list[Counted]:
    codes = {code for contrast in contrasts for code in ends(contrast)}
    words = {code: best_words(vocabulary, lexicons[code].words, study.homographs) for code in codes}
    brought = {code: best_words(vocabulary, lexicons[code].english, study.homographs) for code in codes}
    found = []
    for contrast in contrasts:
        pairs = pair_words(*contrast_sides(contrast, words, brought), bool(study.drop_cognates))
        found.append(_counted(study, contrast, sum(p.outcome == KEPT for p in pairs), *count_kept(pairs)))
    return found


def _text_tokens(jobs: Jobs, vocabulary: Vocabulary, codes: list[str]) -> dict[str, SentenceTokens]:
    study, texts = jobs.study, {}
    for code in codes:
        if origin(study, "contexts", code).source == WIKIPEDIA:
            console.print(
                f"note: {code}: Wikipedia is downloaded by `run`, so its tokens are not counted here."
            )
        else:
            job = jobs.one("text", language=code)
            texts[code] = sentence_tokens(
                vocabulary, training_sentences(job.settings, job.file_paths, job.options["mirror"])
            )
    return texts


def show_text_counts(jobs: Jobs, model: str, vocabulary: Vocabulary) -> None:
    """What an atlas would place each language by."""
    counts = {code: text.counts() for code, text in _text_tokens(jobs, vocabulary, jobs.study.codes).items()}
    console.print(f"{model}: tokens in the text of {counted(len(counts), 'language')}", style="bold")
    show_table(
        ["language", "tokens", "different tokens"],
        ([code, f"{sum(each.values()):,}", f"{len(each):,}"] for code, each in counts.items()),
    )


def count_in_text(jobs: Jobs, vocabulary: Vocabulary) -> list[Counted]:
    study, texts, found = jobs.study, _text_tokens(jobs, vocabulary, jobs.study.paired_codes), []
    for contrast in (contrast for contrast in study.contrasts if texts.keys() >= set(ends(contrast))):
        sides = [texts[code] for code in ends(contrast)]
        sides = sides if are_parallel(study, ends(contrast)) else equalised(sides, study.seed)
        found.append(_counted(study, contrast, None, *(side.counts() for side in sides)))
    return found


def show_counted(study: Study, heading: str, found: Iterable[Counted]) -> None:
    rows = [
        [
            *("-" if cell is None else str(cell) for cell in each),
            "" if each.pairs >= study.min_pairs else "too few",
        ]
        for each in found
    ]
    if rows:
        usable = sum(not row[-1] for row in rows)
        console.print(
            f"{heading} enough pairs for {usable} of {counted(len(rows), 'contrast')}", style="bold"
        )
        show_table(["contrast", "meanings", "tokens", "token pairs", ""], rows)
