"""Times isogloss's heavy steps beside the textbook method, and stops unless both give the same answer."""

import argparse
import platform
import sys
import tempfile
from pathlib import Path

import numpy as np
import torch
from huggingface_hub import snapshot_download

import baseline
import cases
import peers
import product
from measure import DEVICE, Trial, apart, product_rates

_AGREEMENT = 1e-3  # of the largest value; the baseline is float32 throughout
_COLUMNS = (
    "step",
    "baseline",
    "isogloss",
    "ratio",
    "× floor",
    "baseline's memory",
    "isogloss's",
    "difference",
)


def difference(ours: Trial, theirs: Trial) -> float:
    pairs = ((np.asarray(ours.answer[name]), np.asarray(values)) for name, values in theirs.answer.items())
    return float(np.max([np.abs(one - other).max() / np.abs(other).max() for one, other in pairs]))


def _compare(step: str, ours: Trial, theirs: Trial, rate: float | None = None) -> None:
    if not (error := difference(ours, theirs)) < _AGREEMENT:
        sys.exit(f"{step}: isogloss and the baseline differ by {error:.2g}.")
    times = f"{theirs.total:.1f} s | {ours.total:.2f} s | {theirs.total / ours.total:.1f}×"
    floor = f"{ours.total * rate / ours.facts['operations']:.1f}" if rate else ""
    print(
        f"| {step} | {times} | {floor} | {theirs.megabytes} MB | {ours.megabytes} MB | {error:.0e} |",
        flush=True,
    )


def _on_a_gpu(folder: Path, whitening: Trial, sweep: Trial) -> list[str]:
    apart(cases.save_checkpoint, "Qwen3-4B", folder, None)
    passed, generated = apart(product.throughput, folder), apart(product.generation, folder)
    load, forward = passed.seconds["load"], passed.seconds["forward"]
    seconds = (
        whitening.total
        + 8 * (load + forward)
        + cases.PUSHES * sweep.total
        + 28 * (load + 2 * generated.total)
    )
    return [
        f"Qwen3-4B at full depth in bfloat16: {passed.facts['tokens'] / forward:,.0f} tokens a second.",
        f"The paper's study: about {seconds / 60:.0f} GPU minutes for it, and "
        f"{seconds / 60 * 19.3 / 4:.0f} for all "
        "three models if time follows their 19.3 billion parameters. Imports are left out.",
    ]


def _download(name: str) -> Path:
    return Path(snapshot_download(name, allow_patterns=["*.json", "*.model", "model.safetensors"]))


def _beside_a_peer() -> None:
    folder = _download(cases.SMOL)
    ours = apart(peers.our_extraction, folder)
    _compare(
        "difference of means, SmolLM2, against steering-vectors", ours, apart(peers.their_extraction, folder)
    )
    given = folder, ours.answer["vector"]
    _compare("generating with it", apart(peers.our_generation, *given), apart(peers.their_generation, *given))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--layers", type=int, default=1, help="of the random checkpoints")
    parser.add_argument("--shape", choices=cases.SHAPES, help="only this one of them")
    asked, rates, notes = parser.parse_args(), apart(product_rates).facts, []
    hardware = torch.cuda.get_device_name() if DEVICE.type == "cuda" else f"{platform.machine()} CPU, no GPU"
    print(
        f"{hardware}, {torch.get_num_threads()} threads, torch {torch.__version__}. Matrix products: ", end=""
    )
    print(
        f"{rates['torch'] / 1e9:.0f} GFLOP/s in torch float32, {rates['numpy'] / 1e9:.0f} in NumPy float64.\n"
    )
    print(f"| {' | '.join(_COLUMNS)} |\n|---|{'--:|' * (len(_COLUMNS) - 1)}")
    for name in [asked.shape] if asked.shape else cases.SHAPES:
        with tempfile.TemporaryDirectory() as scratch:
            folder, unembedding = Path(scratch, "model"), Path(scratch, "unembedding.safetensors")
            apart(cases.save_checkpoint, name, folder, asked.layers)
            whitening = apart(product.whitening, folder, unembedding)
            _compare(
                f"extraction and whitening, {name}",
                whitening,
                apart(baseline.whitening, folder),
                rates["torch"],
            )
            alone = apart(product.covariance, unembedding)
            floor = alone.total * rates["torch"] / whitening.facts["operations"]
            notes.append(
                f"Covariance, {name}: {alone.total:.1f} s, {floor:.2f}× its floor, error "
                f"{alone.facts['error']:.0e}."
            )
            sweep = apart(product.sweep, unembedding)
            _compare(f"sweep, one push, {name}", sweep, apart(baseline.sweep, unembedding), rates["torch"])
            if name == "Qwen3-4B" and DEVICE.type == "cuda":
                notes += _on_a_gpu(Path(scratch, "full"), whitening, sweep)
    real = _download(cases.XLMR)
    states = apart(product.states, real)
    _compare("context states, XLM-R", states, apart(baseline.states, real), rates["torch"])
    notes.append(f"Context states: {states.facts['padding']:.1%} of the computed positions are padding.")
    _compare(
        "directions, leave-one-out, hierarchy",
        apart(product.geometry),
        apart(baseline.geometry),
        rates["numpy"],
    )
    _beside_a_peer()
    print("", *notes, sep="\n")


if __name__ == "__main__":
    main()
