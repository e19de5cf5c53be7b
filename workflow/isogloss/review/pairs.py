"""Counts the word pairs that each concept would get from a tokenizer, as the step `direction` chooses them.

If the study has a step's current result, that is read instead of being computed again.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from isogloss.concepts import ENGLISH, ends, is_contrast
from isogloss.data.counts import token_pair_places
from isogloss.data.lexicon import Lexicon, load_lexicon
from isogloss.data.pairs import Pair, read_pairs
from isogloss.data.public.sources import NTREX, WIKIPEDIA
from isogloss.data.relations import Sides, lower_and_upper
from isogloss.data.selection import KEPT, meanings_by_outcome, read_outcomes
from isogloss.data.sentence_tokens import SentenceTokens
from isogloss.data.sentences import load_sentences
from isogloss.data.steps.text import training_sentences
from isogloss.data.words import FLAGGED, Word, contrast_sides, read_words
from isogloss.engine.dag import Jobs
from isogloss.engine.staleness import Plan
from isogloss.geometry.weighting import Weighting
from isogloss.model.counting import best_words, sentence_tokens
from isogloss.model.steps.direction import choose_pairs
from isogloss.model.steps.weighted_direction import weigh_texts, weigh_words
from isogloss.model.vocabulary import Vocabulary
from isogloss.review.data import relation_sides
from isogloss.store.job import Job
from isogloss.study.origins import local_folder, origin
from isogloss.study.wildcards import needed_languages


class WordLists(NamedTuple):
    lexicons: dict[str, Lexicon]
    relations: dict[str, Sides]


class SinglePairs(NamedTuple):
    outcomes: Counter[str]  # how many meanings were kept, and how many lost in each way
    flagged: int  # pairs with a homograph

    @classmethod
    def of(cls, outcomes: Sequence[tuple[str, str]], pairs: Sequence[Pair]) -> "SinglePairs":
        return cls(meanings_by_outcome(outcomes), sum(pair.homograph == FLAGGED for pair in pairs))


class TokenPairs(NamedTuple):
    meanings: int | None  # None for running text
    tokens: int
    pairs: int

    @classmethod
    def of(cls, weighting: Weighting, meanings: int | None = None) -> "TokenPairs":
        return cls(meanings, len(weighting.ids), token_pair_places(weighting).shape[1])


def _current_words(plan: Plan, job: Job, *outputs: str) -> list[list[Word]] | None:
    """Return the words in these outputs of the job, if they are current."""
    return [read_words(Path(job.outputs[name])) for name in outputs] if plan.status(job).current else None


def read_word_lists(jobs: Jobs, plan: Plan) -> WordLists:
    """Return the study's lexicons and relations, after downloading them if need be. An atlas has none."""
    study, found = jobs.study, WordLists({}, {})
    for code in () if study.is_atlas else needed_languages(study):
        job = jobs.one("lexicon", language=code)
        made = _current_words(plan, job, "lexicon", "english", "translations")
        found.lexicons[code] = (
            Lexicon(*made)
            if made
            else load_lexicon(code, job.settings, job.file_paths, job.options["mirror"])
        )
        if origin(study, "contexts", code).source == NTREX:  # so that a failed download shows here
            job = jobs.one("contexts", language=code)
            load_sentences(job.settings, job.file_paths, job.options["mirror"])
    for name in () if study.is_atlas else study.named_relations:
        found.relations[name] = (
            lower_and_upper(found.lexicons[ENGLISH].words, ENGLISH)
            if study.is_derived(name)
            else relation_sides(jobs, name)
        )
    return found


class PairCounter:
    """Counts one model's word pairs from its tokenizer alone, with the settings of its `direction` jobs."""

    def __init__(
        self, jobs: Jobs, plan: Plan, model: str, vocabulary: Callable[[], Vocabulary], lists: WordLists
    ) -> None:
        self._jobs, self._model, self._vocabulary, self._lists = jobs, model, vocabulary, lists
        # Stored results are not used for a local model, since checking them would mean hashing its weights.
        self._plan = None if local_folder(jobs.study.all_models[model]) else plan
        self._directions = {job.wildcards["concept"]: job for job in jobs.of("direction", model=model)}
        self.text = cache(self._text)

    @cached_property
    def words(self) -> dict[str, list[Word]]:
        return {code: self._tokenised(code) for code in self._jobs.study.codes}

    def _tokenised(self, code: str) -> list[Word]:
        jobs = self._jobs.of("tokens", model=self._model, language=code)  # a series' checkpoint may have none
        made = self._plan and jobs and _current_words(self._plan, jobs[0], "words")
        return made[0] if made else self._vocabulary().tokenise(self._lists.lexicons[code].words)

    @cached_property
    def _brought(self) -> Mapping[str, list[Word]]:
        return {
            code: self._vocabulary().tokenise(each.english) for code, each in self._lists.lexicons.items()
        }

    def _text(self, code: str) -> SentenceTokens | None:
        """Return the tokens of the language's text, or None for Wikipedia, which only a run downloads."""
        if origin(self._jobs.study, "contexts", code).source == WIKIPEDIA:
            return None
        job = self._jobs.one("text", language=code)
        sentences = training_sentences(job.settings, job.file_paths, job.options["mirror"])
        return sentence_tokens(self._vocabulary(), sentences)

    def in_single_tokens(self, concept: str) -> SinglePairs:
        if self._plan and self._plan.status(job := self._directions[concept]).current:
            return SinglePairs.of(
                read_outcomes(Path(job.outputs["candidates"])), read_pairs(Path(job.outputs["pairs"]))
            )
        first, second = (
            contrast_sides(concept, self.words, self._brought)
            if is_contrast(concept)
            else map(self._vocabulary().tokenise, self._lists.relations[concept])
        )
        selection = choose_pairs(self._directions[concept].settings, first, second)
        outcomes = [(each.source.meaning, outcome) for each, outcome in selection.outcomes]
        return SinglePairs.of(outcomes, selection.pairs)

    def in_pieces(self, contrasts: Sequence[str]) -> dict[str, TokenPairs]:
        lexicons, homographs = self._lists.lexicons, self._jobs.study.homographs
        codes = {code for contrast in contrasts for code in ends(contrast)}
        words = {code: best_words(self._vocabulary(), lexicons[code].words, homographs) for code in codes}
        brought = {code: best_words(self._vocabulary(), lexicons[code].english, homographs) for code in codes}
        found = {}
        for contrast in contrasts:
            pairs, weighting = weigh_words(self._directions[contrast].settings, words, brought)
            found[contrast] = TokenPairs.of(weighting, sum(pair.outcome == KEPT for pair in pairs))
        return found

    def in_text(self, contrasts: Sequence[str]) -> dict[str, TokenPairs]:
        found = {}
        for contrast in contrasts:
            job, texts = self._directions[contrast], list(filter(None, map(self.text, ends(contrast))))
            if len(texts) == 2:
                equalise = any(role.startswith("sentences/") for role in job.inputs)
                found[contrast] = TokenPairs.of(weigh_texts(job.settings, texts, equalise))
        return found
