"""Counts the bytes that this isogloss and another release download for a target, from a local server.

    git worktree add ../old 25c1ef7 && make -C ../old setup
    PYTHONPATH=tests python benchmarks/downloads.py ../old/.venv/bin/isogloss

The server is the tests' stand-in for the Hub. It offers a real model, saved again in shards.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from transformers import AutoModelForCausalLM, AutoTokenizer

from commands import OWN, parser_with_release
from isogloss import layout
from support.hub import serve_hub

_CONFIG = "models: {m: org/model}\nlanguages: {en: Germanic, de: Germanic, fr: Romance}\nrelations: []\n"


def save_in_shards(source: str, folder: Path, shard_size: str) -> int:
    """Return the bytes of the model's unembedding."""
    model = AutoModelForCausalLM.from_pretrained(source, dtype="auto")
    model.save_pretrained(folder, max_shard_size=shard_size)
    AutoTokenizer.from_pretrained(source).save_pretrained(folder)
    return int(model.get_output_embeddings().weight.nbytes)


def downloaded(command: Path, model: Path, target: str, takes_ranges: bool) -> tuple[int, int]:
    """Return the bytes of weights, and of all files, that a new study downloads into an empty cache."""
    with tempfile.TemporaryDirectory() as scratch, serve_hub({"a" * 40: model}) as hub:
        hub.takes_ranges = takes_ranges
        (config := Path(scratch, layout.CONFIG)).parent.mkdir()
        config.write_text(_CONFIG)
        env = {"HF_ENDPOINT": hub.url, "HF_HOME": f"{scratch}/hf", "HF_HUB_CACHE": f"{scratch}/hf/hub"}
        words = [str(command), "run", "-d", scratch, "--cores", "1", target]
        subprocess.run(words, env=os.environ | env, stdout=sys.stderr, check=True)
        return hub.weight_bytes(), hub.sent.total()


def main() -> None:
    parser = parser_with_release(__doc__)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--shard-size", default="80MB")
    parser.add_argument("--target", default="geometry")
    asked = parser.parse_args()
    trials = {"this one": (OWN, True), "this one, no ranges": (OWN, False), "the other": (asked.other, True)}
    with tempfile.TemporaryDirectory() as model:
        tensor = save_in_shards(asked.model, Path(model), asked.shard_size)
        print(f"The unembedding has {tensor:,} bytes.\n")
        print("| release | bytes of weights | bytes in all | in all / unembedding |\n|---|--:|--:|--:|")
        for name, (command, takes_ranges) in trials.items():
            weights, everything = downloaded(command, Path(model), asked.target, takes_ranges)
            print(f"| {name} | {weights:,} | {everything:,} | {everything / tensor:.3f} |", flush=True)


if __name__ == "__main__":
    main()
