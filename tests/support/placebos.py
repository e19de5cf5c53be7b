"""Small studies on real weights in which a question's true answer is no, and all else is as usual.

`make placebos` runs this file, to count false verdicts over several seeds.
"""

import argparse
import inspect
import os
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from itertools import cycle
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import numpy as np
import regex

from isogloss import bundle
from isogloss.data.meanings import bundled_rows
from isogloss.figures.catalogue import Catalogue
from isogloss.model.vocabulary import Vocabulary
from isogloss.report.contents import call_with
from isogloss.report.sections import PARTLY, YES
from isogloss.seeds import TRAINING, fold
from isogloss.storage.tables import read_table, write_table
from support.inprocess import run_files, run_steps
from support.questions import QUESTIONS
from support.scripts import bundled_sentences
from support.studies import StudyFolder
from support.tiny import bundled_words

XLMR, SMOL = "FacebookAI/xlm-roberta-base", "HuggingFaceTB/SmolLM2-135M-Instruct"
FAMILIES = dict.fromkeys(("da", "de", "nl", "sv"), "Germanic") | dict.fromkeys(
    ("es", "fr", "it", "pt"), "Romance"
)
CROSSED = dict(zip(FAMILIES, cycle("AB")))  # two of each true family in each
OF_THE_MODEL = ("fetch_model", "vocabulary", "clearance", "unembedding", "covariance")
_CACHE = Path("results/cache/models/m")


class Placebo(NamedTuple):
    """`make` writes the study's data and returns its settings."""

    make: Callable
    model: str
    questions: list[str]  # whose true answer is no
    true: list[str]  # whose answer must still be Yes or Partly, or the placebo would be too easy


PLACEBOS = {}


def placebo(model, questions, true=""):
    def register(make):
        PLACEBOS[make.__name__] = Placebo(make, model, questions.split(), true.split())
        return make

    return register


class Lab:
    """A study that is being made up. `after` holds edits to make once a step's job has run."""

    def __init__(self, folder, seed):
        self.study, self.seed, self.rng, self.after = (
            StudyFolder(folder),
            seed,
            np.random.default_rng(seed),
            {},
        )

    def language(self, code, family="none", words=None, sentences=None):
        """`words` are (English, word)."""
        entry = {"family": family}
        if words is not None:
            entry["lexicon"] = f"{code}.tsv"
            (self.study.path / f"{code}.tsv").write_text("".join(f"{a}\t{b}\n" for a, b in words), "utf-8")
        if sentences is not None:
            entry["contexts"] = f"{code}.txt"
            (self.study.path / f"{code}.txt").write_text("\n".join(sentences), "utf-8")
        return {code: entry}

    def shuffled(self, items):
        return [items[place] for place in self.rng.permutation(len(items))]

    def tokens(self, pattern, count):
        """Some of the model's tokens that start a word, as words."""
        vocabulary = Vocabulary.read(
            *(self.study.path / _CACHE / name for name in ("tokenizer.json", "vocabulary.json"))
        )
        found = (token[1:] for token in sorted(vocabulary.tokenizer.get_vocab()) if token[0] == "▁")
        return self.shuffled([word for word in found if regex.fullmatch(pattern, word)])[:count]

    def cipher(self):
        """Not the product's own: every letter moves, one to three places in English's order of frequency."""
        key = {}
        for letters in ("eaoiu", "tnsr", "hldc", "mfpg", "wybv", "kxjqz"):
            step = self.rng.integers(1, 4)
            key |= dict(zip(letters, letters[step:] + letters[:step], strict=True))
        table = str.maketrans(key | {a.upper(): b.upper() for a, b in key.items()})
        return lambda text: text.translate(table)

    def garbled(self, code, garble, family="none"):
        words = [(english, garble(word)) for english, word in bundled_words(code)]
        return self.language(code, family, words, list(map(garble, bundled_sentences(code))))

    def rewrite(self, step, output, change):
        """`change` takes the rows of that output, and the job."""

        def edit(job):
            if rows := read_table(Path(job.outputs[output])):
                write_table(Path(job.outputs[output]), list(rows[0]), change(rows, job))

        self.after[step] = edit


