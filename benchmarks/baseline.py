"""The textbook method, as notebooks write it: vectorised, in float32, with no gradients."""

from itertools import combinations
from pathlib import Path

import numpy as np
import torch
import transformers

import cases
from isogloss.geometry.arrays import Floats
from isogloss.model.unembedding import read_unembedding
from measure import DEVICE, Trial


def whitening(trial: Trial, folder: Path) -> None:
    transformers.MODEL_FOR_CAUSAL_LM_MAPPING[
        type(transformers.AutoConfig.from_pretrained(folder))
    ]  # its import
    with trial.timed("all"):
        model = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
        rows = model.lm_head.weight.to(DEVICE)
        centred = rows - rows.mean(dim=0)
        values, axes = torch.linalg.eigh(centred.T @ centred / len(rows))
        whitened = centred @ (axes / values.sqrt() @ axes.T)
    probed = whitened[cases.PROBED_ROWS].cpu().numpy()
    trial.answer["products"] = probed @ probed.T


def states(trial: Trial, folder: Path) -> None:
    model = transformers.AutoModelForMaskedLM.from_pretrained(folder, dtype=torch.float32).to(DEVICE).eval()
    tokenizer, texts, kept = transformers.AutoTokenizer.from_pretrained(folder), cases.contexts(), []
    with trial.timed("all"):
        for start in range(0, len(texts), 32):
            masked = [f"{text} {tokenizer.mask_token}." for text in texts[start : start + 32]]
            batch = tokenizer(masked, padding=True, return_tensors="pt").to(DEVICE)
            # The tokenizer starts a new word after the mask. isogloss puts a bare full stop there.
            ids, spaced = batch.input_ids, tokenizer.convert_tokens_to_ids("▁")
            rows = [row[(row != spaced) | (row.roll(1) != tokenizer.mask_token_id)] for row in ids]
            ids = torch.nn.utils.rnn.pad_sequence(rows, True, tokenizer.pad_token_id)
            logits = model(ids, attention_mask=ids != tokenizer.pad_token_id).logits
            kept.append(logits[ids == tokenizer.mask_token_id])
    trial.answer["logits"] = torch.cat(kept)[:, ::100].cpu().numpy()


def sweep(trial: Trial, unembedding: Path) -> None:
    rows = read_unembedding(unembedding).to(DEVICE, torch.float32)
    push = cases.push(*rows.shape)
    last, vector, pairs = (
        torch.from_numpy(each).to(DEVICE) for each in (push.states, push.vector.astype("f"), push.pairs)
    )
    found: dict[str, list[float]] = {"log_odds_shift": [], "kl": [], "rank_change": []}
    with trial.timed("all"):
        for alpha in cases.ALPHAS:
            log_p = ((last + alpha * vector) @ rows.T).log_softmax(dim=1)
            order = log_p[: cases.RANKED].argsort(dim=1, descending=True)
            places = torch.empty_like(order).scatter_(
                1, order, torch.arange(len(rows)).to(order).expand_as(order)
            )
            odds, rank = (log_p[:, pairs[1]] - log_p[:, pairs[0]]).mean(), places[:, pairs[1]].double().mean()
            if not alpha:
                before, p, base_odds, base_rank = log_p, log_p.exp(), odds, rank
            found["log_odds_shift"].append(float(odds - base_odds))
            found["kl"].append(float((p * (before - log_p)).sum(dim=1).mean()))
            found["rank_change"].append(float(base_rank - rank))
    trial.answer = {
        **found,
        "top": log_p[: cases.RANKED].gather(1, order[:, : cases.TOP_K]).exp().cpu().numpy(),
    }


def _lda_vertex(tokens: Floats) -> Floats:
    """Ledoit-Wolf as scikit-learn computes it.

    Notebooks then take a pseudo-inverse, which is slower than this.
    """
    mean, (count, width) = tokens.mean(axis=0), tokens.shape
    centred = tokens - mean
    covariance = centred.T @ centred / count
    variance, squares = np.trace(covariance) / width, np.vdot(covariance, covariance)
    noise = (((centred**2).sum(axis=1) ** 2).mean() - squares) / count
    shrinkage = min(noise / (squares - width * variance**2), 1)
    axis = np.linalg.solve(
        (1 - shrinkage) * covariance + shrinkage * variance * np.eye(width, dtype="f"), mean
    )
    vertex: Floats = axis * (mean @ axis) / (axis @ axis)
    return vertex


def geometry(trial: Trial) -> None:
    words = {code: tokens.astype(np.float32) for code, tokens in cases.whitened_words().items()}
    projections = []
    with trial.timed("all"):
        for a, b in combinations(words, 2):
            differences = words[b] - words[a]
            for index, own in enumerate(differences):
                others = np.delete(differences, index, axis=0).mean(axis=0)
                projections.append(own @ others / np.linalg.norm(others))
        families = (np.concatenate([words[code] for code in codes]) for codes in cases.FAMILIES.values())
        vertices = list(map(_lda_vertex, [*words.values(), *families]))
    trial.answer = {"projections": projections, "vertices": vertices}
