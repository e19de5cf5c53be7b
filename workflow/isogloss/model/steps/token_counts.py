"""Counts the tokens of a language's words, or of its running text."""

from isogloss.data.counts import PIECES, BestWord, count_pieces, write_best_words, write_counts
from isogloss.data.sentence_tokens import read_text
from isogloss.data.words import read_words
from isogloss.model.counting import best_words, sentence_tokens
from isogloss.model.vocabulary import Vocabulary
from isogloss.step import Step
from isogloss.storage.arrays import write_arrays


def run(step: Step) -> None:
    vocabulary = Vocabulary.read(step.inputs["tokenizer"], step.inputs["vocabulary"])
    words: list[BestWord] = []
    english: list[BestWord] = []
    if step.settings["words"] == PIECES:
        words, english = (
            best_words(vocabulary, read_words(step.inputs[name]), step.settings["homographs"])
            for name in ("lexicon", "english")
        )
    text = sentence_tokens(vocabulary, read_text(step.inputs["text"]) if "text" in step.inputs else [])
    counts = count_pieces(words) if step.settings["words"] == PIECES else text.counts()
    write_arrays(step.outputs["sentences"], **vars(text))
    write_best_words(step.outputs["pieces"], words)
    write_best_words(step.outputs["english"], english)
    spellings = {token: vocabulary.spell(token) for token in {*counts, *count_pieces(english)}}
    write_counts(step.outputs["counts"], counts, spellings)
