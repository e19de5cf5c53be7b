import runpy

import pytest

from isogloss import bundle
from isogloss.glottolog import family_of, lineage
from isogloss.storage.tables import read_table
from support.studies import PUBLIC_DATA, ROOT, needs_public_data

FAMILIES = {
    "Germanic": "en de nl sv no nb",
    "Romance": "fr es it pt-BR ca",
    "Slavic": "ru hr sr-Latn",
    "Baltic": "lt lv",
    "Italic": "la",
    "Hellenic": "el grc",
    "Indo-Aryan": "hi ur",
    "Iranian": "fa fa-AF ku",
    "Semitic": "ar he mt",
    "Bantu": "sw zu",
    "Atlantic-Congo": "yo ff",
    "Turkic": "tr az-Arab uz",
    "Uralic": "fi et hu",
    "Sinitic": "zh zh-TW yue",
    "Tibeto-Burman": "my dz",
    "Basque": "eu",
    None: "qaa und nonsense",
}


@pytest.mark.parametrize("family", FAMILIES)
def test_the_family_is_the_one_that_people_name(family):
    assert set(map(family_of, FAMILIES[family].split())) == {family}


def test_a_lineage_runs_from_the_top_down_to_the_language_that_is_written():
    assert lineage("hu") == ("Uralic", "Hungaric", "Hungarian")
    assert lineage("eu") == ("Basque",)
    assert lineage("hr")[:-1] == lineage("sr")[:-1] != lineage("sl")[:-1]
    ends = {"zh": "Mandarin Chinese", "az": "North Azerbaijani", "ms": "Standard Malay", "fa-AF": "Dari"}
    assert {code: lineage(code)[-1] for code in ends} == ends


def test_every_language_with_a_pinned_file_has_a_lineage():
    assert [row["language"] for row in read_table(bundle.SOURCES) if not lineage(row["language"])] == []


@needs_public_data
def test_the_table_is_what_its_script_derives():
    derive = runpy.run_path(str(ROOT / "scripts/derive_glottolog.py"))["derive"]
    assert derive(PUBLIC_DATA / "glottolog").splitlines() == bundle.GLOTTOLOG.read_text().splitlines()
