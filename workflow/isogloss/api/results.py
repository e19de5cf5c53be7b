"""`Results`: reads a study's tables, figures and directions from Python."""

import os
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, chdir
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from isogloss.analyses.generation.choosing import best_setting
from isogloss.analyses.generation.continuations import BY_LAYER, FINAL, RESIDUAL
from isogloss.analyses.generation.pushes import Setting
from isogloss.analyses.measures import Measure
from isogloss.analyses.registry import measures_in
from isogloss.api.directions import Direction, oriented, read_direction, require_name, signed, steering
from isogloss.api.display import Overview, some
from isogloss.api.figures import draw, figure_jobs
from isogloss.audit.guard import not_current, vouch_for
from isogloss.data.files.text import clean
from isogloss.engine.dag import Jobs
from isogloss.engine.needs import asked_device
from isogloss.errors import UserError
from isogloss.geometry.arrays import Floats
from isogloss.model.gpu_messages import explaining_memory
from isogloss.model.vocabulary import Vocabulary
from isogloss.storage.arrays import read_arrays, read_whitening
from isogloss.storage.frames import read_frame
from isogloss.storage.layers import read_layer_vectors
from isogloss.storage.tables import read_table
from isogloss.store.checkpoint import Checkpoint
from isogloss.store.job import Job
from isogloss.study.loading import load_settings
from isogloss.study.series import is_deleted

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MODELS_SHOWN = 6


