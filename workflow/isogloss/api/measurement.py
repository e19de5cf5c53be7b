"""`measure`: the geometry of a loaded model, with no study."""

import os
import warnings
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from isogloss import layout
from isogloss.analyses.measures import Measure
from isogloss.analyses.registry import headline_rows
from isogloss.api.directions import Direction, oriented, read_direction, require_name, signed, steering
from isogloss.api.display import Overview, some
from isogloss.api.figures import draw, figure_jobs
from isogloss.engine.scratch import Outcome, scratch_study
from isogloss.errors import UserError
from isogloss.geometry.arrays import Floats
from isogloss.storage.arrays import read_arrays, read_whitening
from isogloss.storage.frames import parse_frame
from isogloss.study.analysis_names import OF_THE_UNEMBEDDING
from isogloss.study.config import Study
from isogloss.study.language_lists import language_entries, listed_codes
from isogloss.study.loading import validate_typed
from isogloss.study.origin_review import origin_warnings

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MODEL = "model"  # the model's name in the tables
_ONLY_IN_A_STUDY = {"models", "series", "monitors", "variants", "reuse", "slurm"}
_SAMPLED_ROWS = 500  # unembedding rows kept, so that `steer` can recognise the model


class Measurement:
    """The tables, figures and directions that `measure` computed for a loaded model.

    Get one from `measure`. The attributes `tables`, `figures`, `languages` and `concepts` list the names that
    its methods accept. It is held in memory and keeps no reference to the model. It has no provenance
    records, so run a study for numbers that you will publish.
    """

    def __init__(self, title: str, study: Study, folder: Path, outcome: Outcome) -> None:
        self._title, self._study = title, study
        self.languages, self.concepts = study.codes, study.concepts
        made = [path for job in outcome.done for path in job.outputs.values()]
        # If the model and the summary share a table name, the summary's wins, as in `Results.table`.
        public = [p for top in layout.PUBLIC for p in made if Path(p).is_relative_to(top) and ".tsv" in p]
        self._contents = {path: (folder / path).read_bytes() for path in public}
        self._paths = {Path(path).stem: path for path in public}
        self._figures = figure_jobs(outcome.figures, f"results/models/{_MODEL}/figures")
        self.tables, self.figures = sorted(self._paths), sorted(self._figures)

        def files(step: str, name: str) -> dict[str, Path]:
            own = (job for job in outcome.done if job.step == step)
            return {job.wildcards.get("concept", ""): folder / job.outputs[name] for job in own}

        whitening = read_whitening(files("covariance", "whitening")[""])
        self._directions = {
            concept: read_direction(path, whitening)
            for concept, path in files("direction", "direction").items()
        }
        sample = read_arrays(files("random_tokens", "random")[""])
        self._sample = {name: sample[name][:_SAMPLED_ROWS].copy() for name in ("ids", "raw")}

    def table(self, name: str) -> pd.DataFrame:
        """Return the table `name`, one of `tables`, as a DataFrame with the same columns as in a study."""
        require_name(name, "table", "such as linearity")
        if name not in self._paths:
            raise UserError(f"There is no table {name}. Give one of {', '.join(self.tables)}.")
        return parse_frame(self._contents[self._paths[name]])

    @property
    def headlines(self) -> dict[str, float]:
        """The headline numbers as a dictionary from name to value, ready to pass to a logger.

        Numbers that could not be computed are left out.
        """
        rows = self.table("headlines").dropna(subset="value")
        return dict(zip(rows.measure, map(float, rows.value), strict=True))

    def direction(self, concept: str) -> Direction:
        """Return the `Direction` of a concept.

        `concept` is a relation, such as `male-female`, or a language pair in either order: `en_de` points
        from English to German. Raises `UserError` if the concept has too few word pairs.
        """
        name, sign = signed(self._study, concept)
        return oriented(self._directions[name], sign, name, "this model")

    def figure(self, name: str) -> "Figure":
        """Draw the figure `name`, one of `figures`, and return it as a matplotlib `Figure`."""
        require_name(name, "figure", "such as linearity")
        if name not in self._figures:
            raise UserError(f"There is no figure {name}. Give one of {', '.join(self.figures)}.")
        job = self._figures[name]
        return draw(job, {role: parse_frame(self._contents[path]) for role, path in job.inputs.items()})

    def steer(
        self,
        network: Any,
        concept: Any,
        alpha: float = 1,
        layer: float | None = None,
        *,
        fine_tuned: bool = False,
    ) -> AbstractContextManager[None]:
        """Return a context manager in which the transformers model `network` is steered at every position.

        `concept` is a concept's name or any vector: a tensor, an array, a list or a `Direction`. A name gives
        the paper's steering vector. The vector is multiplied by `alpha` and added to the last hidden state
        or, with `layer`, to the hidden states after that many layers. `layer` needs a vector, because
        `measure` reads no hidden states.

        With a name, `network` must be the model that was measured. Pass `fine_tuned=True` for a model that
        was trained from it.
        """

        def look_up(at: int | None) -> tuple[Floats, Mapping[str, Any]]:
            if at is not None:
                raise UserError(
                    "`measure` reads no hidden states, so it has no vector for a layer. Leave out `layer`, "
                    "give a vector, or run a study."
                )
            return self.direction(concept).push, self._sample

        return steering(network, concept, alpha, layer, fine_tuned, look_up)

    def _measures(self) -> dict[str, dict[str, Measure]]:
        rows, values = self.table("headlines").itertuples(), self.headlines
        return {"": {row.measure: Measure(row.measure, values.get(row.measure), row.n) for row in rows}}

    def _repr_html_(self) -> str:
        notes = [f"Tables: {', '.join(self.tables)}.", f"Figures: {some(self.figures)}."]
        return Overview(f"The geometry of {self._title}", self._study, self._measures(), notes).html()

    def __repr__(self) -> str:
        rows = headline_rows(self._measures())
        width = max((len(label) for label, _ in rows), default=0)
        lines = (f"{label:{width}}  {cell:>10}" for label, cell in rows)
        return "\n".join([f"The geometry of {self._title} in {some(self.languages)}", *lines])


