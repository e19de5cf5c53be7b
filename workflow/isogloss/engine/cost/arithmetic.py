"""Estimates a job's time and disk use from the sizes of its model and study.

`study/costs.py` gives each kind of job a generous upper bound, which is what the job requests from a cluster.
This module gives the expected cost, with a formula for each expensive kind. Any other job, such as one of a
new analysis, is estimated from its inputs and outputs.
"""

from collections.abc import Callable
from itertools import islice
from pathlib import Path
from pkgutil import resolve_name
from typing import NamedTuple

from isogloss import layout
from isogloss.concepts import ends
from isogloss.data.public.sources import NTREX, NTREX_SENTENCES
from isogloss.languages import script_of
from isogloss.store.job import Job
from isogloss.study import costs
from isogloss.study.config import Study
from isogloss.study.origins import origin

_GPU_FLOPS = {2: 3e13, 4: 1e13}  # by bytes per parameter; assumed, and never measured on a GPU
_GPU_START_SECONDS = 5
_CORE_FLOPS = 6e10
_BYTES_PER_SECOND = 5e8
_CONTEXT_TOKENS, _SENTENCE_TOKENS, _PROMPT_TOKENS = 20, 40, 30
_TOKEN_COST_OF_OTHER_SCRIPTS = 3


class Expected(NamedTuple):
    seconds: float  # of one core, or of one GPU
    disk_bytes: float
    megabytes: float  # peak memory


class _Work(NamedTuple):
    operations: float = 0
    read_bytes: float = 0
    array_bytes: float = 0  # size of the arrays that the job writes


def _kind(job: Job) -> Callable[[costs.Workload], costs.Cost]:
    kind: Callable[[costs.Workload], costs.Cost] = resolve_name(job.estimate) if job.estimate else costs.small
    return kind


def token_cost(wildcards: dict[str, str]) -> int:
    """Return how many times more tokens than English a text needs, in the job's costliest language."""
    codes = ends(wildcards["contrast"]) if "contrast" in wildcards else [wildcards.get("language", "en")]
    return 1 if all(script_of(code) == "Latn" for code in codes) else _TOKEN_COST_OF_OTHER_SCRIPTS


def sentences_held(study: Study, code: str) -> int:
    """Return the number of contexts for a language: the number asked for, or fewer if its source is short."""
    found, asked = origin(study, "contexts", code), study.contexts_per_language
    if found.path and found.path.suffix in (".txt", ".tsv", ".csv") and found.path.is_file():
        with found.path.open(encoding="latin-1") as lines:  # latin-1 decodes any bytes; we only count lines
            return sum(1 for _ in islice(lines, asked))
    return min(asked, NTREX_SENTENCES) if found.source == NTREX else asked


def _texts(job: Job, study: Study) -> int:
    """Return an upper bound on the number of texts generated for the job's language pair."""
    asked, ways = study.generation, len(study.generated.get(job.wildcards.get("contrast", ""), ())) or 1
    return ways * asked.settings_tried * (asked.prompts + (asked.training_prompts or asked.prompts))


def _work(job: Job, study: Study, load: costs.Workload, is_masked: bool) -> _Work:
    rows, width, concepts, matrix = load.rows, load.width, load.concepts, load.unembedding_bytes
    body = max(load.parameters - rows * width, 0)
    layers = min(body / max(12 * width**2, 1), 100)  # a transformer's layer has about 12 × width² parameters
    forward = 2 * token_cost(job.wildcards)  # operations per parameter, per token of the English text
    if is_masked and "contrast" in job.wildcards and job.step.startswith("generation"):
        return _Work()  # a masked model generates no text
    if job.step == "generation_meanings":
        return _Work(3e11 + 1e9 * _texts(job, study)) if study.generation.encoder else _Work()
    match _kind(job):
        case costs.states:
            by_layer = 2 * layers * min(load.contexts, study.layer_contexts)
            operations = forward * _CONTEXT_TOKENS * load.contexts * body
            arrays = (4 * load.contexts + by_layer) * width
            return _Work(operations, load.stored_bytes, arrays)
        case costs.generation:  # each new token is generated, and then scored
            tokens = _texts(job, study) * (_PROMPT_TOKENS + 2 * study.generation.new_tokens)
            return _Work(forward * tokens * load.parameters, load.stored_bytes)
        case costs.alignment:
            arrays = 0 if "language" in job.wildcards else 4 * layers * load.sentences * width
            return _Work(forward * _SENTENCE_TOKENS * load.sentences * body, load.stored_bytes, arrays)
        case costs.monitor_states:
            monitor = study.monitors[job.wildcards["monitor"]]
            depth = max(
                each / max(layers, 1) if isinstance(each, int) else each for each in monitor.layers_read
            )
            texts = monitor.most(job.wildcards["language"], job.wildcards["part"])
            arrays = 2 * (len(monitor.layers_read) + 1) * texts * width
            return _Work(forward * _SENTENCE_TOKENS * texts * body * min(depth, 1), load.stored_bytes, arrays)
        case costs.unembedding:
            return _Work(0, matrix)
        case costs.covariance:
            return _Work((rows + 10 * width) * width**2, 0, load.square_bytes)
        case costs.sweep:
            return _Work(rows * ((100 + 4 * load.steered) * width + 300 * load.steered * load.alphas))
        case costs.other_pushes:
            logits = 2 * load.languages * load.steered * width
            return _Work(rows * (concepts * (10 * width + 400 * load.steered) + logits))
        case costs.tokens:  # it loads the tokenizer, and whitens the rows of some hundreds of words
            return _Work(2e5 * rows + 4000 * width**2, 0, 6000 * width)
        case costs.pairs if "differences" in job.outputs:
            return _Work(0, 0, 2000 * width)
        case costs.placebo:
            return _Work(6e5 * rows + 3e4 * width**2)
        case costs.overlap:
            return _Work(100 * concepts * load.shuffles * width**2)
        case costs.vertices:
            return _Work(6e4 * load.languages * width**2)
        case costs.vocabulary if job.kept:
            return _Work(6e5 * rows)
    return _Work()


def by_arithmetic(job: Job, study: Study, load: costs.Workload, is_masked: bool, is_warm: bool) -> Expected:
    """Return the job's expected time, disk and memory, on a GPU if `load.on_gpu`.

    The memory is the upper bound that the job requests. `is_warm` means that an earlier job in the same
    process has already started the GPU and loaded the model.
    """
    work = _work(job, study, load, is_masked)
    seconds = 0.1 + 0.02 * len(job.inputs) + (1.5 if "png" in job.outputs else 0)
    speed = _CORE_FLOPS
    if load.on_gpu and (work.operations or work.read_bytes):
        seconds += 0 if is_warm else _GPU_START_SECONDS
        speed = _GPU_FLOPS[load.bytes_per_parameter if job.loads_weights else 4]
    seconds += work.operations / speed + (0 if is_warm else work.read_bytes / _BYTES_PER_SECOND)
    # A table or figure is kept twice, in `results/` and in the store, and every output has a record.
    others = sum(2e4 if Path(path).is_relative_to(layout.CACHE) else 5e5 for path in job.outputs.values())
    return Expected(seconds, work.array_bytes + others, _kind(job)(load).megabytes)
