"""Runs the placebos for a `pieces` or `text` language pair: enciphered text, and swapped sentences."""

from functools import partial
from itertools import compress

import numpy as np

from isogloss.analyses.placebos import CONTRAST_SENTENCES, Placebos, at_most, topic_cells
from isogloss.data.counts import TEXT
from isogloss.data.selection import KEPT
from isogloss.data.sentence_tokens import SentenceTokens, equal_amounts, read_text
from isogloss.model.counting import count_text, count_words
from isogloss.model.vocabulary import Vocabulary
from isogloss.step import Step
from isogloss.storage.arrays import read_arrays
from isogloss.storage.tables import Row, read_table, write_table


def _of_text(step: Step, vocabulary: Vocabulary) -> Row:
    texts = [SentenceTokens.of(read_arrays(path)) for path in step.each("sentences").values()]
    kept = (
        equal_amounts(texts, step.settings["seed"])
        if step.settings["equalised"]
        else [np.ones(len(text.lengths), dtype=bool) for text in texts]
    )
    sides = [
        list(compress(read_text(path), own))
        for path, own in zip(step.each("text").values(), kept, strict=True)
    ]
    placebos, longest = Placebos(step), max(map(len, sides))
    # Both sides lose the same share of their sentences, so that their amounts stay equal.
    fewer = [at_most(-(-CONTRAST_SENTENCES * len(side) // max(longest, 1)), side) for side in sides]
    counted = [text.only(own) for text, own in zip(texts, kept, strict=True)]
    return {
        **placebos.of_contrast(fewer, partial(count_text, vocabulary)),
        "p_swapped": placebos.swapped_p(counted, step.settings["resamples"]),
        **topic_cells(sides, not step.settings["equalised"]),
    }


def _of_words(step: Step, vocabulary: Vocabulary) -> Row:
    kept = read_table(step.inputs["candidates"], outcome=KEPT)
    sides = [[row[side] for row in kept] for side in ("source_word", "target_word")]
    return Placebos(step).of_contrast(sides, partial(count_words, vocabulary))


def run(step: Step) -> None:
    vocabulary = Vocabulary.read(step.inputs["tokenizer"], step.inputs["vocabulary"])
    row = (_of_text if step.settings["words"] == TEXT else _of_words)(step, vocabulary)
    write_table(step.outputs["placebo"], list(row), [row])
