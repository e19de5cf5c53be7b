"""What the jobs on one model, language or concept read. Each function has the name of its rule.

None of these may look at which other languages, relations or models the study has. That is what lets a
study grow without redoing them.
"""

from isogloss.concepts import ENGLISH, LOWER_UPPER, ends, is_contrast
from isogloss.plan.jobs import Output, Recipe, job
from isogloss.study import Study


def of_model(model: str, *names: str) -> dict[str, Output]:
    steps = {
        "checkpoint": "fetch_model",
        "tokenizer": "vocabulary",
        "vocabulary": "vocabulary",
        "unembedding": "unembedding",
        "whitening": "covariance",
        "random": "random_tokens",
    }
    return {name: job(steps[name], model=model).output(name) for name in names}


def _for_tokenising(model: str) -> dict[str, Output]:
    return of_model(model, "tokenizer", "vocabulary", "unembedding", "whitening")


def _for_selection(study: Study) -> dict[str, str | int]:
    return {"homographs": study.homographs, "seed": study.seed}


def _is_derived(study: Study, concept: str) -> bool:
    return not is_contrast(concept) and study.named_relations[concept].file == LOWER_UPPER


def vocabulary(study: Study, model: str) -> Recipe:
    return Recipe(of_model(model, "checkpoint"))


def unembedding(study: Study, model: str) -> Recipe:
    return Recipe(of_model(model, "checkpoint"))


def covariance(study: Study, model: str) -> Recipe:
    return Recipe(of_model(model, "unembedding", "vocabulary"), {"rows": study.covariance_rows})


def random_tokens(study: Study, model: str) -> Recipe:
    return Recipe(of_model(model, "unembedding", "vocabulary", "whitening"), {"seed": study.seed})


def tokens(study: Study, model: str, language: str) -> Recipe:
    return Recipe(_for_tokenising(model) | job("lexicon", language=language).pick("lexicon", "english"))


def relation_tokens(study: Study, model: str, language: str, relation: str) -> Recipe:
    lexicon = job("lexicon", language=language)
    if _is_derived(study, relation):
        words = lexicon.pick("lexicon")
    else:
        words = job("relation", relation=relation).pick("relation")
        words |= {} if language == ENGLISH else lexicon.pick("translations")
    return Recipe(
        _for_tokenising(model) | words, _for_selection(study) | {"same_word": _is_derived(study, relation)}
    )


def states(study: Study, model: str, language: str) -> Recipe:
    return Recipe(
        of_model(model, "checkpoint", "tokenizer", "vocabulary", "unembedding")
        | job("contexts", language=language).pick("contexts"),
        {
            "precision": study.models[model].precision,
            "steered_contexts": study.steering.contexts,
            "layer_contexts": study.layer_contexts,
        },
    )


def direction(study: Study, model: str, concept: str) -> Recipe:
    inputs = of_model(model, "random")
    if is_contrast(concept):
        for side, language in zip(("first", "second"), ends(concept), strict=True):
            words = job("tokens", model=model, language=language)
            inputs |= {side: words.output("words"), f"rows/{side}": words.output("rows")}
            if language != ENGLISH and ENGLISH in ends(concept):
                inputs["brought"] = words.output("english")
    else:
        words = job("relation_tokens", model=model, language=ENGLISH, relation=concept)
        inputs |= words.pick("first", "second") | {"rows/both": words.output("rows")}
    return Recipe(
        inputs,
        _for_selection(study) | {"min_pairs": study.min_pairs, "same_word": _is_derived(study, concept)},
    )


def cell(study: Study, model: str, contrast: str, relation: str) -> Recipe:
    inputs = of_model(model, "random") | job("direction", model=model, concept=contrast).pick(
        "direction", "pairs", "differences"
    )
    for language in ends(contrast):
        words = job("relation_tokens", model=model, language=language, relation=relation)
        inputs |= {f"{name}/{language}": words.output(name) for name in ("first", "second", "pairs", "rows")}
        inputs[f"states/{language}"] = job("states", model=model, language=language).output("states")
    return Recipe(inputs, _for_selection(study) | {"steered_contexts": study.steering.contexts})


def sweep(study: Study, model: str, concept: str) -> Recipe:
    inputs = of_model(model, "vocabulary", "unembedding", "whitening")
    inputs |= job("direction", model=model, concept=concept).pick("direction", "pairs", "differences")
    for language in ends(concept) if is_contrast(concept) else (ENGLISH,):
        passed = job("states", model=model, language=language)
        inputs |= {f"{name}/{language}": passed.output(name) for name in ("states", "logits")}
    steering = study.steering
    settings = {"ranked_contexts": steering.ranked_contexts, "top_k": steering.top_k}
    return Recipe(inputs, settings | {"alphas": sorted(set(steering.alphas))})


def generation(study: Study, model: str, contrast: str) -> Recipe:
    sources = study.generated.get(contrast, [])
    inputs = of_model(model, "checkpoint", "tokenizer", "vocabulary", "whitening")
    inputs |= job("direction", model=model, concept=contrast).pick("direction", "pairs", "differences")
    for language in ends(contrast):
        inputs[f"layers/{language}"] = job("states", model=model, language=language).output("layers")
    inputs |= {f"contexts/{code}": job("contexts", language=code).output("contexts") for code in sources}
    asked = study.generation
    grids = {
        name: sorted(set(map(float, getattr(asked, name))))
        for name in ("final_alphas", "residual_alphas", "depths")
    }
    settings = {"sources": sources, "prompts": asked.prompts, "new_tokens": asked.new_tokens, **grids}
    return Recipe(inputs, settings | {"precision": study.models[model].precision})
