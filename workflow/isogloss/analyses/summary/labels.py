"""What each headline number is, in words, for the report and for a paper's tables."""

from isogloss.analyses.generation.continuations import METHOD_NAMES

_TOKENS = {"real": "", "permuted": ", permuted labels", "random": ", random tokens"}
_METRICS = {"causal": "causal", "euclidean": "Euclidean", "crossfit": "cross-fitted"}
_REFERENCES = {"cognates": "cognate share", "edit": "edit similarity"}
LABELS = {
    "linearity": {
        "usable_contrasts": "Contrasts with enough pairs",
        "stable_contrasts": "Stable contrasts",
        "median_pairs": "Pairs per contrast, median",
        "median_linearity_auc": "Linearity AUC, median",
        "median_heldout_cosine": "Cosine of training and held-out directions, median",
        "median_flipped_cosine": "Cosine under sign flips, 95th percentile, median",
        "median_split_cosine": "Cosine of two parts of the vocabulary, median",
        "median_split_cosine_shuffled": "Cosine of two parts, shuffled rows, median",
    },
    "probes": {"median_probe_auc": "Probe AUC on the own direction, median"},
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
    },
    "steering": {"median_log_odds_shift": "Log-odds shift at the strongest push, median"},
    "leakage": {"median_bystander_r": "Bystanders, measured against predicted, median r"},
    "generation": {
        **{
            f"generation_success_{method}": f"Successful answers with {name}"
            for method, name in METHOD_NAMES.items()
        },
        **{
            f"generation_{method}": f"Answers mainly in the target with {name}"
            for method, name in METHOD_NAMES.items()
        },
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


def is_count(measure: str) -> bool:
    return measure.endswith(("_contrasts", "_languages", "_pairs", "_layer"))
