"""Times the default study with this isogloss and with another release of it, one after the other.

    git worktree add ../old 25c1ef7 && make -C ../old setup
    python benchmarks/releases.py ../old/.venv/bin/isogloss

Downloads are not timed. A command that takes seconds is run five times, and its median counts.
"""

import statistics
import tempfile
from pathlib import Path

from commands import OWN, parser_with_release, print_comparison, timed, weight_loads
from isogloss import layout

_FIGURE = "results/models/xlm-roberta-base/figures/separability/causal.png"


def _megabytes(folder: Path) -> float:
    """A file with several names counts once."""
    return sum({(found := path.lstat()).st_ino: found.st_size for path in folder.rglob("*")}.values()) / 1e6


def measure(command: Path, study: Path) -> dict[str, float]:
    timed(command, "init", study)
    timed(command, "run", "-d", study, "fetch")
    found = {
        "default study, cold, s": timed(command, "run", "-d", study),
        "size of `results/`, MB": _megabytes(study / layout.RESULTS),
        "times that weights were loaded": weight_loads(study),
    }
    for name, verb, *rest in (
        ("`run` with nothing to do", "run"),
        ("`audit` of one figure", "audit", str(study / _FIGURE)),
        ("`check`", "check"),
    ):
        found[f"{name}, s"] = statistics.median(timed(command, verb, "-d", study, *rest) for _ in range(5))
    timed(command, "add-language", "-d", study, "da", "--family", "Germanic")
    return found | {"after adding Danish, s": timed(command, "run", "-d", study)}


def main() -> None:
    parser = parser_with_release(__doc__)
    parser.add_argument("--keep", type=Path, help="a new folder to leave the studies in")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (asked.keep or Path(scratch)).absolute()
        print_comparison(measure(asked.other, folder / "other"), measure(OWN, folder / "own"))


if __name__ == "__main__":
    main()
