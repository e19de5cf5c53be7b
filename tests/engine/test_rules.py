"""What the rules declare, and what Snakemake makes of it."""

import os
import subprocess

import pytest

from isogloss.store.job import closure
from isogloss.store.records import read_record
from isogloss.study.analysis_names import PAIRWISE
from support.inprocess import jobs_of
from support.studies import BIN, ROOT, WIDE_STEPS, StudyFolder, execute

FORWARD = {"states", "generation"}
LANGUAGES = {"en": "G", "de": "G", "fr": "R"}
OWN_RULE = """
include: "{snakefile}"

rule own:
    input: {inputs} due=keys.due(),
    output: total="results/total.txt",
    params: step="own", version=1, code="own", job=keys.job,
    log: "results/logs/own.log"
    shell: keys.RUN
"""
OWN_STEP = """
def run(step):
    step.outputs["total"].write_text(str(sum(int(path.read_text()) for path in step.inputs.values())))
"""


@pytest.fixture
def study(tmp_path):
    return StudyFolder(tmp_path).configure(models={"a": "org/a", "b": "org/b"}, languages=LANGUAGES)


def steps_behind(study, target):
    jobs = jobs_of(study)
    return {job.step for job in closure(jobs.maker, jobs.targets[target])}


def run_own_rule(study, inputs):
    (study.path / "own.py").write_text(OWN_STEP)
    (study.path / "Snakefile").write_text(OWN_RULE.format(snakefile=ROOT / "Snakefile", inputs=inputs))
    words = [BIN / "snakemake", "results/total.txt", "--cores", "1"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, (study.path, ROOT / "workflow")))}
    return subprocess.run(words, cwd=study.path, env=environment, capture_output=True, text=True).stderr


def test_only_the_heavy_steps_ask_for_a_gpu_and_no_two_jobs_share_a_log(study):
    jobs = jobs_of(study).every
    assert {job.step for job in jobs if job.gpu} == {"unembedding", "covariance", "sweep", *FORWARD} | {
        "english_states",
        "matches",
    }
    assert len({job.log for job in jobs}) == len(jobs)


def test_a_job_of_one_language_or_concept_is_the_same_in_a_larger_study(study):
    def narrow_jobs():
        wide = (*WIDE_STEPS, "_methods")
        return {job.log: vars(job) for job in jobs_of(study).every if not job.step.endswith(wide)}

    before = narrow_jobs()
    study.configure(
        models={"0": "org/c", **study.config["models"]}, languages={"da": "G", **LANGUAGES, "ru": "S"}
    )
    assert len(before) > 80
    assert {log: job for log, job in narrow_jobs().items() if log in before} == before


def test_each_analysis_is_a_target_and_together_they_are_all(study):
    own = {name: steps_behind(study, name) for name in PAIRWISE}
    gathering = {
        "headline_table",
        "summary",
        "difference_table",
        "robustness_table",
        "comparison_figure",
        "report",
    }
    assert set().union(*own.values()) == steps_behind(study, "all") - gathering
    assert FORWARD.isdisjoint(own["linearity"] | own["hierarchy"])
    assert own["generation"] >= FORWARD
    assert "sweep" not in own["probes"]


def test_geometry_is_all_that_needs_no_forward_pass(study):
    behind = steps_behind(study, "geometry")
    assert behind.isdisjoint({*FORWARD, "sweep"})
    for name in ("linearity", "separability", "similarity", "hierarchy"):
        assert behind >= steps_behind(study, name)


def test_the_analyses_key_picks_what_all_means(study):
    behind = steps_behind(study.configure(analyses=["linearity"]), "all")
    assert behind >= {"linearity_figure", "report"}
    assert behind.isdisjoint({*FORWARD, "separability_tables"})
    assert "states" in steps_behind(study, "probes")
    assert "linearity" in study.configure(analyses=["linarity"]).isogloss("run", "-n", ok=False)


def test_a_run_of_one_model_leaves_out_the_others_and_what_compares_them(study):
    said = study.isogloss("run", "--model", "b", "-n")
    assert "fetch_model 1," in said
    assert "report" not in said
    assert said == study.isogloss("run", "--model", "b", "-n", "--", "--keep-going")  # asks Snakemake
    assert "Give one of a, b" in study.isogloss("run", "--model", "c", ok=False)


