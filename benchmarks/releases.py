"""Times the default study with this isogloss and with another release of it, one after the other.

    git worktree add ../old de7b397 && make -C ../old setup
    python benchmarks/releases.py ../old/.venv/bin/isogloss

Downloads are not timed.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from isogloss import layout


def _timed(command: Path, *words: str | Path) -> float:
    clock = time.monotonic()
    done = subprocess.run([command, *words], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode:
        sys.exit(done.stdout)
    return time.monotonic() - clock


def _megabytes(folder: Path) -> float:
    """A file with several names counts once."""
    return sum({(found := path.lstat()).st_ino: found.st_size for path in folder.rglob("*")}.values()) / 1e6


def _cold(command: Path, study: Path, target: str, config_of: Path | None = None) -> float:
    _timed(config_of or command, "init", study)
    _timed(command, "run", "-d", study, "fetch")
    return _timed(command, "run", "-d", study, target)


def measure(command: Path, folder: Path) -> dict[str, float]:
    study = folder / "whole"
    found = {"default study, cold, s": _cold(command, study, "all")}
    found["size of `results/`, MB"] = _megabytes(study / layout.RESULTS)
    found["nothing to do, s"] = _timed(command, "run", "-d", study)
    _timed(command, "add-language", "-d", study, "da", "--family", "Germanic")
    found["after adding Danish, s"] = _timed(command, "run", "-d", study)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("other", type=Path, help="the other release's `isogloss` command")
    parser.add_argument("--keep", type=Path, help="a new folder to leave the studies in")
    asked, own = parser.parse_args(), Path(sys.executable).with_name("isogloss")
    with tempfile.TemporaryDirectory() as scratch:
        folder = asked.keep or Path(scratch)
        before, now = measure(asked.other, folder / "other"), measure(own, folder / "own")
        others = {
            "the other's default config": _cold(own, folder / "same", "all", config_of=asked.other),
            "`geometry`": _cold(own, folder / "geometry", "geometry"),
        }
    print("| what | the other | this one | ratio |\n|---|--:|--:|--:|")
    for name, value in now.items():
        print(f"| {name} | {before[name]:.0f} | {value:.0f} | {value / before[name]:.2f} |")
    whole = next(iter(before.values()))
    for name, value in others.items():
        print(f"| {name}, cold, s | {whole:.0f} | {value:.0f} | {value / whole:.2f} |")


if __name__ == "__main__":
    main()