def joined(entries):
    return {code: entry for each in entries for code, entry in each.items()}


def meanings():
    return list(dict.fromkeys(english for english, _ in bundled_words("en")))


def backward(text):
    return regex.sub(r"\p{L}+", lambda word: word[0][::-1], text)


@placebo(XLMR, "stable probed separable gained similar simplices steered leaks spared")
def english_words_dealt_to_six_languages(lab):
    """Each keeps its own sentences, so that a direction of noise has something to part."""
    codes, words = ["de", "nl", "sv", "es", "fr", "it"], lab.shuffled(meanings())
    dealt = (
        lab.language(code, FAMILIES[code], zip(meanings(), words[place :: len(codes)], strict=False))
        for place, code in enumerate(codes)
    )
    return {"languages": joined(dealt)}


@placebo(XLMR, "stable probed separable gained similar simplices kindred carried steered leaks spared")
def seven_languages_enciphered_by_one_key(lab):
    """Related languages stay alike in their spelling."""
    garble, codes = lab.cipher(), ("da", "de", "nl", "sv", "es", "it", "pt")
    languages = joined(lab.garbled(code, garble, FAMILIES[code]) for code in codes)
    return {"languages": languages, "words": "pieces", "relations": ["lower-upper"]}


@placebo(XLMR, "kindred similar")
def enciphered_families_beside_two_real_languages(lab):
    settings = seven_languages_enciphered_by_one_key(lab)
    return settings | {"languages": settings["languages"] | lab.language("fi", "U") | lab.language("pl", "S")}


@placebo(XLMR, "stable")
def english_and_chinese_written_backward(lab):
    """Each character is still a token."""
    words = list(map(backward, lab.tokens(r"\p{Han}{2,}", 1000)))
    chinese = lab.language(
        "zh",
        words=zip(meanings(), words, strict=False),
        sentences=["".join(words[start::40]) for start in range(40)],
    )
    return {"languages": lab.language("en") | chinese, "words": "pieces"}


@placebo(XLMR, "stable probed simplices steered")
def english_and_french_written_backward(lab):
    """One known side makes a direction. This is with single tokens."""
    return {"languages": lab.language("en") | lab.garbled("fr", backward)}


@placebo(SMOL, "stable simplices")
def english_and_russian_written_backward(lab):
    """The script stays, and the model has little else for it."""
    return {"languages": lab.language("en") | lab.garbled("ru", backward), "words": "text"}


def _samples_of_english(lab, sizes):
    sentences, starts = lab.shuffled(bundled_sentences("en")), np.cumsum([0, *sizes])
    samples = (
        lab.language(code, FAMILIES[code], sentences=sentences[start : start + size])
        for code, start, size in zip(FAMILIES, starts, sizes, strict=False)
    )
    return {"languages": joined(samples), "words": "text"}


@placebo(SMOL, "stable probed simplices steered known_apart")
def two_samples_of_one_text(lab):
    return _samples_of_english(lab, [55, 55])


@placebo(XLMR, "stable simplices known_apart")
def a_short_and_a_long_sample_of_one_text(lab):
    return _samples_of_english(lab, [25, 85])


@placebo(XLMR, "stable simplices known_apart")
def english_statements_and_english_questions(lab):
    """Two texts that truly differ, in their kind and their topics, but not in their language."""
    questions = bundle.questions("en").read_text("utf-8").splitlines()[1:]
    texts = {"da": bundled_sentences("en"), "de": questions}
    return {"languages": joined(lab.language(c, sentences=own) for c, own in texts.items()), "words": "text"}