@pytest.mark.slow
def test_a_job_with_20000_inputs_runs(study):
    (study.path / "numbers").mkdir()
    for number in range(20_000):
        (study.path / f"numbers/{number}").write_text(str(number))
    run_own_rule(study, inputs='numbers=expand("numbers/{n}", n=range(20_000)),')
    assert int((study.path / "results/total.txt").read_text()) == sum(range(20_000))


OWN_TEMPLATED = """
include: "{snakefile}"

use rule cpu_template as own with:
    input: lexicon="results/cache/languages/{{language}}/lexicon.tsv"
    output: rho="results/own/{{language}}.txt"
    params: version={version}, code="own"
"""
SPEARMAN = """
from isogloss.storage.frames import read_frame

def run(step):
    lengths = read_frame(step.inputs["lexicon"]).text.str.len()
    step.outputs["rho"].write_text(str(round(lengths.corr(-(lengths**3), method="spearman"), 6)))
"""


@pytest.mark.slow
def test_a_users_rule_from_a_template_follows_its_key_and_can_use_scipy(study):
    def run(version, ending="keys.complete(rules)", ok=True):
        rules = OWN_TEMPLATED.format(snakefile=ROOT / "Snakefile", version=version)
        (study.path / "Snakefile").write_text(rules + ending)
        words = [BIN / "snakemake", "results/own/de.txt", "--cores", "1", "--rerun-triggers", "mtime"]
        return execute(*words, cwd=study.path, env={"PYTHONPATH": f"{study.path}:{ROOT}/workflow"}, ok=ok)

    (study.path / "own.py").write_text(SPEARMAN)
    run(1)
    assert (study.path / "results/own/de.txt").read_text() == "-1.0"
    assert "Nothing to be done" in run(1)
    run(2)
    assert read_record(study.path / "results/own/de.txt")["version"] == 2
    assert "own/de" in study.logs()


def test_a_users_module_may_change_a_rule_of_a_study_with_variants(study):
    study.configure(variants={"v": {"seed": 1}})
    (study.path / "Snakefile").write_text(
        f'module isogloss:\n    snakefile: "{ROOT}/Snakefile"\n\nuse rule * from isogloss as isogloss_*\n\n'
        "use rule lexicon from isogloss as isogloss_lexicon with:\n    threads: 2\n"
    )
    targets = ["results/cache/languages/de/lexicon.tsv", "results/cache/variants/v/languages/de/contexts.tsv"]
    said = execute(BIN / "snakemake", *targets, "--cores", "2", cwd=study.path)
    assert "threads: 2" in said
    assert [read_record(study.path / path)["step"] for path in targets] == ["lexicon", "contexts"]
    assert study.logs().keys() == {"lexicon/de", "variants/v/contexts/de"}


def test_the_methods_state_a_forward_pass_only_where_there_is_one(study):
    for name, precision in (("linearity", False), ("relations", "float32")):
        settings = jobs_of(study.configure(analyses=[name])).one("paper_methods").settings
        assert settings["stated_models"]["a"]["precision"] == precision
        assert ("contexts" in settings["study"]["roles"]) == bool(precision)


def test_an_input_without_a_name_is_refused(study):
    assert "Name everything under `input:` in rule own" in run_own_rule(study, inputs='"own.py",')


def test_snakemake_lint_passes_and_settings_are_not_silently_ignored(tmp_path):
    execute(BIN / "isogloss", "init", tmp_path)
    snakemake = [BIN / "snakemake", "--snakefile", ROOT / "Snakefile"]
    assert "good condition" in execute(*snakemake, "--lint", cwd=tmp_path)
    assert "are not read" in execute(*snakemake, "--dry-run", "--config", "seed=1", cwd=tmp_path, ok=False)


@pytest.mark.slow
def test_snakemakes_rate_limiter_runs_only_where_it_is_asked_for(tmp_path):
    execute(BIN / "isogloss", "init", tmp_path)
    run = [BIN / "isogloss", "run"]
    target = "results/cache/languages/{}/contexts.tsv"
    assert "Submitting maximum" not in execute(*run, target.format("de"), "--", "--verbose", cwd=tmp_path)
    asked = execute(
        *run, target.format("en"), "--", "--verbose", "--max-jobs-per-timespan=5/1s", cwd=tmp_path
    )
    assert "Submitting maximum 5" in asked
