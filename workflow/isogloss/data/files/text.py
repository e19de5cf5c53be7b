"""Lines of text from a user's file, and the limits on its size."""

import re
import unicodedata
import zipfile
from pathlib import Path

import webencodings

from isogloss.errors import UserError, file_error

MOST_ROWS = 1_000_000
MOST_BYTES = 500_000_000
_LONGEST_LINE = 100_000

# Invisible marks that copying from a page or a PDF leaves in words. The joiners of Persian and Hindi stay.
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u202a\u202b\u202c\u2060\ufeff\x1a"))
_OTHER_FORMATS = (".xls", ".ods", ".numbers", ".doc", ".docx", ".odt", ".rtf", ".pdf", ".zip", ".gz", ".pkl")


def clean(text: str) -> str:
    """NFC, with each run of white space, no-break spaces included, as one space."""
    return " ".join(unicodedata.normalize("NFC", text.translate(_INVISIBLE)).split())


def is_spreadsheet(path: Path) -> bool:
    return path.suffix.lower() == ".xlsx"


def _too_large(path: Path) -> UserError:
    limits = f"{MOST_ROWS:,} rows or {MOST_BYTES // 10**6} MB"
    return file_error(path, None, f"it is past the limit of {limits}. Keep a part of it.")


def read_lines(path: Path, encoding: str | None, role: str) -> list[str]:
    """`role` is what the config calls the file: lexicon, contexts, relation or similarity."""
    if path.suffix.lower() in _OTHER_FORMATS:
        raise file_error(path, None, "this format is not read. Save it as .xlsx or as UTF-8 text.")
    if path.stat().st_size > MOST_BYTES:
        raise _too_large(path)
    key = f"encoding: {{{{{role}: {{}}}}}}" if role in ("lexicon", "contexts") else "encoding: {}"
    try:
        text, _ = webencodings.decode(path.read_bytes(), encoding or "utf-8", errors="strict")
    except UnicodeDecodeError as error:
        raise file_error(
            path,
            error.object.count(b"\n", 0, error.start) + 1,
            f"it is not {encoding or 'UTF-8'} text. Save it as UTF-8, or name its encoding beside it in the "
            f"config, such as `{key.format('windows-1252')}`.",
        ) from None
    if "\0" in text:
        remedy = (
            f"Save it as UTF-8, or if it is UTF-16 put `{key.format('utf-16le')}` beside it in the config."
        )
        raise file_error(path, 1, f"it holds zero bytes, which text does not. {remedy}")
    lines = re.split(r"\r\n|\r|\n", text.rstrip("\r\n"), maxsplit=MOST_ROWS)
    if len(lines) > MOST_ROWS:
        raise _too_large(path)
    for number, line in enumerate(lines, start=1):
        if len(line) > _LONGEST_LINE:
            raise file_error(
                path, number, f"it has over {_LONGEST_LINE:,} characters. Put one entry on a line."
            )
    return lines


def _cell_text(value: object) -> str:
    # A spreadsheet turns the typed words true and false into booleans.
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def read_sheet(path: Path) -> list[list[str]]:
    """The cells of the one sheet that has any."""
    import openpyxl

    filled = {}
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MOST_BYTES:
                raise _too_large(path)
        with path.open("rb") as file:
            for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()  # some writers state a wrong size, which would cut rows off
                rows = [[_cell_text(value) for value in row] for row in sheet.iter_rows(values_only=True)]
                if any(map(any, rows)):
                    filled[sheet.title] = rows
    except (zipfile.BadZipFile, KeyError, SyntaxError, OSError) as error:
        raise file_error(
            path, None, "it is not an .xlsx workbook. Save it again as one, or as text."
        ) from error
    if len(filled) > 1:
        raise file_error(
            path, None, f"it has several sheets ({', '.join(filled)}). Keep only the one to read."
        )
    rows = next(iter(filled.values()), [])
    if len(rows) > MOST_ROWS:
        raise _too_large(path)
    return rows
