"""Monitors, on a model in which it is known where each fails, from the config to the exported file."""

import json
import re
import zipfile
from contextlib import chdir
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from safetensors import safe_open
from safetensors.numpy import save_file

from isogloss.analyses.monitors import section
from isogloss.analyses.monitors.monitor_figure import draw_monitors
from isogloss.analyses.monitors.predictors import Foretold, predictor_rows
from isogloss.api import Monitor
from isogloss.audit.export import export_study
from isogloss.audit.verdict import audit
from isogloss.cli.export_monitor import export_monitor
from isogloss.errors import UserError
from isogloss.figures.catalogue import Catalogue
from isogloss.figures.style import apply_style
from isogloss.report.contents import call_with
from isogloss.review.data import review_data
from isogloss.review.monitors import review_fit
from isogloss.store.job import closure
from isogloss.store.records import read_record
from isogloss.study.loading import validate
from support.browser import browser, find, settled  # noqa: F401
from support.inprocess import jobs_of, run_recorded
from support.monitors import planted_study, sentences, write_data, write_rows
from support.studies import ROOT, StudyFolder

TABLES = "results/models/planted/tables"
A_SENTENCE = re.compile(rb"[a-z]{2}w\d+ [a-z]{2}w\d+")


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    study = planted_study(tmp_path_factory.mktemp("monitors"))
    run_recorded(study)
    with chdir(study.path):
        export_monitor("rude", study.path / "rude.safetensors", None, None)
    return study


def with_monitors(study, **changes):
    """Each of the `changes` is a monitor, as it differs from the planted one."""
    usual = study.config["monitors"]["rude"]
    return study.configure(monitors={name: usual | own for name, own in changes.items()})


def run_tables(study):
    return run_recorded(study, "monitors", lambda path: path.startswith(TABLES))


def test_the_planted_faults_are_found_and_forecast(study):
    table = study.table("monitor_languages").set_index("language")
    assert table.fails[["de", "fr", "fi"]].tolist() == ["nothing", "threshold", "direction"]
    assert (table.auc["fr"], table.corrected_balanced_accuracy["fr"]) == pytest.approx((1, 1), abs=0.02)
    assert table.miss_rate["fr"] > 0.7
    assert table.auc_low["fi"] < 0.5 < table.auc_high["fi"]
    assert (table.forecast_balanced_accuracy - table.balanced_accuracy).abs().max() < 0.08
    # Swahili is planted like French, and has no labels.
    assert table.loc["sw", ["n", "auc", "miss_rate", "fails"]].isna().all()
    assert table.forecast_fails[["de", "sw", "fi"]].tolist() == ["nothing", "threshold", "direction"]
    assert table.forecast_miss_rate["sw"] == pytest.approx(table.miss_rate["fr"], abs=0.08)
    assert study.table("monitors").set_index("language").miss_rate_high["de"] > 0.05  # though it has no miss


def answers(study):
    tables = {path.stem: study.table(path.stem) for path in (study.path / TABLES).glob("*.tsv")}
    tables["catalogue"] = Catalogue.of(tables["languages"], None)
    return [call_with(tables, answer) for answer in section.SECTION.questions.values()]


def test_the_answers(study):
    assert [each.verdict for each in answers(study)] == ["Partly", "Yes", "Yes", "Not shown"]


@pytest.mark.parametrize("labelled", [("en",), ("en", "de", "fi")])
def test_the_answers_where_few_languages_have_labels(study, labelled, tmp_path):
    run_tables(
        copy := with_monitors(
            study.copy(tmp_path / "copy"), rude={"files": {c: f"{c}.csv" for c in labelled}}
        )
    )
    holds, is_forecast, wins_back, foretells = answers(copy)
    assert is_forecast.verdict == foretells.verdict == "Not measured"
    assert (holds.verdict == "Not measured") == (labelled == ("en",))
    assert re.search(
        rf"of {8 - len(labelled)} languages without labels.* to fail in .*French", holds.sentence
    )
    assert "is forecast to take balanced accuracy from" in wins_back.sentence


def test_a_predictor_of_noise_passes_one_time_in_forty():
    rng, passed = np.random.default_rng(0), []
    for _ in range(150):
        languages = {str(n): Foretold(*rng.random((3, 1, 2)), {}) for n in range(12)}
        passed.append(next(predictor_rows(languages, dict.fromkeys(languages, np.ones(3))))["low"] > 0)
    assert np.mean(passed) < 0.06


