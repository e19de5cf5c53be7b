"""Counts the tokens of a language's words, or of its running text."""

from isogloss.data.counts import PIECES, BestWord, count_pieces, write_best_words, write_counts
from isogloss.data.words import read_words
from isogloss.model.counting import best_words, count_text
from isogloss.model.vocabulary import Vocabulary
from isogloss.step import Step


def run(step: Step) -> None:
    vocabulary = Vocabulary.read(step.inputs["tokenizer"], step.inputs["vocabulary"])
    words: list[BestWord] = []
    english: list[BestWord] = []
    if step.settings["words"] == PIECES:
        words, english = (
            best_words(vocabulary, read_words(step.inputs[name]), step.settings["homographs"])
            for name in ("lexicon", "english")
        )
        counts = count_pieces(words)
    else:
        with step.inputs["text"].open(encoding="utf-8") as lines:
            counts = count_text(vocabulary, (line.rstrip("\n") for line in lines))
    write_best_words(step.outputs["pieces"], words)
    write_best_words(step.outputs["english"], english)
    spellings = {token: vocabulary.spell(token) for token in {*counts, *count_pieces(english)}}
    write_counts(step.outputs["counts"], counts, spellings)
