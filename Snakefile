"""isogloss: how a language model represents languages. The study is the working folder.

The rules are the only declaration of the DAG. docs/extending.md explains their parts.
"""

from functools import partial
from pathlib import Path

from isogloss.analyses import ANALYSES, BY_LANGUAGE, PAIRWISE
from isogloss.analyses.summary.labels import LABELS
from isogloss.bundle import PACKAGE, REPORT, SNAKEFILE
from isogloss.caches import prepare_caches, use_caches
from isogloss.concepts import ENGLISH, ends, is_contrast
from isogloss.data.public.sources import WIKIPEDIA, wikipedia_edition
from isogloss.languages import column_names, english_name, unicode_scripts
from isogloss.layout import variant_folders
from isogloss.provenance.conda import prepare_conda
from isogloss.provenance.keys import Keys
from isogloss.report import contents
from isogloss.study import costs, description, model_sources, sources
from isogloss.study.fields import MAIN
from isogloss.study.needs import Needs, is_on_cluster
from isogloss.study.origins import ROLES, local_folder, origin
from isogloss.study.sections import DEFAULT_ENCODER
from isogloss.study.snakefile import (
    Opened,
    constraints,
    described_variants,
    gathered,
    model_figures,
    model_tables,
    of_variants,
    open_study,
    refusal,
    rule_prefix,
)
from isogloss.study.wildcards import needed_languages, steered_languages
from snakemake.utils import min_version

min_version("9.27")

if "opened" not in config:  # for a launch or a job, not for a command that only reads the rules
    (prepare_caches if workflow.is_main_process else use_caches)()
opened = open_study(workflow, config)
study, keys = opened.study, Keys(workflow, opened)
described = partial(contents.described, variant=opened.variant)
on_cluster = is_on_cluster(workflow)
needs = Needs(study, opened.variant, on_cluster, keys.needs_gpu, workflow.remote_exec)
if keys.in_conda and workflow.is_main_process:
    prepare_conda(for_gpu_nodes=on_cluster and needs.site.use_gpus)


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


first, last = ["inputs", "checkpoint", "fetch", "model"], [] if opened.variant else ["report", "paper"]
questions = ANALYSES if study.contrasts else ("no_contrasts", *BY_LANGUAGE)
for name in (*first, *questions, "summary", *last, "targets"):

    include: f"workflow/rules/{name}.smk"


# A submission runs its members itself. Otherwise each would take an srun, a Snakemake and its own imports.
if workflow.remote_exec:
    keys.make_local()


onstart:
    keys.tidy()


onsuccess:
    keys.finish(has_failed=False)


onerror:
    keys.finish(has_failed=True)
