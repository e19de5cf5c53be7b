"""The config's top-level keys, with their defaults and the descriptions that docs/config.md shows."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator

from isogloss.concepts import BUNDLED_RELATIONS
from isogloss.study.analysis_names import PAIRWISE
from isogloss.study.fields import (
    ConfigSection,
    Contrast,
    Count,
    Words,
    analysis_name,
    choice_of_contrasts,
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
    Steering,
)
from isogloss.study.slurm import Slurm


class Settings(ConfigSection):
    """A study needs `languages`, and either `models` or `series`. Every other key is optional."""

    model_config = ConfigDict(serialize_by_alias=True)

    models: dict[Annotated[str, AfterValidator(model_name)], Annotated[Model, short_for("source")]] = Field(
        {}, description="A name for each model, mapped to its source."
    )
    series: dict[Annotated[str, AfterValidator(model_name)], Annotated[Series, short_for("source")]] = Field(
        {}, description="A name for each [training run](series.md), mapped to the source of its checkpoints."
    )
    languages: Annotated[
        dict[Annotated[str, AfterValidator(language_code)], Annotated[Language, short_for("family")]],
        BeforeValidator(with_families),
    ] = Field(min_length=2, description="Two or more languages, by BCP 47 code.")
    relations: list[Annotated[Relation, short_for("file")]] = Field(
        [Relation(file=name) for name in BUNDLED_RELATIONS],
        description="The distinctions other than language to measure, as bundled names or files of word "
        "pairs.",
    )
    analyses: Annotated[
        list[Annotated[str, AfterValidator(analysis_name)]], BeforeValidator(one_for_a_list)
    ] = Field(
        list(PAIRWISE),
        min_length=1,
        description="The analyses that the targets `all`, `tables` and `figures` cover. `atlas` and "
        "`alignment` run only if you list them. `monitors` joins the default if the study has "
        "monitors.",
    )
    asked_contrasts: Annotated[
        str | dict[str, str] | list[str] | None, BeforeValidator(choice_of_contrasts)
    ] = Field(
        None,
        alias="contrasts",
        description="The [language pairs](running.md#study-fewer-language-pairs) to study: `all`, `{from: "
        "en}`, or a list such as `[de_en, es_pt]`. The default is all of them, or none in an "
        "atlas.",
    )
    job_limit: Count = Field(
        15_000, ge=1, description="A study that would need more jobs than this is refused."
    )
    lexicon: Literal["bundled", "wiktionary"] = Field(
        "bundled",
        description="The [source](data.md#public-sources) of word lists: `bundled` or `wiktionary`.",
    )
    contexts: Literal["bundled", "ntrex", "wikipedia"] = Field(
        "bundled",
        description="The [source](data.md#public-sources) of sentences: `bundled`, `ntrex` or `wikipedia`.",
    )
    mirror: str | None = Field(
        None, description="A [folder](data.md#mirror) to read public data from, instead of downloading it."
    )
    contexts_per_language: Count = Field(
        100,
        ge=4,
        le=100_000,
        description="How many contexts the model reads in each language, if the source has that many.",
    )
    words: Words = Field(
        "single", description="[Which tokens represent a language](words.md): `single`, `pieces` or `text`."
    )
    text_sentences: Count = Field(
        100_000,
        ge=1,
        le=100_000,
        description="The most sentences whose tokens are counted for `words: text` and the atlas.",
    )
    min_pairs: Count = Field(
        10, ge=2, description="A concept with fewer word pairs than this has the status `too_few_pairs`."
    )
    homographs: Literal["keep", "drop"] = Field(
        "keep", description="Whether to `keep` or `drop` words that are spelt like an English word."
    )
    cognates: Literal["keep", "drop"] = Field(
        "keep",
        description="Whether to `keep` or `drop` translations that are "
        "[spelt alike](variants.md#without-cognates).",
    )
    covariance_rows: Literal["ordinary", "all"] = Field(
        "ordinary",
        description="The unembedding rows that the covariance uses: those of `ordinary` tokens, or `all`, "
        "which adds special tokens and padding.",
    )
    seed: Count = Field(0, description="The seed that chooses folds, contexts, cuts and random tokens.")
    resamples: Count = Field(
        999, ge=99, le=99_999, description="The number of draws for permutation tests and intervals."
    )
    shuffles: Count = Field(
        99,
        ge=49,
        le=9999,
        description="The number of draws for the costly statistics: shuffled rows, intervals of overlap, and"
        " trees.",
    )
    similarity: list[Annotated[Similarity, short_for("file")]] = Field(
        [], description="Your own tables of similarity between languages, used beside `cognates` and `edit`."
    )
    layer_contexts: Count = Field(
        1000, ge=4, description="The most contexts of a language whose hidden states are read at every layer."
    )
    alignment_sentences: Count = Field(
        100, ge=4, le=100_000, description="How many parallel sentences of each language `alignment` reads."
    )
    monitors: dict[Annotated[str, AfterValidator(model_name)], Annotated[Monitor, short_for("source")]] = (
        Field({}, description="A name for each [monitor](monitors.md), mapped to its labelled sentences.")
    )
    generation: Generation = Field(
        Generation(), description="How text is generated under steering, and judged."
    )
    steering: Steering = Field(
        Steering(), description="How the effect of steering on the next token is measured."
    )
    figures: Figures = Field(Figures(), description="How figures are drawn.")
    probe_figures: list[Contrast] | None = Field(
        None,
        description="The language pairs to draw probe histograms for. The default is those of the paper's "
        "four that the study has.",
    )
    variants: dict[
        Annotated[str, AfterValidator(variant_name)],
        Annotated[dict[str, Any], AfterValidator(variant_changes)],
    ] = Field(
        {}, description="A name for each [variant](variants.md), mapped to the settings that it changes."
    )
    device: Literal["auto", "cpu", "cuda"] = Field(
        "auto", description="[Where heavy steps run](cluster.md#choose-a-device): `auto`, `cpu` or `cuda`."
    )
    reuse: Annotated[list[str], BeforeValidator(one_for_a_list)] = Field(
        [],
        description="Other studies whose [results are reused](running.md#reuse-another-studys-results).",
    )
    slurm: Slurm = Field(Slurm(), description="How jobs are submitted to your cluster.")

    @model_validator(mode="before")
    @classmethod
    def _monitors_are_run(cls, settings: Any) -> Any:
        """A study that has monitors and does not choose its analyses runs that one too."""
        if isinstance(settings, dict) and settings.get("monitors") and "analyses" not in settings:
            return {**settings, "analyses": [*PAIRWISE, "monitors"]}
        return settings
