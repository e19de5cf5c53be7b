"""Labelled sentences and vectors as users really save them."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from safetensors.numpy import save_file

from isogloss.data.files.direction_files import read_direction
from isogloss.data.files.labelled_files import read_labelled, read_lines
from isogloss.data.labelled import Sentence, sample
from isogloss.data.public.labelled import PARALLEL, read_hatecheck, read_sib200
from isogloss.data.public.sources import HATECHECK, SIB200, find_pin
from isogloss.errors import UserError
from isogloss.seeds import HELD_OUT, TRAINING
from isogloss.storage.vectors import Vector
from support.studies import PUBLIC_DATA, needs_public_data

TEXTS = [
    '"Well," he said; "no | never."',
    "#blessed, truly",
    "# not a comment",
    "two\nlines",
    "=1+1",
    "日本語、です",
    "NA",
    "a\tb",
]
FRAME = pd.DataFrame({"Text": TEXTS, "id": range(8), "Label": [True, False] * 4})
COLUMNS = {"text": "text", "label": "label", "group": "id"}
SAVED = {
    "a.csv": lambda path: FRAME.to_csv(path),
    "excel.csv": lambda path: FRAME.to_csv(
        path, sep=";", index=False, encoding="utf-8-sig", lineterminator="\r\n"
    ),
    "a.tsv": lambda path: FRAME.to_csv(path, sep="\t", index=False),
    "unicode.txt": lambda path: FRAME.to_csv(path, sep="\t", index=False, encoding="utf-16"),
    "titled.csv": lambda path: path.write_text(f"# My data, v2\n\n{FRAME.to_csv(index=False)}# the end\n"),
    "float-ids.jsonl": lambda path: FRAME.astype({"id": float}).to_json(path, orient="records", lines=True),
    "a.xlsx": lambda path: FRAME.replace("=1+1", " =1+1").to_excel(path, index=False),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_format_gives_the_same_sentences(name, tmp_path):
    SAVED[name](path := tmp_path / name)
    expected = [(str(n), ("true", "false")[n % 2], " ".join(text.split())) for n, text in enumerate(TEXTS)]
    assert [each[1:] for each in read_labelled(path, None, COLUMNS.items()).of("en")] == expected


@pytest.mark.parametrize("header", [True, False])
def test_columns_by_number(header, tmp_path):
    FRAME[["Text", "Label"]].to_csv(path := tmp_path / "a.tsv", sep="\t", index=False, header=header)
    assert len(read_labelled(path, None, {"text": 1, "label": 2}.items()).of("en")) == len(TEXTS)


def test_a_column_of_languages_and_empty_cells(tmp_path):
    languages = ["German", "deu_Latn", "pt-BR", "EN", "zh-Hant", "", "??", "en"]
    FRAME.assign(lang=languages, Label=[1, 0] * 3 + [1, None]).to_json(
        path := tmp_path / "a.jsonl", orient="records", lines=True
    )
    found = read_labelled(path, None, (COLUMNS | {"language": "lang"}).items())
    assert {code: [each.label for each in found.of(code)] for code in ("de", "pt", "en", "zh")} == {
        "de": ["1", "0"],
        "pt": ["1"],
        "en": ["0"],
        "zh": [],
    }
    assert found.incomplete == [6, 7, 8]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("sentence,label,id\nhi,1,1\n", r"`columns: {text: text, label: label, group: id}` does not fit"),
        ("text,label,id\n", "no row with a sentence and a label"),
        ("text,label,id\nhi, you,1,1\n", "line 2: it has more than 3 columns"),
        ("text,label,id\n" + "".join(f"a,0.{n}1,{n}\n" for n in range(30)), "30 different values"),
        ('{"sentence": "hi", "label": 1, "id": 1}', "no field `text`. Name one of id, label, sentence"),
        ('{"text": "hi", "label": [1, 2], "id": 1}', "line 1: its label is a list"),
        (json.dumps([{"text": "hi"}], indent=1), "line 1: it is not one JSON object"),
    ],
)
def test_a_faulty_table(content, message, tmp_path):
    (path := tmp_path / "a.txt").write_text(content)
    with pytest.raises(UserError, match=message):
        read_labelled(path, None, COLUMNS.items())


def test_a_parallel_text_keeps_its_line_numbers(tmp_path):
    (path := tmp_path / "a.txt").write_bytes(b'\xef\xbb\xbf# one\r\n\r\n"Yes."\r\n"Yes."\r\n\r\n')
    assert read_lines(path, None) == ["# one", "", '"Yes."', '"Yes."']
    path.write_text("one\n2\ttwo\n")
    with pytest.raises(UserError, match="line 2: it is a table"):
        read_lines(path, None)


def test_a_sample_keeps_a_rare_label_and_spreads_over_groups():
    rows = [Sentence(str(n), str(n // 10), "rare" if n < 10 else "usual", f"text {n}") for n in range(1000)]
    chosen = sample(rows, 60, seed=0)
    assert sum(each.label == "rare" for each in chosen) == 10
    assert len({each.group for each in chosen}) == 51
    assert sample(reversed(rows), 60, seed=0) == chosen != sample(rows, 60, seed=1)


def test_vectors_in_each_format(tmp_path):
    import torch
    from safetensors.torch import save_file as save_tensors

    vector = np.arange(8.0) - 3
    np.save(tmp_path / "row.npy", vector[None].astype(np.float16))
    np.save(tmp_path / "two.npy", np.stack([-vector / 2, vector / 2]))
    save_tensors(
        {"weight": torch.tensor(vector[None]).bfloat16(), "bias": torch.ones(1)},
        tmp_path / "linear.safetensors",
    )
    for name in ("exported.gguf", "exported.safetensors"):
        Vector(vector, 7, 1.0, "en", "de", {}, {}).write(tmp_path / name, "llama")
    found = {path.name: read_direction(path, 7) for path in tmp_path.iterdir()}
    assert all(np.array_equal(values, vector) for values, _ in found.values())
    assert {name for name, (_, notes) in found.items() if notes} == {"two.npy", "linear.safetensors"}
    with pytest.raises(UserError, match="it has layer 7"):
        read_direction(tmp_path / "exported.gguf", 6)


@pytest.mark.parametrize(
    ("name", "write", "message"),
    [
        ("a.pt", lambda path: path.write_bytes(pickle.dumps([1.0])), "this format is not read"),
        ("a.npy", lambda path: np.save(path, np.array([{}, 1])), "holds more than numbers"),
        ("a.npy", lambda path: np.save(path, np.ones((5, 8))), r"shape \(5, 8\)"),
        ("a.npy", lambda path: np.save(path, np.full(8, np.nan)), "NaN"),
        ("a.safetensors", lambda path: save_file(dict.fromkeys("ab", np.ones(8)), path), r"tensors \(a, b\)"),
        *(
            (f"a.{kind}", lambda path: path.write_text("junk"), "damaged")
            for kind in ("npy", "gguf", "safetensors")
        ),
    ],
)
def test_a_faulty_vector(name, write, message, tmp_path):
    write(tmp_path / name)
    with pytest.raises(UserError, match=message):
        read_direction(tmp_path / name, 1)


@needs_public_data
def test_the_public_sources_keep_their_folds_apart_in_every_language():
    def groups(code, fold):
        cases = read_hatecheck(PUBLIC_DATA / HATECHECK / find_pin(HATECHECK, code)["file"], fold, seed=0)
        return {each.group for each in cases}

    english = {fold: groups("en", fold) for fold in (TRAINING, HELD_OUT, PARALLEL)}
    for fold in (HELD_OUT, PARALLEL):
        own = groups("zh", fold)
        assert [other for other in english if own & english[other]] == [fold]
        assert len(own & english[fold]) > 64
    pins = [find_pin(SIB200, "zh-TW", stem) for stem in ("train", "dev", "test")]
    assert [len(read_sib200(PUBLIC_DATA / SIB200 / pin["file"])) for pin in pins] == [701, 99, 204]
    assert pins[2]["url"].endswith("/data/annotated/zho_Hant/test.tsv")


def test_hatechecks_placeholders_are_no_cases(tmp_path):
    rows = [f"{n},{'-' if n % 2 else 'A case.'},hateful,{n},women" for n in range(40)]
    (path := tmp_path / "a.csv").write_text(
        "\n".join(["case_id,test_case,label_gold,templ_id,target_ident", *rows])
    )
    assert {each.text for each in read_hatecheck(path, TRAINING, 0)} == {"A case."}
