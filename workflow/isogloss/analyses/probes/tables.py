"""Projects the contexts of each contrast's languages on every concept: γ̄ᵀλ(x)."""

from isogloss.concepts import chosen_pairs, contrast_name
from isogloss.geometry.auc import auc
from isogloss.step import Step
from isogloss.storage.estimates import read_estimates
from isogloss.storage.states import States
from isogloss.storage.tables import write_table


def run(step: Step) -> None:
    directions = {
        concept: each.unembedding for concept, each in read_estimates(step.each("direction")).items()
    }
    states = {language: States.read(path) for language, path in step.each("states").items()}
    projected = {
        (language, concept): states[language].last @ direction
        for language in states
        for concept, direction in directions.items()
    }
    write_table(
        step.outputs["probes"],
        ["contrast", "concept", "auc"],
        (
            {
                "contrast": contrast_name(a, b),
                "concept": concept,
                "auc": auc(projected[a, concept], projected[b, concept]),
            }
            for a, b in chosen_pairs(states, step.settings.get("contrasts"))
            for concept in directions
        ),
    )
    write_table(
        step.outputs["probe_projections"],
        ["language", "context", "concept", "projection"],
        (
            {"language": language, "context": number, "concept": concept, "projection": value}
            for (language, concept), values in projected.items()
            for number, value in zip(states[language].numbers, values, strict=True)
        ),
    )