class Results:
    """The results of the study in `folder`: its tables, figures, directions and steering vectors.

    The attributes `models`, `languages` and `concepts` list the study's names. A concept is a language pair,
    such as `de_en`, or a relation, such as `male-female`. Where a method takes `model`, that is one of
    `models`, and you may leave it out if the study has only one.

    Every file is checked against its provenance record before it is read. An altered file raises
    `isogloss.errors.UserError`, as a wrong argument does. A result that is out of date gives a warning.
    """

    def __init__(self, folder: str | Path = ".") -> None:
        if not isinstance(folder, str | os.PathLike):
            raise UserError(
                f"Results takes the folder of a study, and not a {type(folder).__name__}. To measure a "
                "loaded model, call `isogloss.api.measure(model, tokenizer, languages)`."
            )
        self.folder = Path(folder).expanduser().resolve()
        if not os.path.isdir(self.folder):
            raise UserError(f"There is no folder {self.folder}. Give a study.")
        with chdir(self.folder):
            self._study = load_settings()
            self.models, self.languages = list(self._study.all_models), self._study.codes
        self.concepts = self._study.concepts
        self._loaded: dict[str, Any] = {}
        self._read: Jobs | None = None

    def _jobs(self) -> Jobs:
        """Return the jobs of the current config. They are cached, since reading the rules takes seconds."""
        with chdir(self.folder):
            now = load_settings()
            if self._read is None or self._read.study != now or self._read.study.steps != now.steps:
                self._read = Jobs.read_apart()
        return self._read

    def _checked(self, path: str) -> Path:
        with chdir(self.folder):
            if stale := vouch_for([Path(path)], self._jobs()):
                warnings.warn(stale, stacklevel=4)
        return self.folder / path

    def _file(self, step: str, name: str, **wildcards: str) -> Path:
        jobs = self._jobs()
        if not (jobs.of(step, **wildcards) or wildcards["model"] in jobs.study.step_models):
            raise UserError(f"The study no longer has {', '.join(wildcards.values())}. Open it again.")
        return self._checked(jobs.one(step, **wildcards).outputs[name])

    def _tables(self, folder: str) -> dict[str, str]:
        paths = (path for job in self._jobs().every for path in job.outputs.values())
        return {Path(path).stem: path for path in paths if path.startswith(folder) and path.endswith(".tsv")}

    def _model(self, name: str | None, among: Sequence[str] = ()) -> str:
        models = among or (self.models if name else list(self._study.models) or self.models)
        if name is None and len(models) == 1:
            return models[0]
        if not isinstance(name, str) or name not in models:
            raise UserError(f"Give `model=` one of {', '.join(models)}.")
        return str(name)

    def _scope(self, variant: str | None) -> tuple[str, list[str]]:
        """Return the folder and the models of the study, or of a variant."""
        if variant is None:
            return "results", self.models
        if variant not in self._study.variants:
            raise UserError(
                f"The study has no variant {variant}. It has: {', '.join(self._study.variants) or 'none'}."
            )
        return f"results/variants/{variant}", list(self._study.varied[variant].models)

    def table(self, name: str, model: str | None = None, variant: str | None = None) -> pd.DataFrame:
        """Return the table `name`, such as `linearity`, as a DataFrame.

        With `model`, it is that model's table. Without, it is the table in `results/summary/` if there is one
        of that name. With `variant`, it comes from that variant of the study.
        """
        require_name(name, "table", "such as linearity")
        top, models = self._scope(variant)
        listed = model if model in models else models[0]  # a series' checkpoints have fewer tables
        summaries, own = self._tables(f"{top}/summary/"), self._tables(f"{top}/models/{listed}/")
        if name in summaries and (model is None or name not in own):
            return read_frame(self._checked(summaries[name]))
        if name not in own:
            raise UserError(f"There is no table {name}. Give one of {', '.join(sorted(own | summaries))}.")
        return read_frame(self._checked(f"{top}/models/{self._model(model, models)}/tables/{name}.tsv"))

    def _figures(self, top: str, model: str) -> tuple[dict[str, Job], dict[str, Job]]:
        """Return the jobs of the summary's figures and of the model's, by name."""
        jobs = self._jobs()
        drawn = list(filter(None, map(jobs.maker, jobs.targets["figures"])))
        every = jobs.every if jobs.study.models else drawn  # a study of series alone has no comparison figure
        return figure_jobs(every, f"{top}/summary"), figure_jobs(every, f"{top}/models/{model}/figures")

    @property
    def figures(self) -> list[str]:
        """The names that `figure` accepts: those of the figures whose tables have been computed."""
        found = (
            pair
            for m in self.models[:_MODELS_SHOWN]
            for own in self._figures("results", m)
            for pair in own.items()
        )
        return sorted(
            {name for name, job in found if all((self.folder / p).is_file() for p in job.inputs.values())}
        )

    def figure(self, name: str, model: str | None = None, variant: str | None = None) -> "Figure":
        """Draw the figure `name`, one of `figures`, from its tables, and return a matplotlib `Figure`.

        `model` and `variant` choose the figure as they do in `table`. No file is written, and your matplotlib
        settings are left unchanged.
        """
        require_name(name, "figure", "such as linearity")
        top, models = self._scope(variant)
        summaries, own = self._figures(top, model if model in models else models[0])
        if name not in summaries | own:
            raise UserError(f"There is no figure {name}. Give one of {', '.join(sorted(own | summaries))}.")
        is_summary = name in summaries and (model is None or name not in own)
        job = summaries[name] if is_summary else self._figures(top, self._model(model, models))[1][name]
        return draw(job, {role: read_frame(self._checked(path)) for role, path in job.inputs.items()})

    def direction(self, concept: str, model: str | None = None) -> Direction:
        """Return the `Direction` of a concept in one model.

        `concept` is a relation, such as `male-female`, or a language pair in either order: `en_de` points
        from English to German. Raises `UserError` if the concept has too few word pairs.
        """
        (name, sign), model = signed(self._study, concept), self._model(model)
        path = self._file("direction", "direction", model=model, concept=name)
        found = read_direction(path, read_whitening(self._file("covariance", "whitening", model=model)))
        return oriented(found, sign, name, model)

    def load(self, model: str | None = None) -> tuple[Any, Any]:
        """Load the weights that the study measured, and return the transformers model and its tokenizer.

        The model is on a GPU if there is one, unless the config has `device: cpu`. It generates greedily.
        Later calls return the same objects.
        """
        from isogloss.model.notebook import load_with_tokenizer

        model = self._model(model)
        checkpoint = Checkpoint.read(self._file("fetch_model", "checkpoint", model=model))
        if is_deleted(entry := self._jobs().study.all_models[model]):
            raise UserError(f"{entry.source} has been deleted. Load another step than {model}.")
        gpus = 0 if asked_device(self._jobs().study) == "cpu" else entry.gpus
        # The study may have run again, on other weights, since they were loaded.
        if self._loaded.get(model, (None,))[0] != (checkpoint, entry, gpus):
            loaded = load_with_tokenizer(self.folder, checkpoint, entry.precision, gpus)
            self._loaded[model] = (checkpoint, entry, gpus), loaded
        return tuple(self._loaded[model][1])

    def score(self, texts: str | Sequence[str], concept: str, model: str | None = None) -> Floats:
        """Use a concept's direction as a probe, and return a NumPy array with a score for each of `texts`.

        The score is γ̄ᵀλ(x), where λ(x) is the last hidden state at the position that predicts the text's
        next word, as in the table `probe_projections`. For `en_fr`, a higher score is nearer to French. The
        scores are not centred, so zero is not a threshold.
        """
        from isogloss.model import forward

        listed = [texts] if isinstance(texts, str) or not isinstance(texts, Iterable) else list(texts)
        if not (listed and all(isinstance(text, str) for text in listed)):
            raise UserError("Give a text or a list of texts, each as a string.")
        model, cleaned = self._model(model), list(map(clean, listed))
        if not all(cleaned):
            raise UserError(f"Text {cleaned.index('')} is empty. Give at least a word.")
        direction, network = self.direction(concept, model), self.load(model)[0]
        vocabulary = Vocabulary.read(
            *(self._file("vocabulary", name, model=model) for name in ("tokenizer", "vocabulary"))
        )
        encoded = [vocabulary.context_ids(text, forward.token_limit(network)) for text in cleaned]
        entry = self._jobs().study.all_models[model]
        with explaining_memory(entry.precision, entry.gpus):
            states = forward.context_states(network, encoded)
        return np.asarray(states.cpu().numpy() @ direction.unembedding)

    def layer_vectors(self, contrast: str, model: str | None = None) -> Floats:
        """Return the difference-of-means steering vectors of a language pair, as an array (layers, width).

        For `contrast="en_fr"`, row n is the mean French hidden state minus the mean English one, after n
        layers. `isogloss export-vector` writes one of these rows, multiplied by α.
        """
        require_name(contrast, "language pair", "such as en_de")
        codes, model = contrast.split("_"), self._model(model)
        if len(codes) != 2 or len(set(codes) & set(self.languages)) != 2:
            signed(self._study, contrast)
            raise UserError(f"{contrast} is a relation, which has no means by layer. Leave out `layer`.")
        vectors = read_layer_vectors(
            *(self._file("states", "layers", model=model, language=c) for c in codes)
        )
        if vectors is None:
            raise UserError(
                f"{contrast} has too few contexts for means by layer. Raise `contexts_per_language`."
            )
        return vectors

    def best_setting(self, contrast: str, model: str | None = None, method: str = RESIDUAL) -> Setting:
        """Return the steering setting that did best on the training prompts, with `.layer` and `.alpha`.

        `contrast` is a language pair: `en_fr` steers from English to French. `method` is `residual` for the
        difference of means, `final` for the paper's steering vector, or another method of the table
        `generation` that adds a vector. `isogloss steer` uses the same setting. If the study generated no
        text for this pair, the result is the best setting over its other pairs, with a warning.
        """
        require_name(contrast, "language pair", "such as en_de")
        source, _, target = contrast.partition("_")
        if len({source, target} & set(self.languages)) != 2:
            raise UserError(f"Give a pair of the study's languages: {', '.join(self.languages)}.")
        if method not in (FINAL, *BY_LAYER):
            raise UserError(f"Give `method=` one of {', '.join((FINAL, *BY_LAYER))}.")
        model = self._model(model)
        scores = read_table(self._file("generation_tables", "generation", model=model))
        if (choice := best_setting(scores, source, target, method)) is None:
            raise UserError(f"{model} has no scores of generated text. Its table `generation` says why.")
        if not choice.is_own:
            warnings.warn(f"{contrast} has no scores, so this is the best over other pairs.", stacklevel=2)
        return choice.setting

    def _difference_of_means(self, concept: str, model: str, layer: float) -> Floats:
        if layer not in range(len(vectors := self.layer_vectors(concept, model))):
            raise UserError(f"Give a layer from 0 to {len(vectors) - 1}.")
        difference: Floats = vectors[int(layer)]
        return difference

    def steer(
        self,
        network: Any,
        concept: Any,
        alpha: float = 1,
        layer: float | None = None,
        model: str | None = None,
        *,
        fine_tuned: bool = False,
    ) -> AbstractContextManager[None]:
        """Return a context manager in which the transformers model `network` is steered at every position.

        `concept` is a concept's name or any vector: a tensor, an array, a list or a `Direction`. The vector
        is multiplied by `alpha` and added to the last hidden state or, with `layer`, to the hidden states
        after that many layers. A name gives the paper's steering vector or, with `layer`, the difference of
        the two languages' mean hidden states at that layer.

        With a name, `network` must be the study's model `model`. Pass `fine_tuned=True` for a model that was
        trained from it.
        """

        def look_up(at: int | None) -> tuple[Floats, Mapping[str, Any]]:
            name = self._model(model)
            push = (
                self.direction(concept, name).push
                if at is None
                else self._difference_of_means(concept, name, at)
            )
            return push, read_arrays(self._file("random_tokens", "random", model=name))

        return steering(network, concept, alpha, layer, fine_tuned, look_up)

    def _current_measures(self, models: Sequence[str]) -> dict[str, dict[str, Measure]]:
        """Return each model's headlines, from those of its tables that are current."""
        jobs = self._jobs()
        tables = {model: jobs.one("headline_table", model=model).inputs for model in models}
        with chdir(self.folder):
            lacking = set(not_current([Path(p) for own in tables.values() for p in own.values()], jobs))
        current = {
            model: {name: self.folder / path for name, path in own.items() if Path(path) not in lacking}
            for model, own in tables.items()
        }
        return {model: {each.name: each for each in measures_in(own)} for model, own in current.items()}

    def _of_series(self) -> Iterator[str]:
        from isogloss.analyses.series.section import in_words  # which brings the slow plotting libraries

        for job in self._jobs().of("drift_tables"):
            with chdir(self.folder):
                is_stale = not_current(list(map(Path, job.outputs.values())), self._jobs())
            if is_stale:
                yield "The series' drift is absent or out of date. `isogloss run` makes it."
            else:
                yield from in_words({name: self.folder / path for name, path in job.outputs.items()})

    def _repr_html_(self) -> str:
        study = self._jobs().study
        models = list(study.models)
        measures = self._current_measures(models[:_MODELS_SHOWN])
        notes = list(self._of_series())
        if figures := self.figures:
            notes.append(f"Figures: {', '.join(figures)}.")
        if lacking := [model for model, own in measures.items() if not own]:
            notes.append(
                f"The results of {some(lacking)} are absent or out of date. `isogloss run` makes them."
            )
        if others := models[_MODELS_SHOWN:]:
            notes.append(f'`table("headlines")` also has {some(others)}.')
        return Overview(f"The study in {self.folder}", study, measures, notes).html()

    def __repr__(self) -> str:
        return f"<Results of {self.folder}: {some(self.models)} in {some(self.languages)}>"
