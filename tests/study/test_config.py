import re

import pytest

from isogloss import bundle, layout
from isogloss.errors import UserError
from isogloss.languages import standard_code
from isogloss.study.loading import load_study
from support.studies import BIN, execute

LEAST = "models:\n  m: {source: org/model}\nlanguages:\n  en: {family: Germanic}\n  no: {family: Germanic}\n"


def load(content):
    layout.CONFIG.parent.mkdir(exist_ok=True)
    layout.CONFIG.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_study()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_two_keys_are_enough_and_norwegian_is_not_false(here, encoding):
    study = load(LEAST.replace("\n", "\r\n").encode(encoding))
    assert list(study.models) == ["m"]
    assert study.concepts == ["en_no", "country-capital", "lower-upper", "male-female"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (LEAST + "min_pair: 3\n", "line 6: unknown key `min_pair`. Did you mean `min_pairs`?"),
        (
            LEAST + "  fr: {famly: Romance}\n",
            "line 6: unknown key `languages.fr.famly`. Did you mean `family`?",
        ),
        (LEAST + "steering:\n  alpha: [1]\n", "line 7: unknown key `steering.alpha`. Did you mean `alphas`?"),
        (LEAST + "  fr: {columns: {lexcon: [1, 2]}}\n", "Did you mean `lexicon`"),
        (LEAST + "monitors: {columns: {files: a.csv, columns: {lable: 2}}}\n", "Did you mean `label`"),
        (LEAST + "series: {base: {source: r, base: {source: a/b, revison: x}}}\n", "Did you mean `revision`"),
        (LEAST + "similarity: [{file: a.csv, xyz: 1}]\n", "Use file, name, encoding."),
        (LEAST + "variants: {v: {generation: {encoder: {sorce: a/b}}}}\n", "Did you mean `source`"),
        (LEAST + "  FR: {family: Romance}\n", "line 6: `languages.FR`: write this language as `fr`."),
        (LEAST + "  qq: {family: X}\n", "line 6: `languages.qq`: `qq` names no language"),
        (
            LEAST + "  haw: {family: X}\n",
            "`haw` has no lexicon in bundled or wiktionary. Give it `lexicon: FILE`, or set `words: text`.",
        ),
        (LEAST + "  fr: {family: X, lexicon: fr.tsv}\n", "line 6: there is no file fr.tsv"),
        (LEAST + "  fr: {family: X, encoding: morse}\n", "not a known encoding"),
        (LEAST + "  fr: {family: germanic}\n", "two families are called `germanic`"),
        (LEAST + "  en: {family: X}\n", "line 6: found duplicate key"),
        (LEAST + "\tfr: x\n", "line 6:"),
        (LEAST + "relations:\n  - male-female\n  - male_female\n", "two relations"),
        (LEAST + "relations:\n  - male-female\n  - plural\n", "line 8: there is no file plural"),
        (LEAST + "homographs: no\n", "line 6: `homographs`: Input should be 'keep' or 'drop'"),
        (LEAST + "seed: true\n", "line 6: `seed`: give a number"),
        (LEAST + "steering: {alphas: [.nan]}\n", "line 6: `steering.alphas.0`"),
        (LEAST + "probe_figures: [fr_en]\n", "en_fr, which is not a language pair"),
        (LEAST + "generation: {questions: {file: q.txt, langauge: de}}\n", "Did you mean `language`"),
        (LEAST + "generation: {questions: q.txt}\n", "there is no file q.txt"),
        (LEAST + "figures: {width: 325}\n", "with its unit"),
        (LEAST + "figures: {languages: [en, ru]}\n", "names `ru`"),
        (LEAST + "figures: {format: svg}\n", "Did you mean `formats`"),
        (LEAST + "generation: {encoder: ./mine}\n", "there is no folder ./mine"),
        (LEAST + "generation: {contrasts: [en_fr]}\n", "en_fr, which is not a language pair"),
        (LEAST + "similarity: [mine.csv]\n", "line 6: there is no file mine.csv"),
        (LEAST.replace("org/model", "./weights"), "line 2: there is no folder ./weights"),
        (LEAST.replace("  m:", "  a/b:"), "line 2: `models.a/b`: this names a folder"),
        (LEAST.replace("  m:", f"  {'m' * 100}:"), "the same letters twenty times over"),
        (LEAST.replace("  m:", f"  {'m' * 260}x:"), "at most 235 bytes"),
        (LEAST.replace("Germanic", "Germänic").encode("cp1252"), "not UTF-8"),
        (LEAST.partition("languages")[0], "`languages` is missing"),
        ("", "needs the keys"),
    ],
)
def test_a_fault_is_named_with_its_line_and_remedy(here, content, message):
    with pytest.raises(UserError, match=re.escape(message)):
        load(content)