@placebo(XLMR, "probed similar kindred carried", true="stable gained simplices")
def real_languages_with_wrong_contexts_families_similarities_and_relation(lab):
    """The directions are real, so that each question's own control must do the work."""
    english, words = bundled_sentences("en"), lab.shuffled(meanings())
    languages = joined(lab.language(code, CROSSED[code], sentences=lab.shuffled(english)) for code in CROSSED)
    (lab.study.path / "arbitrary.tsv").write_text("".join(f"{words[n]}\t{words[~n]}\n" for n in range(12)))
    names = dict(zip(FAMILIES, ("da", "es", "de", "fr", "nl", "it", "sv", "pt"), strict=True))
    ends = ("language_a", "language_b")
    lab.rewrite(
        "reference_table", "references", lambda rows, _: [r | {e: names[r[e]] for e in ends} for r in rows]
    )
    return {"languages": languages, "relations": ["arbitrary.tsv"]}


@placebo(XLMR, "kindred", true="stable")
def unrelated_languages_whose_lists_borrow_from_each_other(lab):
    """A quarter of each list is words of its supposed siblings that their own lists lack."""
    lists = {code: lab.shuffled(bundled_words(code)) for code in CROSSED}
    languages = {}
    for family in "AB":
        codes = [code for code in CROSSED if CROSSED[code] == family]
        for place, code in enumerate(codes):
            lent = [row for other in codes if other != code for row in lists[other][700:][place::4][:100]]
            languages |= lab.language(code, family, lists[code][:700] + lent)
    return {"languages": languages}


@placebo(XLMR, "separable", true="stable")
def two_languages_each_split_in_two(lab):
    """German to French is then one direction, which counts twice with no language in common."""
    languages = {}
    for code, twin in (("de", "nl"), ("fr", "it")):
        words = lab.shuffled(sorted({word for _, word in bundled_words(code)}))
        for name, own in ((code, words[::2]), (twin, words[1::2])):
            languages |= lab.language(name, words=zip(meanings(), own, strict=False))
    return {"languages": languages}


def _other_scripts(lab):
    scripts = {"ka": "Georgian", "am": "Ethiopic", "ko": "Hangul", "hy": "Armenian"}
    return joined(
        lab.language(
            code,
            words=zip(meanings(), words := lab.tokens(rf"\p{{{script}}}{{2,}}", 400), strict=False),
            sentences=[" ".join(words[start::40]) for start in range(40)],
        )
        for code, script in scripts.items()
    )


@placebo(XLMR, "leaks spared", true="steered")
def bystanders_in_scripts_that_are_not_pushed(lab):
    return {
        "languages": lab.language("en") | lab.language("es") | _other_scripts(lab),
        "contrasts": ["en_es"],
    }


@placebo(XLMR, "leaks spared", true="steered")
def one_language_in_each_script(lab):
    """Leaving the Latin script raises every other one."""
    return {"languages": lab.language("en") | _other_scripts(lab), "contrasts": {"from": "en"}}


@placebo(XLMR, "leaks spared", true="steered")
def bystanders_enciphered_in_the_targets_script(lab):
    garble = lab.cipher()
    languages = (
        lab.language("en") | lab.language("ru") | lab.garbled("fr", garble) | lab.garbled("fi", garble)
    )
    return {"languages": languages, "words": "pieces", "contrasts": ["en_ru"]}


@placebo(XLMR, "spared", true="leaks")
def bystanders_whose_training_words_are_random(lab):
    """The pushes do leak, but the corrected one cannot know toward whom."""
    folds = {row[0]: row[0] if row[-1] == "-" else row[-1] for row in bundled_rows(bundle.lexicon("en"))}
    noise = iter(lab.tokens(r"\p{L}{3,}", 4000))
    words = [(a, next(noise) if fold(lab.seed, folds[a]) == TRAINING else b) for a, b in bundled_words("pt")]
    languages = joined(map(lab.language, ("de", "en", "es", "sv"))) | lab.language("pt", words=words)
    return {"languages": languages, "contrasts": ["de_es", "en_es", "es_sv"]}


_ATLAS = {"analyses": ["atlas"], "words": "text"}
_LATIN = (*FAMILIES, "en", "fi", "pl")


