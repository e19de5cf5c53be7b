"""A chat model's answers in a study, on the user's own prompts, and in an exported vector."""

import json
import subprocess
import sys
from contextlib import chdir

import numpy as np
import pytest
from gguf import GGUFReader
from safetensors import safe_open
from safetensors.numpy import save_file

from isogloss.analyses.generation.pushes import Pushes, Setting
from isogloss.api import Results
from isogloss.cli.steer import harmless
from isogloss.store.records import read_record, with_checksum, write_record
from support.inprocess import run_recorded
from support.studies import BIN, ROOT, StudyFolder, steps
from support.tiny import CHAT_TEMPLATE, save_as_encoder, save_random_model

pytestmark = pytest.mark.xdist_group("steer")
QUESTIONS = [f"Where is the {word} ?" for word in ("king", "house", "water", "dog", "city", "night")]


@pytest.fixture(scope="module")
def chat(finished, tmp_path_factory):
    study = finished.copy(tmp_path_factory.mktemp("chat") / "study")
    save_as_encoder(study.path / "my model", study.path / "encoder")
    (study.path / "my model/chat_template.jinja").write_text(CHAT_TEMPLATE)
    (study.path / "my questions.txt").write_text("\n".join(QUESTIONS))
    own = {"encoder": "encoder", "questions": "my questions.txt", "variations": ["answer", "norm", "prompt"]}
    study.jobs = study.configure(generation=study.config["generation"] | own).run("generation")
    return study


def test_a_template_and_questions_repeat_no_forward_pass_but_those_of_generation(chat):
    light = {f"generation_{name}" for name in ("prompts", "references", "meanings", "tables", "figure")}
    assert steps(chat.jobs) == {"chat_template", "fetch_encoder", "generation", *light}
    texts, table = chat.table("generated_texts"), chat.table("generation")
    assert set(texts.prompt) == set(QUESTIONS)
    assert set(table.prompting) == {"question"}
    assert table.on_topic_share.notna().all()
    assert set(table.success_status) == {"low_ceiling"}  # this tiny encoder finds no sentence's translation
    assert table.query("best").method.is_unique
    assert len(table.query("best")) == table.method.nunique() == 8
    said = chat.isogloss("audit", "results/models/planted/tables/generation.tsv")
    assert "encoder:  encoder" in said
    assert "your data: my questions.txt" in said


def test_a_new_judge_costs_no_generation(chat, tmp_path):
    study = chat.copy(tmp_path / "copy")
    encoder = {"source": "encoder", "languages": ["en", "de"]}
    study.configure(generation=study.config["generation"] | {"encoder": encoder})
    assert steps(study.run("results/models/planted/tables/generation.tsv")) == {
        "generation_meanings",
        "generation_tables",
    }
    assert set(study.table("generation").success_status) == {"encoder_lacks_language"}


def test_steer_gives_the_studys_own_texts_at_its_best_setting(chat):
    best = chat.table("generation").query("best and method == 'residual'").iloc[0]
    texts = chat.table("generated_texts")
    done = subprocess.run(
        [BIN / "isogloss", "steer", "English", "fr", "--json", "--tokens", "8", "-d", chat.path],
        input="\r\n".join(texts.prompt.unique()).encode("utf-8-sig"),
        capture_output=True,
    )
    assert done.stderr == b""
    answers = json.loads(done.stdout)
    steered = texts.query(f"method == 'residual' and layer == {best.layer} and alpha == {best.alpha}")
    assert [each["steered"] for each in answers] == list(steered.text)
    assert [each["unsteered"] for each in answers] == list(texts.query("method == 'none'").text)
    assert list(steered.text) != list(texts.query("method == 'none'").text)


def test_the_manuals_plain_hook_gives_the_text_of_steer(chat, tmp_path):
    """German to French is no push that the study has generated text for."""
    vector, setting = tmp_path / "fr.safetensors", ["--layer", "1", "--alpha", "1.5"]
    chat.isogloss("export-vector", "de", "fr", vector, *setting)
    (answer,) = json.loads(chat.isogloss("steer", "de", "fr", "Why is the sky blue?", "--json", *setting))
    example = (ROOT / "docs/steering.md").read_text().partition("```python\n")[2].partition("```")[0]
    script = example.replace("ibm-granite/granite-4.0-350m", str(chat.path / "my model"))
    script += "import sys; assert 'isogloss' not in sys.modules"
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert done.stdout.strip() == answer["steered"] != answer["unsteered"]


