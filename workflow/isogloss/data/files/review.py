"""What looks wrong in a user's lexicon or contexts.

Each takes the settings and inputs of the job that reads it.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from isogloss.data.files.suspicions import lexicon_suspicions, sentence_suspicions
from isogloss.data.lexicon import load_meanings, read_user_list
from isogloss.data.sentences import read_sentences


class Review(NamedTuple):
    warnings: list[str]
    notes: list[str]


def review_lexicon(
    code: str, settings: Mapping[str, Any], inputs: Mapping[str, Path], mirror: str | None
) -> Review:
    own = read_user_list(inputs["file"], code, settings, load_meanings(settings, inputs, mirror))
    senses = {sense for sense, _ in own.rows}
    matched = sum(sense.known for sense in senses) / len(senses)
    found = lexicon_suspicions(
        [sense.english for sense in senses], [word for _, word in own.rows], matched, code
    )
    return Review([f"{inputs['file']}: {suspicion}" for suspicion in found], own.notes)


def review_contexts(code: str, settings: Mapping[str, Any], inputs: Mapping[str, Path]) -> Review:
    path, count = inputs["file"], settings["sample_size"]
    sentences = read_sentences(path, settings["encoding"])
    notes = (
        [f"{path}: {len(sentences)} sentences, of the {count} asked for."] if len(sentences) < count else []
    )
    return Review([f"{path}: {suspicion}" for suspicion in sentence_suspicions(sentences, code)], notes)
