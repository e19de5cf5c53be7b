"""What each headline number is, in words, for the report and for a paper's tables."""

from isogloss.analyses.generation.continuations import METHOD_NAMES

_TOKENS = {"real": "", "permuted": ", permuted labels", "random": ", random tokens"}
_METRICS = {"causal": "causal", "euclidean": "Euclidean", "crossfit": "cross-fitted"}
_REFERENCES = {"cognates": "cognate share", "edit": "edit similarity"}
LABELS = {
    "linearity": {
        "usable_contrasts": "Contrasts with enough pairs",
        "stable_contrasts": "Stable contrasts",
        "established_contrasts": "Contrasts that are stable and more than spelling",
        "beyond_spelling_languages": "Languages told from their enciphered versions",
        "median_pairs": "Pairs per contrast, median",
        "median_linearity_auc": "Linearity AUC, median",
        "median_heldout_cosine": "Cosine of training and held-out directions, median",
        "median_flipped_cosine": "Cosine under sign flips, 95th percentile, median",
        "median_split_cosine": "Cosine of the two folds' directions, median",
        "median_split_cosine_shuffled": "Cosine of the two folds, shuffled rows, median",
        "median_split_cosine_enciphered": "Cosine of the two folds, enciphered, median",
    },
    "probes": {
        "median_probe_auc": "Probe AUC on the own direction, median",
        "median_probe_one_pair_auc": "Probe AUC from one pair, median",
        "median_probe_random_auc": "Probe AUC from random tokens, median",
    },
    "separability": {
        f"overlap_{metric}{suffix}": f"Overlap, {name}{control}"
        for metric, name in _METRICS.items()
        for suffix, control in (("", ""), ("_shuffled", ", shuffled rows"))
    },
    "similarity": {
        f"{reference}_{part}": f"Overlap against {name}, {part}"
        for reference, name in _REFERENCES.items()
        for part in "rp"
    },
    "hierarchy": {
        **{
            f"vertex_accuracy_by_language_{k}": f"Tokens at their own vertex, by language{v}"
            for k, v in _TOKENS.items()
        },
        **{f"vertex_accuracy_{k}": f"Tokens at their own vertex, by token{v}" for k, v in _TOKENS.items()},
        "family_gap": "Cosine within families less between",
        "family_permuted_gap": "That gap with permuted families, 95th percentile",
        "family_p": "Families, p",
        "family_distinct_gap": "Cosine within families less between, without shared words",
        "family_distinct_permuted_gap": "The same with permuted families, 95th percentile",
        "family_distinct_p": "Families without shared words, p",
    },
    "steering": {"median_log_odds_shift": "Log-odds shift at the strongest push, median"},
    "leakage": {
        "median_target_shift": "Shift of the target's words, median",
        "median_top_bystander_shift": "Shift of the top bystander's words, median",
        "median_placebo_shift": "Shift of the top placebo's tokens, median",
        "leaking_pushes": "Pushes that leak",
        "median_bystander_r": "Bystanders' change in log mass against their shift, median r",
        "median_forecast_r": "Bystanders' shifts against their forecast, median r",
    },
    "generation": {
        **{
            f"generation_success_{method}": f"Successful answers with {name}"
            for method, name in METHOD_NAMES.items()
        },
        **{
            f"generation_{method}": f"Answers mainly in the target with {name}"
            for method, name in METHOD_NAMES.items()
        },
        "generation_floor": "Fluent text on another topic that the judges pass",
        "generation_ceiling": "Fluent text that the judges pass",
    },
    "atlas": {
        "atlas_known_languages": "Languages known apart",
        "atlas_mean_split_cosine": "Cosine of a language's halves, mean",
        "atlas_mean_split_cosine_shuffled": "Cosine of its halves, shuffled rows, mean",
        "atlas_mean_token_cost": "Tokens a sentence against English, mean",
        "atlas_quartets_crossfit": "Quartet distance to Glottolog",
        "atlas_quartets_shuffled": "Quartet distance, shuffled rows",
        "atlas_quartets_token_counts": "Quartet distance, token counts",
        "atlas_quartets_p": "Quartet distance, p",
        **{
            f"atlas_{each}": f"Coefficient of {each.replace('_', ' ')}"
            for each in ("family", "script", "shared_tokens")
        },
    },
    "alignment": {
        "alignment_accuracy": "Sentences that find their English, at the best layer",
        "alignment_layer": "Best layer for alignment",
        "alignment_layer0": "Sentences that find their English, at layer 0",
        "alignment_tokens": "Sentences that find their English, by token counts",
        "aligned_languages": "Languages aligned beyond both controls",
    },
}


def label_of(measure: str) -> str:
    return next(
        (own[measure] for own in LABELS.values() if measure in own), measure.replace("_", " ").capitalize()
    )


def is_out_of(measure: str) -> bool:
    """Whether it counts how many of its `n` cases pass."""
    return measure.endswith(("_contrasts", "_languages", "_pushes"))


def is_count(measure: str) -> bool:
    return is_out_of(measure) or measure.endswith(("_pairs", "_layer"))
