"""The config: the one source of its defaults, its validation and its reference."""

import math
import re
from functools import cached_property
from itertools import combinations
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator

from isogloss.concepts import (
    BUNDLED_REFERENCES,
    BUNDLED_RELATIONS,
    ENGLISH,
    LOWER_UPPER,
    contrast_name,
    ends,
    is_contrast,
)
from isogloss.names import slug
from isogloss.study.analysis_names import ANALYSES, BY_LANGUAGE, PAIRWISE
from isogloss.study.fields import (
    EVERY_PAIR,
    EVERY_PUSH,
    ConfigSection,
    Contrast,
    Count,
    Words,
    analysis_name,
    choice_of_contrasts,
    contrast_of,
    language_code,
    model_name,
    one_for_a_list,
    short_for,
    variant_changes,
    variant_name,
    with_families,
)
from isogloss.study.monitors import Monitor
from isogloss.study.sections import (
    Figures,
    Generation,
    Language,
    Model,
    Relation,
    Series,
    Similarity,
    Slurm,
    Steering,
)
from isogloss.study.series import Steps, find_steps, step_name

_PAPER_PROBES = ("de_es", "de_fr", "en_fr", "es_fr")
DEFAULT_PUSHES = ("en_es", "en_fr")
_OF_EACH_STEP = ("linearity", "atlas")  # by default, the first of these that the study has
_MERGED = ("generation", "steering", "figures")  # a variant changes these key by key
_CHANGING_DIRECTIONS = {
    "cognates",
    "covariance_rows",
    "homographs",
    "lexicon",
    "min_pairs",
    "words",
    "text_sentences",
}
_LOADING_WEIGHTS = {"contexts", "contexts_per_language", "generation", "models", "seed"}


