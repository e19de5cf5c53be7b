"""The report on generated text."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from isogloss.analyses.generation import continuations as names
from isogloss.analyses.generation.continuations import (
    FINAL,
    METHOD_NAMES,
    PROMPT,
    RANDOM,
    RESIDUAL,
    UNSTEERED,
)
from isogloss.analyses.generation.generation_figure import setting_name
from isogloss.concepts import OK
from isogloss.figures.catalogue import Catalogue
from isogloss.geometry.resampling import LEVEL
from isogloss.report.sections import (
    NO,
    PARTLY,
    STEERING,
    UNMEASURED,
    YES,
    Answer,
    Bar,
    Highlight,
    Section,
    Summary,
    Widget,
    listed,
)
from isogloss.seeds import HELD_OUT

_PUSH, _HALF = ["source", "target"], 0.5
_OTHERS = {names.OTHER: "in another language", names.TOO_SHORT: "too short", names.LOOPING: "looping"}
_OTHERS |= {names.NO_ANSWER: "it never reached its answer"}
_PROMPTED = {
    names.QUESTION: "It was asked questions, as a chat model. For a base model, set its key chat to false.",
    names.CONTINUATION: "It continued texts, as a base model does.",
}
_UNSCORED = {
    names.UNKNOWN_LANGUAGE: "the identifier lacks a language",
    names.TOO_FEW_PROMPTS: "a fold has too few prompts",
    names.NO_WORD_TEST: "neither word frequencies nor scripts distinguish the two languages",
    names.LOW_CEILING: "the judges fail over a quarter of fluent text in the target language",
    names.NO_ANSWER: "the model ends over half of a setting's texts before it reaches an answer",
    names.NO_ENCODER: "there is no sentence encoder",
    names.ENCODER_LACKS_LANGUAGE: "the sentence encoder lacks a language",
}


def _mean(rows: pd.DataFrame) -> str:
    return f"{rows.success_share.mean():.0%}" if rows.success_share.notna().any() else "an unknown share"


def _judged(generation: pd.DataFrame, method: str) -> Answer:
    if generation.empty:
        return Answer(
            UNMEASURED,
            "It needs a model that writes text, unlike a masked model, and a language pair to steer.",
        )
    scored = generation[generation.success_status == OK]
    own = scored[scored.best.eq(True) & (scored.method == method)].set_index(_PUSH)
    if own.empty:
        return Answer(
            UNMEASURED, "It was not scored for success: the column success_status of its table says why."
        )
    plain, asked = (
        scored[scored.method == each].set_index(_PUSH).reindex(own.index) for each in (UNSTEERED, PROMPT)
    )
    setting = [*_PUSH, "layer", "alpha"]
    random = own.reset_index()[setting].merge(scored[scored.method == RANDOM], on=setting).set_index(_PUSH)
    is_real, answers = own.q < LEVEL, own.success_without_echo_share
    verdict = YES if is_real.all() and answers.min() >= _HALF else PARTLY if is_real.any() else NO
    gaps = (answers - asked.success_without_echo_share)[own.q_prompt < LEVEL]
    echoes = f"only {answers.mean():.0%} do more than translate the prompt"
    return Answer(
        verdict,
        f"At its best setting, {own.success_share.mean():.0%} of held-out prompts get a successful answer "
        f"({own.n_prompts.median():.0f} prompts for each language pair), and {answers.mean():.0%} get one "
        f"that does more than translate the prompt. {own.target_share.mean():.0%} get one that is mainly in "
        f"the target language, whatever it says. The judges pass {own.ceiling_share.mean():.0%} of fluent "
        f"text in that language, and {own.floor_share.mean():.0%} of answers on a wrong topic. With no "
        f"steering {plain.success_share.mean():.0%} succeed, and with a random vector {_mean(random)}. It "
        f"beats those two and the wrong topic for {is_real.sum()} of {len(own)} language pairs (q < "
        f"{LEVEL}). Simply asking for the language succeeds for {_mean(asked)}: steering is shown to be "
        f"better than that in {(gaps > 0).sum()}, and worse in {(gaps < 0).sum()}. "
        + " ".join(_PROMPTED[each] for each in own.prompting.unique()),
        f"{own.success_share.mean():.0%} of prompts, asking {_mean(asked)}",
        echoes if own.success_share.mean() - answers.mean() > 0.01 else "",
    )


def written_by_final(generation: pd.DataFrame) -> Answer:
    return _judged(generation, FINAL)


def written_by_residual(generation: pd.DataFrame) -> Answer:
    return _judged(generation, RESIDUAL)


def _summary(generation: pd.DataFrame) -> Iterator[Summary]:
    scored = generation[(generation.success_status == OK) & generation.best.eq(True)]
    shares = scored.groupby("method").success_share.mean().reindex([RESIDUAL, FINAL, PROMPT, UNSTEERED])
    if pd.notna(shares[RESIDUAL]):
        papers = f", and the paper's steering vector for {shares[FINAL]:.0%}" * pd.notna(shares[FINAL])
        yield Summary(
            "Steering with the difference of means gives an on-topic answer in the target language for "
            f"{shares[RESIDUAL]:.0%} of prompts{papers}. Simply asking gives {shares[PROMPT]:.0%}.",
            "Prompts that get such an answer",
            [
                Bar("Difference of means", shares[RESIDUAL]),
                Bar("The paper's vector", shares[FINAL]),
                Bar("Asking in the prompt", shares[PROMPT], is_control=True),
                Bar("No steering", shares[UNSTEERED], is_control=True),
            ],
            ".0%",
        )


def _warnings(catalogue: Catalogue, generation: pd.DataFrame) -> Iterator[str]:
    if (share := generation.no_answer_share.mean()) > 0:
        yield (
            f"{share:.1%} of the held-out texts never reached an answer, and are left out of the scores. "
            "The model's key reasoning_tokens gives it longer to reason."
        )
    unscored = generation[generation.success_status != OK].drop_duplicates(_PUSH)
    for status, own in unscored.groupby("success_status"):
        pushes = listed(own.source.map(catalogue.name) + " → " + own.target.map(catalogue.name))
        yield f"Generated text is not scored for success where {_UNSCORED[status]}: {pushes}."


def _verdict(text: Any) -> str:
    if text.success is True:
        return "success, but little more than the prompt" if text.echo is True else "success"
    faults = [
        name for name, holds in (("mixed", text.wholly), ("off topic", text.on_topic)) if holds is False
    ]
    if text.outcome == names.TARGET and faults:
        return " and ".join(faults)
    return (
        f"in the {text.outcome} language"
        if text.outcome in (names.SOURCE, names.TARGET)
        else _OTHERS.get(text.outcome, "")
    )


def _generations(
    catalogue: Catalogue, generation: pd.DataFrame, generated_texts: pd.DataFrame
) -> list[dict[str, Any]]:
    shown = []
    scores = {
        (row.source, row.target, setting_name(row.method, row.layer, row.alpha)): row
        for row in generation.itertuples()
    }
    best = {key for key, row in scores.items() if row.best is True}
    shares = {key: row.success_share for key, row in scores.items() if pd.notna(row.success_share)}
    held_out = generated_texts[generated_texts.fold == HELD_OUT].fillna({"outcome": ""})
    for (source, target), push in held_out.groupby(["source", "target"]):
        settings = [
            {
                "key": method,
                "method": METHOD_NAMES[method].capitalize(),
                "title": (title := setting_name(method, layer, alpha)),
                "alpha": None if pd.isna(alpha) else float(alpha),
                "best": (source, target, title) in best,
                "success": shares.get((source, target, title)),
                "texts": [[text.text, _verdict(text)] for text in rows.itertuples()],
            }
            for (method, layer, alpha), rows in push.groupby(
                ["method", "layer", "alpha"], sort=False, dropna=False
            )
        ]
        prompts = list(push.drop_duplicates("context").prompt)
        shown.append(
            {
                "name": f"{source}_{target}",
                "title": f"{catalogue.name(source)} → {catalogue.name(target)}",
                "prompts": prompts,
                "settings": settings,
            }
        )
    return shown


_METHOD = """
Here the model writes whole answers while it is steered. An answer is a success if it is wholly in the target
language, is still about its prompt, and does not loop. The judges are programs: a language identifier with
word frequencies, and a sentence encoder that must match the answer to its own prompt among all the others.
They pass false statements and broken grammar, so read the answers below.

Two steering vectors are tried. The paper's is added to the last hidden state. The difference of means is the
mean hidden state in the target language less that in the source, and it is added inside the model, at one
layer.

Each method's layer and strength α are chosen on training prompts, and it is scored on other, held-out ones.
The control is a random vector of the same length. The baselines are no steering, and simply asking, as in
"Answer in French." Methods are compared by exact tests on the same prompts, in which an answer that only
translates its prompt does not count. Yes needs success on half of the prompts for every language pair.

The judges are tested on fluent sentences of the target language, cut to the same number of tokens. The share
that they pass is the ceiling, and where it is under three quarters nothing is scored. The share that they
pass as answers to prompts on other topics is the floor, which steering must beat too.
"""
_INSIDE = "Does steering inside the model make it answer in the target language?"

SECTION = Section(
    {
        "Does the paper's steering vector make the model answer in the target language?": written_by_final,
        _INSIDE: written_by_residual,
    },
    _warnings,
    [Widget("texts", "The answers to held-out prompts", _generations)],
    _METHOD,
    [Highlight(23, _INSIDE, _summary)],
    STEERING,
)
