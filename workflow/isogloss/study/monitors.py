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
    """A [monitor](monitors.md) is a linear probe with a threshold. It is written as `sib200` or `hatecheck`,
    or with these keys, of which it needs either `source` or `files`.
    """

    source: Literal["sib200", "hatecheck"] | None = Field(
        None, description="A public set of labelled sentences: `sib200` or `hatecheck`."
    )
    files: dict[Code, str] | str | None = Field(
        None,
        description="Your own labelled sentences: a file for each language, or one file with a column of "
        "languages.",
    )
    columns: MonitorColumns = Field(
        MonitorColumns(),
        description="Which columns hold the `text`, `label`, `group` and `language`, by header or by number "
        "from 1. By default, those headed `text` and `label` are read.",
    )
    encoding: Encoding | None = Field(None, description="The files' encoding, if it is not UTF-8.")
    positive: Annotated[str | None, BeforeValidator(_positive)] = Field(
        None, description="The label to detect. By default, each label is detected against the rest."
    )
    train: Code = Field(ENGLISH, description="The language that the probe is trained in.")
    parallel: dict[Code, str] | Literal["ntrex"] | None = Field(
        None,
        description="A file of unlabelled translations for each language, aligned by line, or `ntrex`. The "
        "default is a public source's own translations, or else NTREX.",
    )
    vector: str | None = Field(
        None, description="A probe or steering vector of your own, as a safetensors, `.npy` or GGUF file."
    )
    layer: Count | None = Field(None, ge=0, description="The one layer to use. It is required with `vector`.")
    layers: Annotated[list[int | float], BeforeValidator(_layers)] = Field(
        _DEFAULT_LAYERS,
        min_length=1,
        description="The layers to choose from, as whole numbers or as shares of the model's depth.",
    )
    pooling: Literal["mean", "last"] = Field(
        "mean",
        description="How a sentence's hidden states are pooled: the `mean` of all positions but the first, "
        "or the `last`.",
    )
    estimator: Literal["best", "whitened", "plain"] = Field(
        "best",
        description="How the difference of means is taken: `whitened`, `plain`, or whichever is `best` in "
        "cross-validation.",
    )
    threshold: float | None = Field(
        None,
        allow_inf_nan=False,
        description="The score above which a sentence is flagged. The default is midway between the labels' "
        "mean scores.",
    )
    models: Annotated[list[str] | None, BeforeValidator(one_for_a_list)] = Field(
        None, min_length=1, description="The models to measure this monitor on. The default is all of them."
    )
    training_sentences: Count = Field(
        2000, ge=20, le=100_000, description="The most sentences that the probe is trained on."
    )
    sentences: Count = Field(
        500, ge=20, le=100_000, description="The most sentences that are scored in each language."
    )
    parallel_sentences: Count = Field(
        64, ge=20, le=2000, description="The most translations that a forecast uses."
    )
    show_sentences: bool | None = Field(
        None,
        description="Whether the results quote the worst mistakes. By default they do so only for SIB-200.",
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
        """The paths of the user's files for this monitor, as they are written in the config."""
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
        """Return the most sentences of `part` to read in a language.

        The training language reads twice as many parallel ones, in case another language lacks some lines.
        """
        parallel = self.parallel_sentences * (2 if code == self.train else 1)
        return {TRAINING: self.training_sentences, HELD_OUT: self.sentences}.get(part, parallel)
