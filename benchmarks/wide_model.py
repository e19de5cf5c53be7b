"""Times `run whitening` and `run alignment` as whole commands, on random weights of Qwen3-4B's shape.

    git worktree add ../old 25c1ef7 && make -C ../old setup
    python benchmarks/wide_model.py ../old/.venv/bin/isogloss

Alignment reads four sentences in each of 16 languages, so that loading the weights dominates, as on a GPU.
All 36 layers need 8 GB in `TMPDIR` and about 20 GB of memory.
"""

import json
import sys
import tempfile
from pathlib import Path

from transformers import AutoTokenizer

import cases
from commands import OWN, parser_with_release, print_comparison, timed, weight_loads
from isogloss import layout
from measure import apart

_SHAPE, _TOKENIZER = "Qwen3-4B", "ibm-granite/granite-4.0-350m"
_LANGUAGES = "af cs da de es et fi fr hr id it nl pl pt ro sv"
_TEXTBOOK = """
import sys, torch, transformers
model = transformers.AutoModelForCausalLM.from_pretrained(sys.argv[1], dtype=torch.float32)
rows = model.lm_head.weight.detach()
centred = rows - rows.mean(dim=0)
values, axes = torch.linalg.eigh(centred.T @ centred / len(rows))
whitened = centred @ (axes / values.sqrt() @ axes.T)
"""


def save_model(folder: Path, layers: int | None) -> None:
    """The tokenizer is a real one, with made-up tokens added so that every row counts in the covariance."""
    apart(cases.save_checkpoint, _SHAPE, folder, layers)
    tokenizer = AutoTokenizer.from_pretrained(_TOKENIZER)
    tokenizer.save_pretrained(folder)
    saved = json.loads((path := folder / "tokenizer.json").read_bytes())
    made_up = {f"Ġrow{row}": row for row in range(len(tokenizer), cases.SHAPES[_SHAPE]["vocab_size"])}
    saved["model"]["vocab"] = tokenizer.get_vocab() | made_up
    path.write_text(json.dumps(saved))


def measure(command: Path, study: Path, model: Path, mirror: Path | None) -> dict[str, float]:
    settings = {
        "models": {"wide": {"source": str(model)}},
        "languages": {code: {} for code in _LANGUAGES.split()},
        "words": "text",
        "contexts": "ntrex",
        "analyses": ["alignment"],
        "alignment_sentences": 4,
    } | ({"mirror": str(mirror.absolute())} if mirror else {})
    (config := study / layout.CONFIG).parent.mkdir(parents=True)
    config.write_text(json.dumps(settings))
    return {
        "`run whitening`, s": timed(command, "run", "-d", study, "whitening"),
        "`run alignment`, s": timed(command, "run", "-d", study, "alignment"),
        "times that weights were loaded": weight_loads(study),
    }


def main() -> None:
    parser = parser_with_release(__doc__)
    parser.add_argument("--layers", type=int, help="by default, all 36")
    parser.add_argument("--mirror", type=Path, help="a folder that has NTREX, as for `mirror:`")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        save_model(model := Path(scratch, "model"), asked.layers)
        before, now = (
            measure(command, Path(scratch, name), model, asked.mirror)
            for name, command in (("other", asked.other), ("own", OWN))
        )
        print_comparison(before, now)
        textbook = timed(sys.executable, "-c", _TEXTBOOK, model)
    ratio = textbook / now["`run whitening`, s"]
    print(f"\nThe textbook script whitens in {textbook:.1f} s, which is {ratio:.2f} times as long.")


if __name__ == "__main__":
    main()
