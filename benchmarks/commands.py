"""Runs whole commands and times them, for the benchmarks that compare two releases."""

import argparse
import subprocess
import sys
import time
from pathlib import Path

from isogloss import layout
from isogloss.engine.outdated import recorded_under
from isogloss.store.records import read_record

OWN = Path(sys.executable).with_name("isogloss")
_LOADING_WEIGHTS = ("states", "generation", "english_states", "matches", "monitor_states")


def parser_with_release(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("other", type=Path, help="the other release's `isogloss` command")
    return parser


def timed(command: str | Path, *words: str | Path) -> float:
    """Return the seconds that a command takes, or end with its output if it fails."""
    clock = time.monotonic()
    done = subprocess.run([command, *words], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode:
        sys.exit(done.stdout)
    return time.monotonic() - clock


def weight_loads(study: Path) -> int:
    """Count the jobs that loaded a model's weights themselves, by their records."""
    records = filter(None, map(read_record, recorded_under(study / layout.RESULTS)))
    loaders = (each for each in records if each["step"] in _LOADING_WEIGHTS)
    return len({each["key"] for each in loaders if "weights_loaded_by" not in each})


def print_comparison(before: dict[str, float], now: dict[str, float]) -> None:
    print("| what | the other | this one | ratio |\n|---|--:|--:|--:|")
    for name, value in now.items():
        print(f"| {name} | {before[name]:.4g} | {value:.4g} | {value / before[name]:.2f} |", flush=True)
