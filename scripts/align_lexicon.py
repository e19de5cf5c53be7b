"""Give each bundled meaning the WordNet 3.0 synset whose Wiktionary translations agree best with ours.

Usage: python scripts/align_lexicon.py WIKTIONARY_FOLDER [--write] [--disagreements]
"""

import argparse
import unicodedata
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment

LEXICON = Path(__file__).resolve().parents[1] / "resources" / "lexicon"
# Wiktionary's tables were linked to WordNet automatically, so a wrong sense can agree in every language.
SENSES = Path(__file__).with_name("lexicon_senses.tsv")
LANGUAGES = {
    "de": "deu", "nl": "nld", "sv": "swe", "da": "dan", "fr": "fra", "es": "spa",
    "it": "ita", "pt": "por", "pl": "pol", "ru": "rus", "fi": "fin",
}  # fmt: skip
PARTS_OF_SPEECH = {"noun": "n", "name": "n", "verb": "v", "adjective": "as", "adverb": "r"}
STRONG = 6  # agreeing languages needed without the English word, or without a part of speech to check

Words = dict[str, list[str]]  # by English word (ours) or by synset (Wiktionary's)


def fold(word: str) -> str:
    """Drop case, Russian stress marks and the dots of ё."""
    word = unicodedata.normalize("NFC", word).casefold()
    return word.translate(str.maketrans("ёѐѝ", "ееи", "\u0300\u0301"))


def read_rows(path: Path) -> list[list[str]]:
    lines = path.read_text(encoding="utf-8").splitlines()
    return [line.split("\t") for line in lines if line and not line.startswith("#")]


def read_words(path: Path, *, header: bool = False) -> Words:
    words: Words = {}
    for row in read_rows(path)[header:]:
        words.setdefault(row[0], []).append(fold(row[-1]))
    return words


def invert(words: Words) -> dict[str, set[str]]:
    synsets = defaultdict(set)
    for synset, synonyms in words.items():
        for word in synonyms:
            synsets[word].add(synset)
    return synsets


def score(
    classes: dict[str, str], ours: dict[str, Words], theirs: dict[str, Words]
) -> dict[tuple[str, str], float]:
    """Score each admissible (meaning, synset): agreeing languages, plus a little for their share."""
    index = {code: invert(words) for code, words in theirs.items()}
    sizes = Counter(synset for code in LANGUAGES for synset in theirs[code])
    senses = {row[0]: row[1] for row in read_rows(SENSES)[1:]}
    scores = {}
    for english, kind in classes.items():
        votes: Counter[str] = Counter()
        for code in LANGUAGES:
            votes.update({synset for word in ours[code].get(english, []) for synset in index[code][word]})
        for synset, agreeing in votes.items():
            if synset[-1] not in PARTS_OF_SPEECH.get(kind, "nvasr") or senses.get(english, synset) != synset:
                continue
            listed = synset in index["en"][fold(english)]
            needed = min(2, sizes[synset]) if listed and kind in PARTS_OF_SPEECH else STRONG
            if agreeing >= max(needed, sizes[synset] / 2):
                scores[english, synset] = agreeing + agreeing / sizes[synset] / 100
    return scores


def assign(scores: dict[tuple[str, str], float]) -> dict[str, str]:
    """Maximise the total score with no synset used twice; the lower id wins a tie."""
    meanings = {english: i for i, english in enumerate(sorted({english for english, _ in scores}))}
    synsets = {synset: j for j, synset in enumerate(sorted({synset for _, synset in scores}))}
    gain = np.zeros((len(meanings), len(synsets)))
    for (english, synset), value in scores.items():
        gain[meanings[english], synsets[synset]] = value - synsets[synset] * 1e-9
    chosen = set(zip(*linear_sum_assignment(gain, maximize=True), strict=True))
    return {english: synset for english, synset in scores if (meanings[english], synsets[synset]) in chosen}


def write(assigned: dict[str, str]) -> None:
    path = LEXICON / "en.tsv"
    lines = [line for line in path.read_text(encoding="utf-8").splitlines() if line.startswith("#")]
    header, *rows = read_rows(path)
    lines.append("\t".join([*header[:3], "synset"]))
    lines += ["\t".join([*row[:3], assigned.get(row[0], "-")]) for row in rows]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8", newline="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, metavar="WIKTIONARY_FOLDER", help="holds wn-wikt-<iso3>.tab")
    parser.add_argument("--write", action="store_true", help="rewrite the synset column of en.tsv")
    parser.add_argument("--disagreements", action="store_true", help="list first words that Wiktionary lacks")
    args = parser.parse_args()
    paths = {code: args.folder / f"wn-wikt-{iso3}.tab" for code, iso3 in {"en": "eng", **LANGUAGES}.items()}
    if missing := [path.name for path in paths.values() if not path.is_file()]:
        parser.error(f"{args.folder} lacks {', '.join(missing)}")

    classes = {row[0]: row[1] for row in read_rows(LEXICON / "en.tsv")[1:]}
    ours = {code: read_words(LEXICON / f"{code}.tsv", header=True) for code in LANGUAGES}
    theirs = {code: read_words(path) for code, path in paths.items()}
    assigned = assign(score(classes, ours, theirs))
    if args.write:
        write(assigned)

    table = ["| language | meanings | rows | compared | first word agrees | any word agrees |"]
    table.append("|---|--:|--:|--:|--:|--:|")
    for code, words in ours.items():
        compared = [english for english in words if assigned.get(english) in theirs[code]]
        first = some = 0
        for english in compared:
            found = theirs[code][assigned[english]]
            hits = [word in found for word in words[english]]
            first += hits[0]
            some += any(hits)
            if args.disagreements and not hits[0]:
                print(code, english, assigned[english], ", ".join(words[english]), ", ".join(found), sep="\t")
        rows, total = sum(map(len, words.values())), len(compared) or 1
        shares = f"{first / total:.1%} | {some / total:.1%}"
        table.append(f"| {code} | {len(words):,} | {rows:,} | {len(compared):,} | {shares} |")
    if not args.disagreements:
        print(*table, f"\n{len(assigned):,} of {len(classes):,} meanings have a synset.", sep="\n")


if __name__ == "__main__":
    main()
