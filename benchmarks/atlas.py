"""Times a cold atlas of one model through the real command, without the part that has a forward pass.

    python benchmarks/atlas.py FacebookAI/xlm-roberta-base --mirror DATA

Downloading the model is not timed. It fails if the run is over the time or the memory that an atlas may take.
It needs Linux.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil
from ruamel.yaml import YAML

from isogloss import bundle, layout
from isogloss.data.public.sources import NTREX, find_pin
from study_time import timings

MOST_SECONDS, MOST_MEGABYTES = 300, 3000
_POLL_SECONDS = 0.5
_MODEL = "model"


def write_study(folder: Path, source: str, mirror: Path | None, most: int | None) -> int:
    """The template's languages, or those of them that the mirror has. Returns how many."""
    config = YAML(typ="safe", pure=True).load(bundle.TEMPLATES["atlas"])
    codes = list(config["languages"])
    if mirror:
        config["mirror"] = str(mirror.resolve())
        codes = [
            code
            for code in codes
            if (pin := find_pin(NTREX, code)) and (mirror / NTREX / pin["file"]).exists()
        ]
    config["languages"] = {code: {} for code in codes[:most]}
    config["models"] = {_MODEL: str(Path(source).resolve()) if Path(source).is_dir() else source}
    (folder / layout.CONFIG).parent.mkdir(parents=True)
    YAML().dump(config, folder / layout.CONFIG)
    return len(config["languages"])


def _resident(study: Path) -> int:
    """Of all that works in the study: a warm job is no child of the command. Shared pages count once."""
    total = 0
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.cwd() == str(study.resolve()):
                total += process.memory_full_info().pss
    return total


def measure(folder: Path, cores: int) -> tuple[float, float]:
    """Seconds, and the most megabytes at once."""
    run = [
        sys.executable,
        "-m",
        "isogloss",
        "run",
        "-d",
        str(folder),
        "--cores",
        str(cores),
        "--device",
        "cpu",
    ]
    subprocess.run([*run, f"results/cache/models/{_MODEL}/checkpoint.json"], check=True)
    clock, peak = time.monotonic(), 0
    command = subprocess.Popen(run)
    while command.poll() is None:
        peak = max(peak, _resident(folder))
        time.sleep(_POLL_SECONDS)
    if command.returncode:
        sys.exit("The run failed.")
    return time.monotonic() - clock, peak / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("model", help="a Hub id or a folder")
    parser.add_argument("--mirror", type=Path, help="of NTREX; without one, its download is timed too")
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument("--languages", type=int, help="only the first so many, for a trial")
    parser.add_argument("--keep", type=Path, help="a new folder for the study, which is otherwise deleted")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = arguments.keep or Path(temporary)
        count = write_study(folder, arguments.model, arguments.mirror, arguments.languages)
        seconds, megabytes = measure(folder, arguments.cores)
        jobs = list(timings(folder))
    largest = max(jobs, key=lambda job: job.megabytes)
    print(f"\n{count} languages, {len(jobs)} jobs: {seconds:.0f} s.")
    print(
        f"At most {megabytes:.0f} MB at once. The largest job, {largest.step}, took {largest.megabytes} MB.\n"
    )
    print("| rule | jobs | seconds |\n|---|--:|--:|")
    for step, number in Counter(job.step for job in jobs).most_common():
        print(f"| {step} | {number} | {sum(job.whole for job in jobs if job.step == step):.0f} |")
    if seconds > MOST_SECONDS or max(megabytes, largest.megabytes) > MOST_MEGABYTES:
        sys.exit(f"That is over {MOST_SECONDS} s or {MOST_MEGABYTES} MB.")


if __name__ == "__main__":
    main()
