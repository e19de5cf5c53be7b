"""The parts of the config that have keys of their own."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator

from isogloss.concepts import BUNDLED_RELATIONS, ENGLISH
from isogloss.languages import script_of
from isogloss.study.fields import (
    Column,
    ConfigSection,
    Count,
    Encoding,
    Label,
    Push,
    Strength,
    TwoColumns,
    Words,
    analysis_name,
    colour,
    columns_by_role,
    inches,
    language_code,
    megabytes,
    minutes,
    one_for_a_list,
    revisions_by_step,
    sbatch_options,
    short_for,
)

DEFAULT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# From its model card, with `no` for Norwegian Bokmål too.
_ENCODER_LANGUAGES = (
    "ar bg ca cs da de el en es et fa fi fr gl gu he hi hr hu hy id it ja ka ko ku lt lv mk mn mr ms my nb "
    "nl no pl pt ro ru sk sl sq sr sv th tr uk ur vi zh"
)


def _only_column(value: Any) -> Any:
    if isinstance(value, dict) and len(value) == 1:  # as for a language: `{contexts: text}`
        value = list(value.values())
    return value[0] if isinstance(value, list) and len(value) == 1 else value


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str | dict) else value


def _as_suffixes(value: Any) -> Any:
    listed = one_for_a_list(value)
    return [str(each).lower().strip(". ") for each in listed] if isinstance(listed, list) else listed


def _encoder_or_none(value: Any) -> Any:
    if value is False or (isinstance(value, str) and value.strip().casefold() == "none"):
        return None
    return {"source": value} if isinstance(value, str) else value


class Tokenizer(ConfigSection):
    source: str = Field(description="A Hub id or a folder.")
    revision: str | None = Field(None, description="A branch, tag or commit on the Hub.")


class Model(ConfigSection):
    source: str = Field(
        description="A Hub id or a folder: a model with safetensors weights, or a PEFT adapter."
    )
    revision: str | None = Field(None, description="A branch, tag or commit on the Hub.")
    tokenizer: Annotated[Tokenizer | None, short_for("source")] = Field(
        None, description="A Hub id or a folder, whose tokenizer is used in place of the model's own."
    )
    precision: Literal["float32", "bfloat16", "float16"] = Field(
        "float32", description="Of the forward pass, on any device: `float32`, `bfloat16` or `float16`."
    )
    gpus: Count = Field(1, ge=1, le=64, description="How many cards its weights are spread over.")
    words: Words | None = Field(None, description="In place of the study's `words`.")
    chat: bool | None = Field(
        None, description="Whether it is asked questions. By default it is, if it has a chat template."
    )
    reasoning_tokens: Count | None = Field(
        None, ge=1, le=32_768, description="The most that it may write before an answer; by default 1024."
    )


class Base(ConfigSection):
    source: str = Field(description="A Hub id or a folder.")
    revision: str | None = Field(None, description="A branch, tag or commit on the Hub.")


class Series(ConfigSection):
    source: str = Field(description="A Trainer's folder of `checkpoint-N`, or with `revisions` a Hub id.")
    revisions: Annotated[dict[Count, str] | None, BeforeValidator(revisions_by_step)] = Field(
        None, description="A list such as `[step0, step512]`, or each under its step: `{512: v1}`."
    )
    base: Annotated[Base | None, short_for("source")] = Field(
        None, description="The model that training began from, which is step 0."
    )
    tokenizer: Annotated[Tokenizer | None, short_for("source")] = Field(
        None, description="For every step. By default a checkpoint that has none takes the base's."
    )
    analyses: Annotated[
        list[Annotated[str, AfterValidator(analysis_name)]] | None, BeforeValidator(one_for_a_list)
    ] = Field(None, description="Those of the study's whose tables each step gets, besides its drift.")
    skip: list[Count] = Field([], description="Steps to leave out.")
    precision: Literal["float32", "bfloat16", "float16"] = Field("float32", description="As for a model.")
    gpus: Count = Field(1, ge=1, le=64, description="As for a model.")

    @model_validator(mode="after")
    def _has_one_start(self) -> Self:
        if self.base and 0 in (self.revisions or ()):
            raise ValueError("the `base` is step 0, and so is one of the `revisions`. Remove one of them.")
        return self


class Encodings(ConfigSection):
    lexicon: Encoding | None = None
    contexts: Encoding | None = None


class Columns(ConfigSection):
    lexicon: TwoColumns | None = None
    contexts: Column | None = None


class Language(ConfigSection):
    family: Label = Field(
        description="Any name, or else Glottolog's. Languages with the same one form a simplex."
    )
    name: Label | None = Field(None, description="The name in figures, in place of the English one.")
    lexicon: str | None = Field(None, description="A file, or a source in place of the study's.")
    contexts: str | None = Field(None, description="A file, or a source in place of the study's.")
    encoding: Annotated[Encodings, short_for("lexicon", "contexts")] = Field(
        Encodings(), description="For files not in UTF-8: one name, or `{lexicon: ..., contexts: ...}`."
    )
    columns: Annotated[Columns, BeforeValidator(columns_by_role)] = Field(
        Columns(),
        description="By header or by number from 1: two for the lexicon, English first; one for the "
        "contexts; or `{lexicon: ..., contexts: ...}`.",
    )


class Relation(ConfigSection):
    file: str = Field(description="Two columns of words.")
    language: Annotated[str, AfterValidator(language_code)] = Field(
        ENGLISH, description="Of the file's words. The relation is estimated and steered in it."
    )
    columns: TwoColumns | None = Field(None, description="The two to read, by header or by number from 1.")
    name: Label | None = Field(None, description="The name in results, in place of the file's.")
    encoding: Encoding | None = Field(None, description="For a file that is not in UTF-8.")

    @property
    def is_bundled(self) -> bool:
        return self.file in BUNDLED_RELATIONS


class Similarity(ConfigSection):
    file: str = Field(description="Two languages and a number on each line, or a square table.")
    name: Label | None = Field(None, description="The name in results, in place of the file's.")
    encoding: Encoding | None = Field(None, description="For a file that is not in UTF-8.")


class Questions(ConfigSection):
    file: str = Field(description="One question a line.")
    language: Annotated[str, AfterValidator(language_code)] = Field(ENGLISH, description="Of the questions.")
    columns: Annotated[Column | None, BeforeValidator(_only_column)] = Field(
        None, description="The one column or JSON field to read, by header or by number from 1."
    )
    encoding: Encoding | None = Field(None, description="For a file that is not in UTF-8.")


class Encoder(ConfigSection):
    source: str = Field(description="A Hub id or a folder: a sentence-transformers model.")
    revision: str | None = Field(None, description="A branch, tag or commit on the Hub.")
    languages: list[Annotated[str, AfterValidator(language_code)]] | None = Field(
        None, description="Those that it was trained on. Of any encoder but the default, all are assumed."
    )

    def covers(self, code: str) -> bool:
        known = self.languages or (_ENCODER_LANGUAGES.split() if self.source == DEFAULT_ENCODER else [code])
        base = code.partition("-")[0]
        return code in known or (base in known and (base == "zh" or script_of(code) == script_of(base)))


class Generation(ConfigSection):
    contrasts: Annotated[list[Push] | None, BeforeValidator(one_for_a_list)] = Field(
        None,
        description="Such as `en_fr`, from English to French, or `[all]` for every contrast both ways. "
        "By default English to French and to Spanish.",
    )
    prompts: Count = Field(12, ge=1, description="The most prompts from each fold.")
    training_prompts: Count | None = Field(
        None, ge=1, description="In place of `prompts`, for the fold that chooses the best setting."
    )
    questions: Annotated[list[Annotated[Questions, short_for("file")]], BeforeValidator(_as_list)] = Field(
        [],
        description="Your own [questions](steering.md#your-own-questions) for chat models.",
    )
    new_tokens: Count = Field(
        16,
        ge=4,
        le=128,
        description="Of an answer in English. [Costlier languages](steering.md#the-budget) get more.",
    )
    final_alphas: list[Strength] = Field([1, 2, 4], description="Strengths of the paper's push.")
    residual_alphas: list[Strength] = Field([1, 2], description="Multiples of the difference of means.")
    depths: list[Annotated[float, Field(ge=0, le=1)]] = Field(
        [0.25, 0.5, 0.75], description="Where to add it, as shares of the model's layers."
    )
    variations: Annotated[list[Literal["answer", "norm", "prompt"]], BeforeValidator(one_for_a_list)] = Field(
        [], description="Other [ways to add it](steering.md#the-methods): `answer`, `norm` and `prompt`."
    )
    encoder: Annotated[Encoder | None, BeforeValidator(_encoder_or_none)] = Field(
        Encoder(source=DEFAULT_ENCODER), description="The sentence encoder that judges meaning, or `none`."
    )

    @model_validator(mode="after")
    def _one_file_a_language(self) -> Self:
        languages = [each.language for each in self.questions]
        if twice := [code for code in languages if languages.count(code) > 1]:
            raise ValueError(f"two files of `questions` are in `{twice[0]}`. Merge them, or set `language`.")
        return self

    @property
    def settings_tried(self) -> int:
        """At most, for one push: with none, asking, and each random twin."""
        residual = len(self.depths) * len(self.residual_alphas)
        return 2 + 2 * len(self.final_alphas) + residual * (2 + len(self.variations))


class Steering(ConfigSection):
    alphas: list[Strength] = Field(
        [step / 10 for step in range(11)],
        min_length=1,
        max_length=101,
        description="Strengths, from 0 to 100.",
    )
    contexts: Count = Field(256, ge=1, description="The most contexts of a language that are steered.")
    ranked_contexts: Count = Field(32, ge=1, description="How many of them give ranks and top tokens.")
    top_k: Count = Field(5, ge=1, le=100, description="Top tokens kept for each context and strength.")


class Figures(ConfigSection):
    width: Annotated[float | None, BeforeValidator(inches)] = Field(
        None, description="Such as `3.25in`, `8cm` or `219pt`. By default each figure takes what it needs."
    )
    font: str | None = Field(None, description="`serif`, which is like Times, `sans`, or an installed font.")
    formats: Annotated[list[Literal["pdf", "png", "svg"]], BeforeValidator(_as_suffixes)] = Field(
        ["pdf", "png"], description="Any of `pdf`, `png` and `svg`. A PNG is always drawn, for the report."
    )
    languages: Annotated[
        list[Annotated[str, AfterValidator(language_code)]] | None, BeforeValidator(one_for_a_list)
    ] = Field(None, description="Those to draw. Trees and simplices keep all of theirs.")
    models: Annotated[list[str] | None, BeforeValidator(one_for_a_list)] = Field(
        None,
        min_length=1,
        description="Those to show where models stand side by side, and in `paper`'s tables.",
    )
    colours: dict[Label, Annotated[str, AfterValidator(colour)]] = Field(
        {}, description="For families, as in `{Romance: '#d55e00'}`."
    )

    @property
    def suffixes(self) -> list[str]:
        return sorted({*self.formats, "png"})

    def look(self, *more: str) -> dict[str, Any] | None:
        """As a setting of a step, where None leaves its key alone."""
        given = {name: getattr(self, name) for name in ("width", "font", *more)}
        return {
            name: sorted(each) if isinstance(each, list) else each for name, each in given.items() if each
        } or None


class Slurm(ConfigSection):
    model_config = ConfigDict(coerce_numbers_to_str=True)  # accounts and GPU types may be all digits

    account: str | None = Field(None, description="The account to charge; by default the site's choice.")
    gpu_account: str | None = Field(None, description="For GPU jobs, where theirs is another.")
    cpu_partition: str | None = Field(None, description="For jobs without a GPU.")
    gpu_partition: str | None = Field(None, description="For jobs with one.")
    controller_partition: str | None = Field(
        None, description="With `--detach`, the controller is a batch job there, and not on the login node."
    )
    gpu_type: str | None = Field(None, pattern=r"^[\w.-]+$", description="As in `--gpus=TYPE:1`.")
    gres: str | None = Field(
        None, pattern=r"^gpu(:[\w.-]+)?:1$", description="Such as `gpu:a100:1`, for sites that want `--gres`."
    )
    use_gpus: bool = Field(True, description="With `false`, every job runs on the CPU partition.")
    qos: str | None = Field(None, description="For all jobs.")
    gpu_qos: str | None = Field(None, description="For GPU jobs, where theirs is another.")
    constraint: str | None = Field(
        None, description="The features that nodes must have, as in `--constraint`."
    )
    gpu_constraint: str | None = Field(None, description="For GPU jobs, where theirs are others.")
    max_time: Annotated[int | None, BeforeValidator(minutes)] = Field(
        None, description="The longest submission, such as `4h`. The partition's own limit applies too."
    )
    max_memory: Annotated[int | None, BeforeValidator(megabytes)] = Field(
        None, description="The most memory, such as `64GB`. The partition's own limit applies too."
    )
    memory_per_cpu: Annotated[int | None, BeforeValidator(megabytes)] = Field(
        None, description="Where a site allows only so much, such as `2000MB`, jobs ask for more CPUs."
    )
    cpus_per_gpu: Count | None = Field(None, ge=1, description="Where a site demands an exact number.")
    options: Annotated[
        list[Annotated[str, AfterValidator(sbatch_options)]], BeforeValidator(one_for_a_list)
    ] = Field([], description="Further options of `sbatch`, such as `--mail-type=FAIL`.")
    setup: Annotated[list[str], BeforeValidator(one_for_a_list)] = Field(
        [], description="Lines of bash that each submission runs first, such as `module load cuda`."
    )
    threads: Count = Field(4, ge=1, description="CPUs for a heavy job on a model of over 10⁹ parameters.")
    max_jobs: Count = Field(20, ge=1, description="The most submissions queued or running at once.")

    @model_validator(mode="after")
    def _one_way_to_ask(self) -> Self:
        if self.gres and self.gpu_type:
            raise ValueError("`gres` and `gpu_type` would each ask for a GPU. Keep one.")
        return self
