"""Runs a model over one language's sentences, and records which of them retrieve their English versions."""

import numpy as np

from isogloss.analyses.alignment.reading import read_drawn, read_with_model
from isogloss.analyses.alignment.retrieval import centred, retrieve, token_vectors
from isogloss.step import Step
from isogloss.storage.arrays import read_array, write_arrays


def run(step: Step) -> None:
    texts, english = read_drawn(step.inputs["sentences"]), read_drawn(step.inputs["english"])
    own = read_with_model(step, texts.values())
    places = {number: place for place, number in enumerate(english)}
    kept = [places[number] for number in texts]  # a language may lack a line
    english_states = read_array(step.inputs["english_states"], "means")
    found, found_centred = [], []
    for states, theirs in zip(own.states, english_states, strict=True):
        found.append(retrieve(states, theirs[kept]))
        found_centred.append(retrieve(centred(states), centred(theirs[kept])))
    english_ids = [own.vocabulary.encode(english[number]) for number in texts]
    reserved = set(own.vocabulary.ids.reserved)
    write_arrays(
        step.outputs["matches"],
        numbers=list(texts),
        to_english=[each.to_english for each in found],
        from_english=[each.from_english for each in found],
        centred=[each.both for each in found_centred],
        chance=[each.chance for each in found],
        by_tokens=retrieve(*token_vectors(own.ids, english_ids)).both,
        tokens=[len(ids) for ids in own.ids],
        unknown=[sum(token in reserved for token in ids) for ids in own.ids],
        split=np.greater([max(map(len, pair)) for pair in zip(own.ids, english_ids, strict=True)], own.room),
        untranslated=[text == english[number] for number, text in texts.items()],
    )
