"""What each step needs, from the sizes of its model and study. docs/paper-study.md has measured peaks."""

import math
from dataclasses import dataclass

_PYTHON_MB = 1000  # with NumPy and the largest tokenizer
_TORCH_MB = 2000
_MOST_WORDS = 8000  # single tokens in one language; Wiktionary's English has the most
_MOST_LAYERS = 40
_CPU_FLOPS = 3e10
_DISK_BYTES_PER_SECOND = 1e8  # a busy shared file system


@dataclass(frozen=True)
class Workload:
    bytes_per_parameter: int
    languages: int
    contexts: int
    steered: int
    alphas: int
    parameters: int = 0
    stored_bytes: int = 0
    rows: int = 0
    width: int = 0
    generated: int = 0  # tokens of prompts and continuations, for one contrast
    shuffles: int = 0

    @property
    def unembedding_bytes(self) -> float:
        return self.rows * self.width * self.stored_bytes / max(self.parameters, 1)

    @property
    def concepts(self) -> int:
        return math.comb(self.languages, 2) + 3


def _array_bytes(step: str, load: Workload) -> float:
    square, logits = 8 * load.width**2, 4 * load.rows * load.steered
    words = 8 * _MOST_WORDS * load.width
    match step:
        case "unembedding":
            return 2 * load.unembedding_bytes
        case "covariance":
            return load.unembedding_bytes + 8 * square
        case "states" | "generation":
            converted = load.parameters * load.bytes_per_parameter
            weights = load.stored_bytes + (
                0 if abs(converted - load.stored_bytes) < converted / 10 else converted
            )
            layers = 3 * 4 * min(load.contexts, 1000) * load.width * _MOST_LAYERS
            return 1.1 * weights + load.unembedding_bytes + 2 * logits + layers
        case "sweep":
            return load.unembedding_bytes + 2 * logits + 2 * square + 32 * load.rows * load.alphas
        case "tokens" | "relation_tokens" | "random_tokens":
            return load.unembedding_bytes + 2 * square + 4 * words
        case "direction" | "cell":
            return 7 * words
        case "hierarchy_tables" | "view_tables" | "separability_tables" | "family_tables" | "leakage_tables":
            return load.unembedding_bytes + 6 * square + 2 * load.languages * words
        case "probe_tables" | "probe_figure":
            return load.languages * load.contexts * (12 * load.width + 200 * load.concepts)
        case _:
            return 8e6 * load.concepts if step.endswith(("_tables", "_figure")) else 0


def megabytes(step: str, load: Workload) -> int:
    with_torch = step in ("vocabulary", "unembedding", "covariance", "states", "sweep", "generation")
    total = (_TORCH_MB if with_torch else _PYTHON_MB) + _array_bytes(step, load) / 1e6
    return 100 * math.ceil(total / 100)


def minutes(step: str, load: Workload, on_gpu: bool) -> int:
    """A group asks for the sum over its members, so small jobs ask for little."""
    speed = _CPU_FLOPS * (100 if on_gpu else 1)
    match step:
        case "states":
            seconds = (
                120
                + load.stored_bytes / _DISK_BYTES_PER_SECOND
                + 100 * load.contexts * load.parameters / speed
            )
        case "generation":
            seconds = (
                300
                + load.stored_bytes / _DISK_BYTES_PER_SECOND
                + 4 * load.generated * load.parameters / speed
            )
        case "separability_tables":
            seconds = (
                120
                + load.concepts
                * load.shuffles
                * (12 * load.width + 100 * _MOST_WORDS)
                * load.width
                / _CPU_FLOPS
            )
        case "covariance":
            seconds = 180 + (2 * load.rows + 20 * load.width) * load.width**2 / _CPU_FLOPS
        case "unembedding" | "sweep":
            seconds = 100 + load.unembedding_bytes / _DISK_BYTES_PER_SECOND
        case "hierarchy_tables":
            seconds = 120 + 100 * load.languages * _MOST_WORDS / 2 * load.width**2 / _CPU_FLOPS
        case _:
            seconds = 100 + load.concepts if step.endswith(("_tables", "_figure")) else 60
    return math.ceil(seconds / 60)
