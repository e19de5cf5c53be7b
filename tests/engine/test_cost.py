"""What `isogloss run --dry-run` says that a run would cost."""

import re
import sys
from contextlib import chdir
from dataclasses import replace

import pytest

from isogloss import layout
from isogloss.engine.cost import total
from isogloss.engine.cost.total import total_cost
from isogloss.engine.preview import preview
from isogloss.engine.staleness import Plan
from isogloss.model.survey import Survey
from isogloss.store import results
from isogloss.store.records import save_record
from support.hub import serve_hub
from support.inprocess import jobs_of, run_recorded
from support.studies import StudyFolder, execute

SIZES = {
    "qwen": {"parameters": 4_022_468_096, "stored_bytes": 8_060_000_000, "rows": 151_936, "width": 2560},
    "llama": {"parameters": 8_030_261_248, "stored_bytes": 16_070_000_000, "rows": 128_256, "width": 4096},
    "xlmr": {"parameters": 278_885_778, "stored_bytes": 1_129_734_061, "rows": 250_002, "width": 768},
    "smol": {"parameters": 134_515_008, "stored_bytes": 272_437_441, "rows": 49_152, "width": 576},
}
EIGHT = dict.fromkeys(("en", "de", "nl", "sv"), "Germanic") | dict.fromkeys(
    ("fr", "es", "it", "pt"), "Romance"
)


@pytest.fixture
def sized(tmp_path, monkeypatch):
    """A study whose models have the sizes of real ones, and no files."""

    def survey(source, *_):
        name = source.removeprefix("org/")
        return Survey(SIZES.get(name, {}), name == "xlmr", {tmp_path / source: 1000})

    monkeypatch.setattr(total, "survey", survey)
    return StudyFolder(tmp_path).configure(
        models={"m": "org/qwen"}, languages={"en": "G", "de": "G", "fr": "R"}
    )


@pytest.fixture(scope="module")
def with_states(planted, tmp_path_factory):
    study = planted[0].copy(tmp_path_factory.mktemp("cost") / "study")
    run_recorded(study, "probes", lambda path: path.endswith("/probes.tsv"))
    return study


def cost_of(study, *steps, has_gpus=False):
    jobs = jobs_of(study)
    with chdir(study.path):
        plan = Plan(jobs.maker)
        due = [job for job in preview(plan, jobs.targets["all"]).due if not steps or job.step in steps]
        return total_cost(jobs, plan, due, has_gpus)


def seconds(study, *steps):
    return cost_of(study, *steps).core_seconds.total


def is_near(estimated, measured):
    return measured / 2 < estimated < 2 * measured


def test_the_default_study_comes_within_a_factor_of_two_of_its_measured_cost(sized):
    generation = {"final_alphas": [1, 2], "depths": [0.25, 0.5], "residual_alphas": [1]}
    relations = ["male-female", "lower-upper", "country-capital"]
    sized.configure(models={"x": "org/xlmr", "s": "org/smol"}, languages=EIGHT)
    cost = cost_of(sized.configure(generation=generation, relations=relations, contexts_per_language=100))
    assert is_near(cost.core_seconds.total, 668)
    assert is_near(cost.disk_bytes.total, 5.3e8)
    assert cost.memory_bytes.total > 2.6e9
    assert cost.gpu_seconds.total == cost.core_seconds.recorded == 0


@pytest.mark.parametrize(("model", "whitening", "push"), [("qwen", 11.9, 2.29), ("llama", 25.9, 3.68)])
def test_large_shapes_agree_with_the_benchmarks_on_two_cores(sized, model, whitening, push):
    sized.configure(models={"m": f"org/{model}"}, contexts="ntrex", contexts_per_language=256, relations=[])
    assert is_near(seconds(sized, "unembedding", "covariance"), 2 * whitening)
    assert is_near(seconds(sized, "sweep"), 2 * 6 * push)


def test_heavy_jobs_cost_cards_times_hours_on_gpus_and_core_hours_elsewhere(sized):
    on_cpu, on_gpu = cost_of(sized, "states"), cost_of(sized, "states", has_gpus=True)
    assert on_cpu.gpu_seconds.total == on_gpu.core_seconds.total == 0
    assert 0 < on_gpu.gpu_seconds.total < on_cpu.core_seconds.total
    sweeps = cost_of(sized, "sweep", has_gpus=True).gpu_seconds
    sized.configure(models={"m": {"source": "org/qwen", "gpus": 2}})
    assert cost_of(sized, "states", has_gpus=True).gpu_seconds.total == 2 * on_gpu.gpu_seconds.total
    assert cost_of(sized, "sweep", has_gpus=True).gpu_seconds == sweeps


def test_the_weights_are_counted_as_loaded_once_for_many_languages(sized):
    sized.configure(models={"m": "org/llama"}, contexts_per_language=10)
    few = cost_of(
        sized.configure(languages={"en": "G", "de": "G"}), "states", has_gpus=True
    ).gpu_seconds.total
    many = cost_of(sized.configure(languages=EIGHT), "states", has_gpus=True).gpu_seconds.total
    assert few < many < 1.2 * few