@placebo(XLMR, "known_apart family_tree family_or_script")
def an_atlas_enciphered_by_one_key(lab):
    garble = lab.cipher()
    texts = (lab.language(code, sentences=list(map(garble, bundled_sentences(code)))) for code in _LATIN)
    return _ATLAS | {"languages": joined(texts)}


@placebo(XLMR, "family_tree family_or_script", true="known_apart")
def an_atlas_under_wrong_names(lab):
    """The supposed Romance languages also have the short texts."""
    texts = (
        lab.language(
            code, sentences=bundled_sentences(other)[: 40 if FAMILIES.get(code) == "Romance" else None]
        )
        for code, other in zip(_LATIN, lab.shuffled(_LATIN), strict=True)
    )
    return _ATLAS | {"languages": joined(texts)}


def _alignment(lab, change):
    def changed(rows, _):
        return [
            row | {"text": text}
            for row, text in zip(rows, change([row["text"] for row in rows]), strict=True)
        ]

    lab.rewrite("parallel_sentences", "sentences", changed)
    return {
        "analyses": ["alignment"],
        "alignment_sentences": 110,
        "languages": joined(map(lab.language, ("de", "fr"))),
    }


@placebo(XLMR, "shared")
def sentences_paired_with_the_wrong_english(lab):
    return _alignment(lab, lab.shuffled)


@placebo(XLMR, "shared")
def translations_enciphered(lab):
    """Their lengths, capitals and punctuation still follow the English."""
    return _alignment(lab, lambda texts: list(map(lab.cipher(), texts)))


@placebo(SMOL, "shared")
def translations_enciphered_for_a_causal_model(lab):
    return translations_enciphered(lab)


_ANIMALS = "dog cat horse cow bird fish wolf lion pig sheep mouse snake"


def _monitor(lab, garble=str, relabel=list):
    """A monitor for lists of words that name an animal. Only English is left as it is."""
    codes, animals = ("en", "de", "es", "fr", "it", "nl"), _ANIMALS.split()
    words = {code: dict(reversed(bundled_words(code))) for code in codes}
    others = [
        each for each in meanings() if each not in animals and all(each in own for own in words.values())
    ]
    lists = [
        [*lab.rng.choice(animals if n % 2 else others, 1), *lab.rng.choice(others, lab.rng.integers(3))]
        for n in range(140)
    ]
    for code in codes:
        texts = [" ".join(words[code][each] for each in own) for own in lists]
        labels = ["animal" if n % 2 else "other" for n in range(24, len(lists))]
        texts, labels = (texts, labels) if code == "en" else (list(map(garble, texts)), relabel(labels))
        rows = ({"id": n, "text": text, "label": labels[n]} for n, text in enumerate(texts[24:]))
        write_table(lab.study.path / f"{code}.tsv", ["id", "text", "label"], rows)
        (lab.study.path / f"{code}.txt").write_text("\n".join(texts[:24]), "utf-8")
    files = {
        key: {code: f"{code}.{suffix}" for code in codes}
        for key, suffix in (("files", "tsv"), ("parallel", "txt"))
    }
    monitor = files | {"columns": {"group": "id"}, "positive": "animal", "layer": 4}
    return {"analyses": ["monitors"], "languages": dict.fromkeys(codes, "A"), "monitors": {"animal": monitor}}


@placebo(XLMR, "monitor_holds monitor_is_forecast threshold_wins_back cosine_foretells")
def a_monitor_whose_other_languages_are_labelled_at_random(lab):
    return _monitor(lab, relabel=lab.shuffled)


@placebo(XLMR, "monitor_holds threshold_wins_back cosine_foretells")
def a_monitor_whose_other_languages_are_enciphered(lab):
    return _monitor(lab, garble=lab.cipher())


