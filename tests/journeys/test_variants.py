import re

import pytest

from isogloss import layout
from isogloss.api import Results
from isogloss.errors import UserError
from isogloss.study.loading import load_study
from support.inprocess import run_recorded
from support.studies import BIN, ROOT, execute, steps

LEAST = b"models: {m: org/m}\nlanguages: {en: G, de: G}\nsteering: {top_k: 3}\nvariants:\n"


def test_a_variant_is_the_study_with_its_settings_changed():
    varied = load_study(
        LEAST + b"  a: {steering: {alphas: [2]}}\n  b: {homographs: drop}\n  c: {homographs: drop, seed: 1}\n"
        b"  d: {homographs: drop, analyses: [generation]}"
    ).varied
    assert (varied["a"].steering.alphas, varied["a"].steering.top_k) == ([2], 3)
    assert [name for name, study in varied.items() if "generation" in study.analyses] == ["a", "c", "d"]


@pytest.mark.parametrize(
    ("variant", "message"),
    [
        ("a:\n    sead: 1", "line 6: unknown key `variants.a.sead`. Did you mean `seed`?"),
        ("a: {cognates: no}", "line 5: `variants.a.cognates`: Input should be 'keep' or 'drop'"),
        ("a: {similarity: [absent.csv]}", "line 5: there is no file absent.csv"),
        ("a: {slurm: {qos: low}}", "cannot change `slurm`"),
        ("a: {}", "give a setting to change"),
        ("a: seed=1", "should be a mapping"),
        ("Main: {seed: 1}", "name of the study itself"),
        ("../a: {seed: 1}", "names a folder"),
        ("a-b: {seed: 1}\n  a_b: {seed: 2}", "two variants are called"),
    ],
)
def test_a_fault_in_a_variant_is_named_with_its_line(variant, message):
    with pytest.raises(UserError, match=re.escape(message)):
        load_study(LEAST + f"  {variant}".encode())


@pytest.mark.slow
def test_variants_share_what_they_can_and_the_report_says_what_changes(finished, tmp_path):
    study = finished.copy(tmp_path / "study")
    few = {"analyses": ["linearity", "steering"], "cognates": "drop"}
    study.configure(
        variants={"no-cognates": few, "again": few, "strict": {"analyses": "linearity", "min_pairs": 999}}
    )
    preview = study.isogloss("run", "--dry-run")
    computed = study.computed(study.run())
    assert "3 of them on a GPU" in preview
    own = {job.split("/", 2)[2] for job in computed if job.startswith("variants/")}
    assert steps(own).isdisjoint(
        {"fetch_model", "vocabulary", "unembedding", "covariance", "states", "tokens"}
    )
    assert len([job for job in computed if "/sweep/" in job]) <= 3
    assert {job for job in computed if not job.startswith("variants/")} == {
        "robustness_table",
        "robustness_figure",
        "report",
    }

    cold = study.copy(tmp_path / "cold", results=False).configure(variants={}, **few)
    run_recorded(cold, "tables")
    for name in ("no-cognates", "again"):
        for path in (cold.path / "results").glob("[ms][ou]*/**/*.tsv"):
            theirs = study.path / "results/variants" / name / path.relative_to(cold.path / "results")
            assert path.stem == "robustness" or theirs.read_bytes() == path.read_bytes()
    coverage = Results(study.path).table("coverage", variant="again")
    assert list(coverage.query("outcome == 'cognate' and n_meanings > 0").concept) == [
        "de_en",
        "de_fr",
        "en_fr",
    ]

    usable = Results(study.path).table("robustness").query("measure == 'usable_contrasts'")
    assert dict(zip(usable.variant, usable.value, strict=True)) == {
        "main": 3,
        "again": 3,
        "no-cognates": 3,
        "strict": 0,
    }
    page = re.sub(r"\s+", " ", re.sub("<[^>]*>", "", (study.path / layout.REPORT).read_text()))
    assert "one consistent direction? Yes becomes Not measured" in page
    assert "Of the 1 verdict that could be compared, none changed" in page
    study.isogloss("audit")
    study.isogloss("export", tmp_path / "supplement.zip")
    assert "Nothing to be done" in execute(
        BIN / "snakemake", "-c", "1", "-s", ROOT / "Snakefile", cwd=study.path
    )

    assert study.configure(variants={}).run() == set()
    assert study.public_files("*.tsv") == finished.public_files("*.tsv")


def test_two_names_for_one_model_cost_nothing_heavy_and_do_not_differ(finished, tmp_path):
    study = finished.copy(tmp_path / "study").configure(models={"a": "my model", "b": "my model"})
    assert study.run("tables") == {"summary", "difference_table", "robustness_table"}
    differences = Results(study.path).table("differences").set_index("measure").dropna()
    assert differences.n["median_linearity_auc"] == 3
    assert len(differences) > 8
    assert set(differences.difference) == set(differences.high) == {0}
    assert set(differences.p) == {1}
    headlines = study.table("headlines", "a").dropna(subset="value")
    assert ((headlines.low <= headlines.value) & (headlines.value <= headlines.high)).all()