class Study(ConfigSection):
    model_config = ConfigDict(serialize_by_alias=True)

    models: dict[Annotated[str, AfterValidator(model_name)], Annotated[Model, short_for("source")]] = Field(
        {}, description="A name for each model, and where it is. A study needs these, or a `series`."
    )
    series: dict[Annotated[str, AfterValidator(model_name)], Annotated[Series, short_for("source")]] = Field(
        {}, description="A name for each [training run](series.md), and where its checkpoints are."
    )
    languages: Annotated[
        dict[Annotated[str, AfterValidator(language_code)], Annotated[Language, short_for("family")]],
        BeforeValidator(with_families),
    ] = Field(min_length=2, description="Two or more, by BCP 47 code.")
    relations: list[Annotated[Relation, short_for("file")]] = Field(
        [Relation(file=name) for name in BUNDLED_RELATIONS], description="Bundled relations, or pair files."
    )
    analyses: Annotated[
        list[Annotated[str, AfterValidator(analysis_name)]], BeforeValidator(one_for_a_list)
    ] = Field(
        list(PAIRWISE),
        min_length=1,
        description="What the targets `all`, `tables` and `figures` cover.",
    )
    asked_contrasts: Annotated[
        str | dict[str, str] | list[str] | None, BeforeValidator(choice_of_contrasts)
    ] = Field(
        None,
        alias="contrasts",
        description="The [pairs of languages](#fewer-pairs) to study: `{from: en}`, a list, or `all`.",
    )
    job_limit: Count = Field(15_000, ge=1, description="A study of [more jobs](#fewer-pairs) is refused.")
    lexicon: Literal["bundled", "wiktionary"] = Field("bundled", description="`bundled` or `wiktionary`.")
    contexts: Literal["bundled", "ntrex", "wikipedia"] = Field(
        "bundled", description="`bundled`, `ntrex` or `wikipedia`."
    )
    mirror: str | None = Field(None, description="A folder to read public data from, instead of downloading.")
    contexts_per_language: Count = Field(
        100, ge=4, le=100_000, description="Fewer are used where the source has fewer."
    )
    words: Words = Field(
        "single", description="What [stands for a language](words.md): `single`, `pieces` or `text`."
    )
    text_sentences: Count = Field(
        100_000, ge=1, le=100_000, description="The most sentences whose tokens `text` and the atlas count."
    )
    min_pairs: Count = Field(10, ge=2, description="With fewer, a concept has the status `too_few_pairs`.")
    homographs: Literal["keep", "drop"] = Field(
        "keep", description="`keep` or `drop` words whose token may be an English word."
    )
    cognates: Literal["keep", "drop"] = Field(
        "keep",
        description="`keep` or `drop` translations that are [spelt alike](variants.md#without-cognates).",
    )
    covariance_rows: Literal["ordinary", "all"] = Field(
        "ordinary", description="`ordinary` tokens, or `all` rows with special tokens and padding."
    )
    seed: Count = Field(0, description="Decides folds, contexts, cuts and random tokens.")
    resamples: Count = Field(999, ge=99, le=99_999, description="Draws for permutation tests and intervals.")
    shuffles: Count = Field(
        99, ge=49, le=9999, description="Draws for the costly ones: shuffled rows, overlap intervals, trees."
    )
    similarity: list[Annotated[Similarity, short_for("file")]] = Field(
        [], description="Your own tables of similarity between languages, beside `cognates` and `edit`."
    )
    layer_contexts: Count = Field(
        1000, ge=4, description="The most contexts of a language read at every layer."
    )
    alignment_sentences: Count = Field(
        100, ge=4, le=100_000, description="How many parallel sentences of each language `alignment` reads."
    )
    monitors: dict[Annotated[str, AfterValidator(model_name)], Annotated[Monitor, short_for("source")]] = (
        Field({}, description="A name for each [monitor](monitors.md), and its labelled sentences.")
    )
    generation: Generation = Field(Generation(), description="See below.")
    steering: Steering = Field(Steering(), description="See below.")
    figures: Figures = Field(Figures(), description="How they are drawn: see below.")
    probe_figures: list[Contrast] | None = Field(
        None, description="Contrasts to draw probe histograms for; by default those of the paper's four."
    )
    variants: dict[
        Annotated[str, AfterValidator(variant_name)],
        Annotated[dict[str, Any], AfterValidator(variant_changes)],
    ] = Field({}, description="A name for each [variant](variants.md), and the settings that it changes.")
    device: Literal["auto", "cpu", "cuda"] = Field(
        "auto", description="Where heavy steps run: `auto`, `cpu` or `cuda`."
    )
    reuse: Annotated[list[str], BeforeValidator(one_for_a_list)] = Field(
        [],
        description="Other studies, whose [results](store.md#reusing-another-studys-results) are read.",
    )
    slurm: Slurm = Field(Slurm(), description="Your cluster: see below.")

    @model_validator(mode="before")
    @classmethod
    def _monitors_are_run(cls, settings: Any) -> Any:
        """A study that has monitors and does not choose its analyses runs that one too."""
        if isinstance(settings, dict) and settings.get("monitors") and "analyses" not in settings:
            return {**settings, "analyses": [*PAIRWISE, "monitors"]}
        return settings

    @model_validator(mode="after")
    def _monitors_are_of_the_study(self) -> Self:
        if "monitors" in self.analyses and not self.monitors:
            raise ValueError(
                "`analyses` lists `monitors`, but the study has none. Add `monitors: {topic: sib200}`."
            )
        for name, monitor in self.monitors.items():
            for kind, named, known in (
                ("languages", monitor.named_languages, self.languages),
                ("models", monitor.models or (), self.models),
            ):
                if absent := set(named) - set(known):
                    raise ValueError(
                        f"the monitor `{name}` needs `{min(absent)}`, which the study lacks. Add it to "
                        f"`{kind}`, or remove it from the monitor."
                    )
        return self

    @model_validator(mode="after")
    def _names_are_distinct(self) -> Self:
        families = {language.family for language in self.languages.values()}
        for what, names in (
            ("families", [slug(family) for family in families]),
            ("relations", [_file_name(relation) for relation in self.relations]),
            ("models", list(self.models)),
            ("series", list(self.series)),
            ("monitors", list(self.monitors)),
            ("variants", [slug(name) for name in self.variants]),
            ("similarity tables", [*BUNDLED_REFERENCES, *map(_file_name, self.similarity)]),
        ):
            folded = sorted(name.casefold() for name in names)
            if twice := [name for name in folded if folded.count(name) > 1 or not name]:
                raise ValueError(
                    f"two {what} are called `{twice[0]}`, or nearly so. Merge them, or rename one."
                )
            # Snakemake takes such a value of a wildcard for a rule that calls itself without end.
            if endless := [name for name in names if re.search(r"(.+)\1{19}$", name)]:
                raise ValueError(
                    f"the name `{endless[0][:40]}` of one of the {what} ends in the same letters twenty "
                    "times over, which Snakemake refuses. Give a shorter one."
                )
        for relation in self.relations:
            if relation.is_bundled and relation.name:
                raise ValueError(
                    f"the bundled relation {relation.file} cannot be renamed. Remove its `name`."
                )
        return self

    @model_validator(mode="after")
    def _has_something_to_measure(self) -> Self:
        if not (self.models or self.series):
            raise ValueError("`models` is missing or empty. Add a model, or a training run under `series`.")
        if self.variants and not self.models:
            raise ValueError(
                "`variants` apply to `models`, and not to a series. Add a model, or remove them."
            )
        for name, series in self.series.items():
            if absent := set(series.analyses or ()) - set(self.analyses):
                raise ValueError(
                    f"the series {name} asks for `{min(absent)}`, which the study's `analyses` lack. "
                    "Add it there."
                )
            for model in self.models:
                if re.fullmatch(rf"{re.escape(name)}-\d+", model, re.IGNORECASE):
                    raise ValueError(
                        f"the model {model} is named like a step of the series {name}. Rename it."
                    )
        return self

    @model_validator(mode="after")
    def _contrasts_are_the_studys(self) -> Self:
        named = {code for contrast in self.contrasts for code in ends(contrast)}
        if absent := named - set(self.languages):
            raise ValueError(
                f"`contrasts` names `{min(absent)}`, which the study lacks. Add it, or remove it there."
            )
        pushes = {contrast_of(push) for push in self.generation.contrasts or () if push != EVERY_PUSH}
        for key, listed in (("probe_figures", set(self.probe_figures or ())), ("generation", pushes)):
            if self.contrasts and (absent := listed - set(self.contrasts)):
                remedy = ", or add it to `contrasts`" if self.limited_contrasts else ""
                raise ValueError(
                    f"`{key}` lists {min(absent)}, which is no contrast of this study. Remove it{remedy}."
                )
        return self

    @model_validator(mode="after")
    def _settings_have_a_meaning(self) -> Self:
        for relation in self.relations:
            if relation.is_bundled and (relation.language != ENGLISH or relation.columns):
                raise ValueError(
                    f"the bundled relation {relation.file} takes no `language` or `columns`. Remove it."
                )
            if relation.language not in (ENGLISH, *self.languages):
                raise ValueError(
                    f"{relation.file} is in `{relation.language}`, which the study lacks. Add that language."
                )
        for questions in self.generation.questions:
            if questions.language not in self.languages:
                raise ValueError(
                    f"{questions.file} is in `{questions.language}`, which the study lacks. Add that "
                    "language, or give the questions their `language`."
                )
        for key in ("cognates", "homographs"):
            if getattr(self, key) == "drop" and self._counts_text:
                raise ValueError(
                    f"`{key}: drop` removes words from a lexicon, and `words: text` uses none. "
                    f"Use `words: pieces`, or `{key}: keep`."
                )
        return self

    @model_validator(mode="after")
    def _figures_show_what_there_is(self) -> Self:
        asked, families = self.figures, {each.family for each in self.languages.values()}
        for key, known in (("languages", self.languages), ("models", self.models), ("colours", families)):
            if absent := set(getattr(asked, key) or ()) - set(known):
                raise ValueError(
                    f"`figures.{key}` names `{min(absent)}`. Give any of {', '.join(sorted(known))}."
                )
        if asked.languages is not None:
            shown = set(asked.languages)
            if len(shown) < 2 or (self.contrasts and not any(shown >= {*ends(c)} for c in self.contrasts)):
                raise ValueError("`figures.languages` leaves no two languages to compare. Add some.")
        return self

    def settings_of(self, variant: str) -> dict[str, Any]:
        """The study's settings, with the variant's changes."""
        settings, changes = self.model_dump(exclude={"variants", "series"}), self.variants[variant]
        settings["slurm"] = self.slurm.model_dump(exclude_unset=True)  # the site file gives the rest
        # Generation pushes along directions, so it alone would load the weights again when they change.
        if changes.keys() & _CHANGING_DIRECTIONS and not changes.keys() & _LOADING_WEIGHTS:
            settings["analyses"] = [name for name in self.analyses if name != "generation"] or self.analyses
        # What the study chooses to draw may not be in the variant.
        if changes.keys() & {"languages", "models", "contrasts"}:
            settings["figures"] |= {"languages": None, "models": None, "colours": {}}
        merged = {key: settings[key] | changes[key] for key in _MERGED if isinstance(changes.get(key), dict)}
        return settings | changes | merged

    @property
    def drop_cognates(self) -> bool | None:
        """As a setting of a step, where None leaves its key alone."""
        return self.cognates == "drop" or None

    # Everything below is sorted, so that reordering the config changes nothing.

    @cached_property
    def codes(self) -> list[str]:
        return sorted(self.languages)

    @cached_property
    def varied(self) -> dict[str, "Study"]:
        """Each variant, as a study of its own."""
        return {name: Study.model_validate(self.settings_of(name)) for name in sorted(self.variants)}

    @cached_property
    def steps(self) -> dict[str, Steps]:
        """Each series' steps, as the working folder had them when this was first asked."""
        return {name: find_steps(self.series[name]) for name in sorted(self.series)}

    @cached_property
    def step_models(self) -> dict[str, Model]:
        """The steps as models. They get their series' tables, but no figures and no place in comparisons."""
        return {
            step_name(name, step): model
            for name, steps in self.steps.items()
            for step, model in steps.models.items()
        }

    @cached_property
    def all_models(self) -> dict[str, Model]:
        return self.models | self.step_models

    def is_passing(self, model: str) -> bool:
        """Whether the model is one of a series' Hub revisions, whose downloads are too many to keep."""
        series, _, step = model.rpartition("-")
        return model in self.step_models and int(step) in (self.series[series].revisions or ())

    def analyses_of(self, model: str) -> list[str]:
        """The analyses behind a model's headline numbers."""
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
        """Whether `all` has no job for a pair of languages, and reads neither lexicons nor contexts."""
        return set(self.analyses) <= set(BY_LANGUAGE)

    @property
    def reads_contexts(self) -> bool:
        """Monitors bring their own sentences, so a study of nothing else does without contexts."""
        return bool(self.contrasts) or set(self.analyses) != {"monitors"}

    @cached_property
    def contrasts(self) -> list[str]:
        """An atlas has none unless it asks."""
        asked = self.asked_contrasts or ([] if self.is_atlas else EVERY_PAIR)
        if isinstance(asked, dict):
            return [contrast_name(asked["from"], code) for code in self.codes if code != asked["from"]]
        if isinstance(asked, list):
            return sorted(asked, key=ends)
        return [contrast_name(*pair) for pair in combinations(self.codes, 2)]

    @cached_property
    def limited_contrasts(self) -> list[str] | None:
        """As a setting of a step, where None is every pair of the study's languages."""
        return None if len(self.contrasts) == math.comb(len(self.codes), 2) else self.contrasts

    @cached_property
    def paired_codes(self) -> list[str]:
        """The languages that are in a contrast. The others are bystanders."""
        return sorted({code for contrast in self.contrasts for code in ends(contrast)})

    @property
    def lacks_pairs(self) -> bool | None:
        """Whether two of `paired_codes` have no contrast. As a setting, where None leaves a key alone."""
        return len(self.contrasts) < math.comb(len(self.paired_codes), 2) or None

    @cached_property
    def named_relations(self) -> dict[str, Relation]:
        """Only the pairwise analyses read them."""
        relations = sorted(self.relations, key=_file_name) if self.contrasts else []
        return {_file_name(relation): relation for relation in relations}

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
        return {_file_name(table): table for table in sorted(self.similarity, key=_file_name)}

    @cached_property
    def generated(self) -> dict[str, list[str]]:
        """The contrasts that text is generated for, each with the languages of its prompts."""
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
        """`pieces` or `text` as a setting of a step, where None is `single`. A relation is always that."""
        words = self.words_of(model)
        return None if words == "single" or (concept and not is_contrast(concept)) else words

    def languages_of(self, concept: str) -> tuple[str, ...]:
        """A relation is estimated and steered in the language of its words."""
        return ends(concept) if is_contrast(concept) else (self.named_relations[concept].language,)

    def written_in(self, concept: str) -> str | None:
        """A relation's language as a setting of a step, where None is English."""
        language = ENGLISH if is_contrast(concept) else self.named_relations[concept].language
        return None if language == ENGLISH else language

    @property
    def _counts_text(self) -> bool:
        of_models = [model.words or self.words for model in self.models.values()]
        return "text" in of_models + [self.words] * len(self.series)

    @property
    def text_codes(self) -> list[str]:
        """The languages whose running text is counted."""
        return self.codes if self._counts_text or self.series or "atlas" in self.analyses else []

    @property
    def needs_lexicons(self) -> bool:
        """Where some model is measured on running text, a language may do without."""
        return bool(self.contrasts) and not self._counts_text

    def is_derived(self, concept: str) -> bool:
        """Whether its pairs come from each language's own lexicon, as those of lower-upper do."""
        return concept in self.named_relations and self.named_relations[concept].file == LOWER_UPPER

    def language(self, code: str) -> Language:
        """English is at hand even where it is not studied, because relations are estimated in it."""
        return (
            Language(family="none")
            if code == ENGLISH and code not in self.languages
            else self.languages[code]
        )


def _file_name(entry: Relation | Similarity) -> str:
    return slug(entry.name or Path(entry.file).stem)
