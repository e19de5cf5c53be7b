"""Draws whole sentences of one language, on which the judges of generated text are tested."""

from isogloss.data.contexts import first_drawn
from isogloss.data.sentences import numbered_sentences
from isogloss.seeds import TRAINING, fold
from isogloss.step import Step
from isogloss.storage.tables import write_table

_COUNT = 200


def run(step: Step) -> None:
    """Draw from the training fold, so that no sentence translates a held-out prompt.

    Parallel texts get the same sentences.
    """
    seed = step.settings["seed"]
    sentences = numbered_sentences(step.settings, step.inputs, step.options["mirror"])
    drawn = first_drawn(
        sentences, "references", _COUNT, seed, lambda number, _: fold(seed, number) == TRAINING
    )
    write_table(
        step.outputs["sentences"], ["number", "text"], ({"number": n, "text": text} for n, text in drawn)
    )