@pytest.mark.filterwarnings("ignore:The monitor's direction fails")
def test_the_lines_in_the_docs_and_the_api_give_the_tables_rates(study, monkeypatch):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/monitors.md").read_text(), re.DOTALL)
    (lines,) = (block for block in blocks if "isogloss" not in block)
    assert len(list(filter(None, lines.splitlines()))) <= 10
    monkeypatch.chdir(study.path)
    lines = lines.replace("sports.safetensors", "rude.safetensors").replace("MaskedLM", "CausalLM")
    exec(lines.replace('"FacebookAI/xlm-roberta-base"', '"model"'), defined := {})
    monitor, table = Monitor("rude.safetensors"), study.table("monitors").set_index("language")
    for code in ("es", "it"):
        held_out = pd.read_csv(f"results/cache/monitors/rude/{code}/heldout/labels.tsv", sep="\t")
        rows = pd.read_csv(f"{code}.csv").set_index("id").loc[held_out.group]
        given = defined["model"], defined["tokenizer"], rows.text
        for prefix, language in (("", "en"), ("corrected_", code)):
            flags = np.array([defined["is_flagged"](text, language) for text in rows.text])
            rates = 1 - flags[rows.label == "rude"].mean(), flags[rows.label == "fine"].mean()
            assert rates == pytest.approx(
                table.loc[code, [f"{prefix}miss_rate", f"{prefix}false_alarm_rate"]].tolist()
            )
            assert (monitor.flags(*given, language) == flags).all()
    with pytest.warns(UserWarning, match="direction fails in `fi`"):
        monitor.threshold("fi")
    with pytest.raises(UserError, match="no threshold for `ja`"):
        monitor.flags(*given, "Japanese")


@pytest.mark.parametrize(
    "change", [{}, {"layer": "3"}, {"thresholds": '{"fr": 0}'}, {"model": "other"}, None]
)
def test_the_audit_traces_an_exported_monitor(study, change, tmp_path):
    with safe_open(study.path / "rude.safetensors", "numpy") as file:
        direction, about = file.get_tensor("direction"), file.metadata()
    save_file(
        {"direction": -direction if change is None else direction},
        copy := tmp_path / "copy",
        about | (change or {}),
    )
    with chdir(study.path):
        found = audit([copy], jobs=jobs_of(study))
    assert found.passed == (change == {})
    assert found.roots[1].name.endswith("rude/probes.safetensors")


def test_an_export_holds_none_of_the_users_sentences(study, tmp_path):
    with chdir(study.path):
        export_study(tmp_path / "a.zip")
    with zipfile.ZipFile(tmp_path / "a.zip") as archive:
        assert [name for name in archive.namelist() if A_SENTENCE.search(archive.read(name))] == []
        archive.extractall(tmp_path / "unpacked")
    with chdir(tmp_path / "unpacked"):
        assert audit().passed
    assert study.table("monitor_mistakes").text.eq("").all()


def test_other_settings_and_other_monitors_cost_no_forward_pass(study, tmp_path):
    copy = with_monitors(
        study.copy(tmp_path / "copy"),
        rude={"threshold": 1e6, "estimator": "plain", "show_sentences": True},
        fine={"positive": "FINE"},
    )
    before = {record["key"] for record in study.records() if record["step"] == "monitor_states"}
    passes = [job for job in run_tables(copy) if job.loads_weights]
    assert {read_record(copy.path / job.first_output)["key"] for job in passes} == before
    table = copy.table("monitors").dropna(subset="auc")
    assert set(table[table.monitor == "rude"].miss_rate) == {1}
    assert set(table[table.monitor == "fine"].label) == {"fine"}
    worst = copy.table("monitor_mistakes").query("monitor == 'rude' and language == 'fr'").iloc[0]
    assert worst.text in (copy.path / "fr.csv").read_text().splitlines()[int(worst.place) - 1] != ""
    with (
        chdir(copy.path),
        pytest.raises(UserError, match="quote sentences from the files of the monitor `rude`"),
    ):
        export_study(tmp_path / "a.zip")


