"""Computes the memory and time that each kind of job requests. docs/cluster.md has measured peaks."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from isogloss.data.public.sources import NTREX_SENTENCES
from isogloss.languages import script_of
from isogloss.storage.states import KEPT_LOGIT_BYTES
from isogloss.study.config import Study
from isogloss.study.monitors import PARTS

_PYTHON_MB = 1000  # with NumPy and the largest tokenizer
_TORCH_MB = 2000
_MOST_WORDS = 8000  # single tokens in one language; Wiktionary's English has the most
_MOST_LAYERS = 40
_PROMPT_TOKENS = 40
_TOKEN_COST_OF_OTHER_SCRIPTS = 8  # where a tokenizer spells them in bytes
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
    on_gpu: bool = False
    contrasts: int | None = None  # by default, every pair of languages
    sentences: int = 0  # that `alignment` reads
    labelled: int = 0  # the most sentences that one job of a monitor reads
    monitors: int = 0

    @property
    def unembedding_bytes(self) -> float:
        return self.rows * self.width * self.stored_bytes / max(self.parameters, 1)

    @property
    def concepts(self) -> int:
        return (math.comb(self.languages, 2) if self.contrasts is None else self.contrasts) + 3

    @property
    def square_bytes(self) -> int:
        return 8 * self.width**2

    @property
    def logit_bytes(self) -> int:
        return 4 * self.rows * self.steered

    @property
    def word_bytes(self) -> int:
        return 8 * _MOST_WORDS * self.width


def workload(study: Study, model: str | None, size: Mapping[str, int], on_gpu: bool) -> Workload:
    """Return the sizes that a job's cost depends on. `size` is the model's, from its fetch's record."""
    asked, monitors = study.generation, study.monitors.values()
    prompts = asked.prompts + (asked.training_prompts or asked.prompts)
    is_latin = all(script_of(code) == "Latn" for code in study.generated_codes)
    new_tokens = asked.new_tokens * (1 if is_latin else _TOKEN_COST_OF_OTHER_SCRIPTS)
    return Workload(
        **size,
        bytes_per_parameter=4 if model and study.all_models[model].precision == "float32" else 2,
        languages=len(study.languages),
        contexts=study.contexts_per_language,
        steered=min(study.contexts_per_language, study.steering.contexts),
        alphas=len(study.steering.alphas),
        generated=2 * prompts * asked.settings_tried * (new_tokens + _PROMPT_TOKENS),  # two ways
        shuffles=study.shuffles,
        on_gpu=on_gpu,
        contrasts=len(study.contrasts),
        sentences=min(study.alignment_sentences, NTREX_SENTENCES),
        labelled=max((each.most(each.train, part) for each in monitors for part in PARTS), default=0),
        monitors=len(monitors),
    )


class Cost(NamedTuple):
    """One job's request. A SLURM submission sums its jobs' times, so the default time is short."""

    array_bytes: float = 0
    seconds: float = 60
    base_mb: int = _PYTHON_MB

    @property
    def megabytes(self) -> int:
        return 100 * math.ceil((self.base_mb + self.array_bytes / 1e6) / 100)

    @property
    def minutes(self) -> int:
        return math.ceil(self.seconds / 60)


def small(_load: Workload) -> Cost:
    return Cost()


def over_concepts(load: Workload) -> Cost:
    """Return the request of most tables and figures, which grows with the number of concepts."""
    return Cost(8e6 * load.concepts, 100 + load.concepts)


def vocabulary(_load: Workload) -> Cost:
    return Cost(base_mb=_TORCH_MB)


def unembedding(load: Workload) -> Cost:
    return Cost(2 * load.unembedding_bytes, 100 + load.unembedding_bytes / _DISK_BYTES_PER_SECOND, _TORCH_MB)


def covariance(load: Workload) -> Cost:
    seconds = 180 + (2 * load.rows + 20 * load.width) * load.width**2 / _CPU_FLOPS
    return Cost(load.unembedding_bytes + 8 * load.square_bytes, seconds, _TORCH_MB)


