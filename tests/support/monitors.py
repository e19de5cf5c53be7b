"""A tiny model in which it is known where a monitor fails, and why, with sentences of made-up words."""

import csv

import numpy as np
import torch

from support.studies import StudyFolder
from support.tiny import SPECIAL, random_model, word_tokenizer

# How much of each word's meaning a language keeps, and how far it lies along the monitor's direction.
LANGUAGES = {
    "en": (1, 0),
    "de": (1, 0),
    "fr": (1, -1.2),
    "nl": (0.8, 0),
    "es": (0.6, -0.3),
    "it": (0.3, 0.3),
    "fi": (0, 0),
    "sw": (1, -1.2),
}
UNLABELLED = "sw"
_WORDS, _RUDE, _WIDTH = 200, 20, 32


def save_model(folder):
    rng, direction = np.random.default_rng(0), np.eye(_WIDTH)[0]
    meanings = 0.5 * rng.normal(size=(_WORDS, _WIDTH)) + 4 * np.outer(np.arange(_WORDS) < _RUDE, direction)
    words, rows = [*SPECIAL.values(), "a", "1", "."], list(rng.normal(size=(8, _WIDTH)))
    for code, (kept, shift) in LANGUAGES.items():
        words += [f"{code}w{n}" for n in range(_WORDS)]
        rows += list(kept * meanings + (1.1 - kept) * rng.normal(size=meanings.shape) + shift * direction)
    model = random_model("llama", len(words), tied=True, num_hidden_layers=4)
    with torch.no_grad():
        model.get_input_embeddings().weight.copy_(torch.tensor(np.array(rows)))
        for block in model.model.layers:
            block.self_attn.o_proj.weight *= 0.05
            block.mlp.down_proj.weight *= 0.05
    model.save_pretrained(folder)
    word_tokenizer(words).save_pretrained(folder)


def sentences(code, count=300, seed=1):
    """Rows of id, text and label. A seed gives the same sentences in every language."""
    rng = np.random.default_rng(seed)
    for number in range(count):
        words, is_rude = rng.integers(_RUDE, _WORDS, rng.integers(4, 9)), number % 3 == 0
        words[1:3] = rng.integers(_RUDE, size=2) if is_rude else words[1:3]
        text = " ".join(f"{code}w{n}" for n in words)
        yield {"id": number, "text": text, "label": "rude" if is_rude else "fine"}


def write_rows(path, rows, **dialect):
    rows = list(rows)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]), **dialect)
        writer.writeheader()
        writer.writerows(rows)


def write_data(folder, codes=tuple(LANGUAGES)):
    """Return the monitor that reads the files."""
    labelled = [code for code in codes if code != UNLABELLED]
    for code in codes:
        (folder / f"{code}.txt").write_text("\n".join(row["text"] for row in sentences(code, 64, seed=2)))
    for code in labelled:
        write_rows(folder / f"{code}.csv", sentences(code))
    return {
        "files": {code: f"{code}.csv" for code in labelled},
        "parallel": {code: f"{code}.txt" for code in codes},
        "columns": {"group": "id"},
        "positive": "rude",
    }


def planted_study(folder, codes=tuple(LANGUAGES)):
    save_model(folder / "model")
    return StudyFolder(folder).configure(
        models={"planted": "./model"},
        languages={code: {} for code in codes},
        analyses=["monitors"],
        monitors={"rude": write_data(folder, codes)},
        resamples=199,
    )
