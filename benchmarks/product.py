"""What isogloss's steps call, on the same inputs as the baseline."""

from itertools import combinations
from pathlib import Path

import numpy as np
import torch

import cases
from isogloss.geometry.directions import concept_direction, leave_one_out
from isogloss.geometry.head import Head
from isogloss.geometry.vertices import lda_vertex
from isogloss.model import forward, loading
from isogloss.model.architecture import model_class, read_config
from isogloss.model.batches import length_batches, tokens_at_once
from isogloss.model.checkpoint import local_files
from isogloss.model.covariance import estimate_whitening, mean_and_covariance
from isogloss.model.extraction import extract_unembedding
from isogloss.model.steering import measure_push, push_products
from isogloss.model.tokenizer_loading import load_vocabulary
from isogloss.model.unembedding import read_unembedding, uncapped_logits, write_unembedding
from isogloss.storage.arrays import read_rows
from measure import DEVICE, Trial


def whitening(trial: Trial, folder: Path, unembedding: Path) -> None:
    config = read_config(folder)
    model_class(config)._model_mapping[type(config)]  # its import
    with trial.timed("extraction"):
        write_unembedding(unembedding, extract_unembedding(folder, local_files(folder)))
    with trial.timed("whitening"):
        matrix = read_unembedding(unembedding)
        found, _ = estimate_whitening(matrix, np.arange(len(matrix)), DEVICE)
    trial.facts["operations"] = len(matrix) * matrix.shape[1] ** 2
    del matrix
    probed = found.whiten(read_rows(unembedding, cases.PROBED_ROWS))
    trial.answer["products"] = probed @ probed.T


def covariance(trial: Trial, unembedding: Path) -> None:
    """Alone, and against float64 blocks on a few of its columns."""
    matrix = read_unembedding(unembedding)
    ids, precision = np.arange(len(matrix)), torch.float32 if DEVICE.type == "cpu" else torch.float64
    matrix.max()  # into the page cache
    with trial.timed("all"):
        _, fast = mean_and_covariance(matrix, ids, DEVICE, precision)
    exact = np.cov(matrix[:, :256].double().numpy().T, bias=True)
    trial.facts["error"] = np.linalg.norm(fast[:256, :256] - exact) / np.linalg.norm(exact)


def states(trial: Trial, folder: Path) -> None:
    model, vocabulary = (
        loading.speed_up(loading.load_model(folder, "float32", DEVICE)),
        load_vocabulary(folder),
    )
    matrix, texts = model.get_output_embeddings().weight, cases.contexts()
    with trial.timed("all"):
        encoded = [vocabulary.context_ids(text, forward.token_limit(model)) for text in texts]
        head = forward.measure_head(model, encoded[0], vocabulary.ids.size)
        forward.verify_head(model, head, matrix, encoded[:2])
        logits = uncapped_logits(head, matrix, forward.states_by_layer(model, encoded, len(texts))[0])
    trial.answer["logits"] = logits[:, ::100].cpu().numpy()
    lengths = [len(ids) for ids, _ in encoded]
    computed = sum(len(batch) * lengths[batch[0]] for batch in length_batches(lengths, tokens_at_once(model)))
    trial.facts["padding"] = 1 - sum(lengths) / computed
    trial.facts["operations"] = 2 * (
        sum(lengths) * model.base_model.num_parameters(exclude_embeddings=True) + len(texts) * matrix.numel()
    )


def sweep(trial: Trial, unembedding: Path) -> None:
    """One push, with its share of what a study computes once a concept."""
    matrix = read_unembedding(unembedding)
    push, head = cases.push(*matrix.shape), Head(1, np.zeros(len(matrix), dtype=np.float32), np.inf)
    size, numbers, per_concept = len(matrix), matrix.numel(), 31 / cases.PUSHES
    with trial.timed("base logits"):
        base = uncapped_logits(head, matrix, torch.from_numpy(push.states).to(DEVICE)).cpu()
    del matrix
    with trial.timed("slope", per_concept):
        products = push_products(unembedding, size, push.vector, DEVICE)
    with trial.timed("push"):
        effects = measure_push(base, head, products, push.pairs, cases.ALPHAS, cases.RANKED, cases.TOP_K)
    trial.answer = {**effects.means, "top": effects.top_probabilities[-1]}
    shared = numbers * (cases.CONTEXTS + per_concept)
    trial.facts["operations"] = 2 * (shared + 2 * size * cases.CONTEXTS * len(cases.ALPHAS))


def geometry(trial: Trial) -> None:
    words, projections = cases.whitened_words(), []
    with trial.timed("all"):
        for a, b in combinations(words, 2):
            differences = words[b] - words[a]
            concept_direction(differences, differences)
            projections.append(leave_one_out(differences))
        sets = [
            *words.values(),
            *(np.concatenate([words[code] for code in codes]) for codes in cases.FAMILIES.values()),
        ]
        vertices = list(map(lda_vertex, sets))
    trial.answer = {"projections": np.concatenate(projections), "vertices": vertices}
    trial.facts["operations"] = sum(len(each) ** 2 * (each.shape[1] + len(each) / 3) for each in sets)


def throughput(trial: Trial, folder: Path) -> None:
    """A paper-sized language, 1,000 contexts of 10 to 40 tokens, in bfloat16."""
    rng = np.random.default_rng(0)
    encoded = [
        (rng.integers(1000, size=length).tolist(), length - 1)
        for length in rng.integers(10, 41, 1000).tolist()
    ]
    with trial.timed("load"):
        model = loading.speed_up(loading.load_model(folder, "bfloat16", DEVICE))
    forward.context_states(model, encoded[:8])
    with trial.timed("forward"):
        forward.states_by_layer(model, encoded, len(encoded))
    trial.facts["tokens"] = sum(len(ids) for ids, _ in encoded)


def generation(trial: Trial, folder: Path) -> None:
    """One way of one contrast of paper.yaml: 11 settings on 64 prompts and 9 on 32, with 32 new tokens."""
    from isogloss.model.generation import continue_prompts
    from isogloss.model.likelihood import log_likelihoods
    from isogloss.model.prompts import Prompt

    model, rng = (
        loading.speed_up(loading.load_model(folder, "bfloat16", DEVICE)),
        np.random.default_rng(0),
    )
    size, width = model.get_output_embeddings().weight.shape
    prompts = [
        Prompt(tuple(rng.integers(1000, size=25).tolist()), 8, rng.normal(size=width)) for _ in range(992)
    ]
    with trial.timed("all"):
        continued = continue_prompts(model, prompts, 32, size)
        log_likelihoods(
            model, [(each.tokens, new) for each, new in zip(prompts, continued, strict=True)], size
        )