def _forward_passes(load: Workload, start_seconds: int, operations: float) -> Cost:
    converted = load.parameters * load.bytes_per_parameter
    weights = load.stored_bytes + (0 if abs(converted - load.stored_bytes) < converted / 10 else converted)
    layers = 3 * 4 * min(load.contexts, 1000) * load.width * _MOST_LAYERS
    speed = _CPU_FLOPS * (100 if load.on_gpu else 1)
    seconds = start_seconds + load.stored_bytes / _DISK_BYTES_PER_SECOND + operations / speed
    return Cost(1.1 * weights + load.unembedding_bytes + 2 * load.logit_bytes + layers, seconds, _TORCH_MB)


def states(load: Workload) -> Cost:
    return _forward_passes(load, 120, 100 * load.contexts * load.parameters)


def generation(load: Workload) -> Cost:
    return _forward_passes(load, 300, 4 * load.generated * load.parameters)


def alignment(load: Workload) -> Cost:
    """Allow time for a script that the tokenizer spells in bytes, at 400 tokens a sentence."""
    cost = _forward_passes(replace(load, contexts=0, steered=0), 120, 800 * load.sentences * load.parameters)
    return cost._replace(array_bytes=cost.array_bytes + 3 * 4 * load.sentences * load.width * _MOST_LAYERS)


def monitor_states(load: Workload) -> Cost:
    return alignment(replace(load, sentences=load.labelled))


LOADING_WEIGHTS = (states, generation, alignment, monitor_states)


def monitor_fit(load: Workload) -> Cost:
    """Allow time for some hundreds of fits: each label, layer and fold, and the permuted labels."""
    side = min(load.labelled, load.width)
    seconds = 120 + 400 * load.labelled * load.width * side / _CPU_FLOPS
    return Cost(8 * (20 * load.labelled * load.width + 3 * side**2), seconds)


def monitor_tables(load: Workload) -> Cost:
    """Allow memory for the hidden states of the training language and of one other."""
    arrays = load.unembedding_bytes + 2 * load.square_bytes + 160 * load.labelled * (load.width + 2000)
    return Cost(arrays, 120 + 5 * load.languages * load.monitors)


def sweep(load: Workload) -> Cost:
    arrays = 2 * load.logit_bytes + 2 * load.square_bytes + 32 * load.rows * load.alphas
    arrays += 0 if load.on_gpu else int(min(load.languages * load.logit_bytes, KEPT_LOGIT_BYTES))
    return unembedding(load)._replace(array_bytes=load.unembedding_bytes + arrays)


def tokens(load: Workload) -> Cost:
    return Cost(load.unembedding_bytes + 2 * load.square_bytes + 4 * load.word_bytes)


def placebo(load: Workload) -> Cost:
    """Allow memory for twelve texts' tokens, and their sums for each part of the vocabulary."""
    return Cost(tokens(load).array_bytes + 8 * load.word_bytes + 2e4 * load.width, 120)


def pairs(load: Workload) -> Cost:
    return Cost(7 * load.word_bytes)


def over_languages(load: Workload) -> Cost:
    """Return the request of a table that holds every language's unembedding rows at once."""
    arrays = load.unembedding_bytes + 6 * load.square_bytes + 2 * load.languages * load.word_bytes
    return over_concepts(load)._replace(array_bytes=arrays)


def other_pushes(load: Workload) -> Cost:
    """Allow time for a soft cap, under which each steering vector takes its own pass over the logits."""
    arrays = (
        over_languages(load).array_bytes
        + 10 * load.logit_bytes
        + (130 * load.languages + 64 * load.concepts + 30 * load.alphas + 1000) * load.rows
    )
    operations = 2 * load.languages * load.steered * load.rows * load.width + (
        ((8 + load.alphas) * load.concepts + 50 * load.languages)
        * load.rows
        * (load.width + 1000 * load.steered)
    )
    return Cost(arrays, 120 + operations / _CPU_FLOPS)


def overlap(load: Workload) -> Cost:
    operations = load.concepts * load.shuffles * (12 * load.width + 100 * _MOST_WORDS) * load.width
    return over_languages(load)._replace(seconds=120 + operations / _CPU_FLOPS)


def vertices(load: Workload) -> Cost:
    operations = 100 * load.languages * _MOST_WORDS / 2 * load.width**2
    return over_languages(load)._replace(seconds=120 + operations / _CPU_FLOPS)


def probes(load: Workload) -> Cost:
    arrays = load.languages * load.contexts * (12 * load.width + 200 * load.concepts + 4000) + load.word_bytes
    return Cost(arrays, over_concepts(load).seconds + load.concepts * load.contexts / 1000)