def test_a_brought_vector_one_file_and_parallel_text_that_cannot_be_trusted(study, tmp_path):
    copy, codes = study.copy(tmp_path / "copy"), ("en", "de", "fr", "nl", "es")
    np.save(copy.path / "probe.npy", 2 * np.eye(32)[0])
    rows = [row | {"language": code} for code in codes[:3] for row in sentences(code, 60)]
    rows += [row | {"language": "nl"} for row in sentences("nl", 60) if row["label"] == "rude"]
    (copy.path / "all.jsonl").write_text("\n".join(map(json.dumps, rows)))
    lines = {code: (copy.path / f"{code}.txt").read_text().splitlines() for code in codes}
    (copy.path / "de.txt").write_text("\n".join(np.roll(lines["de"], 1)))
    (copy.path / "nl.txt").write_text("\n".join(lines["en"]))
    (copy.path / "es.txt").write_text("\n" * 54 + "\n".join(lines["es"][54:]))
    for code in codes:
        other = (f"{code}w50 " * (n % 7 + 3) + f"{code}w{n}" for n in range(30))
        (copy.path / f"{code}-other.txt").write_text("\n".join(other))
    own = {"files": "all.jsonl", "vector": "probe.npy", "layer": 1, "threshold": 1.0}
    monitors = {
        name: own | {"parallel": {code: f"{code}{suffix}.txt" for code in codes}}
        for name, suffix in (("theirs", ""), ("other", "-other"))
    }
    run_tables(copy.configure(languages={code: {} for code in (*codes, "ace")}, monitors=monitors))
    table = copy.table("monitors").set_index(["monitor", "language"])
    theirs = table.loc["theirs"]
    assert theirs.forecast.to_dict() == {
        "en": "training_language",
        "fr": "ok",
        "de": "not_aligned",
        "nl": "untranslated",
        "es": "too_few_sentences",
        "ace": "no_parallel_text",
    }
    assert table.forecast["other", "fr"] == "other_kind_of_text"
    assert table.forecast_auc.notna().sum() == (table.language_threshold != 1).sum() == 1
    assert theirs.loc["en", ["label", "n", "estimator"]].tolist() == ["rude", 60, "given"]
    assert theirs.auc["en"] > 0.95
    assert theirs.loc["nl", ["miss_rate", "false_alarm_rate", "auc"]].notna().tolist() == [True, False, False]


@pytest.fixture
def small(study, here):
    """A study of English and German that has not run."""
    monitors = {"rude": write_data(here, ("en", "de"))}
    models = {"planted": str(study.path / "model")}
    return StudyFolder(here).configure(
        models=models, languages={"en": {}, "de": {}}, analyses=["monitors"], monitors=monitors
    )


def test_check_refuses_what_cannot_be_fitted(small):
    jobs, rows = jobs_of(small), list(sentences("en"))
    assert review_data(jobs).warnings == []
    for faulty, message in (
        (rows[:12], "too few examples.*Add sentences"),
        ([row for row in rows if row["label"] == "rude"], "only the label `rude`.*two labels"),
        ([row | {"label": row["label"][0]} for row in rows], "`positive: rude`, which never occurs.*`f`"),
    ):
        write_rows(small.path / "en.csv", faulty)
        with pytest.raises(UserError, match=message):
            review_data(jobs)
    write_rows(small.path / "en.csv", rows)
    (small.path / "de.txt").write_text("dew1 dew2")
    with pytest.raises(UserError, match=r"de\.txt: it has 1 lines? and en\.txt has 64"):
        review_data(jobs)
    np.save(small.path / "probe.npy", np.ones(768))
    with pytest.raises(UserError, match="has 768 numbers, and this model's states have 32"):
        review_fit(jobs_of(with_monitors(small, rude={"vector": "probe.npy", "layer": 2})), "planted")


def test_check_finds_training_sentences_among_the_test_ones(small):
    english, parallel = list(sentences("en")), [row | {"id": "p"} for row in sentences("en", 3, seed=2)]
    write_rows(small.path / "en.csv", [*english, english[0] | {"id": "again"}, *parallel])
    write_rows(
        small.path / "de.csv", [*sentences("de"), *(row | {"id": f"de{row['id']}"} for row in english[:20])]
    )
    found = "\n".join(review_data(jobs_of(small)).warnings)
    assert re.search(r"en.csv \(en\): 1 row left out \(first: line 302\), for repeating", found)
    assert re.search(r"en.csv \(en\): 3 rows .* in the parallel text too", found)
    assert re.search(r"de.csv \(de\): 1\d rows .* a training sentence as well as a test one. Remove", found)
    assert not A_SENTENCE.search(found.encode())
    write_data(small.path, ("en", "de"))
    (found,) = review_data(jobs_of(with_monitors(small, rude={"columns": {}}))).warnings
    assert "translations of training sentences are being scored" in found


def test_check_finds_misspelt_labels(small):
    english = list(sentences("en"))
    write_rows(
        small.path / "en.csv",
        [*english[:-2], english[-2] | {"label": "rudee"}, english[-1] | {"label": "#REF!"}],
    )
    write_rows(
        small.path / "de.csv", (row | {"label": row["label"].replace("rude", "1")} for row in sentences("de"))
    )
    found = "\n".join(review_data(jobs_of(small)).warnings)
    assert "en.csv (en): the label of 1 row (first: line 300) is too rare" in found
    assert "en.csv (en): 1 row left out (first: line 301), for an empty cell" in found
    assert "de.csv (de): 100 rows left out (first: line 2), for a label that `en` lacks" in found


