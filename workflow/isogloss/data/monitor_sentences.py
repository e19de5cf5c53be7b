"""Chooses the sentences for one fold of a monitor in one language, so that none is in two folds."""

from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from isogloss.data.files.labelled_files import LabelledFile, identity, read_labelled, read_lines
from isogloss.data.labelled import LEAST_EXAMPLES, PARALLEL, Sentence, sample
from isogloss.data.public.downloads import obtain
from isogloss.data.public.labelled import read_hatecheck, read_sib200
from isogloss.data.public.sources import NTREX, SIB200
from isogloss.data.sentences import load_sentences
from isogloss.errors import file_error
from isogloss.names import counted
from isogloss.seeds import TRAINING, fold

Settings = Mapping[str, Any]
# With warnings for an output file, which name no file and quote no sentence.
Chosen = tuple[list[Sentence], list[str]]
_LEAST_TO_TELL = 20  # rows; with fewer, two files could have the same labels by accident


def _numbered(lines: list[str]) -> list[Sentence]:
    return [Sentence(str(number), str(number), "", text) for number, text in enumerate(lines, 1) if text]


def _public(settings: Settings, mirror: str | None) -> list[Sentence]:
    pin = settings["pin"]
    if pin["source"] == NTREX:
        return _numbered(load_sentences({"source": NTREX, "pin": pin}, {}, mirror))
    path = obtain(pin, mirror)
    found = (
        read_sib200(path)
        if pin["source"] == SIB200
        else read_hatecheck(path, settings["part"], settings["seed"])
    )
    return [each._replace(label="") for each in found] if settings["part"] == PARALLEL else found


def _own_parallel(settings: Settings, files: Mapping[str, Path]) -> list[Sentence]:
    own, reference = (read_lines(files[role], settings.get("encoding")) for role in ("file", "reference"))
    if len(own) != len(reference):
        problem = f"it has {counted(len(own), 'line')} and {files['reference']} has {len(reference):,}."
        remedy = "Put each translation on the line of its original, with no header or comment."
        raise file_error(files["file"], None, f"{problem} {remedy}")
    return _numbered([text if original else "" for text, original in zip(own, reference, strict=True)])


def _left_out(lines: list[str] | list[int], why: str) -> list[str]:
    return [f"{counted(len(lines), 'row')} left out (first: line {lines[0]}), for {why}"] if lines else []


def _split(
    sentences: list[Sentence], is_kept: Callable[[Sentence], bool]
) -> tuple[list[Sentence], list[str]]:
    """Return the sentences that are kept, and the lines of the others."""
    return list(filter(is_kept, sentences)), [each.place for each in sentences if not is_kept(each)]


def _looks_translated(own: list[Sentence], reference: list[Sentence]) -> bool:
    is_alike = [each.label for each in own] == [each.label for each in reference]
    is_joined = not {each.group for each in own}.isdisjoint(each.group for each in reference)
    return is_alike and len(own) >= _LEAST_TO_TELL and not is_joined


def _with_known_labels(own: list[Sentence], reference: list[Sentence], train: str) -> Chosen:
    """Leave out the labels that the training language lacks: as negatives, they would falsify the rates."""
    counts = Counter(each.label for each in reference)
    own, strange = _split(own, lambda each: each.label in counts)
    warnings = _left_out(strange, f"a label that `{train}` lacks. Spell the labels alike in every language.")
    if rare := [each.place for each in own if counts[each.label] < LEAST_EXAMPLES]:
        warnings.append(
            f"the label of {counted(len(rare), 'row')} (first: line {rare[0]}) is too rare in `{train}` to "
            "be detected, so it counts as negative. If it is misspelt, correct it."
        )
    return own, warnings


def _own_labelled(
    settings: Settings, files: Mapping[str, Path], read: Callable[[Path], LabelledFile]
) -> Chosen:
    """Choose from a user's labelled file, splitting the training language's groups by the seed.

    All other rows are held out.
    """
    own_format, seed = settings["own_format"], settings["seed"]
    whole, reference = read(files["file"]), read(files["reference"]).of(own_format["train"])
    own, is_reference = whole.of(settings["language"]), settings["language"] == own_format["train"]
    own, warnings = _with_known_labels(own, reference, own_format["train"])
    if is_reference or files["file"] != files["reference"]:
        lacking = (
            "an empty cell or an unknown language" if "language" in own_format["columns"] else "an empty cell"
        )
        warnings += _left_out(whole.incomplete, f"{lacking}. Correct that, or remove the row.")
    if not is_reference and own_format["is_fitted"] and _looks_translated(own, reference):
        warnings.append(
            f"its labels follow those of `{own_format['train']}` row by row. If its sentences are "
            "translations, then translations of training sentences are being scored, which flatters the "
            "monitor. Give each sentence and its translations one id, and name it: `columns: {group: id}`."
        )
    training = [each for each in reference if own_format["is_fitted"] and fold(seed, each.group) == TRAINING]
    first = {(identity(each.text), each.label): each for each in reversed(own)}
    own, repeats = _split(own, lambda each: first[identity(each.text), each.label] is each)
    warnings += _left_out(
        repeats, "repeating a sentence, which could be both a training and a test one. Remove them."
    )
    # A forecast from sentences that the monitor was fitted to, or is scored on, would look too good.
    lines = read_lines(files["parallel"], settings.get("encoding")) if "parallel" in files else []
    reserved = set(map(identity, lines))
    in_parallel = {each.group for each in reference if identity(each.text) in reserved}
    own, parallel = _split(own, lambda each: each.group not in in_parallel)
    warnings += _left_out(
        parallel, "being in the parallel text too. Give that other sentences, to use these."
    )
    groups, texts = {each.group for each in training}, {identity(each.text) for each in training}
    if settings["part"] == TRAINING:
        return [each for each in own if each.group in groups], []
    is_joined = "group" in own_format["columns"] or is_reference
    own = [each for each in own if not (is_joined and each.group in groups)]
    own, seen = _split(own, lambda each: identity(each.text) not in texts)
    return own, warnings + _left_out(
        seen, "being a training sentence as well as a test one. Remove one copy."
    )


def choose_sentences(
    settings: Settings,
    files: Mapping[str, Path],
    mirror: str | None,
    read: Callable[..., LabelledFile] = read_labelled,
) -> Chosen:
    """Choose the sentences for a job of the rule `monitor_sentences`. `read` may be a caching reader."""
    warnings: list[str] = []
    if settings.get("pin"):
        found = _public(settings, mirror)
    elif not files:
        found = []
    elif settings["part"] == PARALLEL:
        found = _own_parallel(settings, files)
    else:
        columns = tuple(settings["own_format"]["columns"].items())
        found, warnings = _own_labelled(
            settings, files, lambda path: read(path, settings.get("encoding"), columns)
        )
    return sample(found, settings["most"], settings["seed"]), warnings
