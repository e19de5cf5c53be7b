"""Figures at a column's width, and a paper's files. German is called `=1+1`, and French `<script>$x$`."""

import json
import re
import shutil
import subprocess
import zipfile
from xml.etree import ElementTree

import pytest
from PIL import Image

from isogloss.analyses.registry import all_labels
from isogloss.figures.catalogue import Catalogue
from isogloss.paper.latex import escaped, macro_name, number
from isogloss.study.sections import Figures
from support.inprocess import jobs_of, run_recorded
from support.studies import steps

pytestmark = pytest.mark.xdist_group("paper")
needs_latex = pytest.mark.skipif(
    not all(map(shutil.which, ("pdflatex", "bibtex", "pdffonts"))),
    reason="needs pdflatex and poppler on the PATH",
)
ODD = r"[a] 50% #1 & _b_ ~^ \input{x} -- é"


@pytest.fixture(scope="module")
def paper(finished, tmp_path_factory):
    study = finished.copy(tmp_path_factory.mktemp("paper") / "study")
    run_recorded(
        study.configure(figures={"width": "3.25in", "font": "serif", "formats": ["pdf", "svg"]}), "all paper"
    )
    return study


def said(*words, cwd=None):
    done = subprocess.run(words, cwd=cwd, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:]
    return done.stdout


@pytest.mark.slow
def test_other_figure_settings_redraw_and_compute_nothing_else(finished, paper):
    made = {record["key"] for record in finished.records()}
    new = {record["step"] for record in paper.records() if record["key"] not in made}
    assert new == {step for step in steps(finished.jobs) if step.endswith("_figure")} | {"report"} | {
        f"paper_{name}" for name in ("numbers", "tables", "methods")
    }


def test_every_figure_is_as_wide_as_the_column(paper):
    drawn = paper.public_files("*.svg")
    assert len(drawn) == len(paper.public_files("*.png")) > 20
    for name, content in drawn.items():
        assert float(ElementTree.fromstring(content).get("width").removesuffix("pt")) == pytest.approx(
            234, rel=0.02
        ), name
        with Image.open(paper.path / name.replace(".svg", ".png")) as image:
            assert image.width / image.info["dpi"][0] == pytest.approx(3.25, rel=0.02), name


@needs_latex
def test_fonts_are_embedded_and_none_is_type_3(paper):
    for name in paper.public_files("*.pdf"):
        fonts = said("pdffonts", paper.path / name).splitlines()[2:]
        assert any("STIX" in line for line in fonts), name
        assert all("TrueType" in line and line.split()[-5] == "yes" for line in fonts), fonts


@pytest.mark.slow
def test_hidden_languages_are_not_drawn_and_the_figure_says_so(paper, tmp_path):
    study = paper.copy(tmp_path / "copy").configure(figures={"languages": ["en", "de"], "formats": ["svg"]})
    run_recorded(study, "figures")
    for name, content in study.public_files("*.svg").items():
        is_whole = re.search("simplex|projections|tree|comparison|probes/.*fr", name)
        assert is_whole or (
            b"script&gt;" not in content.split(b"</metadata>")[1] and b"2 of 3 languages" in content
        ), name


@needs_latex
def test_the_latex_compiles_with_the_studys_numbers_and_its_names_as_text(paper, tmp_path):
    shutil.copytree(paper.path / "results/paper", tmp_path, dirs_exist_ok=True)
    macros = re.findall(r"\\newcommand\{(\\\w+)\}", (tmp_path / "numbers.tex").read_text())
    headlines = paper.table("headlines").set_index("measure")
    assert len(set(macros)) == 4 * len(headlines)
    assert set(headlines.index) <= all_labels().keys()
    tables = (
        rf"\begin{{table}}\small\input{{tables/{path.name}}}\end{{table}}\clearpage"
        for path in (tmp_path / "tables").glob("*.tex")
    )
    (tmp_path / "main.tex").write_text(
        r"\documentclass[twocolumn]{article}\usepackage[T1]{fontenc}\usepackage{lmodern,booktabs}\input{numbers}"
        rf"\begin{{document}}AUC \PlantedMedianLinearityAuc.\par {escaped(ODD)}\par "
        + "{} ".join(macros)
        + rf"{''.join(tables)}\nocite{{*}}"
        r"\bibliographystyle{plain}\bibliography{references}\end{document}",
        "utf-8",
    )
    latex = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "main"]
    said(*latex, cwd=tmp_path)
    assert "Warning" not in said("bibtex", "main", cwd=tmp_path)
    assert not re.search(r"Overfull \\hbox.*in paragraph at lines 2--", said(*latex, cwd=tmp_path))
    text = said("pdftotext", tmp_path / "main.pdf", "-")
    for part in (
        f"AUC {headlines.value['median_linearity_auc']:.3f}.",
        ODD,
        "<script>$x$",
        "=1+1",
        "Snakemake",
    ):
        assert part in text


