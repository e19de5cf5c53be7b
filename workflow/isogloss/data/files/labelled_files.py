"""Reads a user's labelled sentences, and their unlabelled translations. No warning quotes a sentence."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from isogloss.data.files.columns import read_columns
from isogloss.data.files.headers import Column, Row
from isogloss.data.files.rows import LABELLED, is_comment
from isogloss.data.files.text import clean, line_blocks
from isogloss.data.labelled import Sentence
from isogloss.errors import UserError, file_error
from isogloss.languages import script_of, standard_code
from isogloss.seeds import stable_hash

_MOST_LABELS = 50
_NO_LABEL = re.compile(r"|nan|null|#?n/a|#[a-z/0]+[!?]")  # as pandas and spreadsheets write a missing one
_JSON = re.compile(r'\s*(\{\s*"|\[\s*(\{|$))')
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')


class LabelledFile(NamedTuple):
    by_language: dict[str, list[Sentence]]  # under "" if the file has no column of languages
    incomplete: list[int]  # lines without a sentence, a label or a known language

    def of(self, code: str) -> list[Sentence]:
        """Return a language's rows. `pt-BR` is used for `pt` if the file has no other Portuguese."""
        found = self.by_language
        regional = [n for n in found if n.startswith(f"{code}-") and script_of(n) == script_of(code)]
        return found.get("") or found.get(code) or (found[regional[0]] if len(regional) == 1 else [])


def label_name(value: object) -> str:
    """Return one spelling for `True` and `true`, and for `1` and `1.0`."""
    return re.sub(r"^(-?\d+)\.0+$", r"\1", unicodedata.normalize("NFKC", clean(str(value))).casefold())


def identity(text: str) -> str:
    """Return a hash that two copies of a sentence share, so that the sentence need not be stored."""
    return f"{stable_hash(text.casefold()):016x}"


def _lines(path: Path, encoding: str | None) -> Iterator[tuple[int, str]]:
    return enumerate(chain.from_iterable(line_blocks(path, encoding, LABELLED)), start=1)


def _json_rows(path: Path, encoding: str | None, columns: Mapping[str, Column]) -> Iterator[Row]:
    seen: set[str] = set()
    for number, line in _lines(path, encoding):
        if is_comment(line, LABELLED):
            continue
        try:
            fields = {key.casefold(): value for key, value in json.loads(line).items()}
        except (ValueError, RecursionError, AttributeError):
            raise file_error(path, number, "it is not one JSON object. Put one on each line.") from None
        seen |= fields.keys()
        values = [fields.get(str(name).casefold()) for name in columns.values()]
        for role in (
            role for role, each in zip(columns, values, strict=True) if isinstance(each, list | dict)
        ):
            raise file_error(path, number, f"its {role} is a list or an object. Give one text or number.")
        # Encoding drops lone surrogates, which JSON allows and UTF-8 does not.
        yield number, ["" if v is None else clean(str(v).encode(errors="ignore").decode()) for v in values]
    for role, name in columns.items():
        if str(name).casefold() not in seen:
            remedy = f"Name one of {', '.join(sorted(seen))} in the config: `columns: {{{role}: ...}}`."
            raise file_error(path, None, f"it has no field `{name}`. {remedy}")


def _rows(path: Path, encoding: str | None, columns: Mapping[str, Column]) -> list[Row]:
    first = next((line for _, line in _lines(path, encoding) if not is_comment(line, LABELLED)), "")
    if _JSON.match(first):
        return list(_json_rows(path, encoding, columns))
    spelt = f"{{{', '.join(f'{role}: {column}' for role, column in columns.items())}}}"
    rows = [
        row for row in read_columns(path, encoding, LABELLED, list(columns.values()), spelt=spelt) if row[1]
    ]
    if rows and all(isinstance(column, int) for column in columns.values()):
        labels = [cells[list(columns).index("label")] for _, cells in rows]
        # A first row with a unique label is a header.
        return rows[1:] if labels.count(labels[0]) == 1 else rows
    return rows


@cache
def _code(cell: str) -> str | None:
    with suppress(UserError):
        return standard_code(cell)
    return None


def read_labelled(path: Path, encoding: str | None, roles: Iterable[tuple[str, Column]]) -> LabelledFile:
    """Read a labelled file.

    `roles` names the `text` and `label` columns, and maybe `group` and `language`.
    """
    found, columns = LabelledFile({}, []), dict(roles)
    for line, cells in _rows(path, encoding, columns):
        row = dict(zip(columns, cells, strict=True))
        label, code = label_name(row["label"]), _code(row["language"]) if "language" in row else ""
        if not row["text"] or _NO_LABEL.fullmatch(label) or code is None:
            found.incomplete.append(line)
            continue
        sentence = Sentence(
            str(line), label_name(row.get("group", "")) or identity(row["text"]), label, row["text"]
        )
        found.by_language.setdefault(code, []).append(sentence)
    labels = Counter(each.label for sentences in found.by_language.values() for each in sentences)
    if not labels:
        needed = (
            "a sentence, a label and a language's code" if "language" in columns else "a sentence and a label"
        )
        raise file_error(path, None, f"it has no row with {needed}. Put them on each row.")
    if len(labels) > _MOST_LABELS or len(labels) > max(labels.total() / 2, 5):
        problem = (
            f"its column `{columns['label']}` has {len(labels):,} different values, so it holds no labels."
        )
        raise file_error(path, None, f"{problem} Name the right one: `columns: {{label: ...}}`.")
    return found


def read_lines(path: Path, encoding: str | None) -> list[str]:
    """Return a parallel text. Every line keeps its number, so a blank one is a missing translation."""
    lines = []
    for number, line in _lines(path, encoding):
        text, *more = [cell for cell in map(clean, line.split("\t")) if cell] or [""]
        if more or (text and _JSON.match(text)):
            raise file_error(path, number, "it is a table. Give plain text, with one sentence on each line.")
        # A spreadsheet puts a cell that holds a comma in quotation marks.
        quoted = _QUOTED.fullmatch(text) if path.suffix.lower() in (".csv", ".tsv") else None
        lines.append(quoted[1].replace('""', '"') if quoted else text)
    while lines and not lines[-1]:
        lines.pop()
    return lines
