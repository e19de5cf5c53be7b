"""Measures the baseline predictors that the forecast is compared with, which need no forward pass."""

from collections.abc import Iterator

import numpy as np

from isogloss.analyses.language_means import Means
from isogloss.analyses.monitors.names import RIVALS
from isogloss.geometry.atlas import crossfit_cosines
from isogloss.model.counting import sentence_tokens
from isogloss.model.vocabulary import Vocabulary
from isogloss.step import Step
from isogloss.storage.tables import Row, read_table, write_table

Text = dict[str, str]  # sentences by their group, which a translation shares


def _cosines(vocabulary: Vocabulary, means: Means, texts: dict[str, Text], train: str) -> dict[str, float]:
    """Return each language's atlas cosine with the training language. Two languages alone would give −1."""
    found = {code: means.of(sentence_tokens(vocabulary, text.values())) for code, text in texts.items()}
    halves = {code: each["halves"] for code, each in found.items() if each["halves"].any(axis=1).all()}
    if train not in halves or len(halves) < 3:
        return {}
    cosines = crossfit_cosines(np.stack(list(halves.values())))
    return dict(zip(halves, cosines[list(halves).index(train)], strict=True))


def _rows(vocabulary: Vocabulary, means: Means, texts: dict[str, Text], train: str) -> Iterator[Row]:
    reference = {group: vocabulary.encode(text) for group, text in texts[train].items()}
    translated = {group for code, text in texts.items() if code != train for group in text}
    texts = texts | {train: {group: text for group, text in texts[train].items() if group in translated}}
    cosines = _cosines(vocabulary, means, texts, train)
    for code, text in texts.items():
        own = [token for group in text if group in reference for token in vocabulary.encode(text[group])]
        theirs = [token for group in text for token in reference.get(group, ())]
        if code != train and own and theirs:
            values = cosines.get(code), np.isin(own, theirs).mean(), len(own) / len(theirs)
            yield {"language": code, **dict(zip(RIVALS, values, strict=True))}


def run(step: Step) -> None:
    vocabulary, means = Vocabulary.read(step.inputs["tokenizer"], step.inputs["vocabulary"]), Means(step)
    corpora: dict[str, dict[str, Text]] = {}
    for role, path in sorted(step.each("texts").items()):
        code, part = role.split("/")
        groups = (row["group"] for row in read_table(step.inputs[f"labels/{role}"]))
        corpora.setdefault(part, {})[code] = dict(
            zip(groups, (row["text"] for row in read_table(path)), strict=True)
        )
    rows = (
        row for texts in corpora.values() for row in _rows(vocabulary, means, texts, step.settings["train"])
    )
    write_table(step.outputs["rivals"], ["language", *RIVALS], rows)
