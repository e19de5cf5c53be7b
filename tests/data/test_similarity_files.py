import pytest

from isogloss.data.files.similarity_files import read_similarities
from isogloss.data.spelling import Spellings, edit_similarity
from isogloss.data.words import Word
from isogloss.errors import UserError
from isogloss.study.config import Study
from isogloss.study.sources import codes_by_name

CODES = {"de": "de", "en": "en", "fr": "fr", "german": "de", "english": "en", "french": "fr"}
EXPECTED = {("de", "en"): 0.6, ("de", "fr"): 0.25, ("en", "fr"): 0.3}


def read(folder, content):
    (path := folder / "similarity.csv").write_bytes(
        content if isinstance(content, bytes) else content.encode()
    )
    return read_similarities(path, None, CODES)


@pytest.mark.parametrize(
    "content",
    [
        "de\ten\t0.6\nfr\tde\t0.25\nen\tfr\t0.3\n",
        "My table\n\nfirst,second,share\nGerman,English,60%\nde,FR,25%\nen,fr,30%\nen,Klingon,1%\n",
        "a;b;s\r\nde;en;0,6\r\nde;fr;0,25\r\nen;fr;0,3\r\nfr;en;0,3\r\n".encode("utf-16"),
        ",DE,EN,FR\nde,1,0.6,0.25\nen,0.6,1,0.3\nfr,0.25,0.3,1\n",
        '"de" "en" "fr"\n"de" 1 0.6 0.25\n"en" NA 1 0.3\n"fr" NA NA 1\n'.replace(" ", "\t"),
        "language\tde\ten\tfr\nde\t\t\t\nen\t0.6\t\t\nfr\t0.25\t0.3\t\n",
        "language,de,en,fr\nde,1\nen,0.6,1\nfr,0.25,0.3,1\n",
        "de,en,fr,es\nen,0.6\nfr,0.25,0.3\nes,0.1,0.2,0.7\n",
        "id,de,en,fr,id\nde,1,0.6,0.25,0\nen,0.6,1,0.3,0\nfr,0.25,0.3,1,0\nid,0,0,0,1\n",
    ],
)
def test_lists_and_squares_as_people_save_them(tmp_path, content):
    assert read(tmp_path, content) == pytest.approx(EXPECTED)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("de,en,0.6\nen,de,0.5\n", "line 2: .* another value on line 1"),
        ("a,b,s\nde,en,about 0.6\nde,fr,0.2\n", "line 2: `about 0.6` is not a number"),
        ("de,en,0.6\nde,fr,high\n", "line 2: `high` is not a number"),
        ("de,en,0.6\nde,fr,0.2,0.3\n", "line 2: it does not have three columns"),
        ("ca,de,en,fr\nde,0.2\nen,0.3,0.6\nfr,0.7,0.25,0.3\n", "line 1: `ca` may be a language or a label"),
        ("de\ten\t1,200\nde\tfr\t950\nen\tfr\t800\n", "line 1: `1,200` may have a thousands mark"),
        ("a,b,distance\nde,en,0.4\n", "line 1: it holds distances"),
        (",de,en,fr\nde,0,0.4,0.7\nen,0.4,0,0.7\nfr,0.7,0.7,0\n", "line 2: de is less similar to itself"),
    ],
)
def test_what_is_ambiguous_is_named(tmp_path, content, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, content)


def test_edit_similarity_is_of_first_translations_in_one_script():
    def spelt(first, second="zzzz"):
        return Spellings.of(
            [Word(str(n), text, at) for n in range(20) for at, text in enumerate((first, second))]
        )

    assert edit_similarity(spelt("Hund"), spelt("hond")) == 0.75
    assert edit_similarity(spelt("Hund"), spelt("пёс")) is None


def test_a_wider_name_serves_one_regional_language_and_is_refused_for_two(tmp_path):
    def read_for(*codes):
        study = Study(models={"m": "a/b"}, languages={code: {} for code in ("es", *codes)})
        return read_similarities(path, None, codes_by_name(study))

    (path := tmp_path / "similarity.csv").write_text("es,fr,0.5\nes,Portuguese,0.9\n")
    assert read_for("pt-BR") == {("es", "pt-BR"): 0.9}
    assert read_for("pt", "pt-BR", "pt-PT") == {("es", "pt"): 0.9}
    with pytest.raises(UserError, match="line 2: `Portuguese` may be pt-BR or pt-PT"):
        read_for("pt-BR", "pt-PT")
