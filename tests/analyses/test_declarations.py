"""A slip in an analysis's declaration is refused by name, so that no result is lost in silence."""

import sys
from dataclasses import replace
from types import ModuleType

import pytest

from isogloss.analyses import registry
from isogloss.analyses.measures import Label, Measure
from isogloss.analyses.registry import all_labels, load_analysis
from isogloss.errors import UserError
from isogloss.report.contents import Entry
from isogloss.report.sections import Section, Widget
from isogloss.study.analysis_names import ANALYSES
from support.inprocess import jobs_of
from support.studies import StudyFolder

SIMILARITY = load_analysis("similarity")
TABLES = {"similarity", "similarity_points", "linearity"}


def misspelt(similarty):
    return ()


@pytest.mark.parametrize("name", ANALYSES)
def test_each_analysis_alone_has_all_the_tables_that_its_section_reads(name, tmp_path):
    study = StudyFolder(tmp_path).configure(
        models={"m": "org/m"}, languages={"en": "G", "de": "G"}, analyses=[name], monitors={"topic": "sib200"}
    )
    given = {role.split("/")[2] for role in jobs_of(study).one("report").inputs if role.startswith("table/")}
    analysis = load_analysis(name)
    assert not analysis.section or analysis.load_section(given).questions


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        ({"measures": misspelt}, "`measures` reads the table `similarty`.*one of linearity, similarity"),
        ({"figures": {"similarity_figur": Entry("A", "B")}}, "there is no similarity_figur.rst"),
        ({"section": None}, "it has a section.py, but its `Analysis` has no `section`"),
        ({"labels": {}}, "it has a headlines.py, but its `Analysis` has no `labels`"),
        ({"section": "isogloss.analyses.similarity.section:SECTON"}, "cannot be loaded.*SECTON"),
        ({"section": "isogloss.analyses.similarity.section"}, "is not a `Section`"),
    ],
)
def test_a_slip_in_the_declaration(slip, message):
    def check(analysis):
        analysis.check_folder()
        analysis.check_rules(lambda _: True, TABLES)
        analysis.load_section(TABLES)

    check(SIMILARITY)
    with pytest.raises(UserError, match=message):
        check(replace(SIMILARITY, **slip))


def test_a_figure_that_no_rule_draws():
    with pytest.raises(UserError, match="`similarity_figure`, which is not a rule"):
        SIMILARITY.check_rules(lambda _: False, TABLES)


@pytest.mark.parametrize(
    ("section", "message"),
    [
        (Section({"Is it so?": misspelt}), "`misspelt` reads the table `similarty`"),
        (Section(warnings=misspelt), "`misspelt` reads the table `similarty`"),
        (Section(widgets=[Widget("plot", "A plot", misspelt)]), "`misspelt` reads the table `similarty`"),
        (Section(widgets=[Widget("plot", "A plot", tables=["similarty"])]), "`plot` reads the table"),
        (Section(widgets=[Widget("plot", "A plot", tables=["similarity"])]), "there is no plot.js"),
    ],
)
def test_a_slip_in_the_section(section, message, monkeypatch):
    monkeypatch.setattr("isogloss.analyses.similarity.section.SECTION", section)
    with pytest.raises(UserError, match=message):
        SIMILARITY.load_section(TABLES)


def test_a_headline_without_a_label():
    with pytest.raises(UserError, match="the headline `new` has no label"):
        replace(SIMILARITY, measures=lambda: [Measure("new", 1, 1)]).headlines({})


def test_two_analyses_with_one_headline(monkeypatch):
    twin = replace(SIMILARITY, labels={"cognates_r": Label("Twice")})
    monkeypatch.setattr(registry, "load_analysis", lambda _: twin)
    with pytest.raises(UserError, match="another analysis has a headline `cognates_r`"):
        all_labels.__wrapped__()


def test_a_folder_that_declares_nothing(monkeypatch):
    monkeypatch.setitem(sys.modules, "isogloss.analyses.old", ModuleType("old"))
    with pytest.raises(UserError, match=r"needs `ANALYSIS = Analysis"):
        load_analysis("old")
