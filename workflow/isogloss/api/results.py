"""A finished study, for notebooks."""

import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from isogloss.analyses.generation.choosing import best_setting
from isogloss.analyses.generation.continuations import BY_LAYER, FINAL, RESIDUAL
from isogloss.analyses.generation.pushes import Setting
from isogloss.audit.guard import vouch_for
from isogloss.concepts import is_contrast
from isogloss.data.files.text import clean
from isogloss.engine.dag import Jobs
from isogloss.errors import UserError
from isogloss.geometry.arrays import Floats
from isogloss.geometry.whitening import Whitening
from isogloss.model.estimates import read_estimate
from isogloss.model.gpu_messages import explaining_memory
from isogloss.model.vocabulary import Vocabulary
from isogloss.storage.arrays import read_arrays
from isogloss.storage.frames import read_frame
from isogloss.storage.layers import read_layer_vectors
from isogloss.storage.tables import read_table
from isogloss.store.checkpoint import Checkpoint
from isogloss.study.loading import load_settings
from isogloss.study.size import needs_contrasts


@dataclass(frozen=True)
class Direction:
    """From all of a concept's pairs."""

    unembedding: Floats  # γ̄, of causal norm 1: project states on it
    push: Floats  # λ̄ = Σ⁻¹γ̄: add it to a state


def _require_name(given: object, kind: str, example: str) -> None:
    if not isinstance(given, str):
        raise UserError(f"Give the {kind} by its name, {example}, and not as a {type(given).__name__}.")


