"""Writes resources/glottolog.tsv from Glottolog's languages.csv and classification.nex.

python scripts/derive_glottolog.py MIRROR/glottolog
"""

import argparse
import csv
import re
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import langcodes

from isogloss import bundle
from isogloss.errors import UserError
from isogloss.languages import standard_code

CREDIT = "# Derived from Glottolog 5.1 (Hammarström, Forkel, Haspelmath and Bank 2024), CC BY 4.0."
# Glottolog's bins for retired codes and for languages that it cannot place.
NO_FAMILIES = {"Bookkeeping", "Unattested", "Unclassifiable"}
MEANT = {"hmn": "mww"}  # written Hmong is Hmong Daw, though CLDR names another member
NO_TAG = {"hbs"}  # its tag is `sr-Latn`, which is Serbian


def read_parents(nexus: str) -> dict[str, str]:
    parents: dict[str, str] = {}
    for tree in re.findall(r"\[&R\] (.*);", nexus):
        open_groups: list[list[str]] = [[]]
        children: list[str] = []
        for token in re.findall(r"[()]|\w{4}\d{4}", tree):
            if token == "(":
                open_groups.append([])
            elif token == ")":
                children = open_groups.pop()
            else:
                parents |= dict.fromkeys(children, token)
                children = []
                open_groups[-1].append(token)
    return parents


def places_of_tags(rows: list[dict[str, str]]) -> dict[str, str]:
    """Return each tag's Glottocode. A macrolanguage maps to its main member, as `zh` does to Mandarin."""
    coded = {row["ISO639P3code"]: row for row in rows if row["ISO639P3code"] not in ("", *NO_TAG)}
    claims = defaultdict(list)
    for iso, row in coded.items():
        # No study can name a code that is newer than langcodes' registry.
        with suppress(UserError):
            tag = standard_code(iso)
            is_other = iso != langcodes.Language.get(tag).to_alpha3()
            claims[tag].append((row["Level"] != "language", is_other, row["ID"]))
    places = {tag: min(each)[-1] for tag, each in claims.items()}
    return places | {tag: coded[iso]["ID"] for tag, iso in MEANT.items()}


def derive(folder: Path) -> str:
    with open(folder / "languages.csv", encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    names = {row["ID"]: row["Name"] for row in rows}
    parents = read_parents((folder / "classification.nex").read_text(encoding="utf-8"))
    parents |= {row["ID"]: row["Language_ID"] for row in rows if row["Level"] == "dialect"}

    def lineage(place: str) -> tuple[str, ...]:
        return (*(lineage(parents[place]) if place in parents else ()), names[place])

    placed = [row for row in rows if lineage(row["ID"])[0] not in NO_FAMILIES]
    tags = defaultdict(list)
    for tag, place in sorted(places_of_tags(placed).items()):
        tags[lineage(place)].append(tag)
    groups = {line[: depth + 1] for line in tags for depth in range(len(line))}
    lines = (f"{len(line) - 1}\t{' '.join(tags[line])}\t{line[-1]}" for line in sorted(groups))
    return "\n".join([CREDIT, "depth\tcodes\tname", *lines, ""])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    bundle.GLOTTOLOG.write_text(derive(parser.parse_args().folder), encoding="utf-8")
