"""Chooses the setting `words` for a new study, from its models' tokenizers and its lexicons."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import NamedTuple

from isogloss.concepts import ends
from isogloss.data.lexicon import load_lexicon
from isogloss.data.public.sources import NONE
from isogloss.data.selection import KEPT
from isogloss.engine.dag import Jobs
from isogloss.engine.staleness import Plan
from isogloss.errors import UserError
from isogloss.languages import english_name, own_name
from isogloss.model.vocabulary import Vocabulary
from isogloss.review.pairs import PairCounter, WordLists
from isogloss.study.fields import Words
from isogloss.study.origins import origin
from isogloss.study.wildcards import needed_languages

# The held-out fold has 30% of the pairs, and the tests need a few dozen there to have any power.
ENOUGH_PAIRS = 100
# Thresholds on the share of a language's words that a tokenizer can spell. Below the first there is a
# warning. Below the second, the language is ignored in choosing `words`.
_FEW_KNOWN, _NONE_KNOWN = 0.5, 0.1
_WORDS_TRIED = 200


class Choice(NamedTuple):
    words: Words
    reason: str
    warnings: list[str]


def _read_lexicons(jobs: Jobs) -> tuple[WordLists, UserError | None]:
    """Load lexicons until one fails. Return those that loaded, and the error if there was one."""
    lists = WordLists({}, {})
    for code in needed_languages(jobs.study):
        job = jobs.one("lexicon", language=code)
        try:
            lists.lexicons[code] = load_lexicon(code, job.settings, job.file_paths, job.options["mirror"])
        except UserError as error:
            return lists, error
    return lists, None


def _known_share(vocabulary: Vocabulary, words: list[str]) -> float:
    tried = words[:: 1 + len(words) // _WORDS_TRIED]
    reserved = set(vocabulary.ids.reserved)
    unknown = sum(not ids or not reserved.isdisjoint(ids) for ids in map(vocabulary.word_ids, tried))
    return 1 - unknown / len(tried)


def _spelt_contrasts(
    jobs: Jobs, vocabularies: Mapping[str, Vocabulary], lists: WordLists, warnings: list[str]
) -> Iterator[tuple[str, list[str]]]:
    """Yield each model with the language pairs that its tokenizer can spell, and add to `warnings`."""
    studied = (code for code in jobs.study.codes if code in lists.lexicons)
    words = {code: [word.text for word in lists.lexicons[code].words] for code in studied}
    for model, vocabulary in vocabularies.items():
        known = {code: _known_share(vocabulary, own) for code, own in words.items() if own}
        warnings += [  # without a lexicon, test the language's own name
            f"The tokenizer of {model} cannot spell {own_name(code)}, and may lack {english_name(code)}."
            for code in jobs.study.codes
            if code not in known and not _known_share(vocabulary, [own_name(code)])
        ]
        warnings += [
            f"The tokenizer of {model} can spell only {share:.0%} of the words of {english_name(code)}."
            for code, share in known.items()
            if _NONE_KNOWN <= share < _FEW_KNOWN
        ]
        lost = [code for code, share in known.items() if share < _NONE_KNOWN]
        names = ", ".join(f"{english_name(code)} ({code})" for code in lost)
        fault = f"The tokenizer of {model} turns {names} into unknown tokens"
        if len(jobs.study.codes) - len(lost) < 2:
            raise UserError(
                f"{fault}, which leaves nothing to compare. Give other languages, or another model."
            )
        if lost:
            warnings.append(f"{fault}. Its results there will be empty or based on a few stray words.")
        yield model, [each for each in jobs.study.contrasts if not {*ends(each)} & {*lost}]


def choose_words(jobs: Jobs, vocabularies: Mapping[str, Vocabulary]) -> Choice:
    """Return the first of `single`, `pieces` and `text` that works for every language pair and model.

    All models get the same choice, because numbers from different choices are not comparable.
    """
    study, warnings = jobs.study, list[str]()
    lists, failure = _read_lexicons(jobs)
    if failure:
        warnings.append(f"The run needs data that could not be loaded just now. {failure}")
    spelt = dict(_spelt_contrasts(jobs, vocabularies, lists, warnings))
    if lacking := [code for code in study.codes if origin(study, "lexicon", code).source == NONE]:
        names = ", ".join(map(english_name, lacking))
        return Choice("text", f"no public lexicon has {names}, so running text is counted", warnings)
    if failure:
        return Choice("pieces", "no pairs could be counted, and this suits any tokenizer", warnings)
    plan = Plan(jobs.maker)
    counters = {m: PairCounter(jobs, plan, m, partial(vocabularies.__getitem__, m), lists) for m in spelt}
    single = (
        (counters[model].in_single_tokens(contrast).outcomes[KEPT], contrast, model)
        for model, contrasts in spelt.items()
        for contrast in contrasts
    )
    count, contrast, model = min(single, default=(0, study.contrasts[0], min(spelt)))
    fewest = f"{count:,} for {contrast} in {model}"
    if count >= ENOUGH_PAIRS:
        reason = f"every language pair has enough translations that are one token each (at least {fewest})"
        return Choice("single", reason, warnings)
    for name, contrasts in spelt.items():
        for each, found in counters[name].in_pieces(contrasts).items():
            if (found.meanings or 0) < ENOUGH_PAIRS:
                reason = f"the lexicons of {each} share only {found.meanings} usable meanings in {name}"
                return Choice("text", f"{reason}, so running text is counted", warnings)
            if found.pairs < study.min_pairs:
                warnings.append(
                    f"{name} spells both languages of {each} with the same few tokens, too few to measure."
                )
    reason = f"too few pairs of words are one token each ({fewest}, where {ENOUGH_PAIRS} would do)"
    return Choice("pieces", f"{reason}, so all of a word's tokens are counted", warnings)
