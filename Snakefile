"""isogloss: how a language model represents languages. The study is the working folder.

The rules are the only declaration of the DAG. docs/extending.md explains their parts.
"""

from isogloss.bundle import REPORT, SNAKEFILE
from isogloss.engine.directives import Directives
from isogloss.engine.internals.invocation import Invocation
from isogloss.engine.rule_helpers import check_analyses, constraints, rule_prefix
from isogloss.engine.snakefile import Opened, open_study
from isogloss.layout import variant_folders
from isogloss.study.analysis_names import ANALYSES, BY_LANGUAGE
from snakemake.utils import min_version

min_version("9.27")

invocation = Invocation(workflow)
opened = open_study(invocation, config)
study, keys = opened.study, Directives(invocation, opened)
needs = keys.needs


report: str(REPORT / "workflow.rst")


wildcard_constraints:
    **constraints(study),


rule all:
    """The tables and figures of the study's analyses, and the report."""
    input:
        lambda _: [*rules.tables.input, *rules.figures.input, "results/report.html"],


# A variant is this same file, read with other settings and into other folders.
for variant, varied in study.varied.items():
    variant_rules = rule_prefix(variant)

    module:
        name: variant_rules
        snakefile: str(SNAKEFILE)
        config: {"opened": Opened(varied, opened.config, variant)}
        replace_prefix: variant_folders(variant)

    use rule * from variant_rules exclude all as variant_rules*


analyses = [name for name in (ANALYSES if study.contrasts else BY_LANGUAGE) if name != "monitors" or study.monitors]
summaries = ["summary", *["series"] * bool(study.series)]
last = [] if opened.variant else ["report", *["paper"] * bool(study.models)]
for name in ("common", "templates", "checkpoint", "fetch", "model", *analyses, *summaries, "targets", *last):

    include: f"workflow/rules/{name}.smk"


keys.complete(rules)
if not (opened.variant or invocation.is_users_workflow):
    check_analyses(rules, (*analyses, *summaries) if study.models else ["series"], CATALOGUE)


onstart:
    keys.tidy()


onsuccess:
    keys.finish(has_failed=False)


onerror:
    keys.finish(has_failed=True)
