"""`isogloss predict` on an atlas."""

import re
from contextlib import chdir

import pytest
from scipy.stats import spearmanr

from isogloss.cli.predict import show_prediction
from isogloss.errors import UserError
from support.inprocess import run_recorded

NAMES = {"de": "German", "en": "English", "es": "Spanish", "fr": "French", "it": "Italian", "nl": "Dutch"}


def test_an_atlas_ranks_any_push_and_is_compared_with_those_that_were_measured(planted, tmp_path, capsys):
    study = planted[0].copy(tmp_path / "s")
    study.configure(
        languages={code: {} for code in NAMES},
        analyses=["atlas", "leakage"],
        contrasts=["en_es"],
        relations=[],
        contexts_per_language=8,
        steering={"alphas": [0, 2]},
    )

    def said(*push):
        with chdir(study.path):
            show_prediction(*push, None, None)
        return capsys.readouterr().out

    with pytest.raises(UserError, match="no atlas yet"):
        said("fr", "de")
    run_recorded(study, "all", lambda path: path.endswith(("atlas_products.tsv", "leakage.tsv")))
    products = study.table("atlas_products").pivot(index="language_a", columns="language_b", values="product")

    def moves(source, target):
        along = products[target] - products[source]
        return 2 * along / (along[target] - along[source]) ** 0.5

    unmeasured = said("fr", "de")
    assert re.findall(r"(\w+) +(?:source|target|bystander) +(\S+)", unmeasured)[:6] == [
        (NAMES[code], f"{move:+.2f}") for code, move in moves("fr", "de").sort_values(ascending=False).items()
    ]
    assert "not measured" in unmeasured
    assert "Read it as a ranking" in unmeasured

    aside = study.table("leakage").query("source == 'es' and alpha == 2 and role == 'bystander'")
    rho = spearmanr(aside["shift"], moves("es", "en")[aside.language]).statistic
    measured = said("es", "en")
    assert re.search(rf"this pair +the atlas +{rho:z.2f} +[01] of 1", measured)
    assert re.search(r"all measured pairs, median +baseline: token counts +\S+ +\S+ of 2", measured)