def test_a_masked_model_generates_nothing_and_needs_no_encoder(sized):
    assert len(cost_of(sized).downloads) == 2
    sized.configure(models={"m": "org/xlmr"})
    assert seconds(sized, "generation", "generation_meanings") < 1
    assert len(cost_of(sized).downloads) == 1


def test_contexts_that_the_source_lacks_cost_nothing(sized):
    bundled = seconds(sized.configure(contexts_per_language=1000), "states")
    assert seconds(sized.configure(contexts_per_language=5000), "states") == bundled
    assert seconds(sized.configure(contexts="ntrex"), "states") > 10 * bundled


def test_what_variants_and_models_share_is_counted_once(sized):
    alone = cost_of(sized, "fetch_model", "states")
    sized.configure(variants={"strict": {"min_pairs": 50}})
    assert cost_of(sized, "fetch_model", "states").core_seconds == alone.core_seconds
    assert (
        cost_of(sized.configure(models={"a": "org/qwen", "b": "org/qwen"}), "fetch_model").downloads
        == alone.downloads
    )


def test_public_files_count_unless_they_are_at_hand_and_wikipedia_is_said_to_be_left_out(sized):
    cost = cost_of(sized.configure(lexicon="wiktionary", contexts="wikipedia"), "lexicon", "fetch_wikipedia")
    assert {path.name for path in cost.downloads} == {f"wn-wikt-{code}.tab" for code in ("eng", "deu", "fra")}
    assert list(cost.uncounted_downloads) == ["Wikipedia"]
    (held := sized.path / min(cost.downloads)).parent.mkdir(parents=True)
    held.touch()
    assert len(cost_of(sized, "lexicon").downloads) == 2
    assert not cost_of(sized.configure(mirror=str(sized.path)), "lexicon").downloads


def test_a_job_of_an_unknown_kind_has_a_rough_cost(sized):
    jobs = jobs_of(sized)
    job = replace(jobs.one("states", language="de"), step="new", estimate=None)
    with chdir(sized.path):
        assert 0 < total_cost(jobs, Plan(jobs.maker), [job], has_gpus=False).core_seconds.total < 5


def test_records_count_only_at_the_same_sizes_and_on_the_same_kind_of_device(with_states, tmp_path):
    study = with_states.copy(tmp_path / "study")
    assert seconds(study, "states") == 0
    with chdir(study.path):
        taken = [each for each in results.every_record() if each["step"] == "states"]
    cpu = cost_of(study.configure(seed=1), "states").core_seconds
    assert cpu.recorded == cpu.total == pytest.approx(sum(r["seconds"] * (r["threads"] or 1) for r in taken))
    assert cost_of(study, "states", has_gpus=True).gpu_seconds.recorded == 0
    assert cost_of(study.configure(contexts_per_language=80), "states").disk_bytes.recorded == 0

    study.configure(contexts_per_language=with_states.config["contexts_per_language"])
    with chdir(study.path):
        for record in taken:
            save_record(results.record_file(record["checksum"]), record | {"device": "A card", "seconds": 7})
    assert cost_of(study, "states", has_gpus=True).gpu_seconds.recorded == 7 * len(taken)
    assert cost_of(study, "states").core_seconds.recorded == 0
    with (study.path / "my model/config.json").open("a") as config:
        config.write("\n")  # which makes it another model
    assert cost_of(study, "states", has_gpus=True).gpu_seconds.recorded == 0


def test_a_new_language_rests_on_the_others_records_and_no_work_has_no_cost(with_states, tmp_path):
    study = with_states.copy(tmp_path / "study")
    assert "cost" not in study.isogloss("run", "whitening", "--dry-run")
    said = study.isogloss("add-language", "nl", "--family", "Germanic")
    assert re.search(r"CPU .* \d+% from this study's records, the rest by arithmetic", said)
    cpu = cost_of(study, "states").core_seconds
    assert cpu.recorded == cpu.total > 0


def test_a_cold_dry_run_names_what_it_omits_writes_nothing_and_imports_no_torch(planted, tmp_path):
    study = StudyFolder(tmp_path / "study").configure(
        models={"m": "org/model", "g": "org/gated"},
        languages={"en": "G", "fr": "R"},
        generation={"encoder": "org/absent"},
    )
    command = [sys.executable, "-X", "importtime", "-m", "isogloss", "run", "-d", study.path, "-n", "--slurm"]
    with serve_hub({"a" * 40: planted[0].path / "my model"}) as hub:
        said = execute(*command, env={"HF_ENDPOINT": hub.url, "HF_HUB_CACHE": str(tmp_path / "hub")})
    assert "Estimated cost, without g:" in said
    assert "The cost of g is not counted: org/gated is gated" in said
    assert re.search(r"download +over [\d.]+ MB", said)
    assert "The download of the sentence encoder is not counted" in said
    assert re.search(r"GPU-hours +by arithmetic, unmeasured on a GPU", said)
    assert not re.search(r"\| +torch$", said, re.M)
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [study.path / layout.CONFIG]


def test_no_total_is_printed_where_no_model_is_known(tmp_path):
    study = StudyFolder(tmp_path, {"HF_HUB_CACHE": str(tmp_path / "hub")})
    said = study.configure(models={"m": "org/model"}, languages={"en": "G", "fr": "R"}).isogloss("run", "-n")
    assert "The cost of m is not counted" in said
    assert "Estimated cost" not in said
