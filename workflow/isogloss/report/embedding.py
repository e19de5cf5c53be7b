"""Turns pictures and tables into text, so that the page needs no other file."""

import base64
import gzip
import io
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from PIL import Image

_WIDEST = 2000  # pixels; the PDF has the detail
_PIXELS_PER_INCH = 130  # on the page
_LEAST_ZOOM = 1.5
_ORDINARY_BYTES, _NEEDED_BYTES = 1_500_000, 30_000_000  # of a table, before it is compressed


def embedded_image(path: Path) -> dict[str, Any]:
    """Return a figure's bytes in base 64, its size on the page, its zoomed width, and its file's size."""
    with Image.open(path) as image:
        small, inches = image.convert("RGB"), image.width / image.info["dpi"][0]
    small.thumbnail((_WIDEST, 3 * _WIDEST))
    # A palette makes a chart a third of the size.
    small.quantize(method=Image.Quantize.FASTOCTREE).save(content := io.BytesIO(), "png")
    width = round(min(_PIXELS_PER_INCH * inches, small.width))
    size = {"width": width, "height": round(width * small.height / small.width)}
    return size | {
        "data": base64.b64encode(content.getvalue()).decode(),
        "full_width": max(small.width, round(_LEAST_ZOOM * width)),
        "file_size": f"{image.width}x{image.height}",
    }


def embedded_tables(paths: Mapping[str, Path], needed: Collection[str]) -> dict[str, dict[str, str | None]]:
    """Return each table's path and, unless it is too large, its bytes, which the page unpacks on demand."""
    return {
        name: {
            "path": path.as_posix(),
            "packed": base64.b64encode(gzip.compress(path.read_bytes(), 6, mtime=0)).decode()
            if path.stat().st_size <= (_NEEDED_BYTES if name in needed else _ORDINARY_BYTES)
            else None,
        }
        for name, path in sorted(paths.items())
    }
