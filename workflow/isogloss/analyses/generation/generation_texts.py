"""Continues or answers one language pair's prompts, with each method and at each setting."""

import json
from collections.abc import Iterator
from itertools import product
from typing import Any

from isogloss.analyses.generation.continuations import (
    FINAL,
    NO_ANSWER,
    PROMPT,
    QUESTION,
    RANDOM,
    RESIDUAL,
    TEXT_COLUMNS,
    UNSTEERED,
    one_line,
)
from isogloss.analyses.generation.pushes import Prompter, Pushes, Setting
from isogloss.concepts import ends
from isogloss.model.prompts import read_frame
from isogloss.model.token_ids import TokenIds
from isogloss.model.vocabulary import Vocabulary
from isogloss.seeds import HELD_OUT
from isogloss.step import Step
from isogloss.storage.tables import Row, read_table, write_table

_COLUMNS = (*(name for name in TEXT_COLUMNS if name != "repetition"), "prompting")


def _settings(asked: dict[str, Any], pushes: Pushes) -> list[Setting]:
    final = [] if pushes.final is None else [Setting(FINAL, None, alpha) for alpha in asked["final_alphas"]]
    residual = []
    if pushes.layers is not None:
        depth = len(pushes.layers)
        layers = sorted({min(round(share * depth), depth - 1) for share in asked["depths"]})
        residual = [Setting(RESIDUAL, *each) for each in product(layers, asked["residual_alphas"])]
    varied = [each._replace(method=f"{RESIDUAL}_{name}") for name in asked["variations"] for each in residual]
    random = [each._replace(method=RANDOM) for each in final + residual]
    return [Setting(UNSTEERED), *final, *residual, *varied, Setting(PROMPT), *random]


def _generate(step: Step) -> Iterator[Row]:
    # Imported here, so that a masked model does not wait for torch.
    with step.importing():
        from isogloss.model import forward, loading
        from isogloss.model.answers import Answerer, require_answers
        from isogloss.model.likelihood import log_likelihoods

    model = loading.load_for_step(step)
    budget = json.loads(step.inputs["budget"].read_bytes())
    vocabulary = Vocabulary.read(step.inputs["tokenizer"], step.inputs["vocabulary"])
    # A larger budget shortens the prompt only if the model has too few positions for both.
    room = forward.token_limit(model) - step.settings["new_tokens"]
    size, room = vocabulary.ids.size, max(forward.token_limit(model, room + budget) - budget, 2)
    for source in step.settings["sources"]:
        (target,) = set(ends(step.settings["contrast"])) - {source}
        pushes = Pushes.read(step.inputs, source, target, step.settings["seed"])
        vectors = {setting: pushes.vector(setting) for setting in _settings(step.settings, pushes)}
        rows = read_table(step.inputs[f"prompts/{source}"])
        frame = read_frame(step.inputs["chat"]) if rows and rows[0]["prompting"] == QUESTION else None
        prompter = Prompter(vocabulary, frame, step.settings["names"][target], room)
        # Nothing is chosen for a random direction, so it needs no training prompts.
        trials = [
            (setting, row)
            for setting, row in product(vectors, rows)
            if setting.method != RANDOM or row["fold"] == HELD_OUT
        ]
        prompts = [prompter.prompt(row["text"], setting, vectors[setting]) for setting, row in trials]
        answerer = Answerer(
            model, vocabulary, frame, step.inputs["chat"], step.settings.get("reasoning_tokens")
        )
        replies = answerer.replies(prompts, budget)
        if frame:
            require_answers(prompts, replies)
        scored = [(p.tokens + r.aside, r.answer or ()) for p, r in zip(prompts, replies, strict=True)]
        scores = log_likelihoods(model, scored, size)
        for (setting, row), reply, score in zip(trials, replies, scores, strict=True):
            text = one_line(vocabulary.tokenizer.decode(list(reply.answer or ())))
            values = source, target, *setting, row["fold"], row["number"], row["text"], text
            found = dict(zip(_COLUMNS, (*values, score, row["prompting"]), strict=True))
            yield found | {NO_ANSWER: reply.answer is None or None}


def run(step: Step) -> None:
    step.facts["self_checked"] = True  # see `was_misread` in store/migrate.py
    is_causal = TokenIds.read(step.inputs["vocabulary"]).mask is None
    rows = list(_generate(step)) if is_causal else []
    # Add the column only when it is used, so that other models' files and keys do not change.
    columns = (*_COLUMNS, NO_ANSWER) if any(row[NO_ANSWER] for row in rows) else _COLUMNS
    write_table(step.outputs["texts"], columns, rows)
