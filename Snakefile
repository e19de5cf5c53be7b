"""isogloss: how a language model represents languages. The study is the working folder.

The rules are the only declaration of the DAG. docs/extending.md explains their parts.
"""

from pathlib import Path

from isogloss.analyses import ANALYSES
from isogloss.bundle import REPORT
from isogloss.concepts import ENGLISH, ends, is_contrast, languages_of
from isogloss.data.public.sources import WIKIPEDIA, wikipedia_edition
from isogloss.languages import column_names
from isogloss.provenance.conda import prepare_conda
from isogloss.provenance.keys import Keys
from isogloss.report.contents import described, page_files
from isogloss.study import costs, sources
from isogloss.study.needs import Needs, is_on_cluster
from isogloss.study.origins import ROLES, local_folder, needed_languages, origin
from isogloss.study.snakefile import constraints, gathered, model_figures, model_tables, open_study
from snakemake.utils import min_version

min_version("9.27")

study = open_study(workflow, config)
keys = Keys(workflow, study.seed)
on_cluster = is_on_cluster(workflow)
needs = Needs(study, on_cluster, keys.needs_gpu)
if keys.in_conda and workflow.is_main_process:
    prepare_conda(for_gpu_nodes=on_cluster and study.slurm.use_gpus)


report: str(REPORT / "workflow.rst")


wildcard_constraints:
    **constraints(study),


rule all:
    """The tables and figures of the study's analyses, and the report."""
    input:
        lambda _: [*rules.tables.input, *rules.figures.input, "results/report.html"],


for name in ("fetch", "model", *ANALYSES, "summary", "targets"):

    include: f"workflow/rules/{name}.smk"


onstart:
    keys.tidy()


onsuccess:
    keys.tidy()


onerror:
    keys.tidy()
    keys.report_failure()
