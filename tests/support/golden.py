"""What each job makes of a tiny stored study. `make golden` runs this file to bring that up to date.

An output is kept as a fingerprint: a digest of its text, and a few random projections of its numbers. So the
last digits may differ between machines, and the file stays small.
"""

import hashlib
import json
import re
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image
from safetensors import safe_open

from isogloss import bundle
from isogloss.engine.code_digest import CHECKED, code_digest
from isogloss.storage.arrays import map_matrix
from isogloss.storage.stand_ins import BFLOAT16_BITS, MATRIX
from isogloss.storage.tables import write_table
from isogloss.store.hashes import sha256
from isogloss.store.keys import canonical
from support.inprocess import run_recorded
from support.scripts import bundled_sentences
from support.studies import ROOT, released_study
from support.tiny import CHAT_TEMPLATE, save_as_encoder
from support.training import save_checkpoint, trained_on

GOLDEN = ROOT / "tests/fixtures/golden.json"
_TOLERANCE = 2e-5
# Pixels, ranks and the report's numbers are rounded, which a last digit can tip on another processor.
_LOOSER = {"png": 1e-3, "steering": 5e-4, "report": 1e-3}
_LOOSER_IF_COUNTED = _LOOSER | {"linearity": 1e-3}  # where many token pairs all but tie
# These draw thousands of markers, each at a whole pixel. One that tips counts for about 1e-3.
_SCATTERS, _LOOSER_IF_SCATTER = ("projection_figure", "simplex_figure"), {"png": 5e-3}
_NUMBER = re.compile(r"(?<![\w.])-?\d+(?:\.\d+)?(?:e[-+]?\d+)?(?![\w])")
# Other jobs' images, packed tables and hashes, and the commit.
_BORROWED = re.compile(r'base64,[^"]*|"packed":"[^"]*|<details>.*?</details>', re.S)
# Figures of steps that the study itself runs too.
_REDRAWN = re.compile(r"results/variants/(?!atlas/|monitors/).*(?<!\.tsv)$")


def _digest(value):
    return hashlib.sha256(canonical(value).encode()).hexdigest()[:12]


def _text_and_numbers(path):
    if path.suffix == ".png":
        with Image.open(path) as image:
            return image.size, np.asarray(image.convert("RGB")).ravel() / 255
    if path.name == "unembedding.safetensors":  # the matrix, wherever it lies
        matrix = map_matrix(path)
        name = BFLOAT16_BITS if matrix.dtype == np.int16 else MATRIX
        text, numbers = canonical([None, {name: matrix.shape}]), [matrix.ravel()]
    elif path.suffix == ".safetensors":
        with safe_open(path, "numpy") as file:
            arrays = {name: file.get_tensor(name) for name in sorted(file.keys())}
            described = [file.metadata(), {name: each.shape for name, each in arrays.items()}]
        text, numbers = canonical(described), [each.ravel() for each in arrays.values()]
    else:
        text, numbers = _BORROWED.sub("", path.read_text("utf-8")), []
    return _NUMBER.sub("#", text), np.concatenate([*numbers, np.array(_NUMBER.findall(text), dtype=float)])


def fingerprint(path):
    text, numbers = _text_and_numbers(path)
    scaled = np.arcsinh(np.clip(numbers, -1e30, 1e30))  # large numbers count by their relative change
    signs = np.random.default_rng(0).integers(2, size=(3, len(scaled)), dtype=np.int8) * 2 - 1
    return [_digest(text), *(round(each @ scaled / max(len(scaled), 1) ** 0.5, 7) for each in signs)]


def _label(job):
    return "/".join([job.step, *job.wildcards.values(), *filter(None, [job.variant])])


def _monitors(folder, codes):
    """One that is fitted and one that is brought, for sentences whose English has a comma."""
    english, given = bundled_sentences("en"), {"columns": {"group": "id"}, "files": {}, "parallel": {}}
    for code in codes:
        texts = bundled_sentences(code)
        rows = ({"id": n, "text": texts[n], "label": "," in english[n]} for n in range(24, len(texts)))
        write_table(
            folder / given["files"].setdefault(code, f"labelled-{code}.tsv"), ["id", "text", "label"], rows
        )
        (folder / given["parallel"].setdefault(code, f"parallel-{code}.txt")).write_text(
            "\n".join(texts[:24]), "utf-8"
        )
    width = json.loads((folder / "tiny/config.json").read_bytes())["hidden_size"]
    np.save(folder / "probe.npy", np.cos(np.arange(width)))
    return {"fitted": given | {"positive": True}, "brought": given | {"vector": "probe.npy", "layer": 1}}


