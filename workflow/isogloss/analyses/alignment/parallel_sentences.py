"""Draws the same whole sentences in every language of a parallel text."""

from pathlib import Path

from isogloss.data.sentences import load_sentences
from isogloss.errors import UserError
from isogloss.seeds import stable_hash
from isogloss.step import Step
from isogloss.storage.tables import write_table


def drawn_numbers(english: list[str], count: int, seed: int) -> list[int]:
    """Return `count` sentence numbers, counted from 1, in a random order that a larger count extends.

    A repeated English sentence is drawn only once, since its copies could not be distinguished.
    """
    first = {text: number for number, text in reversed(list(enumerate(english, start=1))) if text}
    return sorted(first.values(), key=lambda number: stable_hash(seed, "alignment", number))[:count]


def run(step: Step) -> None:
    settings, mirror = step.settings, step.options["mirror"]
    english = own = load_sentences(
        settings | {"pin": settings.get("english_pin")}, {"file": step.inputs.get("english", Path())}, mirror
    )
    if language := settings.get("language"):
        own = load_sentences(settings, step.inputs, mirror)
    if len(own) != len(english):
        raise UserError(
            f"The {settings['source']} text of {language} has {len(own)} sentences and its English has "
            f"{len(english)}, so they are not parallel. Give {language} other `contexts`, or remove it."
        )
    numbers = drawn_numbers(english, settings["sample_size"], settings["seed"])
    rows = ({"number": number, "text": own[number - 1]} for number in numbers if own[number - 1])
    write_table(step.outputs["sentences"], ["number", "text"], rows)
