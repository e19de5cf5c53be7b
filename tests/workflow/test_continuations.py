from itertools import count

import numpy as np
import pytest

from isogloss.analyses.generation import tables
from isogloss.analyses.generation.continuations import TEXT_COLUMNS, flaw, repetition
from isogloss.analyses.generation.identifier import identifiable_as
from isogloss.analyses.generation.meaning import nearness
from isogloss.analyses.generation.telling_words import counter
from isogloss.geometry.arrays import unit
from isogloss.step import Step
from isogloss.storage.frames import read_frame
from isogloss.storage.tables import write_table
from isogloss.study.sections import DEFAULT_ENCODER, Encoder

FRENCH = "le roi habite dans un grand château près de la rivière"
ENGLISH = "the king lives in a large castle near the river"
GERMAN = "der König wohnt in einem großen Schloss nahe dem Fluss"
MIXED = "le roi habite dans un très grand château où il règne, which is near the river"
OFF_TOPIC = "il faut faire cuire les pâtes pendant dix minutes"


def scored(folder, settings, target="fr", meaning="ok"):
    """`settings` maps (method, α), or α, to (training texts, held-out texts)."""
    numbers = count()
    rows = [
        ("en", target, *(key if isinstance(key, tuple) else ("residual", key)), fold, text)
        for key, folds in settings.items()
        for fold, texts in zip(("train", "heldout"), folds, strict=True)
        for text in texts
    ]
    texts = (
        (
            *row[:3],
            1,
            *row[3:5],
            0,
            f"Where? {next(numbers)}",
            row[5],
            repetition(row[5].split()),
            -1.0,
            "question",
        )
        for row in rows
    )
    columns = (*TEXT_COLUMNS, "prompting")
    write_table(folder / "texts", columns, (dict(zip(columns, row, strict=True)) for row in texts))
    verdicts = (str(row[5] not in (OFF_TOPIC, "")).lower() if meaning == "ok" else None for row in rows)
    meanings = ({"status": meaning, "similarity": each and 0.5, "on_topic": each} for each in verdicts)
    write_table(folder / "meanings", ("status", "similarity", "on_topic"), meanings)
    outputs = {name: folder / name for name in ("generation", "generated_texts")}
    inputs = {f"{name}/a": folder / name for name in ("texts", "meanings")}
    tables.run(Step({"seed": 0, "resamples": 99}, inputs, outputs))
    return read_frame(outputs["generation"])


def test_empty_and_looping_text_is_no_success_and_training_prompts_choose_the_best(tmp_path):
    mixed = [FRENCH, ENGLISH, GERMAN, "", "le château de " * 6]
    table = scored(tmp_path, {1: ([FRENCH] * 2, mixed), 2: ([ENGLISH] * 2, [FRENCH] * 2)})
    shares = [f"{name}_share" for name in ("target", "source", "other", "too_short", "looping")]
    assert table[shares].to_numpy().tolist() == [[0.2] * 5, [1, 0, 0, 0, 0]]
    assert list(table.success_share) == [0.2, 1]
    assert list(table.best) == [True, False]


def test_success_chooses_the_best_setting_and_a_random_direction_takes_the_same(tmp_path):
    settings = {1: ([MIXED, OFF_TOPIC], [FRENCH] * 2), 2: ([FRENCH, ENGLISH], [MIXED, OFF_TOPIC])}
    table = scored(
        tmp_path, settings | {("random", 1): ([], [FRENCH] * 2), ("random", 2): ([], [ENGLISH] * 2)}
    )
    assert list(table.training_share[:2]) == [1, 0.5]
    assert list(table.best) == [False, True, False, True]
    shares = ["target_share", "wholly_share", "on_topic_share", "success_share"]
    assert table.loc[1, shares].tolist() == [1, 0.5, 0.5, 0]
    assert table.success_low[1] == 0 < table.success_high[1] < 1


@pytest.mark.parametrize(
    ("target", "meaning", "status", "given"),
    [
        ("chr", "ok", "unknown_language", {"on_topic_share"}),
        ("fr-Cyrl", "ok", "unknown_language", {"on_topic_share"}),
        ("eu", "ok", "no_word_test", {"target_share", "on_topic_share"}),
        ("fr", "encoder_lacks_language", "encoder_lacks_language", {"target_share", "wholly_share"}),
        ("fr", "no_encoder", "no_encoder", {"target_share", "wholly_share"}),
    ],
)
def test_what_cannot_be_judged_is_empty_and_says_why(tmp_path, target, meaning, status, given):
    row = scored(tmp_path, {1: ([FRENCH] * 2, [FRENCH] * 2)}, target, meaning).iloc[0]
    shares = row[["target_share", "wholly_share", "on_topic_share", "success_share"]]
    assert (row.success_status, set(shares.dropna().index)) == (status, given)


def test_a_folds_only_prompt_says_nothing_of_meaning(tmp_path):
    row = scored(tmp_path, {1: ([FRENCH], [FRENCH])}).iloc[0]
    assert (row.status, row.success_status, np.isnan(row.success_share)) == ("ok", "too_few_prompts", True)


@pytest.mark.parametrize(
    ("source", "target", "text", "expected"),
    [
        ("en", "fr", "L'eau est froide, but the sea isn't. 1984", (4, 4)),
        ("fr", "en", "L'eau est froide, but the sea isn't. 1984", (4, 4)),
        ("en", "zh", "天空是蓝色的 because of light", (3, 3)),
        ("en", "ka", "ცა ლურჯია because", (1, 2)),
        ("en", "hi", "आसमान नीला है because", (1, 3)),
    ],
)
def test_telling_words_are_counted_by_frequency_or_else_by_script(source, target, text, expected):
    assert counter(source, target)(text) == expected


@pytest.mark.parametrize("pair", [("zh", "ja"), ("hr", "bs"), ("pt", "pt-BR"), ("en", "sw")])
def test_languages_that_no_word_tells_apart(pair):
    assert counter(*pair) is None


def test_languages_are_known_to_the_judges_in_their_own_script_only():
    codes = ["nb", "nn", "fil", "zh-Hant", "pt-BR", "ka", "hi-Latn"]
    assert list(map(identifiable_as, codes)) == ["no", "nn", "tl", "zh", "pt", "ka", None]
    assert list(filter(Encoder(source=DEFAULT_ENCODER).covers, codes)) == ["nb", "zh-Hant", "pt-BR", "ka"]


def test_noise_is_on_topic_for_one_text_in_as_many_as_its_fold_has_prompts():
    rng, sizes = np.random.default_rng(0), {"train": 4, "heldout": 20}
    texts = [
        {"source": "en", "fold": fold, "prompt": f"{fold} {n % size}", "text": f"{fold} text {n}"}
        for fold, size in sizes.items()
        for n in range(2000)
    ]
    vectors = {text[column]: unit(rng.normal(size=16)) for text in texts for column in ("prompt", "text")}
    found = np.reshape([row["on_topic"] == "true" for row in nearness(texts, vectors)], (2, -1))
    assert found.mean(axis=1) == pytest.approx([1 / 4, 1 / 20], abs=0.025)


@pytest.mark.parametrize(
    ("text", "expected"), [("国王住在城堡里", None), ("12 345 678 901 234 567 !", "too_short")]
)
def test_length_counts_letters(text, expected):
    assert flaw(text, 0) == expected