def golden_study(folder):
    """The released study's model, with variants, a relation of each kind and a made-up Wikipedia."""
    study = released_study(folder)
    shutil.rmtree(study.path / "results")
    (shards := study.path / "mirror/wikipedia/20231101.es").mkdir(parents=True)
    articles = [" ".join([line] * 4) for line in bundle.contexts("es").read_text("utf-8").splitlines()[1:]]
    pq.write_table(pa.table({"text": articles}), shards / "train-00000-of-00001.parquet", row_group_size=20)
    more = {"da": {"family": "Germanic"}, "es": {"family": "Romance", "contexts": "wikipedia"}}
    languages = study.config["languages"] | more
    variants = {
        "v": {
            "cognates": "drop",
            "models": {"a": "tiny", "b": "tiny"},
            "analyses": ["linearity", "hierarchy"],
        },
        "counted": {
            "models": {words: {"source": "tiny", "words": words} for words in ("pieces", "text")},
            "analyses": ["separability", "similarity", "hierarchy"],
            "relations": ["male-female"],
        },
        "atlas": {"analyses": ["atlas", "alignment"], "alignment_sentences": 8},
        "monitors": {"analyses": ["monitors"], "monitors": _monitors(study.path, list(languages))},
    }
    save_as_encoder(study.path / "tiny", study.path / "encoder")
    (study.path / "tiny/chat_template.jinja").write_text(CHAT_TEMPLATE)
    generation = study.config.get("generation", {}) | {
        "encoder": "encoder",
        "variations": ["answer", "norm", "prompt"],
    }
    save_checkpoint(study.path / "run", 10, study.path / "tiny", trained_on("de", study.path / "tiny", 8))
    return study.configure(
        series={"tuned": {"source": "run", "base": "tiny"}},
        generation=generation,
        languages=languages,
        mirror="mirror",
        variants=variants,
        relations=["male-female", "lower-upper"],
    )


def measure(study):
    """Each job's version, what it was given and what it made; and the digest of each step's code."""
    jobs = run_recorded(study, "all paper", lambda path: not _REDRAWN.match(path))
    makers = {path: _label(job) for job in jobs for path in job.outputs.values()}
    found = {}
    for job in jobs:
        files = {
            role: sha256(study.path / path)
            for role, path in job.files.items()
            if not job.step.startswith("fetch_wikipedia")
        }
        found[_label(job)] = {
            "version": job.version,
            "given": _digest(
                [{k: v for k, v in job.settings.items() if v is not None}, files, sorted(job.inputs)]
            ),
            "made": {
                name: fingerprint(study.path / path) for name, path in job.outputs.items() if name != "pdf"
            },
            "after": {makers[path] for path in job.inputs.values()},
        }
    return found, {job.step: code_digest(job.code) for job in jobs}


def _same(label, old, new):
    looser = _LOOSER_IF_COUNTED if label.endswith("/counted") else _LOOSER
    looser = looser | (_LOOSER_IF_SCATTER if label.startswith(_SCATTERS) else {})
    return old.keys() == new.keys() and all(
        old[name][0] == new[name][0]
        and np.allclose(old[name][1:], new[name][1:], rtol=0, atol=looser.get(name, _TOLERANCE))
        for name in old
    )


def compare(golden, found):
    """The jobs whose results changed although their keys would not, and the others that differ at all."""
    changed = {
        label
        for label in found
        if label not in golden or not _same(label, golden[label]["made"], found[label]["made"])
    }
    rekeyed = {
        label
        for label, job in found.items()
        if any(golden.get(label, {}).get(part) != job[part] for part in ("version", "given"))
    }
    silent = {label for label in changed - rekeyed if changed.isdisjoint(found[label]["after"])}
    return sorted(silent), sorted((changed | rekeyed | golden.keys() - found.keys()) - silent)


def complaint(silent):
    steps = ", ".join(sorted({label.partition("/")[0] for label in silent}))
    return f"The results of {steps} have changed. If that is meant, raise `version` in the rule: {silent[:5]}"


def main():
    with tempfile.TemporaryDirectory() as folder:
        found, digests = measure(golden_study(Path(folder)))
    golden = json.loads(GOLDEN.read_bytes())
    silent, differing = compare(golden, found)
    if silent:
        sys.exit(complaint(silent))
    # The rest keep their stored digits, so that small changes cannot add up unseen.
    jobs = {label: found[label] if label in differing else golden[label] for label in sorted(found)}
    lines = (
        f"{json.dumps(label)}: {canonical({k: v for k, v in job.items() if k != 'after'})}"
        for label, job in jobs.items()
    )
    GOLDEN.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    CHECKED.write_text(json.dumps(digests, indent=1, sort_keys=True) + "\n")
    print(f"{len(differing)} of {len(found)} jobs differ from before.")


if __name__ == "__main__":
    main()
