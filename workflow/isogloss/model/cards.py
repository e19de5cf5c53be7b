"""Lists and locks this machine's GPUs without torch, which is slow to import and may be a different build."""

import fcntl
import os
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, suppress
from itertools import takewhile
from pathlib import Path

from isogloss.errors import UserError

LARGE_MODEL = 10**9  # parameters; a larger model is too slow to fall back to the CPU
_ENDS_OF_LIST = ("", "-1", "NoDevFiles")  # the last is SLURM's word for none
_CLAIM = ExitStack()
_HELD: list[str] = []  # the cards that this process has claimed
_AWAITED = "awaited"  # the suffix of the file on which jobs that wait for a card hold a shared lock
_PATIENCE = 20  # seconds, since nvidia-smi hangs on a faulty card


def visible_gpus() -> int:
    if "CUDA_VISIBLE_DEVICES" in os.environ:
        names = os.environ["CUDA_VISIBLE_DEVICES"].split(",")
        return len(list(takewhile(lambda name: name.strip() not in _ENDS_OF_LIST, names)))
    if not shutil.which("nvidia-smi"):
        return 0
    listing = subprocess.run(["nvidia-smi", "--list-gpus"], capture_output=True, text=True, check=False)
    if "version mismatch" in listing.stdout:  # a card whose driver was upgraded and awaits a reboot
        return 1
    return sum(line.startswith("GPU ") for line in listing.stdout.splitlines())


def card_figures(field: str) -> dict[str, float]:
    """Return one of nvidia-smi's numbers, such as `memory.free`, by each card's UUID as torch writes it.

    Unlike torch, nvidia-smi takes no memory on a card to find out. Cards are left out where it is absent,
    fails or has no number, as under MIG.
    """
    words = ["nvidia-smi", f"--query-gpu=uuid,{field}", "--format=csv,noheader,nounits"]
    try:
        listing = subprocess.run(words, capture_output=True, text=True, check=False, timeout=_PATIENCE)
    except (OSError, subprocess.TimeoutExpired):
        return {}
    rows = re.findall(r"^GPU-(\S+), *(\d+(?:\.\d+)?) *$", listing.stdout, re.MULTILINE)
    return {card: float(figure) for card, figure in rows}


def by_free_memory(cards: Sequence[str]) -> list[int]:
    """Return the indices of these UUIDs by descending free memory. Unknown cards come last, in order."""
    free = card_figures("memory.free") if len(cards) > 1 else {}
    return sorted(range(len(cards)), key=lambda index: -free.get(cards[index], -1))


def require_cards(wanted: int, present: int, model: str) -> None:
    if wanted > present:
        raise UserError(
            f"{model} has `gpus: {wanted}`, but only {present} can be used here. Lower its `gpus`, or run "
            "where there are more (CUDA_VISIBLE_DEVICES may hide some)."
        )


def _lock_file(card: str, held_until: ExitStack, suffix: str = "lock") -> int:
    path = Path(tempfile.gettempdir(), f"isogloss-{os.getuid()}-{card}.{suffix}")
    held_until.callback(os.close, lock := os.open(path, os.O_CREAT | os.O_RDWR, 0o600))
    return lock


def _try_lock(lock: int) -> bool:
    with suppress(BlockingIOError):
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return True
    return False


def release_cards() -> None:
    _CLAIM.close()
    _HELD.clear()


def _lock_first(cards: Sequence[str], order: Iterable[int], count: int) -> bool:
    """Lock the first `count` cards that are not locked yet, or else lock none and return False."""
    release_cards()
    for index in order:
        if _try_lock(_lock_file(cards[index], _CLAIM)):
            _HELD.append(cards[index])
        if len(_HELD) == count:
            return True
    release_cards()  # two jobs that each kept some cards would deadlock
    return False


def claim_cards(cards: Sequence[str], count: int) -> list[int]:
    """Lock the `count` cards with the most free memory that no other job of this user holds.

    Return their indices. The locks last until this process ends, and its later jobs get the same cards. This
    is needed because Snakemake counts GPUs but does not assign them, and two models on one card run out of
    memory.
    """
    with ExitStack() as waiting:
        while len(_HELD) < count and not _lock_first(cards, by_free_memory(cards), count):
            for card in cards:
                fcntl.flock(_lock_file(card, waiting, _AWAITED), fcntl.LOCK_SH)
            # The memory is measured again only when the wait is over, since nvidia-smi is slow.
            while not _lock_first(cards, range(len(cards)), count):
                time.sleep(0.2)
            release_cards()
    return sorted(map(cards.index, _HELD))[:count]


def is_card_awaited() -> bool:
    """Return whether another job of this user is waiting, and could use a card that this process holds."""
    with ExitStack() as looking:
        return not all(_try_lock(_lock_file(card, looking, _AWAITED)) for card in _HELD)
