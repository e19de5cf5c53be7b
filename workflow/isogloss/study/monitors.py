"""The part of the config that declares a monitor."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from isogloss.concepts import ENGLISH
from isogloss.data.files.labelled_files import label_name
from isogloss.data.labelled import PARALLEL
from isogloss.data.public.labelled import HATEFUL
from isogloss.data.public.sources import HATECHECK, NTREX, SIB200
from isogloss.seeds import HELD_OUT, TRAINING
from isogloss.study.fields import Column, ConfigSection, Count, Encoding, language_code, one_for_a_list

# The sets of sentences that a monitor may read in one language.
PARTS = (TRAINING, HELD_OUT, PARALLEL, NTREX)
_DEFAULT_LAYERS = [0.3, 0.4, 0.5, 0.6]

Code = Annotated[str, AfterValidator(language_code)]


def _layers(value: Any) -> list[int | float]:
    listed = value if isinstance(value, list) else [value]
    for each in listed:
        is_layer = isinstance(each, int) and not isinstance(each, bool) and each >= 1
        if not (is_layer or (isinstance(each, float) and 0 < each <= 1)):
            raise ValueError(
                "give layers from 1, as in `[6, 9]`, or shares of the depth, as in `[0.5, 1.0]`."
            )
    # 1 is the first layer and 1.0 the last, though Python takes them for equal.
    plain = {repr(each): each for each in (int(n) if isinstance(n, int) else float(n) for n in listed)}
    return [plain[text] for text in sorted(plain)]


def _positive(value: Any) -> Any:
    return label_name(value) if isinstance(value, str | int | float) else value


class MonitorColumns(ConfigSection):
    text: Column = "text"
    label: Column = "label"
    group: Column | None = None
    language: Column | None = None


class Monitor(ConfigSection):
    source: Literal["sib200", "hatecheck"] | None = Field(
        None, description="Public labelled sentences: `sib200` or `hatecheck`."
    )
    files: dict[Code, str] | str | None = Field(
        None, description="Your own: a file for each language, or one with a column of languages."
    )
    columns: MonitorColumns = Field(
        MonitorColumns(),
        description="The columns `text`, `label`, `group` and `language`, by header or by number from 1.",
    )
    encoding: Encoding | None = Field(None, description="For files that are not in UTF-8.")
    positive: Annotated[str | None, BeforeValidator(_positive)] = Field(
        None, description="The label to detect. By default, each label against the rest."
    )
    train: Code = Field(ENGLISH, description="The language that the monitor is built in.")
    parallel: dict[Code, str] | Literal["ntrex"] | None = Field(
        None,
        description="Unlabelled translations, line by line, or `ntrex`. By default a public source's own, "
        "and otherwise NTREX.",
    )
    vector: str | None = Field(
        None, description="A probe or steering vector of your own: safetensors, `.npy` or GGUF."
    )
    layer: Count | None = Field(None, ge=0, description="The one layer to use. A `vector` needs it.")
    layers: Annotated[list[int | float], BeforeValidator(_layers)] = Field(
        _DEFAULT_LAYERS, min_length=1, description="Those to choose from: numbers, or shares of the depth."
    )
    pooling: Literal["mean", "last"] = Field(
        "mean", description="A sentence's state: the `mean` over its positions but the first, or the `last`."
    )
    estimator: Literal["best", "whitened", "plain"] = Field(
        "best", description="The difference of means: `whitened`, `plain`, or the `best` of them."
    )
    threshold: float | None = Field(
        None, allow_inf_nan=False, description="By default, midway between the two labels' mean scores."
    )
    models: Annotated[list[str] | None, BeforeValidator(one_for_a_list)] = Field(
        None, min_length=1, description="The models that it is for; by default all."
    )
    training_sentences: Count = Field(2000, ge=20, le=100_000, description="The most that it is fitted to.")
    sentences: Count = Field(500, ge=20, le=100_000, description="The most that are scored in a language.")
    parallel_sentences: Count = Field(64, ge=20, le=2000, description="The most that a forecast reads.")
    show_sentences: bool | None = Field(
        None, description="Whether results quote its worst mistakes. By default, only SIB-200's."
    )

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if (self.source is None) == (self.files is None):
            raise ValueError("give either a `source`, such as `sib200`, or your own `files`.")
        if self.source and (self.columns != MonitorColumns() or self.encoding):
            raise ValueError(f"{self.source} takes no `columns` or `encoding`. Remove them.")
        for key in ("files", "parallel"):
            if isinstance(given := getattr(self, key), dict) and self.train not in given:
                raise ValueError(f"`{key}` has no file for `{self.train}`. Add one, or change `train`.")
        if self.vector and self.layer is None:
            raise ValueError("a `vector` needs its `layer`. Layer n is the state after n blocks.")
        if self.vector and self.estimator != "best":
            raise ValueError("a `vector` is used as it is, so it takes no `estimator`. Remove that.")
        return self

    @property
    def named_languages(self) -> set[str]:
        return {
            self.train,
            *(c for each in (self.files, self.parallel) if isinstance(each, dict) for c in each),
        }

    @property
    def own_files(self) -> list[str]:
        """The user's files that it names, as the config spells them."""
        listed = [
            each
            for files in (self.files, self.parallel)
            if isinstance(files, dict)
            for each in files.values()
        ]
        return listed + [each for each in (self.files, self.vector) if isinstance(each, str)]

    @property
    def layers_read(self) -> list[int | float]:
        return self.layers if self.layer is None else [self.layer]

    @property
    def detected(self) -> str | None:
        """The label to detect, or None for each in turn."""
        return self.positive or (HATEFUL if self.source == HATECHECK else None)

    @property
    def is_shown(self) -> bool:
        return self.source == SIB200 if self.show_sentences is None else self.show_sentences

    def most(self, code: str, part: str) -> int:
        """The training language reads more parallel sentences, to match a language that lacks a few."""
        parallel = self.parallel_sentences * (2 if code == self.train else 1)
        return {TRAINING: self.training_sentences, HELD_OUT: self.sentences}.get(part, parallel)