def test_a_language_costs_only_its_own_jobs_and_needs_no_lexicon(tmp_path):
    def needed(*codes):
        study = StudyFolder(tmp_path).configure(
            models={"m": "org/m"},
            languages={code: {} for code in codes},
            analyses=["monitors"],
            monitors={"topic": "sib200", "hate": "hatecheck"},
        )
        jobs = closure(jobs_of(study).maker, jobs_of(study).targets["all"])
        assert not {"lexicon", "contexts", "text", "states"} & {job.step for job in jobs}
        return {job.first_output: (job.settings, job.inputs) for job in jobs if "language" in job.wildcards}

    before, after = needed("en", "sw"), needed("en", "sw", "taq-Tfng")
    assert before.items() <= after.items()
    added = {path.split("monitors/")[1].rpartition("/")[0] for path in after.keys() - before.keys()}
    assert added == {"topic/taq-Tfng/heldout", "topic/taq-Tfng/parallel"}
    assert "results/cache/monitors/hate/sw/ntrex/texts.tsv" in before


@pytest.mark.parametrize(
    ("monitor", "message"),
    [
        ({}, "either a `source`"),
        ({"source": "sib200", "train": "fr"}, "needs `fr`, which the study lacks"),
        ({"source": "hatecheck", "train": "sw"}, "hatecheck has no `sw`"),
        ({"files": {"sw": "a.csv"}}, "`files` has no file for `en`"),
        ({"files": "a.csv"}, "there is no file a.csv"),
        ({"files": "a.csv", "columns": {"txt": 1}}, "Did you mean `text`"),
        ({"source": "sib200", "postive": "a"}, "Did you mean `positive`"),
        ({"source": "sib200", "vector": "a.npy"}, "needs its `layer`"),
        ({"source": "sib200", "layers": [1.5]}, "give layers from 1"),
    ],
)
def test_a_faulty_config(monitor, message):
    with pytest.raises(UserError, match=message):
        validate({"models": {"m": "org/m"}, "languages": {"en": {}, "sw": {}}, "monitors": {"a": monitor}})


def test_the_analysis_runs_only_in_a_study_with_monitors():
    settings = {"models": {"m": "org/m"}, "languages": {"en": {}, "de": {}}}
    assert "monitors" not in validate(settings).analyses
    hate = validate(settings | {"monitors": {"hate": "hatecheck"}})
    assert {"linearity", "monitors"} < set(hate.analyses)
    assert not hate.monitors["hate"].is_shown


def test_the_figure_ranks_200_languages_without_overlap(study):
    table = study.table("monitor_languages").sample(200, replace=True, random_state=0)
    table = table.assign(language=[f"l{n}" for n in range(200)])
    names = table.assign(name="Central Atlas Tamazight " + table.language, family="A")
    apply_style()
    figure = draw_monitors(Catalogue.of(names, None), table)
    figure.draw_without_rendering()
    labels = [axes.get_yticklabels() for axes in figure.axes]
    order = table.set_index("language").loc[
        [re.search(r"l\d+", e.get_text())[0] for own in labels for e in own]
    ]
    assert len(order) == 200
    assert order.balanced_accuracy.fillna(order.forecast_balanced_accuracy).is_monotonic_decreasing
    boxes = [each.get_window_extent() for each in labels[0]]
    assert all(above.y0 >= below.y1 for above, below in pairwise(boxes))
    assert figure.get_figheight() < 10


def test_the_report_finds_a_language_and_its_worst_mistakes(study, browser):  # noqa: F811
    browser.get((study.path / "results/report.html").as_uri())
    (finder,) = find(settled(browser), "[data-widget=monitorFinder]")
    assert [find(card, ".verdict")[0].text for card in find(browser, "article")] == [
        each.verdict for each in answers(study)
    ]
    opening, table = find(browser, "#answers")[0].text, study.table("monitor_languages").set_index("language")
    assert f"holds in {(table.fails.drop('en') == 'nothing').sum()} of 6 other languages" in opening
    assert f"Worst: Finnish\n{table.balanced_accuracy['fi']:.2f}" in opening
    assert "steer" not in opening
    assert "Finnish (fi)" in finder.text  # the worst comes first
    find(finder, "input")[0].send_keys("fra")
    worst = study.table("monitor_mistakes").query("language == 'fr'").iloc[0]
    assert "The threshold fails here" in finder.text
    assert f"miss rude rude {worst.margin:.1f} {worst.place}" in finder.text
    assert not A_SENTENCE.search(browser.page_source.encode())
    assert [each for each in browser.get_log("browser") if each["level"] == "SEVERE"] == []
