"""Chosen columns, flash cards, and lists that are not what they seem. All words here are model-written."""

import codecs

import openpyxl
import pytest

from isogloss import bundle
from isogloss.data.files.review import review_lexicon
from isogloss.data.lexicon import read_user_list
from isogloss.data.meanings import Meanings, bundled_rows
from isogloss.errors import UserError

MEANINGS = Meanings.read(bundle.lexicon("en"))
ROWS = [("moon", "bulan"), ("rain", "hujan"), ("stone", "batu"), ("egg", "telur")]
GERMAN = list(bundled_rows(bundle.lexicon("de")))[::12]


def table(form, header=None, rows=ROWS):
    body = [form.format(n=n, a=a, b=b) for n, (a, b) in enumerate(rows, start=1)]
    return "\n".join([header, *body] if header else body)


def settings(columns=None):
    return {"encoding": None, "columns": columns}


def read(path, content, columns=None, code="id"):
    if content is not None:
        path.write_text(content)
    found = read_user_list(path, code, settings(columns), MEANINGS)
    return [(sense.english, word) for sense, word in found.rows]


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        (table("{n},{a},{b}", "id,English,Indonesian"), None),
        (table("w{n:03},{a},{b}", "ID,English,Indonesian"), None),
        (table("{a},{b}", "en,id"), None),
        (table("{n},{a},{b}", "word,English,translation"), None),
        (table("{n},{a},{b}", "id,Front,Back"), ["front", "Back"]),
        (table("{n},{a},{b}", "id,Front,Back"), [2, 3]),
        (table("{n},{a},{b}", "#,Front,Back"), ["Front", "Back"]),
        (table("{n},{a},{b}"), [2, 3]),
        (table("{n},{a},{b}", "My list,,\nid,Front,Back"), [2, 3]),
        (table("{a},{b},source,target"), [1, 2]),
        (table("{a},{b},{n}").replace("bulan,1", "bulan,"), [1, 2]),
        (table("{n},{a},{b}", ",Front,Back"), [2, 3]),
        (table("{b};x;{a}", "My list\nBack;;Front"), ["Front", 1]),
        (table("{b};x;{a}", "Bahasa;note;English"), [3, 1]),
        (table("{a}\t{b}\ta, b, c, d", "#separator:tab\n#columns:Front\tBack\tTags"), ["Front", "Back"]),
        (table('{a},"one, two; three",{b}', "English,Example sentence,In Bali"), ["English", "In Bali"]),
        (table('{a},"a note,\nof ""two"", lines\n\nor more",{b}', "Front,Note,Back"), ["Front", "Back"]),
        (table("{a}\t{b}") + "\tonly this row has a note", [1, 2]),
        (table("<i>{a}</i>&nbsp;\t<div>{b}</div><br/>[sound:{n}.mp3]", "#separator:tab\n#html:true"), None),
        (table('{a}\t"<span style=""color: red;"">{b}</span><img src=""a/{n}.png"">"', "#html:true"), None),
    ],
)
def test_the_right_two_columns_are_read(tmp_path, content, columns):
    assert read(tmp_path / "id.csv", content, columns) == ROWS


def test_english_in_full_width_letters_or_ligatures_keeps_its_meaning(tmp_path):
    typed = "\uff45\uff47\uff47\ttelur\n\ufb01sh\tikan"
    assert read(tmp_path / "list.tsv", typed) == [("egg", "telur"), ("fish", "ikan")]


def test_row_numbers_are_not_norwegian(tmp_path):
    rows = [("moon", "måne"), ("rain", "regn")]
    assert read(tmp_path / "no.csv", table("{n}.,{a},{b}", "No.,English,Norwegian", rows), code="no") == rows


def test_the_lines_of_a_flash_card_are_alternatives(tmp_path):
    assert read(tmp_path / "id.txt", "#html:true\nsea\tlaut<br>lautan") == [
        ("sea", "laut"),
        ("sea", "lautan"),
    ]


@pytest.mark.parametrize("columns", [["Front", "Back"], [3, 4]])
def test_columns_of_a_workbook(tmp_path, columns):
    book = openpyxl.Workbook()
    for row in [("Words",), (None, "Nr", "Front", "Back"), *((None, n, *row) for n, row in enumerate(ROWS))]:
        book.active.append(row)
    book.save(path := tmp_path / "id.xlsx")
    assert read(path, None, columns) == ROWS


