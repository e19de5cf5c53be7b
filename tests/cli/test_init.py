import shutil
from pathlib import Path

import pytest

from isogloss.cli.init import Given, init_study
from isogloss.data.public import downloads
from isogloss.errors import UserError
from isogloss.study.drafting import model_entries, typed_source
from isogloss.study.language_lists import listed_codes
from support.hub import serve_hub
from support.studies import BIN, StudyFolder, execute
from support.tiny import save_lexicon_model, save_random_model


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    """`words` has a quarter of the English, German and French words as one token each."""
    folder = tmp_path_factory.mktemp("models")
    save_lexicon_model(folder / "words", {code: [0.0] * 32 for code in ("en", "de", "fr")}, seed=0)
    save_random_model(folder / "bytes", "llama")
    return folder


@pytest.fixture
def init(models, here, monkeypatch, capsys):
    """Runs `init` with no network, and returns the config and what was said."""

    def unreachable(*_):
        raise downloads.requests.ConnectionError

    def run(names, languages, template="default", **more):
        sources = [str(models / name) for name in names.split()]
        init_study(Path("a study"), template, Given(sources, [languages], **more))
        return StudyFolder("a study").config, "".join(capsys.readouterr())

    monkeypatch.setattr(downloads, "_download", unreachable)
    monkeypatch.setattr("isogloss.cli.tailoring.prepare_caches", lambda: None)  # it sets the environment
    return run


@pytest.mark.parametrize(
    ("typed", "codes"),
    [
        (" EN , German,deu;fr ,", "en de fr"),
        ("en de  pt-BR", "en de pt-BR"),
        (["Haitian Creole", "Bengali,日本語"], "ht bn ja"),
        ("[no, swh_Latn]", "no sw"),
    ],
)
def test_languages_are_read_as_people_type_them(typed, codes):
    assert listed_codes(typed) == codes.split()


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("en,Swahli", r"Did you mean Swahili \(`sw`\)"),
        ("en,Ga", "`gaa` for the first, or `ga`"),
        ("en,Ndebele", "Did you mean North Ndebele"),
        ("English German", "Put commas"),
        ("en,English", "two different"),
        (["en", 3], "codes or names"),
    ],
)
def test_a_doubtful_list_of_languages_is_refused(typed, said):
    with pytest.raises(UserError, match=said):
        listed_codes(typed)


def test_models_get_names_that_tell_them_apart(here):
    sources = ["org/m", "other/M", "org/m", "/runs/my run/checkpoint-5", "/a/x/y", "/b/x/y"]
    assert list(model_entries(sources, None)) == ["org-m", "other-M", "my-run-checkpoint-5", "x-y-4", "x-y-5"]
    (here / "study/inner").mkdir(parents=True)
    (here / "runs/a").mkdir(parents=True)
    given = ("runs/a/", "study/inner", "https://huggingface.co/org/m")
    assert [typed_source(each, Path("study")) for each in given] == [str(here / "runs/a"), "./inner", "org/m"]
    with pytest.raises(UserError, match="no folder runs/b"):
        typed_source("runs/b", Path("study"))


@pytest.mark.parametrize(
    ("names", "languages", "words", "sources", "said"),
    [
        ("words", "de,fr", "single", "bundled bundled", "enough translations that are one token"),
        ("words bytes", "en,de", "pieces", "bundled bundled", "for de_en in bytes"),
        ("words", "en,de,ru", "single", "bundled bundled", "turns Russian (ru) into unknown tokens"),
        ("bytes", "en,sw", "pieces", "wiktionary ntrex", "no pairs could be counted"),
        ("bytes", "en,am", "text", "wiktionary ntrex", "no public lexicon has Amharic"),
    ],
)
def test_words_and_sources_suit_the_tokenizers_and_languages(init, names, languages, words, sources, said):
    config, output = init(names, languages)
    assert [config[key] for key in ("words", "lexicon", "contexts")] == [words, *sources.split()]
    assert said in output


def test_a_template_keeps_its_settings_but_not_its_languages(init):
    config, _ = init("words", "en,de", "multilingual")
    assert (list(config["languages"]), config["words"]) == (["en", "de"], "pieces")
    assert config["generation"]["contrasts"] == ["en_de"]


@pytest.mark.parametrize(
    ("names", "languages", "said"),
    [
        ("words", "en,ru", "nothing to compare"),
        ("bytes", "en,tlh", "add-language tlh"),
        ("no", "en,de", "no folder"),
    ],
)
def test_a_refusal_leaves_nothing_behind(init, here, names, languages, said):
    with pytest.raises(UserError, match=said):
        init(names, languages)
    assert not list(here.iterdir())


def test_a_checkpoint_without_a_tokenizer_is_given_one(init, models):
    shutil.copytree(models / "bytes", models / "bare", ignore=shutil.ignore_patterns("tokenizer*"))
    with pytest.raises(UserError, match="Add --tokenizer"):
        init("bare", "en,de")
    config, _ = init("bare", "en,de", tokenizer=str(models / "bytes"))
    assert config["models"]["bare"]["tokenizer"] == str(models / "bytes")


@pytest.mark.slow
def test_from_a_hub_id_to_headlines_and_a_report_with_no_weights_until_the_run(models, here):
    with serve_hub({"a" * 40: models / "words"}) as hub:
        env = {"HF_ENDPOINT": hub.url, "HF_HUB_CACHE": str(here / "hub")}
        execute(BIN / "isogloss", "init", "s", "--model", "org/model", "--languages", "German, fr", env=env)
        assert not [path for _, path in hub.requests if path.endswith(".safetensors")]
        said = StudyFolder(here / "s", env).isogloss("run", "geometry")
    assert "1 of 1" in said
    assert (here / "s/results/report.html").is_file()


def test_a_study_of_monitors_gets_no_word_lists_and_is_told_to_run_whole(init):
    config, said = init("bytes", "en,Swahili,ko", "monitors")
    assert config.keys() == {"models", "languages", "analyses", "monitors"}
    assert list(config["languages"]) == ["en", "sw", "ko"]
    assert said.endswith("isogloss run -d 'a study'\n")
