"""How each rule's time and memory grow with the lexicon, the contexts and the languages, on a tiny model."""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers

from isogloss import layout
from study_time import timings

_CODES = "ca cs da de el es et fi fr hr hu id it lt lv nl pl pt ro ru sk sv tr uk".split()  # noqa: SIM905
_SLOW = 1.0  # seconds; a rule that stays below this in every study is not listed


class Size(NamedTuple):
    languages: int = 6
    meanings: int = 500
    contexts: int = 50


SIZES = {
    "base": Size(),
    "lexicon × 10": Size(meanings=5000),
    "contexts × 10": Size(contexts=500),
    "24 languages": Size(languages=24),
}


def _spelt(number: int) -> str:
    return "".join(chr(ord("a") + int(digit)) for digit in f"{number:04d}")


def _make_study(folder: Path, size: Size) -> None:
    """Of invented words, with one vocabulary for all sizes."""
    rng, codes, most = np.random.default_rng(0), _CODES[: size.languages], SIZES["lexicon × 10"]
    words = {code: [code + _spelt(number) for number in range(size.meanings)] for code in codes}
    (folder / layout.CONFIG).parent.mkdir(parents=True)
    for code, own in words.items():
        (folder / f"{code}.tsv").write_text("".join(f"q{word[2:]}\t{word}\n" for word in own))
        (folder / f"{code}.txt").write_text(
            "".join(" ".join(rng.choice(own, 15)) + "\n" for _ in range(size.contexts))
        )
    tokens = ["<unk>", "a", *(word for own in words.values() for word in own)]
    tokens += [f"x{number}" for number in range(most.languages * most.meanings + 2 - len(tokens))]
    backend = Tokenizer(models.WordLevel({token: place for place, token in enumerate(tokens)}, "<unk>"))
    backend.pre_tokenizer = pre_tokenizers.Whitespace()
    transformers.PreTrainedTokenizerFast(tokenizer_object=backend, unk_token="<unk>").save_pretrained(
        folder / "tiny"
    )
    torch.manual_seed(0)
    shape = {"hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4}
    config = transformers.AutoConfig.for_model("llama", vocab_size=len(tokens), **shape)
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(folder / "tiny")
    languages = {
        code: {"family": f"family {place // 3}", "lexicon": f"{code}.tsv", "contexts": f"{code}.txt"}
        for place, code in enumerate(codes)
    }
    study = {"models": {"tiny": "tiny"}, "languages": languages, "relations": ["lower-upper"]}
    (folder / layout.CONFIG).write_text(json.dumps(study | {"contexts_per_language": size.contexts}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="a new folder to leave the studies in")
    keep, measured = parser.parse_args().keep, {}
    with tempfile.TemporaryDirectory() as scratch:
        for name, size in SIZES.items():
            _make_study(folder := Path(keep or scratch, name), size)
            subprocess.run(
                [sys.executable, "-m", "isogloss", "run", "-d", folder], check=True, capture_output=True
            )
            measured[name] = list(timings(folder))
    print(f"| seconds of work, and peak MB | {' | '.join(SIZES)} |\n|---|{'--:|' * len(SIZES)}")
    for step in (*dict.fromkeys(job.step for job in measured["base"]), "all"):
        studies = [[job for job in jobs if step in (job.step, "all")] for jobs in measured.values()]
        costs = [
            (sum(job.work for job in jobs), max((job.megabytes for job in jobs), default=0))
            for jobs in studies
        ]
        if max(costs)[0] > _SLOW:
            print(f"| {step} | {' | '.join(f'{seconds:.1f}, {megabytes}' for seconds, megabytes in costs)} |")


if __name__ == "__main__":
    main()
