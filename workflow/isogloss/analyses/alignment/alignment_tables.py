"""How often each language's sentences retrieve their English versions, by layer and against baselines."""

from collections.abc import Iterator, Mapping
from typing import Any

from numpy.typing import NDArray
from scipy import stats

from isogloss.analyses.inference import with_q
from isogloss.geometry.arrays import Mask
from isogloss.geometry.resampling import LEVEL
from isogloss.geometry.significance import sign_test
from isogloss.step import Step
from isogloss.storage.arrays import read_arrays
from isogloss.storage.tables import Row, write_table

Matches = Mapping[str, NDArray[Any]]

_BY_LAYER = (
    *("language", "layer", "accuracy", "low", "high", "to_english", "from_english", "centred_accuracy"),
    *("tokens_accuracy", "chance", "n"),
)
_MEASURED = (
    *("n", "best_layer", "accuracy", "layer0_accuracy", "tokens_accuracy", "tokens_per_sentence"),
    *("unknown_share", "n_split", "n_untranslated", "p", "q", "centred_accuracy", "centred_p", "centred_q"),
)


def beyond_controls(both: Mask, by_tokens: Mask) -> float:
    """Return the p that some later layer of `both` (layers + 1, sentences) beats layer 0 and token counts."""
    each = [max(sign_test(layer, both[0]), sign_test(layer, by_tokens)) for layer in both[1:]]
    return min(1.0, len(each) * min(each)) if each else 1.0  # Bonferroni, for the choice of a layer


def _layer_rows(code: str, matches: Matches) -> Iterator[Row]:
    for layer, both in enumerate(matches["to_english"] & matches["from_english"]):
        low, high = stats.binomtest(int(both.sum()), len(both)).proportion_ci(1 - LEVEL, "wilson")
        yield {
            "language": code,
            "layer": layer,
            "accuracy": both.mean(),
            "low": low,
            "high": high,
            **{name: matches[name][layer].mean() for name in ("to_english", "from_english")},
            "centred_accuracy": matches["centred"][layer].mean(),
            "tokens_accuracy": matches["by_tokens"].mean(),
            "chance": matches["chance"][layer],
            "n": len(both),
        }


def _measured(matches: Matches) -> Row:
    both = matches["to_english"] & matches["from_english"]
    accuracy = both.mean(axis=1)
    return {
        "n": both.shape[1],
        "best_layer": accuracy.argmax() if accuracy.any() else None,
        "accuracy": accuracy.max(),
        "layer0_accuracy": accuracy[0],
        "tokens_accuracy": matches["by_tokens"].mean(),
        "tokens_per_sentence": matches["tokens"].mean(),
        "unknown_share": matches["unknown"].sum() / max(matches["tokens"].sum(), 1),
        "n_split": matches["split"].sum(),
        "n_untranslated": matches["untranslated"].sum(),
        "p": beyond_controls(both, matches["by_tokens"]),
        "centred_accuracy": matches["centred"].mean(axis=1).max(),
        "centred_p": beyond_controls(matches["centred"], matches["by_tokens"]),
    }


def run(step: Step) -> None:
    matches = {code: read_arrays(path) for code, path in step.each("matches").items()}
    by_layer = (row for code in sorted(matches) for row in _layer_rows(code, matches[code]))
    write_table(step.outputs["alignment"], _BY_LAYER, by_layer)
    languages: list[dict[str, Any]] = [
        {"language": code, "status": status, "contexts": step.settings["sources"][code]}
        | dict(_measured(matches[code]) if code in matches else dict.fromkeys(_MEASURED))
        for code, status in sorted(step.settings["statuses"].items())
    ]
    languages = with_q(with_q(languages), "centred_p", "centred_q")
    write_table(
        step.outputs["alignment_languages"], ("language", "status", "contexts", *_MEASURED), languages
    )