def test_the_methods_name_and_cite_just_what_was_used(paper):
    methods, references = (
        (paper.path / "results/paper" / name).read_text() for name in ("methods.md", "references.bib")
    )
    assert set(re.findall(r"\[@([\w-]+)\]", methods)) == set(re.findall(r"@\w+\{([\w-]+),", references))
    for part in (
        r"\<script\>\$x\$ (Romance)",
        "a local checkpoint",
        "Word lists for =1+1 were our own",
        "seed 0",
    ):
        assert part in methods
    assert "wordfreq" in references
    assert not re.search("NTREX|Wiktionary|Wordnet|Glottolog|Reimers|encoder|my model", methods + references)


def test_a_papers_files_are_audited_exported_and_set_aside_like_any_other(paper, tmp_path):
    study = paper.copy(tmp_path / "copy")
    shutil.copy(study.path / "results/paper/numbers.tex", tmp_path)
    assert "headline_table" in study.isogloss("audit", tmp_path / "numbers.tex")
    edited = tmp_path / "tree.svg"
    edited.write_bytes((study.path / "results/summary/comparison.svg").read_bytes() + b" ")
    assert "an edited copy of results/summary/comparison.svg" in study.isogloss("audit", edited, ok=False)
    study.isogloss("export", tmp_path / "supplement.zip")
    with zipfile.ZipFile(tmp_path / "supplement.zip") as archive:
        assert "results/paper/methods.md" in archive.namelist()
        entities = json.loads(archive.read("ro-crate-metadata.json"))["@graph"]
    (software,) = (each for each in entities if each["@type"] == "SoftwareApplication")
    assert software.keys() >= {"name", "url", "version"}
    assert all(each["endTime"] >= each["startTime"] for each in entities if each["@type"] == "CreateAction")
    # No table changes with this, but the methods state it.
    study.configure(min_pairs=9)
    assert jobs_of(study).one("paper_methods").settings["study"]["min_pairs"] == 9
    study.run("results/models/planted/tables/linearity.tsv")
    assert not (study.path / "results/paper/methods.md").exists()


def test_a_family_keeps_its_colour_when_others_are_added(finished):
    languages = finished.table("languages").assign(family=["Romance", "Mine", "Yours"])
    more = languages.assign(family=["Baltic", "Germanic", "A"], language=["lt", "sv", "xx"])
    few, many = (
        Catalogue.of(table, None).family_colours for table in (languages, languages.merge(more, how="outer"))
    )
    assert few.items() <= many.items()
    assert len(set(many.values())) == 6


@pytest.mark.parametrize("typed", ["3.25in", "3.25 IN", 3.25, "8,255cm", "82.55 mm", "234.8775pt"])
def test_a_width_in_any_unit(typed):
    assert Figures(width=typed).width == 3.25


def test_numbers_and_names_for_latex():
    shown = [
        number(*each)[12:-1]
        for each in (("-0.12345",), ("0.0002",), ("1136", True), ("27.5", True), ("-1e-9",))
    ]
    assert shown == ["-0.123", "0.0002", "1{,}136", "27.5", "0.000000"]
    assert [macro_name(name) for name in ("gpt2-xl", "Qwen3-4B")] == ["GptTwoXl", "QwenThreeFourB"]
    assert macro_name("модель") != macro_name("другая")
    assert macro_name("модель").isascii()