def test_an_exported_file_holds_the_layer_vector_and_the_audit_traces_it(chat, tmp_path):
    vector, expected = tmp_path / "v.safetensors", Results(chat.path).layer_vectors("fr_de")
    assert "guess" not in chat.isogloss("export-vector", "fr", "de", vector, "--alpha", "2", "--layer", "1")
    with safe_open(vector, "numpy") as file:
        values, metadata = file.get_tensor("vector"), file.metadata()
    assert values == pytest.approx(2 * expected[1])
    assert metadata.items() >= {"model": "planted", "layer": "1", "alpha": "2.0"}.items()
    assert (metadata["block"], metadata["block_index"]) == ("model.layers.1", "1")
    said = chat.isogloss("audit", vector)
    assert "languages/fr/layers.safetensors" in said
    assert "Nothing was altered" in said
    for tensor, changes in ((values * 1.01, {}), (values, {"layer": "0"}), (values, {"revision": "main"})):
        save_file({"vector": tensor}, vector, metadata | changes)
        assert f"ALTERED: {vector}" in chat.isogloss("audit", vector, ok=False)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["steer", "en", "fr", "Why?", "--layer", "2"], "from 0 to 1"),
        (["steer", "en", "fr", "Why?", "--method", "final", "--layer", "1"], "has no layer"),
        (["steer", "en", "it", "Why?"], "has no Italian"),
        (["steer", "en", "fr", " "], "0 prompts"),
        (["export-vector", "en", "fr", "{}/fr.gguf", "--layer", "1"], "llama.cpp cannot steer at layer 1"),
        (["export-vector", "en", "fr", "{}/fr.pt"], "in .gguf for llama.cpp"),
        (["export-vector", "en", "fr", "{}/my model/model.safetensors"], "is not an exported vector"),
    ],
)
def test_what_is_refused(chat, words, said):
    assert said in chat.isogloss(*(word.format(chat.path) for word in words), ok=False)
    assert not list(chat.path.glob("fr.*"))


@pytest.mark.slow
def test_only_what_is_lacking_is_computed_and_a_masked_model_is_refused(tmp_path):
    save_random_model(tmp_path / "masked", "bert")
    save_random_model(tmp_path / "causal", "llama", layers=4)
    study = StudyFolder(tmp_path).configure(
        models={name: name for name in ("masked", "causal")},
        languages={"en": "G", "de": "G", "fr": "R"},
        contexts_per_language=12,
    )
    run_recorded(study, "whitening")
    assert "is a masked model" in study.isogloss("steer", "en", "de", "Why?", "--model", "masked", ok=False)
    assert study.logs() == {}
    assert "it is a guess" in study.isogloss("export-vector", "en", "de", tmp_path / "de.gguf")
    assert {job for job in study.logs() if job.startswith("states")} == {
        "states/causal/de",
        "states/causal/en",
    }
    assert steps(study.logs()) <= {"states", "contexts", "clearance"}
    (tensor,) = GGUFReader(tmp_path / "de.gguf").tensors
    assert tensor.name == "direction.1"
    assert tensor.data == pytest.approx(Results(tmp_path).layer_vectors("en_de", "causal")[2])
    assert "Nothing was altered" in study.isogloss("audit", tmp_path / "de.gguf")

    # An older record does not list the blocks.
    files = list(tmp_path.glob("results/**/layers.safetensors"))
    assert files
    for path in files:
        with chdir(tmp_path):
            record = read_record(name := path.relative_to(tmp_path))
            del record["blocks"]
            write_record(name, with_checksum(record))
    assert "input of model.layers.2" in study.isogloss("export-vector", "en", "de", tmp_path / "de.gguf")


def test_a_random_direction_is_as_long_as_the_real_one():
    rng = np.random.default_rng(0)
    pushes = Pushes("en", "fr", rng.normal(size=500), 3 * rng.normal(size=(2, 500)), seed=0)
    for method, layer in (("final", None), ("residual", 1)):
        real, random = (pushes.vector(Setting(each, layer, 2)) for each in (method, "random"))
        assert np.linalg.norm(random) == pytest.approx(np.linalg.norm(real))
        assert abs(real @ random) < 0.2 * real @ real


def test_nothing_that_a_terminal_obeys_is_printed():
    assert harmless("a\x1b[2J\x07\x9b\u202e\rb\tc\nمی\u200cروم") == "a[2J b c\nمی\u200cروم"
