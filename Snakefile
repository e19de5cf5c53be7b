"""isogloss: how a language model represents languages. The study is the working folder."""

from isogloss.plan.rules import Rules
from snakemake.utils import min_version

min_version("9.27")

# `jobs` gives each rule the inputs and settings that isogloss/plan/ lists under the rule's name.
jobs = Rules(workflow)
needs = jobs.needs


report: "workflow/report/workflow.rst"


wildcard_constraints:
    **jobs.constraints(),


# Here, because Snakemake takes no default target from an included file.
rule all:
    """Every table and figure, and the report."""
    input:
        jobs.target("all"),


include: "workflow/rules/targets.smk"
include: "workflow/rules/fetch.smk"
include: "workflow/rules/model.smk"
include: "workflow/rules/concepts.smk"
include: "workflow/rules/tables.smk"
include: "workflow/rules/controls.smk"
include: "workflow/rules/figures.smk"
include: "workflow/rules/control_figures.smk"
include: "workflow/rules/summary.smk"


onstart:
    jobs.tidy()


onsuccess:
    jobs.tidy()


onerror:
    jobs.tidy()
    jobs.report_failure()
