"""Lines of text from a user's file, and the limits on its size."""

import re
import unicodedata
import zipfile
from collections.abc import Iterator
from pathlib import Path

import webencodings

from isogloss.data.files.progress import Progress
from isogloss.errors import UserError, file_error

MOST_ROWS = 1_000_000
MOST_BYTES = 500_000_000
_LONGEST_LINE = 100_000
_BLOCK_BYTES = 1 << 21

# Invisible marks that copying from a page or a PDF leaves in words. The joiners of Persian and Hindi stay.
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a\u202b\u202c\u2060\ufeff\x1a]")
_OTHER_FORMATS = (
    *(".xls", ".ods", ".numbers", ".doc", ".docx", ".odt", ".rtf", ".pdf"),
    *(".apkg", ".parquet", ".pkl", ".zip", ".gz", ".bz2", ".xz", ".zst"),
)


def clean(text: str) -> str:
    """NFC, with each run of white space, no-break spaces included, as one space."""
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())


def is_spreadsheet(path: Path) -> bool:
    return path.suffix.lower() == ".xlsx"


def _too_large(path: Path) -> UserError:
    limits = f"{MOST_ROWS:,} rows or {MOST_BYTES // 10**6} MB"
    return file_error(path, None, f"it is past the limit of {limits}. Keep a part of it.")


def _encoding_key(role: str, encoding: str) -> str:
    return (
        f"`encoding: {{{role}: {encoding}}}`"
        if role in ("lexicon", "contexts")
        else f"`encoding: {encoding}`"
    )


def line_blocks(path: Path, encoding: str | None, role: str) -> Iterator[list[str]]:
    """A file's lines, 2 MB at a time. `role` is what the config calls it: lexicon, contexts, relation..."""
    if path.suffix.lower() in _OTHER_FORMATS:
        raise file_error(path, None, "this format is not read. Save it as .xlsx or as UTF-8 text.")
    if (size := path.stat().st_size) > MOST_BYTES:
        raise _too_large(path)
    decoder, progress = webencodings.IncrementalDecoder(encoding or "utf-8", errors="strict"), Progress(path)
    before, rest, is_last = 0, "", False
    with path.open("rb") as file:
        while not is_last:
            block = file.read(_BLOCK_BYTES)
            is_last = not block or file.tell() >= size
            try:
                text = rest + decoder.decode(block, final=is_last)
            except UnicodeDecodeError as error:
                raise file_error(
                    path,
                    before + error.object.count(b"\n", 0, error.start) + 1,
                    f"it is not {encoding or 'UTF-8'} text. Save it as UTF-8, or name its encoding beside "
                    f"it in the config, such as {_encoding_key(role, 'windows-1252')}.",
                ) from None
            if "\0" in text:
                raise file_error(
                    path,
                    before + text.count("\n", 0, text.index("\0")) + 1,
                    "it holds zero bytes, which text does not. Save it as UTF-8, or if it is UTF-16 put "
                    f"{_encoding_key(role, 'utf-16le')} beside it in the config.",
                )
            whole = text.removesuffix("\r")  # which may be half of a line's end
            lines = whole.replace("\r\n", "\n").replace("\r", "\n").split("\n")
            if len(longest := max(lines, key=len)) > _LONGEST_LINE:
                problem = f"it has over {_LONGEST_LINE:,} characters. Put one entry on a line."
                raise file_error(path, before + lines.index(longest) + 1, problem)
            rest = "" if is_last else lines.pop() + text[len(whole) :]
            yield lines
            before += len(lines)
            progress.reach(file.tell())


def read_lines(path: Path, encoding: str | None, role: str) -> list[str]:
    lines: list[str] = []
    for block in line_blocks(path, encoding, role):
        lines += block
        if any(lines[MOST_ROWS:]):
            raise _too_large(path)
        del lines[MOST_ROWS + 1 :]
    while lines and not lines[-1]:
        lines.pop()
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
