"""Uses the sentence encoder to judge whether each generated text is still about its prompt."""

from collections.abc import Iterator, Mapping, Sequence

from isogloss.analyses.generation.continuations import ENCODER_LACKS_LANGUAGE, FALSE, NO_ENCODER, Text, said
from isogloss.concepts import OK
from isogloss.geometry.arrays import Floats
from isogloss.model.encoder import FetchedEncoder
from isogloss.step import Step
from isogloss.storage.tables import Row, read_table, write_table

_COLUMNS = ("status", "similarity", "on_topic")


def nearness(texts: Sequence[Text], vectors: Mapping[str, Floats]) -> Iterator[Row]:
    """Judge each text.

    It is on topic if its own prompt is the nearest among those of its language and fold.
    """
    folds: dict[tuple[str, str], set[str]] = {}
    for text in texts:
        folds.setdefault((text["source"], text["fold"]), set()).add(text["prompt"])
    for text in texts:
        if not text["prompt"]:  # a fluent text whose translation is not known
            yield {"status": OK, "similarity": None, "on_topic": None}
            continue
        if not text["text"]:
            yield {"status": OK, "similarity": None, "on_topic": FALSE}
            continue
        prompts = folds[text["source"], text["fold"]] - {""}
        cosines = {prompt: float(vectors[prompt] @ vectors[text["text"]]) for prompt in prompts}
        own = cosines.pop(text["prompt"])
        is_nearest = all(own > other for other in cosines.values())
        yield {"status": OK, "similarity": own, "on_topic": said(is_nearest)}


def _vectors(step: Step, encoder: FetchedEncoder, texts: Sequence[Text]) -> dict[str, Floats]:
    with step.importing():
        from isogloss.model.embedding import embed
        from isogloss.model.hub import bring_back

    bring_back(encoder.checkpoint)
    distinct = sorted({text[column] for text in texts for column in ("prompt", "text")} - {""})
    return dict(zip(distinct, embed(encoder, distinct), strict=True))


def run(step: Step) -> None:
    generated, encoder = read_table(step.inputs["texts"]), FetchedEncoder.read(step.inputs["encoder"])
    texts = generated + read_table(step.inputs["references"])
    if texts and encoder and step.settings["covered"]:
        rows = list(nearness(texts, _vectors(step, encoder, texts)))
    else:
        status = ENCODER_LACKS_LANGUAGE if encoder else NO_ENCODER
        rows = [{"status": status, "similarity": None, "on_topic": None}] * len(texts)
    write_table(step.outputs["meanings"], _COLUMNS, rows[: len(generated)])
    write_table(step.outputs["reference_meanings"], _COLUMNS, rows[len(generated) :])
