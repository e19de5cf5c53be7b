import pytest

from isogloss.analyses.generation import tables
from isogloss.analyses.generation.continuations import TEXT_COLUMNS, flaw, repetition
from isogloss.step import Step
from isogloss.storage.frames import read_frame
from isogloss.storage.tables import write_table

FRENCH = "le roi habite dans un grand château près de la rivière"
ENGLISH = "the king lives in a large castle near the river"
GERMAN = "der König wohnt in einem großen Schloss nahe dem Fluss"


def scored(folder, settings, target="fr"):
    """`settings` maps α to (training texts, held-out texts)."""
    rows = [
        ("en", target, "residual", 1, alpha, fold, 0, "The", text, repetition(text.split()), -1.0)
        for alpha, folds in settings.items()
        for fold, texts in zip(("train", "heldout"), folds, strict=True)
        for text in texts
    ]
    write_table(folder / "texts", TEXT_COLUMNS, (dict(zip(TEXT_COLUMNS, row, strict=True)) for row in rows))
    outputs = {name: folder / name for name in ("generation", "generated_texts")}
    tables.run(Step({"seed": 0, "resamples": 99}, {"texts/a": folder / "texts"}, outputs))
    return read_frame(outputs["generation"])


def test_empty_and_looping_text_is_no_success_and_training_prompts_choose_the_best(tmp_path):
    mixed = [FRENCH, ENGLISH, GERMAN, "", "le château de " * 6]
    table = scored(tmp_path, {1: ([FRENCH], mixed), 2: ([ENGLISH], [FRENCH])})
    shares = [f"{name}_share" for name in ("target", "source", "other", "too_short", "looping")]
    assert table[shares].to_numpy().tolist() == [[0.2] * 5, [1, 0, 0, 0, 0]]
    assert list(table.best) == [True, False]


def test_a_language_that_the_identifier_lacks_gets_no_score(tmp_path):
    (row,) = scored(tmp_path, {1: ([FRENCH], [FRENCH])}, target="oc").isna().itertuples()
    assert (row.target_share, row.best, row.log_likelihood) == (True, True, False)


@pytest.mark.parametrize(
    ("text", "expected"), [("国王住在城堡里", None), ("12 345 678 901 234 567 !", "too_short")]
)
def test_length_counts_letters(text, expected):
    assert flaw(text, 0) == expected
