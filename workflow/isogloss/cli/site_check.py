"""Asks SLURM whether it would take the study's jobs. Snakemake drops sbatch's reason for a refusal."""

import subprocess

from isogloss import layout
from isogloss.errors import UserError
from isogloss.study.config import Study
from isogloss.study.needs import placement

_FLAGS = {"slurm_account": "--account", "slurm_partition": "--partition", "qos": "--qos", "gres": "--gres"}


def check_site(study: Study) -> None:
    for gpu in (False, True):
        site = placement(study.slurm, gpu)
        words = [f"{flag}={site[name]}" for name, flag in _FLAGS.items() if name in site]
        if "gpu" in site:
            words.append(f"--gpus={site['gpu_model']}:1" if "gpu_model" in site else "--gpus=1")
        trial = ["sbatch", "--test-only", "--time=1", *words, "--wrap=true"]
        answer = subprocess.run(trial, capture_output=True, text=True, check=False)
        if answer.returncode:
            raise UserError(
                f"SLURM refuses a {'GPU' if gpu else 'CPU'} job with `{' '.join(words)}`:\n"
                f"{answer.stderr.strip()}\n"
                f"Mend the `slurm:` keys in {layout.CONFIG}. `sinfo` lists the partitions."
            )
