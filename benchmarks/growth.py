"""How time and memory grow with the words, the text, the languages and the prompts, on a tiny model."""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
import transformers
from ruamel.yaml import YAML
from tokenizers import Tokenizer, models, pre_tokenizers

from isogloss import bundle, layout
from study_time import timings

_LEADING = ("en", "fr", "ca", "cs", "da", "de")  # generation pushes from the first to the second
_TOKENS = 120_002  # for all sizes, so that the vocabulary is no part of the growth


class Size(NamedTuple):
    languages: int = 6
    meanings: int = 500
    contexts: int = 50
    sentences: int = 50
    prompts: int = 12
    words: str = "single"
    analysis: str | None = None  # or all the usual ones


_TEXT, _ATLAS = Size(words="text", sentences=2000), Size(12, words="text", sentences=200, analysis="atlas")
_STEERING = Size(2, contexts=500, sentences=500, analysis="generation")
CASES = {
    "lexicon × 10": (Size(), Size(meanings=5000)),
    "contexts × 10": (Size(), Size(contexts=500, sentences=500)),
    "6 to 18 languages: contrasts × 10": (Size(), Size(languages=18)),
    "`pieces`, lexicon × 10": (Size(words="pieces"), Size(words="pieces", meanings=5000)),
    "`text`, sentences × 10": (_TEXT, _TEXT._replace(sentences=20_000)),
    "atlas, languages × 10": (_ATLAS, _ATLAS._replace(languages=120)),
    "generation, prompts × 10": (_STEERING, _STEERING._replace(prompts=120)),
}


def _spelt(number: int) -> str:
    return "".join(chr(ord("a") + int(digit)) for digit in f"{number:04d}")


def _codes(count: int) -> list[str]:
    atlas = YAML(typ="safe", pure=True).load(bundle.TEMPLATES["atlas"])["languages"]
    return list(dict.fromkeys([*_LEADING, *atlas]))[:count]


def _make_study(folder: Path, size: Size) -> None:
    """Of invented words."""
    rng, codes = np.random.default_rng(0), _codes(size.languages)
    words = {
        code: [_spelt(place) + _spelt(number) for number in range(size.meanings)]
        for place, code in enumerate(codes)
    }
    (folder / layout.CONFIG).parent.mkdir(parents=True)
    for code, own in words.items():
        (folder / f"{code}.tsv").write_text("".join(map("{}\t{}\n".format, words["en"], own)))
        sentences = rng.choice(own, (size.sentences, 15))
        (folder / f"{code}.txt").write_text("".join(" ".join(each) + "\n" for each in sentences))
    tokens = ["<unk>", "a", *(word for own in words.values() for word in own)]
    tokens += [f"x{number}" for number in range(_TOKENS - len(tokens))]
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
    study = {
        "models": {"tiny": "tiny"},
        "languages": languages,
        "relations": [] if size.analysis else ["lower-upper"],
        "words": size.words,
        "contexts_per_language": size.contexts,
        "text_sentences": size.sentences,
        "generation": {"contrasts": ["en_fr"], "prompts": size.prompts},
    }
    (folder / layout.CONFIG).write_text(
        json.dumps(study | ({"analyses": [size.analysis]} if size.analysis else {}))
    )


@cache
def _costs(parent: Path, size: Size) -> tuple[Counter[str], int]:
    """Seconds of work by step, and the megabytes of the largest job."""
    _make_study(folder := parent / "-".join(map(str, size)), size)
    done = subprocess.run(
        [sys.executable, "-m", "isogloss", "run", "-d", folder], capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(done.stdout + done.stderr)
    jobs, seconds = list(timings(folder)), Counter[str]()
    for job in jobs:
        seconds.update({job.step: job.work})
    return seconds, max(job.megabytes for job in jobs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="a new folder to leave the studies in")
    keep = parser.parse_args().keep
    print("| | seconds of work | largest job, MB | the rule that gains most seconds |\n|---|--:|--:|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for name, sizes in CASES.items():
            (usual, small), (grown, large) = (_costs(keep or Path(scratch), size) for size in sizes)
            step = (grown - usual).most_common(1)[0][0]
            print(
                f"| {name} | {usual.total():.0f} to {grown.total():.0f} | {small} to {large} "
                f"| `{step}`, {usual[step]:.1f} to {grown[step]:.1f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
