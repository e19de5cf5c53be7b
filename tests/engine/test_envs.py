"""The conda test runs only a default study's rules. This holds every rule to its env, without conda."""

import os
import sys
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from isogloss import bundle
from isogloss.engine.internals.rules import load_workflow
from isogloss.engine.snakefile import Opened
from isogloss.study.loading import load_study
from support.studies import ROOT, StudyFolder, execute

# No other library brings these with it.
LIBRARIES = (
    *("langcodes", "wordfreq", "pooch", "openpyxl", "webencodings", "pulp", "rapidfuzz", "py3langid"),
    *("scipy", "pandas", "matplotlib", "seaborn", "torch", "transformers", "peft", "pydantic", "snakemake"),
)
IMPORT_ALL = """
import sys
sys.modules.update(dict.fromkeys(set({absent}) - {{"torch"}}))  # scipy trips over a hidden torch
import {modules}
assert not any(map(sys.modules.get, {absent}))
"""
CONDA = """#!/bin/sh
case "$*" in
  --version) echo conda 25.1.1 ;;
  info*) echo '{{"platform": "linux-64", "conda_prefix": "{folder}"}}' ;;
  config*) echo '{{"get": {{"channel_priority": "strict"}}}}' ;;
  *create*) for word; do case $word in
    *.yaml) if grep -q pytorch "$word"; then
      echo "$CONDA_OVERRIDE_CUDA" "$(grep pytorch "$word")" >> {folder}/asked; exit 1; fi
      mkdir -p "${{word%.yaml}}" ;;
  esac; done ;;
esac
"""


def test_each_step_and_the_runner_can_be_imported_in_the_rules_env(here):
    StudyFolder(here).configure(
        models={"m": "org/name"}, languages={"en": "G", "de": "G"}, monitors={"topic": "sib200"}
    )
    by_env = {}
    for rule in load_workflow(bundle.SNAKEFILE, {"opened": Opened(load_study())}).rules:
        if code := rule.params.get("code"):
            by_env.setdefault(Path(str(rule.conda_env)).name, {"isogloss.engine.execution.fork_server"}).add(
                code
            )
    assert by_env.keys() == {path.name for path in (ROOT / "envs").iterdir()} - {"torch-cuda.yaml"}
    for env, modules in by_env.items():
        absent = [name for name in LIBRARIES if name not in (ROOT / "envs" / env).read_text()]
        execute(sys.executable, "-c", IMPORT_ALL.format(absent=absent, modules=", ".join(sorted(modules))))


def test_the_cuda_env_differs_from_the_usual_one_only_in_torchs_build():
    usual, cuda = (YAML().load(ROOT / f"envs/{name}.yaml") for name in ("torch", "torch-cuda"))
    builds = [f"{each}=cuda*" if each.startswith("pytorch=") else each for each in usual["dependencies"]]
    assert cuda == usual | {"dependencies": builds}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "use_gpus"), [(["fetch"], True), ([], True), (["--detach"], True), ([], False)]
)
def test_torch_is_solved_for_cuda_whichever_command_builds_it(planted, tmp_path, arguments, use_gpus):
    """On a login node, which has no GPU. This conda notes what it is asked for, and stops at torch."""
    study = planted[0].copy(tmp_path / "study").configure(slurm={"use_gpus": use_gpus})
    (tmp_path / "bin").mkdir()
    for name, script in {"conda": CONDA.format(folder=tmp_path), "sbatch": "#!/bin/sh\n"}.items():
        (tmp_path / "bin" / name).write_text(script)
        (tmp_path / "bin" / name).chmod(0o755)
    study.env = {"PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}"}
    study.run("--slurm", "--conda", *arguments, ok=False)
    asked = ["12.9", "-", "pytorch=2.13.0=cuda*"] if use_gpus else ["-", "pytorch=2.13.0"]
    assert (tmp_path / "asked").read_text().split() == asked
