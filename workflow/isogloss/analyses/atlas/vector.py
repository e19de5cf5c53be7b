"""One language's mean over the tokens of its text: whole, in two halves, and with shuffled rows."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from isogloss.geometry.arrays import Floats, Ints, Mask
from isogloss.geometry.whitening import Whitening
from isogloss.model.counting import count_text
from isogloss.model.vocabulary import Vocabulary
from isogloss.seeds import generator
from isogloss.step import Step
from isogloss.storage.arrays import read_arrays, read_rows, write_arrays

_AT_ONCE = 2000  # sentences, or rows


def _sentences(path: Path) -> Iterator[str]:
    with path.open(encoding="utf-8") as lines:
        yield from (line.rstrip("\n") for line in lines)


def _lengths(vocabulary: Vocabulary, sentences: Iterator[str]) -> dict[str, int]:
    """Of all the text's tokens, punctuation included, as a user of the model would pay for them."""
    lengths = dict.fromkeys(("n_sentences", "n_running", "n_unknown"), 0)
    while batch := list(islice(sentences, _AT_ONCE)):
        encoded = vocabulary.tokenizer.encode_batch_fast(batch, add_special_tokens=False)
        tokens = np.array([token for each in encoded for token in each.ids], dtype=np.int64)
        lengths["n_sentences"] += len(batch)
        lengths["n_running"] += len(tokens)
        lengths["n_unknown"] += int(np.isin(tokens, vocabulary.ids.reserved).sum())
    return lengths


def _means(unembedding: Path, whitening: Whitening, ids: Ints, counts: Ints, in_second: Mask) -> Floats:
    """m = Σ w(y) g(y) over all tokens and over each half: (3, rank). Zero where there are none."""
    roots = np.sqrt(counts) * np.stack([np.ones_like(in_second), ~in_second, in_second])
    totals = roots.sum(axis=1, keepdims=True)
    sums = np.zeros((3, len(whitening.mean)))
    for start in range(0, len(ids), _AT_ONCE):
        block = slice(start, start + _AT_ONCE)
        sums += roots[:, block] @ read_rows(unembedding, ids[block])
    return np.where(totals > 0, whitening.whiten(sums / totals.clip(min=1)), 0)


def run(step: Step) -> None:
    vocabulary = Vocabulary.read(step.inputs["tokenizer"], step.inputs["vocabulary"])
    counted = sorted(count_text(vocabulary, _sentences(step.inputs["text"])).items())
    ids, counts = np.array(counted, dtype=np.int64).reshape(-1, 2).T
    # Both draws are over the whole vocabulary, so they are the same for every language.
    seed, ordinary = step.settings["seed"], vocabulary.ids.ordinary()
    in_second = generator(seed, "atlas halves").random(vocabulary.ids.size)[ids] < 0.5
    shuffled = generator(seed, "atlas shuffle").permutation(ordinary)[ordinary.searchsorted(ids)]
    whitening = Whitening(**read_arrays(step.inputs["whitening"]))
    real, control = (
        _means(step.inputs["unembedding"], whitening, rows, counts, in_second) for rows in (ids, shuffled)
    )
    write_arrays(
        step.outputs["vector"],
        mean=real[0],
        halves=real[1:],
        shuffled_mean=control[0],
        shuffled_halves=control[1:],
        ids=ids,
        counts=counts,
        in_second=in_second,
        **_lengths(vocabulary, _sentences(step.inputs["text"])),
    )
