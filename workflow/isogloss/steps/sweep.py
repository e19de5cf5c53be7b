"""Pushes contexts along a concept's training direction, and measures its held-out pairs."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from isogloss.concepts import ENGLISH, ends, is_contrast
from isogloss.data.pairs import read_pairs
from isogloss.geometry.arrays import Floats, Ints
from isogloss.geometry.directions import mean_direction
from isogloss.geometry.head import logit_shift
from isogloss.geometry.whitening import Whitening
from isogloss.model.vocabulary import Vocabulary
from isogloss.seeds import TRAINING
from isogloss.steps.runner import Step, run_step
from isogloss.storage.arrays import read_array, read_arrays, write_arrays
from isogloss.storage.estimates import read_estimate
from isogloss.storage.states import States
from isogloss.storage.sweep_tables import STEERING_COLUMNS, TOP_TOKEN_COLUMNS
from isogloss.storage.tables import Row, write_table


@dataclass(frozen=True)
class _Way:
    source: str
    target: str
    language: str  # of the contexts
    sign: int
    ids: Ints  # (2, held-out pairs): the tokens pushed from, and those pushed toward


def _ways(concept: str, ids: Ints) -> list[_Way]:
    first, second = ends(concept)
    if is_contrast(concept):
        return [_Way(first, second, first, 1, ids), _Way(second, first, second, -1, ids[::-1].copy())]
    return [_Way(first, second, ENGLISH, 1, ids)]


def _push(step: Step, direction: Floats, ways: list[_Way]) -> Iterator[tuple[list[Row], list[Row], Floats]]:
    """For each way, its steering rows, top tokens and log normalisers."""
    # Imported here, so that a concept with too few pairs does not wait for torch.
    import torch

    from isogloss.model.device import choose_device
    from isogloss.model.sweep import rank, sweep
    from isogloss.model.unembedding import project, read_unembedding

    vocabulary = Vocabulary.read(step.inputs["tokenizer"], step.inputs["vocabulary"])
    spell = cache(vocabulary.spell)
    push = torch.from_numpy(Whitening(**read_arrays(step.inputs["whitening"])).push(direction))
    matrix = read_unembedding(step.inputs["unembedding"])[: vocabulary.ids.size]
    products = project(matrix, push[None].to(choose_device(step.facts)))[0]
    alphas, k = step.settings["alphas"], min(step.settings["top_k"], len(matrix))
    for way in ways:
        states = States.read(step.inputs[f"states/{way.language}"])
        base = read_array(step.inputs[f"logits/{way.language}"], "logits")
        slope, cap = way.sign * states.head.scale * products, states.head.cap
        swept = sweep(torch.from_numpy(base), slope, alphas, cap)
        ranked = torch.from_numpy(base[: step.settings["ranked_contexts"]])
        ranking = rank(ranked, slope, alphas, cap, way.ids[1], k)
        unsteered = (
            ranking.ranks[0] if alphas[0] == 0 else rank(ranked, slope, [0], cap, way.ids[1], k).ranks[0]
        )
        pair_logits, pair_slopes = base[:, way.ids].astype(np.float64), slope.cpu().numpy()[way.ids]
        steering: list[Row] = []
        top: list[Row] = []
        for index, alpha in enumerate(alphas):
            label = {
                "concept": step.wildcards["concept"],
                "source": way.source,
                "target": way.target,
                "alpha": alpha,
            }
            away, toward = logit_shift(pair_logits, alpha * pair_slopes, cap)
            measured = {
                "log_odds_shift": (toward - away).mean(),
                "rank_change": (unsteered - ranking.ranks[index]).mean(),
                "kl": swept.kl[index].mean(),
                "median_rank": np.median(ranking.ranks[index]),
            }
            steering.append(label | measured | {"n_pairs": len(toward), "n_contexts": len(base)})
            chances = np.exp(ranking.top_logits[index] - swept.log_normalisers[index, : len(ranked), None])
            top += [
                label
                | {
                    "context": states.numbers[context],
                    "rank": place + 1,
                    "probability": chances[context, place],
                }
                | {"token_id": token, "token": spell(int(token))}
                for (context, place), token in np.ndenumerate(ranking.top_tokens[index])
            ]
        yield steering, top, swept.log_normalisers


def run(step: Step) -> None:
    estimate, pairs = read_estimate(step.inputs["direction"]), read_pairs(step.inputs["pairs"])
    training = np.array([pair.fold == TRAINING for pair in pairs], dtype=bool)
    steering: list[Row] = []
    top: list[Row] = []
    kept: dict[str, Floats] = {}
    if estimate and training.any() and not training.all():
        held_out = np.array([(pair.source_id, pair.target_id) for pair in pairs])[~training].T
        ways = _ways(step.wildcards["concept"], np.ascontiguousarray(held_out))
        direction = mean_direction(estimate.differences[training])
        kept = {"direction": direction, "alphas": np.array(step.settings["alphas"], dtype=np.float64)}
        for way, (rows, tokens, normalisers) in zip(ways, _push(step, direction, ways), strict=True):
            steering += rows
            top += tokens
            kept[f"from/{way.language}"] = normalisers
    write_table(step.outputs["steering"], STEERING_COLUMNS, steering)
    write_table(step.outputs["top_tokens"], TOP_TOKEN_COLUMNS, top)
    write_arrays(step.outputs["normalisers"], **kept)


if __name__ == "__main__":
    run_step(run)