class Results:
    """Whatever it hands out matches its record. A result that is out of date comes with a warning."""

    def __init__(self, folder: str | Path = ".") -> None:
        if not isinstance(folder, str | os.PathLike):
            raise UserError(
                f"Results takes the folder of a study, and not a {type(folder).__name__}. To measure a "
                "model, save it with `save_pretrained`, name that folder in a study's config, and run the "
                "study."
            )
        self.folder = Path(folder).expanduser().resolve()
        if not os.path.isdir(self.folder):
            raise UserError(f"There is no folder {self.folder}. Give a study.")
        with chdir(self.folder):
            self._study = load_settings()
        self.models, self.languages = list(self._study.models), self._study.codes
        self.concepts = self._study.concepts
        self._loaded: dict[str, Any] = {}
        self._read: Jobs | None = None

    def _jobs(self) -> Jobs:
        """As the config now has them. Reading the rules takes a second or two."""
        with chdir(self.folder):
            if self._read is None or self._read.study != load_settings():
                self._read = Jobs.read_apart()
        return self._read

    def _checked(self, path: str) -> Path:
        with chdir(self.folder):
            if stale := vouch_for([Path(path)], self._jobs()):
                warnings.warn(stale, stacklevel=4)
        return self.folder / path

    def _file(self, step: str, name: str, **wildcards: str) -> Path:
        found = self._jobs().of(step, **wildcards)
        if not found:
            raise UserError(f"The study no longer has {', '.join(wildcards.values())}. Open it again.")
        return self._checked(found[0].outputs[name])

    def _tables(self, folder: str) -> dict[str, str]:
        paths = (path for job in self._jobs().every for path in job.outputs.values())
        return {Path(path).stem: path for path in paths if path.startswith(folder) and path.endswith(".tsv")}

    def _model(self, name: str | None, among: Sequence[str] = ()) -> str:
        models = among or self.models
        if name is None and len(models) == 1:
            return models[0]
        if not isinstance(name, str) or name not in models:
            raise UserError(f"Give `model=` one of {', '.join(models)}.")
        return str(name)

    def _signed(self, concept: str) -> tuple[str, int]:
        """`fr_en` is `en_fr`, backwards."""
        _require_name(concept, "concept", "such as en_de or male-female")
        backwards = "_".join(reversed(concept.split("_")))
        if not {concept, backwards} & set(self.concepts):
            if not self.concepts:
                raise UserError(needs_contrasts(self._study, concept))
            is_left_out = is_contrast(concept) and len(set(concept.split("_")) & set(self.languages)) == 2
            raise UserError(
                f"The study has no concept {concept}. Give one such as {self.concepts[0]}: see `.concepts`."
                + (" Or add it to `contrasts:`." if is_left_out else "")
            )
        return (concept, 1) if concept in self.concepts else (backwards, -1)

    def table(self, name: str, model: str | None = None, variant: str | None = None) -> pd.DataFrame:
        """A model's table or, with no model, one of those in `summary/`; of the study, or of a variant."""
        _require_name(name, "table", "such as linearity")
        if variant is not None and variant not in self._study.variants:
            raise UserError(
                f"The study has no variant {variant}. It has: {', '.join(self._study.variants) or 'none'}."
            )
        models = list(self._study.varied[variant].models) if variant else self.models
        top = f"results/variants/{variant}" if variant else "results"
        summaries, own = self._tables(f"{top}/summary/"), self._tables(f"{top}/models/{models[0]}/")
        if name in summaries and (model is None or name not in own):
            return read_frame(self._checked(summaries[name]))
        if name not in own:
            raise UserError(f"There is no table {name}. Give one of {', '.join(sorted(own | summaries))}.")
        return read_frame(self._checked(f"{top}/models/{self._model(model, models)}/tables/{name}.tsv"))

    def direction(self, concept: str, model: str | None = None) -> Direction:
        """Of a relation, or of a contrast in either order: `en_de` points from English to German."""
        (name, sign), model = self._signed(concept), self._model(model)
        estimate = read_estimate(self._file("direction", "direction", model=model, concept=name))
        if estimate is None:
            raise UserError(f"{name} has too few pairs in {model}. Add words, or lower `min_pairs`.")
        whitening = Whitening(**read_arrays(self._file("covariance", "whitening", model=model)))
        return Direction(sign * estimate.unembedding, sign * whitening.push(estimate.whitened))

    def load(self, model: str | None = None) -> tuple[Any, Any]:
        """The study's own transformers model, on a GPU if there is one, and its tokenizer."""
        from isogloss.model.notebook import load_with_tokenizer

        model = self._model(model)
        checkpoint = Checkpoint.read(self._file("fetch_model", "checkpoint", model=model))
        entry = self._jobs().study.models[model]
        # The study may have run again, on other weights, since they were loaded.
        if self._loaded.get(model, (None,))[0] != (checkpoint, entry):
            loaded = load_with_tokenizer(self.folder, checkpoint, entry.precision, entry.gpus)
            self._loaded[model] = (checkpoint, entry), loaded
        return tuple(self._loaded[model][1])

    def score(self, texts: str | Sequence[str], concept: str, model: str | None = None) -> Floats:
        """γ̄ᵀλ(x) for each text, read where its next word would come, as in `probe_projections`."""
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
        entry = self._jobs().study.models[model]
        with explaining_memory(entry.precision, entry.gpus):
            states = forward.context_states(network, encoded)
        return np.asarray(states.cpu().numpy() @ direction.unembedding)

    def layer_vectors(self, contrast: str, model: str | None = None) -> Floats:
        """(layers, width): for `en_fr`, the mean French state less the English one, entering each layer."""
        _require_name(contrast, "contrast", "such as en_de")
        codes, model = contrast.split("_"), self._model(model)
        if len(codes) != 2 or len(set(codes) & set(self.languages)) != 2:
            self._signed(contrast)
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
        """Return the `layer` and `alpha` that did best on training prompts, as `isogloss steer` does."""
        _require_name(contrast, "contrast", "such as en_de")
        source, _, target = contrast.partition("_")
        if len({source, target} & set(self.languages)) != 2:
            raise UserError(f"Give a contrast of two of the study's languages: {', '.join(self.languages)}.")
        if method not in (FINAL, *BY_LAYER):
            raise UserError(f"Give `method=` one of {', '.join((FINAL, *BY_LAYER))}.")
        model = self._model(model)
        scores = read_table(self._file("generation_tables", "generation", model=model))
        if (choice := best_setting(scores, source, target, method)) is None:
            raise UserError(f"{model} has no scores of generated text. Its table `generation` says why.")
        if not choice.is_own:
            warnings.warn(f"{contrast} has no scores, so this is the best over other pushes.", stacklevel=2)
        return choice.setting

    def _difference_of_means(self, concept: str, model: str, layer: float) -> Floats:
        if layer not in range(len(vectors := self.layer_vectors(concept, model))):
            raise UserError(f"Give a layer from 0 to {len(vectors) - 1}.")
        difference: Floats = vectors[int(layer)]
        return difference

    @contextmanager
    def steer(
        self,
        network: Any,
        concept: str,
        alpha: float = 1,
        layer: float | None = None,
        model: str | None = None,
    ) -> Iterator[None]:
        """Inside the block, the transformers model `network` is pushed along the concept.

        Without a `layer`, this is the paper's push on the last state. With one, it adds α times the
        difference of the two languages' mean states there.
        """
        from isogloss.model.notebook import steered

        if not hasattr(network, "get_output_embeddings"):
            raise UserError(
                "Give `steer` a transformers model, as `load` returns it, and not a "
                f"{type(network).__name__}."
            )
        if not (isinstance(alpha, Real) and np.isfinite(alpha) and isinstance(layer, Real | None)):
            raise UserError("Give `alpha` as one number, and `layer` as one number or None.")
        model = self._model(model)
        layer = None if pd.isna(layer) else layer  # as the `generation` table has it
        push = (
            self.direction(concept, model).push
            if layer is None
            else self._difference_of_means(concept, model, layer)
        )
        sample = read_arrays(self._file("random_tokens", "random", model=model))
        with steered(
            network, None if layer is None else int(layer), alpha * push, sample["ids"], sample["raw"]
        ):
            yield
