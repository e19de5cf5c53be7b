"""Fine-tunes a small model on one language's text, for the drift in docs/findings.md.

    python benchmarks/fine_tuning.py sib200/deu_Latn runs/german

The first folder holds one language of SIB-200, and the second gets the Trainer's checkpoints.
"""

import csv
import sys
from pathlib import Path

from transformers import AutoModelForCausalLM, AutoTokenizer, Trainer, TrainingArguments

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
BLOCK = 128  # tokens


def sentences(folder: Path) -> list[str]:
    found = []
    for path in sorted(folder.glob("*.tsv")):
        with path.open(encoding="utf-8", newline="") as file:
            found += [row["text"] for row in csv.DictReader(file, delimiter="\t")]
    return found


def main(text: Path, output: Path) -> None:
    ids = AutoTokenizer.from_pretrained(MODEL)(" ".join(sentences(text)), verbose=False).input_ids
    blocks = [ids[start : start + BLOCK] for start in range(0, len(ids) - BLOCK, BLOCK)]
    arguments = TrainingArguments(
        str(output),
        max_steps=48,
        save_steps=16,
        logging_steps=8,
        per_device_train_batch_size=4,
        learning_rate=1e-4,
        weight_decay=0.1,
        save_only_model=True,
        disable_tqdm=True,
        report_to=[],
    )
    model = AutoModelForCausalLM.from_pretrained(MODEL, dtype="float32")
    Trainer(model, arguments, train_dataset=[{"input_ids": each, "labels": each} for each in blocks]).train()


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:3]))