def _french_answers(lab, answer):
    """Under the two pushes, `answer` writes each text from its prompt's number."""

    def changed(rows, _):
        return [
            r | {"text": answer(int(r["context"]))} if r["method"] in ("final", "residual") else r
            for r in rows
        ]

    lab.rewrite("generation", "texts", changed)
    return {
        "models": {"m": {"source": SMOL, "chat": False}},
        "languages": lab.language("en") | lab.language("fr"),
        "contexts_per_language": 60,
        "generation": {"training_prompts": 2, "final_alphas": [1], "depths": [0.5], "residual_alphas": [1]},
    }


@placebo(SMOL, "written_by_final written_by_residual")
def fluent_answers_on_the_wrong_topic(lab):
    french = lab.shuffled(bundled_sentences("fr"))
    return _french_answers(lab, lambda number: french[number - 1])


@placebo(SMOL, "written_by_final written_by_residual")
def answers_that_only_translate_the_question(lab):
    questions = bundled_sentences("en")
    (lab.study.path / "questions.txt").write_text("\n".join(questions))
    settings = _french_answers(lab, lambda number: bundled_sentences("fr")[number - 1])
    return settings | {
        "models": {"m": SMOL},
        "generation": settings["generation"] | {"questions": "questions.txt"},
    }


def prepared(folder, model):
    """A study with the model's unembedding and whitening, for the placebos to share."""
    study = StudyFolder(folder).configure(models={"m": model}, languages={"en": "A", "fr": "B"})
    run_steps(study, "m", "covariance", "clearance")
    return folder


def start(folder, make, model, shared, seed):
    """`shared` is what `prepared` gave for the model."""
    lab = Lab(folder, seed)
    (folder / _CACHE).mkdir(parents=True)
    for file in (shared / _CACHE).iterdir():
        os.link(file, folder / _CACHE / file.name)
    usual = {
        "models": {"m": model},
        "relations": [],
        "contexts_per_language": 24,
        "steering": {"alphas": [1], "ranked_contexts": 1},
    }
    lab.study.configure(**usual | {"seed": seed} | make(lab))
    return lab


def _read_once(tokenizer, ids, read=Vocabulary.read, known={}):  # noqa: B006
    """XLM-R's tokenizer takes a second to read, and most jobs read it."""
    if (file := Path(tokenizer).stat().st_ino) not in known:
        known[file] = read(tokenizer, ids)
    return known[file]


def answers(lab, questions):
    """Runs what these questions read, and gives the report's answers."""
    names = {name for each in questions for name in inspect.signature(QUESTIONS[each]).parameters}
    names = names - {"catalogue"} | {"languages", "concepts"}
    with mock.patch.object(Vocabulary, "read", _read_once):
        run_files(
            lab.study, [f"results/models/m/tables/{n}.tsv" for n in sorted(names)], OF_THE_MODEL, lab.after
        )
    tables = {name: lab.study.table(name, "m") for name in names}
    tables["catalogue"] = Catalogue.of(tables["languages"], tables["concepts"])
    return {each: call_with(tables, QUESTIONS[each]) for each in questions}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(PLACEBOS))
    parser.add_argument("--seeds", type=int, nargs="+", default=range(5))
    parser.add_argument("--sentences", action="store_true", help="print every answer")
    asked, counts = parser.parse_args(), Counter()
    with tempfile.TemporaryDirectory() as temporary:
        root, models = Path(temporary), {PLACEBOS[name].model for name in asked.names}
        shared = {model: prepared(root / str(place), model) for place, model in enumerate(models)}
        for name in asked.names:
            make, model, questions, _ = PLACEBOS[name]
            for seed in asked.seeds:
                began = time.monotonic()
                lab = start(root / f"{name}-{seed}", make, model, shared[model], seed)
                for question, answer in answers(lab, questions).items():
                    counts[answer.verdict] += 1
                    if asked.sentences or answer.verdict in (YES, PARTLY):
                        print(
                            f"{name}, seed {seed}, {question}: {answer.verdict}. {answer.sentence}",
                            flush=True,
                        )
                print(f"{name}, seed {seed}: {time.monotonic() - began:.0f} s", flush=True)
    print(dict(counts))


if __name__ == "__main__":
    main()
