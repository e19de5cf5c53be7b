"""Which file, words and sentences a tag gets."""

import re
import unicodedata
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import regex

from isogloss import bundle
from isogloss.data.public.sources import find_entry, find_pin, wikipedia_edition
from isogloss.data.public.stops import split_sentences
from isogloss.data.public.wikipedia import sample_sentences
from isogloss.data.public.wiktionary import read_wiktionary
from isogloss.glottolog import family_of
from isogloss.languages import english_name, script_of, standard_code
from isogloss.names import slug
from isogloss.storage.tables import read_table
from isogloss.study.config import Study
from isogloss.study.origin_review import origin_faults, origin_warnings
from isogloss.study.origins import find_origin
from support.studies import PUBLIC_DATA, needs_public_data


def study_of(*codes, **settings):
    languages = dict.fromkeys(("en", *codes), "Any")
    return Study.model_validate({"models": {"m": "org/model"}, "languages": languages, **settings})


def test_every_pin_and_edition_is_reached_by_the_tag_of_its_language():
    for row in read_table(bundle.SOURCES):
        stem = Path(row["file"]).stem if row["source"] == "sib200" else None  # it has three files for each
        assert find_pin(row["source"], standard_code(row["language"]), stem)["file"] == row["file"]
    for row in read_table(bundle.WIKIPEDIAS):
        assert wikipedia_edition(standard_code(row["language"])) == row["edition"]


@pytest.mark.parametrize(
    ("file", "tags"),
    [
        ("zho-TW", "zh-TW zh-Hant zh-Hant-TW zh-HK zh-MO"),
        ("zho-CN", "zh cmn zh-CN zh-Hans zh-SG zh-Hans-TW"),
        ("srp-Latn", "sr-Latn sr-Latn-RS sr-ME sh"),
        ("srp-Cyrl", "sr sr-RS sr-Cyrl sr-Cyrl-ME"),
        ("por", "pt pt-PT pt-AO"),
        ("por-BR", "pt-BR pt-Latn-BR"),
        ("kor", "ko ko-Hang kor_Hang ko-KR"),
        ("pus", "ps pbt_Arab"),
        ("fuc", "ff fuc Pulaar"),
        ("shi", "shi shi-Arab"),
        (None, "az-Arab az-IR pa-PK hi-Latn shi-Tfng yue-Hans"),
    ],
)
def test_a_script_or_region_chooses_the_file(file, tags):
    for tag in tags.split():
        pin = find_pin("ntrex", standard_code(tag))
        assert (pin and pin["file"]) == (file and f"newstest2019-ref.{file}.txt"), tag


@needs_public_data
def test_every_flores_code_reaches_a_language_in_its_script():
    for flores in (path.name for path in (PUBLIC_DATA / "sib200").iterdir()):
        code = standard_code(flores)
        assert standard_code(code) == code
        assert family_of(code), flores
        assert script_of(code) == flores[4:].replace("Hang", "Kore")


def test_wikipedia_has_editions_by_script_and_under_codes_of_its_own():
    editions = {
        "pa-PK": "pnb",
        "az-IR": "azb",
        "sr-ME": "sh",
        "sr": "sr",
        "no": "no",
        "gsw": "als",
        "sq": "sq",
    }
    assert {tag: wikipedia_edition(tag) for tag in editions} == editions
    assert [find_entry("wikipedia", tag) for tag in ("hi-Latn", "tvl", "nrm")] == [None] * 3


def test_text_comes_from_ntrex_and_else_from_wikipedia():
    study = study_of("sw", "haw", "pa-PK", "tvl")
    found = {code: find_origin(study, "contexts", code) for code in study.codes}
    assert {code: each and each.source for code, each in found.items()} == {
        "en": "bundled",
        "sw": "ntrex",
        "tvl": None,
        "haw": "wikipedia",
        "pa-PK": "wikipedia",
    }


def test_a_language_without_words_needs_a_model_that_reads_text():
    ((_, fault),) = origin_faults(study_of("zu"))
    assert fault.endswith("Give it `lexicon: FILE`, or set `words: text`.")
    mixed = study_of("zu", "sw", models={"a": "org/a", "b": {"source": "org/b", "words": "text"}})
    assert [find_origin(mixed, "lexicon", code).source for code in ("zu", "sw")] == ["none", "wiktionary"]
    assert list(origin_faults(mixed)) == []


def test_another_script_is_refused_or_warned_of():
    faults = [fault for _, fault in origin_faults(study_of("hi-Latn"))]
    assert ["only in Devanagari script, not Latin" in fault for fault in faults] == [True, True]
    warnings = origin_warnings(study_of("zh-HK", "my", "ja", "ko", "sw", words="text"))
    assert [each.partition(" script")[0] for each in warnings] == [
        "my: NTREX has it in Zawgyi",
        "zh-HK: Wiktionary has it in Simplified Chinese",
    ]
    assert "only synonyms" in origin_warnings(study_of("hr", "bs"))[0]
    assert "script alone" in origin_warnings(study_of("hr", "sr"))[0]


