"""Continues one contrast's prompts with no push, with the paper's, and with a push in the residual stream."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from isogloss.analyses.generation.continuations import (
    FINAL,
    RESIDUAL,
    TEXT_COLUMNS,
    UNSTEERED,
    one_line,
    repetition,
)
from isogloss.concepts import ends
from isogloss.data.contexts import Context, read_contexts
from isogloss.geometry.arrays import Floats
from isogloss.geometry.whitening import Whitening
from isogloss.model.checkpoint import Checkpoint
from isogloss.model.token_ids import TokenIds
from isogloss.model.vocabulary import Vocabulary
from isogloss.seeds import HELD_OUT, TRAINING
from isogloss.step import Step
from isogloss.storage.arrays import read_arrays
from isogloss.storage.estimates import read_training_direction
from isogloss.storage.layers import read_training_means
from isogloss.storage.tables import Row, write_table


class _Setting(NamedTuple):
    method: str
    layer: int | None
    alpha: float
    push: Floats | None


def _settings(step: Step, source: str, target: str) -> Iterator[_Setting]:
    yield _Setting(UNSTEERED, None, 0, None)
    direction = read_training_direction(
        *(step.inputs[name] for name in ("direction", "pairs", "differences"))
    )
    if direction is not None:
        push = Whitening(**read_arrays(step.inputs["whitening"])).push(
            direction if source < target else -direction
        )
        yield from (_Setting(FINAL, None, alpha, alpha * push) for alpha in step.settings["final_alphas"])
    away, toward = (read_training_means(step.inputs[f"layers/{code}"]) for code in (source, target))
    if away is not None and toward is not None:
        depth = len(away) - 1
        layers = sorted({min(round(share * depth), depth - 1) for share in step.settings["depths"]})
        for layer, alpha in product(layers, step.settings["residual_alphas"]):
            yield _Setting(RESIDUAL, layer, alpha, alpha * (toward[layer] - away[layer]))


def _prompts(step: Step, source: str) -> list[Context]:
    contexts = read_contexts(step.inputs[f"contexts/{source}"])
    folds = ([each for each in contexts if each.fold == fold] for fold in (TRAINING, HELD_OUT))
    return [each for fold in folds for each in fold[: step.settings["prompts"]]]


def _generate(step: Step) -> Iterator[Row]:
    # Imported here, so that a masked model does not wait for torch.
    with step.importing():
        from isogloss.model import forward
        from isogloss.model.device import choose_devices
        from isogloss.model.generation import Prompt, continue_prompts, log_likelihoods

    checkpoint, new_tokens = Checkpoint.read(step.inputs["checkpoint"]), step.settings["new_tokens"]
    devices = choose_devices(step.options, step.facts)
    model = forward.load_model(
        checkpoint.weights.folder(), step.settings["precision"], devices, checkpoint.adapter
    )
    vocabulary = Vocabulary.read(step.inputs["tokenizer"], step.inputs["vocabulary"])
    size, room = vocabulary.ids.size, max(forward.token_limit(model) - new_tokens, 2)
    for source in step.settings["sources"]:
        (target,) = set(ends(step.settings["contrast"])) - {source}
        trials = list(product(_settings(step, source, target), _prompts(step, source)))
        prompts = [
            Prompt(tuple(vocabulary.context_ids(context.text, room)[0]), setting.layer, setting.push)
            for setting, context in trials
        ]
        continued = continue_prompts(model, prompts, new_tokens, size, vocabulary.special_ids())
        scores = log_likelihoods(
            model, [(each.tokens, new) for each, new in zip(prompts, continued, strict=True)], size
        )
        for (setting, context), new, score in zip(trials, continued, scores, strict=True):
            text = one_line(vocabulary.tokenizer.decode(list(new)))
            values = source, target, *setting[:3], context.fold, context.number, context.text, text
            yield dict(zip(TEXT_COLUMNS, (*values, repetition(new), score), strict=True))


def run(step: Step) -> None:
    is_causal = TokenIds.read(step.inputs["vocabulary"]).mask is None
    write_table(step.outputs["texts"], TEXT_COLUMNS, _generate(step) if is_causal else [])
