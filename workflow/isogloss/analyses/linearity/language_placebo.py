"""Compares one language's words or text with enciphered versions of them."""

from functools import partial

from isogloss.analyses.placebos import LANGUAGE_SENTENCES, Placebos, at_most
from isogloss.data.counts import TEXT
from isogloss.data.sentence_tokens import read_text
from isogloss.data.words import read_words
from isogloss.model.counting import best_words, count_text, count_words
from isogloss.model.vocabulary import Vocabulary
from isogloss.step import Step
from isogloss.storage.tables import write_table


def run(step: Step) -> None:
    vocabulary = Vocabulary.read(step.inputs["tokenizer"], step.inputs["vocabulary"])
    if step.settings["words"] == TEXT:
        sentences = at_most(LANGUAGE_SENTENCES, read_text(step.inputs["text"]))
        row = Placebos(step).of_language(sentences, partial(count_text, vocabulary))
    else:
        # All of a word's tokens count under `single` too, as few enciphered words are one token.
        words = best_words(vocabulary, read_words(step.inputs["lexicon"]), step.settings["homographs"])
        row = Placebos(step).of_language(
            [w.text for w in words if not w.loss], partial(count_words, vocabulary)
        )
    write_table(step.outputs["placebo"], list(row), [row])