@pytest.mark.parametrize(
    ("content", "columns", "message"),
    [
        (table("{n},{a},{b}", "id,English,Bahasa"), None, r"line 2: .*holds numbers \(1, 2, 3\).*`columns: "),
        (table("{n},{a}"), None, "holds numbers"),
        (table("{a}_n,{a},{b}", "id,English,Indonesian"), None, "both `id` and `Indonesian`.*`columns: "),
        (table("{n},{a},{b}"), None, "line 1: it has more than 2 columns.*`columns: "),
        (table("{a},{b}", "Front,Back"), ["Front", "Rear"], r"line 1: .*\[Front, Rear\].*`Front,Back`"),
        (table("{a},{b}", "Front,Back"), ["Front", 1], "does not fit"),
        (table("{a},{b}"), [1, 5], "does not fit"),
        (table("{a},{b},{b}", "English,Indonesian 1,Indonesian 2"), None, "both `Indonesian 1` and `Indo"),
        ("sea,big, wet,laut\n" + table("{a},x,{b}"), [1, 3], "line 1: it has more than 3 columns"),
        ("", [1, 2], "does not fit"),
        (table("{a},x,{b}") + "\nsea,big, wet,laut", [1, 3], "line 5: it has more than 3 columns"),
    ],
)
def test_a_doubt_about_columns_is_refused(tmp_path, content, columns, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path / "id.csv", content, columns)


@pytest.mark.parametrize(
    ("code", "header"),
    [
        ("pt-BR", "en,pt,*pt-BR"),
        ("pt-BR", "en,*PT_br,pt"),
        ("pt-BR", "English,Portuguese,*Portuguese (Brazil)"),
        ("pt-BR", "inglês,português,*português (Brasil),pt-PT"),
        ("pt-BR", "English,*Brazilian Portuguese"),
        ("pt-BR", "English,French,*Portuguese,de,notes"),
        ("pt", "en,pt-BR,*pt"),
        ("pt", "en,pt-BR,*pt-PT"),
        ("es-MX", "en,es,es-ES,*es_MX"),
        ("zh-Hant", "en,zh,zh-Hans,*zh-Hant"),
        ("sr-Latn", "English,Serbian,*Serbian (Latin)"),
        ("de", "eng_Latn,fra_Latn,*deu_Latn"),
        ("de", "English,translation,*German,German example"),
    ],
)
def test_the_column_of_the_closest_language_is_read(tmp_path, code, header):
    """A star marks it."""
    row = ["moon", *("right" if "*" in label else "wrong" for label in header.split(",")[1:])]
    content = f"{header.replace('*', '')}\n{','.join(row)}"
    assert read(tmp_path / "list.csv", content, code=code) == [("moon", "right")]


@pytest.mark.parametrize(
    ("code", "wider", "other"),
    [
        ("pt-BR", "Portuguese", "Brazilian Portuguese"),
        ("pt-BR", "Portuguese", "Brazilian"),
        ("pt-BR", "pt", "BR"),
        ("pt-BR", "por", "por_BR"),
        ("zh", "zh-Hans", "zh-Hant"),
        ("nl-BE", "Dutch", "Flemish"),
        ("zh-TW", "zh", "zh-Hant"),
        ("zh-TW", "Chinese", "繁體"),
    ],
)
def test_a_column_that_may_be_a_closer_language_is_named(tmp_path, code, wider, other):
    with pytest.raises(UserError, match=f"line 1: both `{wider}` and `{other}`.*`columns: "):
        read(tmp_path / "list.csv", f"en,{wider},{other}\nmoon,one,other", code=code)


def warnings(path, rows, code="de"):
    path.write_text("".join(f"{english}\t{word}\n" for english, word in rows))
    return review_lexicon(code, settings(), {"file": path, "meanings": bundle.lexicon("en")}, None).warnings


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (str.lower, "nouns lack their capitals"),
        (lambda word: word.encode().decode("cp1252"), "wrong encoding"),
        (lambda word: "noun" if word.istitle() else "verb", "only 2 different translations"),
        ("Hier steht {} im Satz".format, "are phrases"),
        (lambda word: codecs.encode(word, "rot13"), "not known German words"),
    ],
)
def test_a_list_that_is_not_words_is_warned_of_with_the_cause(tmp_path, spoil, cause):
    assert cause in " ".join(warnings(tmp_path / "de.tsv", [(a, spoil(b)) for a, b in GERMAN]))


def test_a_romanised_list_is_warned_of(tmp_path):
    assert "in Latin letters" in warnings(tmp_path / "am.tsv", [("water", "wiha"), ("house", "bet")], "am")[0]


def test_sound_lists_give_no_warning(tmp_path):
    assert warnings(tmp_path / "de.tsv", GERMAN) == []
    verbs = {
        "work": "arbeiten",
        "love": "lieben",
        "answer": "antworten",
        "dream": "träumen",
        "rain": "regnen",
    }
    assert warnings(tmp_path / "de.tsv", (verbs | {"fish": "angeln", "name": "nennen"}).items()) == []
