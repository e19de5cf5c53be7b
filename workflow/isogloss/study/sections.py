"""The nested sections of the config. docs/config.md shows their docstrings and descriptions."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from isogloss.concepts import BUNDLED_RELATIONS, ENGLISH
from isogloss.languages import script_of
from isogloss.names import slug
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
    one_for_a_list,
    revisions_by_step,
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
    """A tokenizer is written as its source alone, or with these keys."""

    source: str = Field(description="A Hub id or a folder.")
    revision: str | None = Field(None, description="A branch, tag or commit on the Hub.")


class Model(ConfigSection):
    """A model is written as its source alone, or with these keys. [Models](models.md) says which
    checkpoints and adapters are accepted.
    """

    source: str = Field(
        description="A Hub id or a folder, which holds a model with safetensors weights or a PEFT adapter."
    )
    revision: str | None = Field(None, description="A branch, tag or commit on the Hub.")
    tokenizer: Annotated[Tokenizer | None, short_for("source")] = Field(
        None, description="A [tokenizer](models.md#tokenizers) to use in place of the model's own."
    )
    precision: Literal["float32", "bfloat16", "float16"] = Field(
        "float32",
        description="The precision of the forward pass, on any device: `float32`, `bfloat16` or `float16`.",
    )
    gpus: Count = Field(1, ge=1, le=64, description="How many GPUs the weights are spread over.")
    words: Words | None = Field(None, description="Replaces the study's `words` for this model.")
    chat: bool | None = Field(
        None,
        description="Whether the model is asked questions as a chat model. By default it is, if it has a "
        "chat template.",
    )
    reasoning_tokens: Count | None = Field(
        None,
        ge=1,
        le=32_768,
        description="The most tokens that the model may write before its answer. The default is 1024.",
    )


class Base(ConfigSection):
    """A base model is written as its source alone, or with these keys."""

    source: str = Field(description="A Hub id or a folder.")
    revision: str | None = Field(None, description="A branch, tag or commit on the Hub.")


class Series(ConfigSection):
    """A series is the checkpoints of one [training run](series.md). It is written as its source alone, or
    with these keys.
    """

    source: str = Field(
        description="A Trainer's folder that holds each `checkpoint-N`, or a Hub id if you give `revisions`."
    )
    revisions: Annotated[dict[Count, str] | None, BeforeValidator(revisions_by_step)] = Field(
        None,
        description="The Hub revisions, as a list such as `[step0, step512]`, or by step as in `{512: v1}`.",
    )
    base: Annotated[Base | None, short_for("source")] = Field(
        None, description="The model that training began from, which counts as step 0."
    )
    tokenizer: Annotated[Tokenizer | None, short_for("source")] = Field(
        None,
        description="The tokenizer for every step. By default, a checkpoint without one uses the base "
        "model's.",
    )
    analyses: Annotated[
        list[Annotated[str, AfterValidator(analysis_name)]] | None, BeforeValidator(one_for_a_list)
    ] = Field(
        None,
        description="Which of the study's analyses run on each step, besides drift. The default is "
        "`linearity`, or `atlas` in an atlas.",
    )
    skip: list[Count] = Field([], description="The steps to leave out.")
    precision: Literal["float32", "bfloat16", "float16"] = Field(
        "float32", description="The precision of the forward pass, as for a model."
    )
    gpus: Count = Field(1, ge=1, le=64, description="How many GPUs the weights are spread over.")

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
    """A language is written as its family alone, as `{}`, or with these keys."""

    family: Label = Field(
        description="Any name. If you leave it out, the [family](adding-a-language.md#the-family) is taken "
        "from Glottolog."
    )
    name: Label | None = Field(
        None, description="The name to show in figures. By default it is the English name."
    )
    lexicon: str | None = Field(
        None,
        description="A [file](data.md#your-own-files) of translations, or a source that replaces the "
        "study's.",
    )
    contexts: str | None = Field(
        None,
        description="A [file](data.md#your-own-files) of sentences, or a source that replaces the study's.",
    )
    encoding: Annotated[Encodings, short_for("lexicon", "contexts")] = Field(
        Encodings(),
        description="The encoding of files that are not UTF-8: one name for both, or `{lexicon: ..., "
        "contexts: ...}`.",
    )
    columns: Annotated[Columns, BeforeValidator(columns_by_role)] = Field(
        Columns(),
        description="The [columns to read](data.md#choosing-columns), by header or by number from 1. Give "
        "two for the lexicon, English first, or one for the contexts, or `{lexicon: ..., "
        "contexts: ...}`.",
    )


def _slug(name: str | None, file: str) -> str:
    return slug(name or Path(file).stem)


class Relation(ConfigSection):
    """A relation is a bundled name (`male-female`, `lower-upper` or `country-capital`), a path, or a
    mapping with these keys.
    """

    file: str = Field(description="A [file](data.md#relations) with two columns of words.")
    language: Annotated[str, AfterValidator(language_code)] = Field(
        ENGLISH,
        description="The language of the words. The relation is estimated and steered in that language.",
    )
    columns: TwoColumns | None = Field(
        None, description="The two columns to read, by header or by number from 1."
    )
    name: Label | None = Field(
        None, description="The name to use in results. By default it is the file's name."
    )
    encoding: Encoding | None = Field(
        None, description="The file's encoding, such as `windows-1252`, if it is not UTF-8."
    )

    @property
    def is_bundled(self) -> bool:
        return self.file in BUNDLED_RELATIONS

    @property
    def slug(self) -> str:
        """The name in paths and tables."""
        return _slug(self.name, self.file)


class Similarity(ConfigSection):
    """A [similarity table](data.md#similarity-tables) is written as its path alone, or with these keys."""

    file: str = Field(description="A file with two languages and a number on each line, or a square table.")
    name: Label | None = Field(
        None, description="The name to use in results. By default it is the file's name."
    )
    encoding: Encoding | None = Field(
        None, description="The file's encoding, such as `windows-1252`, if it is not UTF-8."
    )

    @property
    def slug(self) -> str:
        """The name in paths and tables."""
        return _slug(self.name, self.file)


class Questions(ConfigSection):
    """A file of questions is written as its path alone, or with these keys."""

    file: str = Field(description="A file with one question on each line.")
    language: Annotated[str, AfterValidator(language_code)] = Field(
        ENGLISH, description="The language of the questions."
    )
    columns: Annotated[Column | None, BeforeValidator(_only_column)] = Field(
        None, description="The one column or JSON field to read, by header or by number from 1."
    )
    encoding: Encoding | None = Field(
        None, description="The file's encoding, such as `windows-1252`, if it is not UTF-8."
    )


class Encoder(ConfigSection):
    """The encoder is written as its source alone, or with these keys."""

    source: str = Field(description="A Hub id or a folder, which holds a sentence-transformers model.")
    revision: str | None = Field(None, description="A branch, tag or commit on the Hub.")
    languages: list[Annotated[str, AfterValidator(language_code)]] | None = Field(
        None,
        description="The languages that it was trained on. Without this key, any encoder but the default is "
        "assumed to know them all.",
    )

    def covers(self, code: str) -> bool:
        """Return whether the encoder was trained on this language, in this script."""
        known = self.languages or (_ENCODER_LANGUAGES.split() if self.source == DEFAULT_ENCODER else [code])
        base = code.partition("-")[0]
        return code in known or (base in known and (base == "zh" or script_of(code) == script_of(base)))


class Generation(ConfigSection):
    """These keys set up the analysis `generation`, which [steers generated text](steering.md)."""

    contrasts: Annotated[list[Push] | None, BeforeValidator(one_for_a_list)] = Field(
        None,
        description="The directions to steer in, such as `en_fr` for English to French, or `[all]` for every"
        " language pair both ways. The default is English to French and to Spanish.",
    )
    prompts: Count = Field(
        12, ge=1, description="The most prompts to take from each fold, training and held-out."
    )
    training_prompts: Count | None = Field(
        None, ge=1, description="Replaces `prompts` for the training fold, which chooses the best setting."
    )
    questions: Annotated[list[Annotated[Questions, short_for("file")]], BeforeValidator(_as_list)] = Field(
        [],
        description="Your own [questions](steering.md#your-own-questions) for chat models.",
    )
    new_tokens: Count = Field(
        16,
        ge=4,
        le=128,
        description="The length of an English answer, in tokens. Languages that need more tokens [get a "
        "multiple of it](steering-method.md#the-budget).",
    )
    final_alphas: list[Strength] = Field(
        [1, 2, 4], description="The strengths at which the paper's steering vector is tried."
    )
    residual_alphas: list[Strength] = Field(
        [1, 2], description="The strengths at which the difference of means is tried, as multiples of it."
    )
    depths: list[Annotated[float, Field(ge=0, le=1)]] = Field(
        [0.25, 0.5, 0.75],
        description="The layers at which the difference of means is added, as shares of the model's depth.",
    )
    variations: Annotated[list[Literal["answer", "norm", "prompt"]], BeforeValidator(one_for_a_list)] = Field(
        [],
        description="Further [ways to add the difference of means](steering-method.md#the-methods): "
        "`answer`, `norm` and `prompt`.",
    )
    encoder: Annotated[Encoder | None, BeforeValidator(_encoder_or_none)] = Field(
        Encoder(source=DEFAULT_ENCODER),
        description="The sentence encoder that judges whether an answer is on topic, or `none`.",
    )

    @model_validator(mode="after")
    def _one_file_a_language(self) -> Self:
        languages = [each.language for each in self.questions]
        if twice := [code for code in languages if languages.count(code) > 1]:
            raise ValueError(f"two files of `questions` are in `{twice[0]}`. Merge them, or set `language`.")
        return self

    @property
    def settings_tried(self) -> int:
        """The most settings tried from one language to another, with the baselines and random vectors."""
        residual = len(self.depths) * len(self.residual_alphas)
        return 2 + 2 * len(self.final_alphas) + residual * (2 + len(self.variations))


class Steering(ConfigSection):
    """These keys set up the analyses `steering` and `leakage`, which look at the next token only."""

    alphas: list[Strength] = Field(
        [step / 10 for step in range(11)],
        min_length=1,
        max_length=101,
        description="The steering strengths to try, each from 0 to 100.",
    )
    contexts: Count = Field(256, ge=1, description="The most contexts of a language that are steered.")
    ranked_contexts: Count = Field(
        32, ge=1, description="How many of those contexts are used for ranks and top tokens."
    )
    top_k: Count = Field(
        5, ge=1, le=100, description="How many top tokens are kept for each context and strength."
    )


class Figures(ConfigSection):
    """Changing these keys only redraws the figures. [Prepare a paper](paper.md) shows them in use."""

    width: Annotated[float | None, BeforeValidator(inches)] = Field(
        None,
        description="The width of each figure, such as `3.25in`, `8cm` or `219pt`. By default each takes "
        "what it needs.",
    )
    font: str | None = Field(
        None,
        description="`sans`, which is the default, `serif`, which is like Times, or the name of an installed"
        " font.",
    )
    formats: Annotated[list[Literal["pdf", "png", "svg"]], BeforeValidator(_as_suffixes)] = Field(
        ["pdf", "png"],
        description="Any of `pdf`, `png` and `svg`. A PNG is always drawn, because the report needs it.",
    )
    languages: Annotated[
        list[Annotated[str, AfterValidator(language_code)]] | None, BeforeValidator(one_for_a_list)
    ] = Field(None, description="The languages to draw. Trees and simplices always show all of theirs.")
    models: Annotated[list[str] | None, BeforeValidator(one_for_a_list)] = Field(
        None,
        min_length=1,
        description="The models to show in figures that compare models, and in the tables of `paper`.",
    )
    colours: dict[Label, Annotated[str, AfterValidator(colour)]] = Field(
        {}, description="A colour for each family, as in `{Romance: '#d55e00'}`."
    )

    @property
    def suffixes(self) -> list[str]:
        return sorted({*self.formats, "png"})

    def look(self, *more: str) -> dict[str, Any] | None:
        """Return the width, the font and the keys in `more` that are set, or None if none is."""
        given = {name: getattr(self, name) for name in ("width", "font", *more)}
        return {
            name: sorted(each) if isinstance(each, list) else each for name, each in given.items() if each
        } or None
