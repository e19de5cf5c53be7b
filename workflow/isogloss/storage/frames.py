"""Tables as DataFrames."""

import csv
from io import BytesIO, TextIOWrapper
from pathlib import Path

import pandas as pd

from isogloss.storage.tables import unescape

# Columns that are always text: a word may be `null`, `true` or `1984`, and `nan` is the code of Min Nan.
# `homograph` is true, false or unknown.
_TEXT = {
    *("model", "series", "language", "name", "family", "concept", "concept_a", "concept_b", "contrast"),
    *("relation", "source", "target", "label", "group", "meaning", "word", "source_word", "target_word"),
    *("off_target_word", "token", "text", "view", "x_axis", "y_axis", "z_axis", "reference", "language_a"),
    *("language_b", "model_a", "model_b", "clade", "prompt", "identified", "nearest", "nearest_by_counts"),
    *("twin", "top_bystander", "top_shift_bystander", "leaks_to", "monitor", "true_label", "place"),
    *("warning", "homograph"),
}


def read_frame(path: Path) -> pd.DataFrame:
    return parse_frame(path.read_bytes())


def parse_frame(content: bytes) -> pd.DataFrame:
    columns = next(csv.reader(TextIOWrapper(BytesIO(content), "utf-8", newline=""), delimiter="\t"))
    text = [column for column in columns if column in _TEXT]
    missing = {column: [""] for column in columns if column not in _TEXT}
    frame = pd.read_csv(
        BytesIO(content), sep="\t", keep_default_na=False, na_values=missing, dtype=dict.fromkeys(text, str)
    )
    for column in text:
        if any(cell.startswith("'") for cell in frame[column].unique()):
            frame[column] = frame[column].map(unescape)
    return frame
