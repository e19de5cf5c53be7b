"""Reports how a user's lexicon, contexts or relation was read, given the settings and inputs of its job."""

from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from isogloss.concepts import ENGLISH
from isogloss.data.files import suspicions
from isogloss.data.files.relation_files import load_relation
from isogloss.data.lexicon import load_meanings, read_user_list
from isogloss.data.sentences import JUDGED_SENTENCES, opening_sentences, require_cuts, stream_file
from isogloss.data.words import Word

SHOWN_ROWS = 3


class Review(NamedTuple):
    warnings: list[str]
    notes: list[str]
    summary: str  # what the file was read as
    rows: list[str]  # its first rows, as they were parsed


def review_lexicon(
    code: str, settings: Mapping[str, Any], inputs: Mapping[str, Path], mirror: str | None
) -> Review:
    path, meanings = inputs["file"], load_meanings(settings, inputs, mirror)
    rows, notes = read_user_list(path, code, settings, meanings)
    senses, words = {sense for sense, _ in rows}, [word for _, word in rows]
    matched = sum(sense.known for sense in senses) / len(senses)
    found = [*suspicions.lexicon_suspicions([sense.english for sense in senses], words, matched, code)]
    found += suspicions.lost_capitals(words, [word for sense, word in rows if meanings.is_noun(sense)], code)
    pairs = list(dict.fromkeys(f"{sense.english} → {word}" for sense, word in rows))
    summary = f"the lexicon of {code}, {len(pairs):,} translations"
    return Review([f"{path}: {suspicion}" for suspicion in found], notes, summary, pairs[:SHOWN_ROWS])


def context_warnings(path: Path, head: Sequence[str], code: str) -> list[str]:
    require_cuts(path, head)
    return [f"{path}: {suspicion}" for suspicion in suspicions.sentence_suspicions(head, code)]


def review_contexts(
    code: str, settings: Mapping[str, Any], inputs: Mapping[str, Path], in_full: bool = True
) -> Review:
    """Review a file of contexts. Without `in_full`, read only the start of a large one."""
    path, asked, notes = inputs["file"], settings["sample_size"], []
    given, summary = (path, settings["encoding"], settings.get("column")), f"the contexts of {code}"
    if in_full or not (head := (opening_sentences(*given) or [])[:JUDGED_SENTENCES]):
        sentences = stream_file(*given)
        head = list(islice(sentences, JUDGED_SENTENCES))
        count = len(head) + sum(1 for _ in sentences)
        summary += f", {count:,} sentences"
        notes = [f"{path}: {count} sentences, of the {asked} asked for."] * (count < asked)
    return Review(context_warnings(path, head, code), notes, summary, head[:SHOWN_ROWS])


def review_relation(
    name: str,
    settings: Mapping[str, Any],
    inputs: Mapping[str, Path],
    options: Mapping[str, Any],
    translations: Sequence[Word],
) -> Review:
    path, code = inputs["file"], settings.get("written_in") or ENGLISH
    words, notes = load_relation(name, settings, inputs, options["mirror"], translations)
    if options["assumes_english"]:
        suspicions.require_english(path, words)
    sides: dict[str, tuple[list[str], list[str]]] = {}
    for word in words:
        sides.setdefault(word.item, ([], []))[word.side].append(word.text)
    pairs = [" → ".join(map("/".join, pair)) for pair in sides.values()]
    warnings = [f"{path}: {suspicion}" for suspicion in suspicions.relation_suspicions(words, code)]
    return Review(warnings, notes, f"the relation {name} in {code}, {len(pairs):,} pairs", pairs[:SHOWN_ROWS])
