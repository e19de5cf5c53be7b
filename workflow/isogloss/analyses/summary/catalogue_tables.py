"""Lists what a model was studied on: languages, concepts, words and contexts."""

import shutil

from isogloss.concepts import chosen_pairs, contrast_name, ends
from isogloss.data.contexts import read_contexts
from isogloss.data.words import Word, homograph_share, read_words
from isogloss.step import Step
from isogloss.storage.tables import Row, write_table

_CONCEPT_COLUMNS = ("concept", "kind", "source", "target", "label", "group")


def _concepts(
    languages: dict[str, dict[str, str]], relations: list[str], chosen: list[str] | None
) -> list[Row]:
    """Return the concepts in every figure's order: relations, pairs within each family, and then the rest."""

    def families(contrast: str) -> list[str]:
        return sorted({languages[code]["family"] for code in ends(contrast)})

    contrasts = [contrast_name(*pair) for pair in chosen_pairs(languages, chosen)]
    rows = [(name, "relation", *ends(name), name, "relations") for name in relations]
    for name in sorted(contrasts, key=lambda name: (len(families(name)), families(name), name)):
        label = " → ".join(languages[code]["name"] for code in ends(name))
        rows.append((name, "contrast", *ends(name), label, " / ".join(families(name))))
    return [dict(zip(_CONCEPT_COLUMNS, row, strict=True)) for row in rows]


def _sizes(words: list[Word], contexts: int) -> dict[str, float | None]:
    return {
        "n_meanings": len({word.meaning for word in words}),
        "n_words": len({word.text for word in words}),
        "n_single_token": len({word.text for word in words if not word.loss}),
        "homograph_share": homograph_share(words),
        "n_contexts": contexts,
    }


def run(step: Step) -> None:
    languages = step.settings["languages"]
    words = {code: read_words(path) for code, path in step.each("words").items()}
    contexts = {code: read_contexts(path) for code, path in step.each("contexts").items()}
    described = [
        {
            "language": code,
            **{key: languages[code][key] for key in ("name", "family")},
            **dict(zip(("lexicon", "contexts"), step.settings["sources"][code], strict=True)),
            # An atlas reads neither words nor contexts.
            **(_sizes(words[code], len(contexts[code])) if words else dict.fromkeys(_sizes([], 0))),
        }
        for code in sorted(languages, key=lambda code: (languages[code]["family"], code))
    ]
    write_table(step.outputs["languages"], list(described[0]), described)
    concepts = _concepts(languages, step.settings["relations"], step.settings.get("contrasts"))
    write_table(step.outputs["concepts"], _CONCEPT_COLUMNS, concepts)
    write_table(
        step.outputs["words"],
        ["language", "meaning", "word", "place", "token_id", "homograph", "loss"],
        (
            word._asdict()
            | {"language": code, "word": word.text, "token_id": None if word.loss else word.token}
            for code in words
            for word in words[code]
        ),
    )
    write_table(
        step.outputs["contexts"],
        ["language", "context", "fold", "text"],
        (
            each._asdict() | {"language": code, "context": each.number}
            for code in contexts
            for each in contexts[code]
        ),
    )
    shutil.copyfile(step.inputs["spectrum"], step.outputs["whitening"])