@pytest.mark.parametrize(
    ("typed", "code"),
    [
        *((text, "ca") for text in ("ca", "cat", "CA", "Catalan", "català")),
        ("no", "no"),
        ("Norwegian", "no"),
        ("pt_br", "pt-BR"),
        ("cmn", "zh"),
        ("ger", "de"),
        ("Ewe", "ee"),
        *[("kor_Hang", "ko"), ("zho_Hans", "zh"), ("srp_Cyrl", "sr"), ("yor_Latn", "yo"), ("pbt_Arab", "ps")],
        *[("zho_Hant", "zh-Hant"), ("arb_Latn", "ar-Latn"), ("mni_Beng", "mni-Beng"), ("prs_Arab", "fa-AF")],
        *((code, code) for code in ("zh-Hans", "sr-Cyrl", "ko-Hang")),
    ],
)
def test_language_codes(typed, code):
    assert standard_code(typed) == code


@pytest.mark.parametrize("quote", ['"', "'"])
def test_any_value_may_be_quoted(here, quote):
    config = """
    models: {m: {source: <org/model>, gpus: <2>, chat: <true>, precision: <bfloat16>}}
    languages:
      <en>: <Germanic>
      de: {lexicon: <a.csv>, columns: [<English>, <German>], encoding: <latin1>}
      es: {lexicon: <a.csv>, contexts: <a.csv>, columns: {lexicon: [<2>, <3>], contexts: <text>}}
      fr: {contexts: <a.csv>, columns: <2>}
    relations: [<male-female>, {file: <a.csv>, language: <de>, columns: [<base>, <2>]}]
    contrasts: {from: <en>}
    analyses: [<linearity>]
    seed: <3>
    words: <pieces>
    steering: {alphas: [<0>, <0.5>]}
    generation: {encoder: <none>, questions: {file: <a.csv>, columns: <ask>}}
    figures: {width: <8cm>, formats: <svg>}
    variants: {other: {seed: <1>, words: <single>}}
    """
    (here / "a.csv").touch()
    quoted, plain = (load(re.sub("[<>]", mark, config)) for mark in (quote, ""))
    assert quoted.model_dump(exclude={"variants"}) == plain.model_dump(exclude={"variants"})
    assert quoted.varied["other"] == plain.varied["other"]


@pytest.mark.parametrize("typed", ["", "xx", "und", "Catalna", "../ca", "Catalan food"])
def test_what_is_no_language(typed):
    with pytest.raises(UserError, match="names no language"):
        standard_code(typed)


@pytest.mark.parametrize(
    ("template", "models", "concepts"), [("default", 2, 31), ("paper", 3, 31), ("multilingual", 1, 69)]
)
def test_init_makes_a_study_and_overwrites_none(here, monkeypatch, template, models, concepts):
    execute(BIN / "isogloss", "init", "my study", "--from", template)
    assert "a study already" in execute(BIN / "isogloss", "init", "my study", ok=False)
    assert "isogloss init" in execute(BIN / "isogloss", "run", ok=False)
    monkeypatch.chdir("my study")
    assert (len(load_study().models), len(load_study().concepts)) == (models, concepts)
    assert layout.CONFIG.read_bytes() == bundle.TEMPLATES[template].read_bytes()
