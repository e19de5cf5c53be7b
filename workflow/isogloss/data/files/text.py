"""Decodes a user's text file or workbook into lines, and enforces the limits on its size."""

import io
import re
import unicodedata
import zipfile
from collections.abc import Iterator
from pathlib import Path

import webencodings

from isogloss.data.files.progress import Progress
from isogloss.errors import file_error

MOST_ROWS, MOST_BYTES, _LONGEST_LINE, _BLOCK_BYTES = 1_000_000, 500_000_000, 100_000, 1 << 21
TOO_LARGE = f"it is past the limit of {MOST_ROWS:,} rows or {MOST_BYTES // 10**6} MB. Keep a part of it."
# Invisible marks that copying from a page or a PDF leaves in words. The joiners of Persian and Hindi stay.
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a\u202b\u202c\u2060\ufeff\x1a]")
_OTHER_FORMATS = re.compile(r"\.(xls|ods|numbers|docx?|odt|rtf|pdf|apkg|parquet|pkl|zip|gz|bz2|xz|zst)")


def clean(text: str) -> str:
    """Return the text in NFC, without invisible marks, and with each run of white space as one space."""
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())


def config_hint(key: str, role: str, value: object) -> str:
    """Return the setting that an error suggests. A language has two files, so its hints name the role."""
    return f"`{key}: {{{role}: {value}}}`" if role in ("lexicon", "contexts") else f"`{key}: {value}`"


def _sheet_lines(path: Path) -> list[str]:
    """Return the rows of the one sheet of a workbook that is not empty, with a tab after each cell."""
    import openpyxl

    def text(value: object) -> str:  # a spreadsheet turns the typed words true and false into booleans
        return "" if value is None else str(value).lower() if isinstance(value, bool) else clean(str(value))

    sheets = {}
    try:
        with path.open("rb") as file:
            if sum(member.file_size for member in zipfile.ZipFile(file).infolist()) > MOST_BYTES:
                raise file_error(path, None, TOO_LARGE)
            for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()  # some writers state a wrong size, which would cut rows off
                if any(map(str.strip, lines := ["\t".join(map(text, row)) + "\t" for row in sheet.values])):
                    sheets[sheet.title] = lines
    except (zipfile.BadZipFile, KeyError, SyntaxError, OSError) as error:
        raise file_error(path, None, "it is not an .xlsx workbook. Save it as one, or as text.") from error
    if len(sheets) > 1:
        raise file_error(path, None, f"it has several sheets ({', '.join(sheets)}). Keep only one.")
    return next(iter(sheets.values()), [])


def line_blocks(path: Path, encoding: str | None, role: str) -> Iterator[list[str]]:
    """Yield a file's lines, 2 MB at a time. `role` is what the config calls the file, such as lexicon."""
    if _OTHER_FORMATS.fullmatch(path.suffix.lower()):
        raise file_error(path, None, "this format is not read. Save it as .xlsx or as UTF-8 text.")
    if (size := path.stat().st_size) > MOST_BYTES:
        raise file_error(path, None, TOO_LARGE)
    if path.suffix.lower() == ".xlsx":
        yield _sheet_lines(path)
        return
    decoder = webencodings.IncrementalDecoder(encoding or "utf-8", errors="strict")
    newlines, progress = io.IncrementalNewlineDecoder(None, translate=True), Progress(path)
    remedy = "Save it as UTF-8, or name its encoding beside it in the config, such as"
    number, rest = 1, ""
    with path.open("rb") as file:
        while block := file.read(_BLOCK_BYTES):
            is_last = file.tell() >= size
            try:
                lines = (rest + newlines.decode(decoder.decode(block, is_last), is_last)).split("\n")
            except UnicodeDecodeError as error:
                hint = config_hint("encoding", role, "windows-1252")
                number += error.object.count(b"\n", 0, error.start)
                raise file_error(path, number, f"it is not {encoding or 'UTF-8'}. {remedy} {hint}.") from None
            for at, line in enumerate(lines, number):
                if "\0" in line:
                    hint = config_hint("encoding", role, "utf-16le")
                    raise file_error(path, at, f"it holds zero bytes, which text does not. {remedy} {hint}.")
                if len(line) > _LONGEST_LINE:
                    raise file_error(path, at, f"it has over {_LONGEST_LINE:,} characters. Split it up.")
            rest = "" if is_last else lines.pop()
            yield lines
            number += len(lines)
            progress.reach(file.tell())
