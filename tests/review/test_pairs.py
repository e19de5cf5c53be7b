from functools import cache
from pathlib import Path

import pytest

from isogloss.engine.dag import Jobs
from isogloss.engine.staleness import Plan
from isogloss.model.vocabulary import Vocabulary
from isogloss.review import pairs
from isogloss.study.loading import load_study


def counts(jobs, plan, vocabulary):
    counter = pairs.PairCounter(jobs, plan, "planted", vocabulary, pairs.read_word_lists(jobs, plan))
    return counter.words, {concept: counter.in_single_tokens(concept) for concept in jobs.study.concepts}


def test_check_reads_current_results_and_counts_anew_once_a_word_list_changes(
    finished, tmp_path, monkeypatch
):
    monkeypatch.chdir(finished.copy(tmp_path / "copy").path)
    monkeypatch.setattr(pairs, "local_folder", lambda _: None)  # as for a model from the Hub
    jobs = Jobs.read(load_study())
    files = [Path(jobs.one("vocabulary").outputs[name]) for name in ("tokenizer", "vocabulary")]
    vocabulary, nothing_current = cache(lambda: Vocabulary.read(*files)), Plan(jobs.maker, lambda _: True)
    before = counts(jobs, nothing_current, vocabulary)
    assert counts(jobs, Plan(jobs.maker), lambda: pytest.fail("the tokenizer was read")) == before

    lexicon = Path("data/de {own}.tsv")
    lexicon.write_bytes(b"".join(lexicon.read_bytes().splitlines(keepends=True)[::2]))
    assert counts(jobs, Plan(jobs.maker), vocabulary) == counts(jobs, nothing_current, vocabulary) != before
