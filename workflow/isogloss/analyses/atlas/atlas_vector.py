"""Computes a language's vector from its text's tokens, and compares the text with enciphered versions."""

from functools import partial

import numpy as np

from isogloss.analyses.language_means import Means
from isogloss.analyses.placebos import LANGUAGE_SENTENCES, Placebos, at_most
from isogloss.data.sentence_tokens import read_text
from isogloss.model.counting import count_text, sentence_tokens
from isogloss.model.vocabulary import Vocabulary
from isogloss.step import Step
from isogloss.storage.arrays import write_arrays
from isogloss.storage.tables import write_table

_SENTENCES_AT_ONCE = 2000


def _lengths(vocabulary: Vocabulary, sentences: list[str]) -> dict[str, int]:
    """Count the text's sentences, unknown tokens and all tokens, including punctuation."""
    lengths = {"n_sentences": len(sentences), "n_running": 0, "n_unknown": 0}
    for start in range(0, len(sentences), _SENTENCES_AT_ONCE):
        batch = sentences[start : start + _SENTENCES_AT_ONCE]
        encoded = vocabulary.tokenizer.encode_batch_fast(batch, add_special_tokens=False)
        tokens = np.array([token for each in encoded for token in each.ids], dtype=np.int64)
        lengths["n_running"] += len(tokens)
        lengths["n_unknown"] += int(np.isin(tokens, vocabulary.ids.reserved).sum())
    return lengths


def run(step: Step) -> None:
    vocabulary = Vocabulary.read(step.inputs["tokenizer"], step.inputs["vocabulary"])
    sentences = read_text(step.inputs["text"])
    means = Means(step).of(sentence_tokens(vocabulary, sentences))
    write_arrays(step.outputs["vector"], **means, **_lengths(vocabulary, sentences))
    row = Placebos(step).of_language(at_most(LANGUAGE_SENTENCES, sentences), partial(count_text, vocabulary))
    write_table(step.outputs["placebo"], list(row), [row])
