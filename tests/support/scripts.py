"""A study in four scripts, on a tokenizer that knows only the Latin one and spells the others in bytes."""

import string
from itertools import combinations

import numpy as np

from isogloss import bundle
from isogloss.storage.arrays import write_arrays
from support.studies import StudyFolder
from support.tiny import bundled_words, random_model, trained_tokenizer

WIDTH, VOCABULARY = 48, 1500
LATIN = {"de": "Germanic", "en": "Germanic", "nl": "Germanic", "es": "Romance", "pt": "Romance"}
# Bundled languages, with their letters moved to another alphabet.
MOVED = {"ka": ("fi", "ა", "Kartvelian"), "hy": ("da", "ա", "Armenian")}
FAMILIES = LATIN | {"ru": "Slavic"} | {code: family for code, (_, _, family) in MOVED.items()}
WITHOUT_WEIGHTS = (
    "fetch_model",
    "vocabulary",
    "unembedding",
    "lexicon",
    "contexts",
    "text",
    "token_counts",
    "reference_table",
)


def bundled_sentences(code):
    return bundle.contexts(code).read_text("utf-8").splitlines()[1:]


def _language(folder, code):
    """With a quarter of the bundled meanings, for speed."""
    if code == "en":
        return {"family": FAMILIES[code]}
    source, table, wanted = code, {}, {english for english, _ in bundled_words("en")[::4]}
    if code in MOVED:
        source, first, _ = MOVED[code]
        for place, letter in enumerate(string.ascii_lowercase + "äöåæøé"):
            table[ord(letter)] = table[ord(letter.upper())] = ord(first) + place
    rows = (
        f"{english}\t{word.translate(table)}\n"
        for english, word in bundled_words(source)
        if english in wanted
    )
    (folder / f"{code}.tsv").write_text("".join(rows), "utf-8")
    (folder / f"{code}.txt").write_text("\n".join(bundled_sentences(source)).translate(table), "utf-8")
    return {"family": FAMILIES[code], "lexicon": f"{code}.tsv", "contexts": f"{code}.txt"}


def script_study(folder, **settings):
    """The models `pieces` and `text` are one checkpoint. The similarity `script` follows shared tokens."""
    folder.mkdir(exist_ok=True)
    texts = [
        line
        for code in LATIN
        for line in (*bundled_sentences(code), *(f" {word}" for _, word in bundled_words(code)))
    ]
    tokenizer = trained_tokenizer("bytes", texts, VOCABULARY)
    tokenizer.save_pretrained(folder / "m")
    random_model("llama", len(tokenizer), tied=False, hidden_size=WIDTH).save_pretrained(folder / "m")
    rows = (
        f"{a},{b},{(a in LATIN and b in LATIN) + (FAMILIES[a] == FAMILIES[b])}\n"
        for a, b in combinations(FAMILIES, 2)
    )
    (folder / "script.csv").write_text("".join(rows))
    return StudyFolder(folder).configure(
        **{
            "models": {words: {"source": "m", "words": words} for words in ("pieces", "text")},
            "languages": {code: _language(folder, code) for code in FAMILIES},
            "similarity": ["script.csv"],
            "relations": [],
        }
        | settings
    )


def put_noise(study, model, rng):
    """In place of the extracted unembedding."""
    path = study.path / f"results/cache/models/{model}/unembedding.safetensors"
    write_arrays(path, matrix=rng.normal(size=(VOCABULARY, WIDTH)).astype(np.float32))
