"""Reads SIB-200 and HateCheck, each as training, held-out and unlabelled parallel sentences."""

import csv
from pathlib import Path

from isogloss.data.files.text import clean
from isogloss.data.labelled import PARALLEL, Sentence
from isogloss.seeds import HELD_OUT, TRAINING, fold, stable_hash

HATEFUL = "hateful"
SIB200_FILES = {TRAINING: "train", HELD_OUT: "test", PARALLEL: "dev"}
_PARALLEL_SHARE = 0.2  # of the templates that would otherwise be for training
_IN_EVERY_LANGUAGE = ("women", "gay people", "trans people", "disabled people")  # HateCheck's targets


def _rows(path: Path, separator: str) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter=separator))


def read_sib200(path: Path) -> list[Sentence]:
    return [
        Sentence(row["index_id"], row["index_id"], row["category"], clean(row["text"]))
        for row in _rows(path, "\t")
    ]


def _template_fold(seed: int, template: str) -> str:
    is_parallel = stable_hash(seed, PARALLEL, template) / 2**64 < _PARALLEL_SHARE
    return PARALLEL if is_parallel and fold(seed, template) == TRAINING else fold(seed, template)


def read_hatecheck(path: Path, wanted: str, seed: int) -> list[Sentence]:
    """Return the cases of one fold.

    HateCheck's languages correspond only by template. A template's parallel case is therefore the one about a
    target group that all languages have, with the same group chosen in each.
    """
    cases = []
    for row in _rows(path, ","):
        place = row.get("mhc_case_id") or row["case_id"]
        template = row["templ_id"].removesuffix(".0") or place  # a few cases have no template
        target = _IN_EVERY_LANGUAGE[stable_hash(seed, "target", template) % len(_IN_EVERY_LANGUAGE)]
        found = _template_fold(seed, template)
        if found == PARALLEL and not (row["templ_id"] and row["target_ident"] in (target, "")):
            continue
        if found == wanted and any(map(str.isalpha, row["test_case"])):  # a dash marks a missing case
            cases.append(Sentence(place, template, row["label_gold"], clean(row["test_case"])))
    return list({each.group: each for each in cases}.values()) if wanted == PARALLEL else cases