def _study_of(languages: Any, settings: Mapping[str, Any]) -> Study:
    """Return a study with these settings and one placeholder model, whose files are never read."""
    if unfit := sorted(_ONLY_IN_A_STUDY & settings.keys()):
        raise UserError(f"`measure` takes no `{unfit[0]}`. Leave it out, or run a study.")

    def plain(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {key: plain(each) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return list(map(plain, value))
        return os.fspath(value) if isinstance(value, os.PathLike) else value

    entries = languages if isinstance(languages, Mapping) else language_entries(listed_codes(languages))
    model = {"source": "in/memory", "revision": "main"}
    usual = {"models": {_MODEL: model}, "analyses": OF_THE_UNEMBEDDING, "device": "cpu"}
    return validate_typed(plain({**usual, "languages": entries, **settings}))


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def measure(
    model: Any,
    tokenizer: Any,
    languages: str | Iterable[str] | Mapping[str, Any],
    *,
    cores: int | None = None,
    **settings: Any,
) -> Measurement:
    """Measure how the unembedding of a loaded model represents some languages, and return a `Measurement`.

    `model` is a causal or masked transformers model with its output head, and `tokenizer` is its fast
    tokenizer. Neither is changed, and no forward pass is run. `languages` is a list of codes or names, a
    string such as `"en,de,Swahili"`, or a mapping as in a study's config. `cores` is the number of CPU cores
    to use, by default all.

    Other keywords are config keys, such as `words="pieces"` or `seed=1`, and the numbers equal those of a
    study with that config. Two defaults differ from a study's: `analyses` has only those that need no forward
    pass, and `device` is `cpu`, which leaves the GPU's memory to training.
    """
    from isogloss.model.loaded import loaded_unembedding, loaded_vocabulary, unwrapped
    from isogloss.model.unembedding import write_unembedding

    if not (cores is None or (isinstance(cores, int) and cores > 0)):
        raise UserError("Give `cores` as a whole number of at least 1.")
    model, study = unwrapped(model), _study_of(languages, settings)
    with scratch_study(study, cores or _usable_cores()) as scratch:
        matrix = loaded_unembedding(model)
        vocabulary = loaded_vocabulary(model, tokenizer, len(matrix))
        # This tokenizer is already a parsed copy, so skip `Vocabulary.write`, which would spend a second
        # parsing it again.
        scratch.given["tokenizer"].write_text(vocabulary.tokenizer.to_str(), encoding="utf-8")
        vocabulary.ids.write(scratch.given["vocabulary"])
        write_unembedding(scratch.given["unembedding"], matrix)
        said = [*vocabulary.corrections, *vocabulary.warnings, *origin_warnings(study)]
        del matrix, vocabulary
        outcome = scratch.compute()
        title = getattr(model.config, "name_or_path", "") or type(model).__name__
        found = Measurement(title, study, scratch.folder, outcome)
    if lacking := [each for each in study.contrasts if found._directions[each] is None]:
        remedy = "" if study.counted(_MODEL) else ' Try `words="pieces"`, which counts every token of a word.'
        said.append(f"The tokenizer leaves too few pairs for {some(lacking)}.{remedy}")
    for warning in (*said, *outcome.warnings):
        warnings.warn(warning, stacklevel=2)
    return found
