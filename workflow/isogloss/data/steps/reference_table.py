"""Gathers the similarities between the study's languages: cognates, spelling, and the user's own."""

from itertools import combinations

from isogloss.concepts import BUNDLED_REFERENCES, EDIT
from isogloss.data.files.similarity_files import read_similarities
from isogloss.data.spelling import Spellings, edit_similarity
from isogloss.data.words import read_words
from isogloss.step import Step
from isogloss.storage.tables import write_table


def run(step: Step) -> None:
    spellings = {code: Spellings.of(read_words(path)) for code, path in step.each("lexicon").items()}
    pairs, encodings = list(combinations(sorted(spellings), 2)), step.settings["encodings"]
    tables = {
        name: read_similarities(path, encodings.get(name), step.settings["codes"])
        for name, path in step.each("table").items()
    }
    edit = {(a, b): edit_similarity(spellings[a], spellings[b]) for a, b in pairs}
    write_table(
        step.outputs["references"],
        ["reference", "language_a", "language_b", "similarity"],
        (
            {"reference": name, "language_a": a, "language_b": b}
            | {"similarity": edit[a, b] if name == EDIT else tables[name].get((a, b))}
            for name in (*BUNDLED_REFERENCES, *encodings)
            for a, b in pairs
        ),
    )
