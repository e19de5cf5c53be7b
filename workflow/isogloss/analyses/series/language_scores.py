"""Scores held-out tokens along one language's direction, which comes from the other tokens of its text."""

import hashlib
import json
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from isogloss.analyses.series.scores import BLOCK, Scores
from isogloss.data.sentence_tokens import read_text
from isogloss.geometry.drift import scores
from isogloss.model.counting import count_text
from isogloss.model.vocabulary import Vocabulary
from isogloss.seeds import HELD_OUT, token_fold
from isogloss.step import Step
from isogloss.storage.arrays import read_rows, read_whitening

_MOST_TRAINING, _MOST_HELD_OUT = 1400, 600  # the commonest tokens of each fold
_OTHERS_COMPARED = 1000  # rows from the whole vocabulary, to tell whether two unembeddings are the same


def _before_resizing(vocabulary: Vocabulary) -> Vocabulary:
    """Remove added tokens, which a checkpoint may have and its base lack, so that both tokenize alike."""
    tokenizer, ids = vocabulary.tokenizer, vocabulary.ids
    added = {token for token, each in tokenizer.get_added_tokens_decoder().items() if not each.special}
    size = min(ids.size, tokenizer.get_vocab_size(with_added_tokens=False))
    if added:
        described = json.loads(tokenizer.to_str())
        described["added_tokens"] = [each for each in described["added_tokens"] if each["special"]]
        tokenizer = Tokenizer.from_str(json.dumps(described))
        tokenizer.encode_special_tokens = True
    return Vocabulary(tokenizer, replace(ids, size=size, reserved=sorted(set(ids.reserved) - added)))


def _hash(content: bytes) -> NDArray[np.uint8]:
    return np.frombuffer(hashlib.sha256(content).digest(), np.uint8)


def run(step: Step) -> None:
    vocabulary = _before_resizing(Vocabulary.read(step.inputs["tokenizer"], step.inputs["vocabulary"]))
    counts, whitening = (
        count_text(vocabulary, read_text(step.inputs["text"])),
        read_whitening(step.inputs["whitening"]),
    )

    def is_held_out(token: int) -> bool:
        return token_fold(step.settings["seed"], token) == HELD_OUT

    commonest = sorted(counts, key=lambda token: (-counts[token], token))
    training = [token for token in commonest if not is_held_out(token)][:_MOST_TRAINING]
    counted = list(filter(is_held_out, commonest))
    blocks = sorted({token // BLOCK for token in counted[:_MOST_HELD_OUT]}) if training else []
    near = (token for block in blocks for token in range(block * BLOCK, (block + 1) * BLOCK))
    reserved = set(vocabulary.ids.reserved)
    ids = [
        token
        for token in near
        if token < vocabulary.ids.size and token not in reserved and is_held_out(token)
    ]

    others = range(0, vocabulary.ids.size, 1 + vocabulary.ids.size // _OTHERS_COMPARED)
    own_rows, rows, other_rows = (
        read_rows(step.inputs["unembedding"], np.array(each, np.int64)) for each in (training, ids, others)
    )
    weights = np.sqrt([counts[token] for token in training])
    spelt = [[vocabulary.tokenizer.id_to_token(token), counts.get(token, 0)] for token in training + ids]
    Scores(
        np.array(counted),
        np.array([counts[token] for token in counted]),
        np.array(ids),
        scores(whitening, weights @ own_rows / weights.sum(), rows) if ids else np.zeros(0),
        _hash(json.dumps([training, ids, spelt]).encode()),
        # Hash stored numbers only, because the last digits of computed ones differ between machines.
        _hash(own_rows.tobytes() + rows.tobytes() + other_rows.tobytes()),
    ).write(step.outputs["scores"])
