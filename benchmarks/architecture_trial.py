"""Takes one checkpoint through isogloss, and compares each result with transformers on one text at a time."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import GenerationConfig

from architecture_models import END, auto_class
from isogloss.model import forward, loading
from isogloss.model.checkpoint import local_files
from isogloss.model.extraction import extract_unembedding
from isogloss.model.generation import continue_prompts
from isogloss.model.hooks import pushed
from isogloss.model.inspection import inspect_layers, inspect_vocabulary
from isogloss.model.likelihood import log_likelihoods
from isogloss.model.prompts import Prompt, Tokens
from isogloss.model.sentences import mean_states
from isogloss.model.unembedding import capped, uncapped_logits
from isogloss.store.checkpoint import Checkpoint

_NEW_TOKENS = 4
_TOLERANCE = 1e-3


class WrongResultError(Exception):
    """isogloss gave a result that is not the model's own."""


def _is_close(ours: torch.Tensor, theirs: torch.Tensor) -> bool:
    return ours.shape == theirs.shape and bool((ours - theirs).abs().max() <= _TOLERANCE * theirs.abs().max())


def _require(holds: bool, what: str) -> None:
    if not holds:
        raise WrongResultError(what)


class ArchitectureTrial:
    def __init__(self, folder: Path, kind: str, family: str) -> None:
        self._folder, self._family, self._rng = folder, family, np.random.default_rng(0)
        self._own = auto_class(kind, family).from_pretrained(folder, attn_implementation="eager").eval()
        self._texts = [self._tokens(length) for length in (24, 23, 22, 21, 9)]
        self._contexts = [(list(text), len(text) - 1) for text in self._texts]

    def stages(self) -> list[Callable[[], None]]:
        writing = [] if self._family == "masked" else [self.texts, self.likelihoods, self.pushes]
        return [self.load, self.states, *writing]

    def _tokens(self, count: int) -> Tokens:
        return tuple(self._rng.integers(10, 280, count).tolist())

    def _alone(self, text: Tokens) -> Any:
        ids = torch.tensor([text])
        mask = torch.ones_like(ids)
        return self._own(input_ids=ids, attention_mask=mask, output_hidden_states=True, use_cache=False)

    def load(self) -> None:
        files = local_files(self._folder)
        checkpoint = Checkpoint(str(self._folder), None, dict.fromkeys(files, ""))
        self._vocabulary = inspect_vocabulary(checkpoint)
        self._size = self._vocabulary.ids.size
        inspect_layers(checkpoint)
        self._matrix = extract_unembedding(self._folder, files)
        self.model = loading.speed_up(loading.load_model(self._folder, "float32", torch.device("cpu")))

    def states(self) -> None:
        head = forward.measure_head(self.model, self._contexts[0], self._size)
        forward.verify_head(self.model, head, self._matrix, self._contexts[:2])
        states, self._layers = forward.states_by_layer(self.model, self._contexts, len(self._contexts))
        logits = capped(uncapped_logits(head, self._matrix, states), head.cap)
        for index, text in enumerate(self._texts):
            own = self._alone(text)
            _require(_is_close(logits[index], own.logits[0, -1, : self._size]), "logits")
            reported = [
                each[0, len(text) - 1] for each in own.hidden_states if each.shape[:2] == (1, len(text))
            ]
            # Some models do not report the embedding.
            for state in self._layers[1:, index]:
                _require(any(_is_close(state, each) for each in reported), "states by layer")
        together = mean_states(self.model, self._vocabulary, self._texts)
        apart = mean_states(self.model, self._vocabulary, self._texts, batch_tokens=1)
        _require(_is_close(together, apart), "states of sentences")

    def _generated(self, tokens: Tokens) -> Tokens:
        ids = torch.tensor([tokens])
        self._own.generation_config = GenerationConfig(
            max_new_tokens=_NEW_TOKENS,
            use_cache=True,
            eos_token_id=END,
            pad_token_id=END,
            suppress_tokens=list(range(self._size, len(self._matrix))) or None,
        )
        new = self._own.generate(input_ids=ids, attention_mask=torch.ones_like(ids))[
            0, len(tokens) :
        ].tolist()
        return tuple(token for token in new if token != END)

    def _prompts(self) -> list[list[Tokens]]:
        """Return prompts that start differently, and prompts that start alike, as a chat template's do."""
        start = self._tokens(10)
        return [[first + self._tokens(length) for length in (2, 5, 14)] for first in ((), start)]

    def _continued(self, prompts: list[Prompt]) -> list[Tokens]:
        return continue_prompts(self.model, prompts, _NEW_TOKENS, self._size, [END])

    def texts(self) -> None:
        for own in self._prompts():
            ours = self._continued([Prompt(each, None, None) for each in own * 3])
            _require(ours == [self._generated(each) for each in own] * 3, "greedy texts")

    def likelihoods(self) -> None:
        for own in self._prompts():
            texts = [(prompt, self._tokens(count)) for prompt in own for count in (2, 5)]
            for (prompt, new), score in zip(
                texts, log_likelihoods(self.model, texts, self._size), strict=True
            ):
                logits = self._alone(prompt + new[:-1]).logits[0, len(prompt) - 1 :, : self._size]
                expected = float(logits.log_softmax(1)[range(len(new)), new].mean())
                _require(score is not None and abs(score - expected) < _TOLERANCE, "likelihoods")

    def pushes(self) -> None:
        before = forward.forward(self.model, self._contexts[:1])
        for layer, states in enumerate(before.layers[:-1]):
            push = torch.from_numpy(self._rng.normal(size=states.shape[1])).float() * states.std()
            with pushed(self.model, {layer: push}):
                after = forward.forward(self.model, self._contexts[:1])
            _require(_is_close(after.layers[layer], states + push), "a push is not in its layer's state")
            _require(after.layers[:layer].equal(before.layers[:layer]), "a push changes an earlier layer")
            _require(not after.states.equal(before.states), "a push changes nothing")
        layer = (len(before.layers) - 1) // 2
        vector = self._rng.normal(size=before.layers.shape[2]) * float(before.layers[layer].std())
        prompts = [Prompt(each, layer, vector) for each in self._prompts()[1]]
        apart = [self._continued([each])[0] for each in prompts]
        _require(self._continued(prompts * 3) == apart * 3, "steered texts")