@pytest.mark.parametrize(
    ("tags", "filed", "kept"),
    [
        ("hr bs sr-Latn sr-ME", "вода voda вoда", "voda"),
        ("sr bs-Cyrl", "voda вода вoда", "вода"),
        ("ku", "ئاو av", "av"),
        ("ku-Arab", "ئاو av", "ئاو"),
        ("vi", "糖 đường", "đường"),
        ("zh-TW zh-Hant", "马 山 语言 后面 人口", "山 人口"),
        ("zh", "马 山 语言 后面", "马 山 语言 后面"),
        ("ja", "犬 いぬ イヌ Tシャツ", "犬 いぬ イヌ Tシャツ"),
        ("ko", "대화 對話", "대화 對話"),
        ("de", "α-Teilchen", "α-Teilchen"),
    ],
)
def test_wiktionary_gives_the_words_of_the_script(tmp_path, tags, filed, kept):
    path = tmp_path / "words.tab"
    path.write_text("".join(f"{n}-n\tx:lemma\t{word}\n" for n, word in enumerate(filed.split())))
    for tag in tags.split():
        assert [word for words in read_wiktionary(path, tag).values() for word in words] == kept.split()


@needs_public_data
def test_the_real_files_are_in_the_scripts_that_the_registry_says():
    classes = {"Hans": "Han", "Hant": "Han", "Jpan": "Han", "Kore": "Hangul", "Qaag": "Myanmar"}
    for row in read_table(bundle.SOURCES):
        # HateCheck's rows are mostly their English annotations.
        if row["source"] != "hatecheck" and (path := PUBLIC_DATA / row["source"] / row["file"]).exists():
            lines = path.read_text().split("\n")[1::40]
            text = "".join(filter(str.isalpha, "".join(line.rpartition("\t")[2] for line in lines)))
            for script in row["scripts"].split():
                assert len(regex.findall(rf"\p{{{classes.get(script, script)}}}", text)) > len(text) / 4, row


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Who has 3 km².", "It is e.g. here: see?", "Yes."],
        ["இது ஒரு வீடு.", "அது ஒரு மரம்."],
        ["यह घर है।", "वह पेड़ है।"],
        ["یہ گھر ہے۔", "وہ درخت ہے۔"],
        ["Սա տուն է:", "Դա ծառ է։", "Այո"],
        ["ይህ፡ቤት ነው፡፡", "ያ ዛፍ ነው።", "አዎ"],
        ["នេះជាផ្ទះ។", "នោះជាដើមឈើ។"],
        ["འདི་ཁང་པ་རེད། །", "དེ་ཤིང་རེད།"],
        ["ဒါ အိမ်၊ ဟုတ်တယ်။", "ဒါ သစ်ပင်။"],
        ["집이 있다.", "나무가 있다."],
        ["他说：「是房子。」", "那是树！？", "好"],
    ],
)
def test_each_script_has_its_stops(sentences):
    paragraph = ("" if "树" in sentences[1] else " ").join(sentences)
    assert [each for each in split_sentences(paragraph) if each] == sentences


def test_text_without_stops_is_cut_at_a_space():
    (head,) = split_sentences(" ".join(["บ้านหลังนี้ใหญ่มาก"] * 40))
    assert 380 <= len(head) < 400
    assert set(head.split()) == {"บ้านหลังนี้ใหญ่มาก"}


@pytest.mark.parametrize("language", ["en", "de"])
def test_english_and_german_split_only_after_a_word_of_three_letters(language):
    paragraph = " ".join(bundle.contexts(language).read_text().splitlines()[1:]) + " a list" * 90
    assert split_sentences(paragraph) == re.split(r"(?<=[^\W\d_]{3}[.!?])\s+", paragraph)


@pytest.mark.parametrize(
    ("edition", "sentences"),
    [
        ("sh", {"sr-Latn": "Ovo je velika kuća pored reke. ", "sr": "Ово је велика кућа фирме IBM. "}),
        (
            "zh",
            {
                "zh": "这个国家的语言有很长的历史和很多不同的方言。",
                "zh-HK": "這個國家的語言有很長的歷史和很多不同的方言。",
            },
        ),
    ],
)
def test_an_edition_in_two_scripts_gives_that_of_the_tag(tmp_path, edition, sentences):
    (folder := tmp_path / f"wikipedia/20231101.{edition}").mkdir(parents=True)
    pq.write_table(pa.table({"text": [each * 5 for each in sentences.values()]}), folder / "0.parquet")
    for tag, sentence in sentences.items():
        assert sample_sentences(edition, 9, np.random.default_rng(0), str(tmp_path), tag) == [
            sentence.strip()
        ]


def test_a_file_name_keeps_the_marks_that_spell_a_word():
    names = ["हिन्दी", "काली", "कील", "ภาษาไทยใต้", "தமிழ்"]
    assert list(map(slug, names)) == names
    assert slug("भारतीय / आर्य") == "भारतीय-आर्य"
    assert slug("\u093f") == ""


@pytest.mark.parametrize(
    "name", ["West_Germanic (old)", "Ẹ̀gbá", "❤️ x²", "ру́сский", "中文", "../a", "x" * 235]
)
def test_other_file_names_are_their_letters_and_digits(name):
    assert slug(name) == re.sub(r"[\W_]+", "-", unicodedata.normalize("NFC", name)).strip("-")


def test_long_names_fit_a_file_system_and_stay_apart(tmp_path):
    for ending in "कख":
        (tmp_path / f"{slug('हिन्दी ' * 40 + ending)}.png.provenance.json").touch(exist_ok=False)
    assert len(list(tmp_path.iterdir())) == 2


def test_varieties_that_only_a_private_tag_tells_apart_have_their_own_names():
    assert [english_name("ak"), english_name("ak-x-twi")] == ["Akan", "Akan (Twi)"]
