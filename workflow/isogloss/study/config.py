"""`Study`: a validated config, and the lists of models, language pairs and concepts that follow from it."""

import math
from functools import cached_property
from itertools import combinations
from typing import Self

from pydantic import model_validator

from isogloss.concepts import ENGLISH, LOWER_UPPER, contrast_name, ends, is_contrast
from isogloss.names import slug
from isogloss.study.analysis_names import ANALYSES, BY_LANGUAGE
from isogloss.study.consistency import check_consistency
from isogloss.study.fields import EVERY_PAIR, EVERY_PUSH, Words
from isogloss.study.sections import Language, Model, Relation, Similarity
from isogloss.study.series import Steps, find_steps, step_name
from isogloss.study.settings import Settings
from isogloss.study.variants import variant_settings

_PAPER_PROBES = ("de_es", "de_fr", "en_fr", "es_fr")
DEFAULT_PUSHES = ("en_es", "en_fr")
_OF_EACH_STEP = ("linearity", "atlas")  # by default, the first of these that the study has


class Study(Settings):
    """A study's settings, with what the rules derive from them.

    Every list is sorted, so that reordering the config changes nothing. Several members give None in place
    of a default, because a step's setting that is None is left out of its job's key.
    """

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        check_consistency(self)
        return self

    @property
    def drop_cognates(self) -> bool | None:
        """True under `cognates: drop`, and otherwise None."""
        return self.cognates == "drop" or None

    @cached_property
    def codes(self) -> list[str]:
        return sorted(self.languages)

    @cached_property
    def varied(self) -> dict[str, "Study"]:
        """Each variant, as a study of its own."""
        return {name: Study.model_validate(variant_settings(self, name)) for name in sorted(self.variants)}

    @cached_property
    def steps(self) -> dict[str, Steps]:
        """The checkpoints of each series. The disk is read once, at the first call."""
        return {name: find_steps(self.series[name]) for name in sorted(self.series)}

    @cached_property
    def step_models(self) -> dict[str, Model]:
        """Each checkpoint of a series as a model. It gets tables, but no figures or comparisons."""
        return {
            step_name(name, step): model
            for name, steps in self.steps.items()
            for step, model in steps.models.items()
        }

    @cached_property
    def all_models(self) -> dict[str, Model]:
        return self.models | self.step_models

    def is_passing(self, model: str) -> bool:
        """Return whether the model is a Hub revision in a series, whose download is deleted after use."""
        series, _, step = model.rpartition("-")
        return model in self.step_models and int(step) in (self.series[series].revisions or ())

    def analyses_of(self, model: str) -> list[str]:
        """Return the analyses that give this model's headline numbers."""
        if model in self.models:
            return self.chosen_analyses
        asked = self.series[model.rpartition("-")[0]].analyses
        usual = [name for name in _OF_EACH_STEP if name in self.analyses][:1]
        return usual if asked is None else [name for name in ANALYSES if name in asked]

    @cached_property
    def chosen_analyses(self) -> list[str]:
        return [name for name in ANALYSES if name in self.analyses]

    @property
    def is_atlas(self) -> bool:
        """True if no chosen analysis works on language pairs, so that `all` reads no lexicon."""
        return set(self.analyses) <= set(BY_LANGUAGE)

    @property
    def reads_contexts(self) -> bool:
        """False for a study of monitors alone, since monitors bring their own sentences."""
        return bool(self.contrasts) or set(self.analyses) != {"monitors"}

    @cached_property
    def contrasts(self) -> list[str]:
        """The language pairs to study. An atlas has none unless its config sets `contrasts`."""
        asked = self.asked_contrasts or ([] if self.is_atlas else EVERY_PAIR)
        if isinstance(asked, dict):
            return [contrast_name(asked["from"], code) for code in self.codes if code != asked["from"]]
        if isinstance(asked, list):
            return sorted(asked, key=ends)
        return [contrast_name(*pair) for pair in combinations(self.codes, 2)]

    @cached_property
    def limited_contrasts(self) -> list[str] | None:
        """The language pairs to study, or None if they are all the possible ones."""
        return None if len(self.contrasts) == math.comb(len(self.codes), 2) else self.contrasts

    @cached_property
    def paired_codes(self) -> list[str]:
        """The languages that are in at least one language pair."""
        return sorted({code for contrast in self.contrasts for code in ends(contrast)})

    @property
    def lacks_pairs(self) -> bool | None:
        """True if some two of `paired_codes` are not studied as a pair, and otherwise None."""
        return len(self.contrasts) < math.comb(len(self.paired_codes), 2) or None

    @cached_property
    def named_relations(self) -> dict[str, Relation]:
        """The relations by their names in paths. A study without language pairs reads none."""
        relations = sorted(self.relations, key=lambda each: each.slug) if self.contrasts else []
        return {relation.slug: relation for relation in relations}

    @cached_property
    def concepts(self) -> list[str]:
        return [*self.contrasts, *self.named_relations]

    @cached_property
    def families(self) -> dict[str, str]:
        """Each family's name, by its name in paths."""
        return dict(sorted((slug(each.family), each.family) for each in self.languages.values()))

    @property
    def probed_contrasts(self) -> list[str]:
        if self.probe_figures is not None:
            return sorted(set(self.probe_figures))
        return [contrast for contrast in _PAPER_PROBES if contrast in self.contrasts] or self.contrasts[:1]

    @cached_property
    def named_similarities(self) -> dict[str, Similarity]:
        return {table.slug: table for table in sorted(self.similarity, key=lambda each: each.slug)}

    @cached_property
    def generated(self) -> dict[str, list[str]]:
        """The language pairs that text is generated for, each with its source languages."""
        listed = DEFAULT_PUSHES if self.generation.contrasts is None else self.generation.contrasts
        sources = {
            contrast: [
                source
                for source, target in (ends(contrast), ends(contrast)[::-1])
                if EVERY_PUSH in listed or f"{source}_{target}" in listed
            ]
            for contrast in self.contrasts
        }
        return {contrast: each for contrast, each in sources.items() if each}

    @cached_property
    def generated_codes(self) -> list[str]:
        return sorted({code for contrast in self.generated for code in ends(contrast)})

    def words_of(self, model: str) -> Words:
        return self.all_models[model].words or self.words

    def counted(self, model: str, concept: str | None = None) -> Words | None:
        """Return the model's `words`, or None for `single`, which relations always use."""
        words = self.words_of(model)
        return None if words == "single" or (concept and not is_contrast(concept)) else words

    def languages_of(self, concept: str) -> tuple[str, ...]:
        """Return the two languages of a pair, or the one language of a relation's words."""
        return ends(concept) if is_contrast(concept) else (self.named_relations[concept].language,)

    def written_in(self, concept: str) -> str | None:
        """Return the language of a relation's words, or None for English and for a language pair."""
        language = ENGLISH if is_contrast(concept) else self.named_relations[concept].language
        return None if language == ENGLISH else language

    @property
    def counts_text(self) -> bool:
        """True if some model is measured with `words: text`."""
        of_models = [model.words or self.words for model in self.models.values()]
        return "text" in of_models + [self.words] * len(self.series)

    @property
    def text_codes(self) -> list[str]:
        """The languages whose running text is counted."""
        return self.codes if self.counts_text or self.series or "atlas" in self.analyses else []

    @property
    def needs_lexicons(self) -> bool:
        """True if every language must have a lexicon, which `words: text` and an atlas do not need."""
        return bool(self.contrasts) and not self.counts_text

    def is_derived(self, concept: str) -> bool:
        """Return whether the concept is lower-upper, whose word pairs are made from each lexicon."""
        return concept in self.named_relations and self.named_relations[concept].file == LOWER_UPPER

    def language(self, code: str) -> Language:
        """Return a language's entry. English always has one, because relations are estimated in it."""
        return (
            Language(family="none")
            if code == ENGLISH and code not in self.languages
            else self.languages[code]
        )
