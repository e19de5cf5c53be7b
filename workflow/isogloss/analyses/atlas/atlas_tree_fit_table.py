"""Tests whether the model's tree of languages matches Glottolog's, overall and within each script."""

from collections import Counter
from collections.abc import Iterator, Mapping

import numpy as np

from isogloss.analyses.atlas.names import ALL, CROSSFIT, TOKEN_COUNTS
from isogloss.analyses.atlas.placing import Atlas
from isogloss.analyses.inference import language_orders
from isogloss.concepts import OK, TOO_FEW_LANGUAGES
from isogloss.geometry.arrays import Floats
from isogloss.geometry.quartets import LEAST_LANGUAGES
from isogloss.geometry.resampling import p_value
from isogloss.geometry.tree_fit import Genealogy, half_sample_spread, half_samples
from isogloss.seeds import generator
from isogloss.step import Step
from isogloss.storage.tables import Row, write_table

_COLUMNS = (
    *("subset", "estimator", "status", "n_languages", "n_quartets", "quartet_distance", "low", "high"),
    *("noise_distance", "p_permuted", "p_noise", "p", "gain", "gain_low", "gain_high"),
)


def _intervals(
    step: Step, genealogy: Genealogy, cosines: Mapping[str, Floats]
) -> dict[str, dict[str, float]]:
    """Return each estimator's quartet distance with its interval, and the model's `gain` over token counts.

    All estimators use the same subsamples of languages, so the gain's interval is paired.
    """
    count = len(genealogy.lineages)
    samples = half_samples(
        count, step.settings["shuffles"], generator(step.settings["seed"], "atlas samples")
    )

    def bounds(prefix: str, value: float, sampled: Floats, least: float) -> dict[str, float]:
        if (spread := half_sample_spread(sampled, samples.shape[1], count)) is None:
            return {}
        return {
            f"{prefix}low": max(value - spread.reach, least),
            f"{prefix}high": min(value + spread.reach, 1),
        }

    found = {name: genealogy.distance(each) for name, each in cosines.items()}
    sampled = {name: genealogy.of_samples(each, samples) for name, each in cosines.items()}
    cells = {
        name: {"quartet_distance": found[name], **bounds("", found[name], sampled[name], 0)} for name in found
    }
    gain = found[TOKEN_COUNTS] - found[CROSSFIT]
    cells[CROSSFIT] |= {"gain": gain, **bounds("gain_", gain, sampled[TOKEN_COUNTS] - sampled[CROSSFIT], -1)}
    return cells


def _fits(step: Step, atlas: Atlas, noise: Floats, codes: list[str]) -> Iterator[Row]:
    genealogy = Genealogy([step.settings["lineages"][code] for code in codes])
    if len(codes) < LEAST_LANGUAGES or not genealogy.tree.n_resolved:
        status = TOO_FEW_LANGUAGES if len(codes) < LEAST_LANGUAGES else "unresolved"
        yield from ({"estimator": name, "status": status, "n_quartets": 0} for name in atlas.cosines)
        return
    cosines = {name: atlas.among(codes, each) for name, each in atlas.cosines.items()}
    by_noise = np.array([genealogy.distance(each) for each in atlas.among(codes, noise)])
    orders = language_orders(step, len(codes))
    for name, cells in _intervals(step, genealogy, cosines).items():
        nearness = -cells["quartet_distance"]
        tests = {"p_permuted": p_value(nearness, -genealogy.permuted(cosines[name], orders))}
        if name != TOKEN_COUNTS:  # token counts use no unembedding rows
            tests["p_noise"], cells["noise_distance"] = p_value(nearness, -by_noise), by_noise.mean()
        described = {"estimator": name, "status": OK, "n_quartets": genealogy.tree.n_resolved}
        yield {**described, **cells, **tests, "p": max(tests.values())}


def run(step: Step) -> None:
    atlas, scripts = Atlas.read(step), step.settings["scripts"]
    known = [code for code in atlas.codes if code in step.settings["lineages"]]
    subsets = {ALL: known} | {
        script: [code for code in known if scripts[code] == script]
        for script, count in Counter(sorted(scripts[code] for code in known)).most_common()
        if count >= LEAST_LANGUAGES
    }
    noise = atlas.noise(step.settings["seed"], step.settings["shuffles"])
    write_table(
        step.outputs["atlas_tree_fit"],
        _COLUMNS,
        (
            {**dict.fromkeys(_COLUMNS), "subset": subset, "n_languages": len(codes), **fit}
            for subset, codes in subsets.items()
            for fit in _fits(step, atlas, noise, codes)
        ),
    )
