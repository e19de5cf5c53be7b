"""Gets a pinned file into the study, once, from its URL or from a mirror folder."""

import shutil
from pathlib import Path
from typing import Any

import pooch
import requests
from requests.adapters import HTTPAdapter, Retry

from isogloss import layout
from isogloss.data.public.sources import Pin
from isogloss.errors import UserError

_RETRY = Retry(total=3, backoff_factor=0.5, status_forcelist=(429, 500, 502, 503, 504), raise_on_status=False)


def _download(pin: Pin, destination: str) -> None:
    from tqdm import tqdm

    with requests.Session() as session:
        session.mount(pin["url"], HTTPAdapter(max_retries=_RETRY))
        response = session.get(pin["url"], stream=True, timeout=60)
        response.raise_for_status()
        with (
            open(destination, "wb") as file,
            tqdm(desc=pin["file"], total=pin["bytes"], unit="B", unit_scale=True, disable=None) as progress,
        ):
            for chunk in response.iter_content(1 << 16):
                progress.update(file.write(chunk))


def obtain(pin: Pin, mirror: str | None) -> Path:
    """Return the file's path in the study, downloading it if needed. A wrong checksum is never kept."""
    mirrored = Path(mirror, pin["source"], pin["file"]) if mirror else None
    origin = str(mirrored or pin["url"])

    def get(_url: str, destination: str, _pooch: Any) -> None:
        if mirrored:
            shutil.copyfile(mirrored, destination)
        else:
            _download(pin, destination)

    pooch.get_logger().setLevel("WARNING")
    folder = layout.DOWNLOADS / pin["source"]
    try:
        pooch.retrieve(pin["url"], f"sha256:{pin['sha256']}", pin["file"], folder, downloader=get)
    except requests.RequestException as error:
        cause = f"HTTP {error.response.status_code}" if error.response is not None else type(error).__name__
        raise UserError(
            f"Could not download {origin} ({cause}). Try again later, or put the file in "
            f"DIR/{pin['source']}/ and set `mirror: DIR` in the config."
        ) from error
    except FileNotFoundError as error:
        raise UserError(f"The mirror has no {origin}. Put it there, from {pin['url']}") from error
    except ValueError as error:
        raise UserError(
            f"{origin} is truncated or altered: its SHA-256 is not the pinned {pin['sha256'][:12]}…. "
            + (f"Get it again from {pin['url']}" if mirrored else "Try again, or set `mirror:`.")
        ) from error
    return folder / pin["file"]
