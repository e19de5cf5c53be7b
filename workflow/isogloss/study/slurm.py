"""The config's section `slurm`, and the readers of its times, amounts of memory and sbatch options."""

import re
import shlex
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator

from isogloss.study.fields import ConfigSection, Count, one_for_a_list

# The sbatch options that isogloss sets itself, and the key to use in their place.
_SET_BY_KEYS = {
    "--account -A": "account",
    "--partition -p": "cpu_partition",
    "--constraint -C": "constraint",
    "--qos -q": "qos",
    "--time -t": "max_time",
    "--mem --mem-per-gpu": "max_memory",
    "--mem-per-cpu": "memory_per_cpu",
    "--gres": "gres",
    "--gpus -G --gpus-per-node --gpus-per-task --gpus-per-socket": "gpu_type",
    "--cpus-per-task -c": "threads",
    "--cpus-per-gpu": "cpus_per_gpu",
    "--job-name -J --output -o --error -e --export --comment --chdir -D --workdir --parsable": None,
    "--nodes -N --ntasks -n --ntasks-per-gpu --ntasks-per-node --array -a --clusters -M": None,
    "--wrap --wait -W --test-only": None,
}


def minutes(value: Any) -> int | None:
    """Read a time such as `4h`, `1d12h`, `90m` or SLURM's `1-12:00:00`. A bare number is in minutes."""
    text = re.sub(r"(?<!\d) | (?!\d)", "", str(value).lower())
    number = r"(\d+(?:\.\d+)?)"
    ours = re.fullmatch(
        rf"(?:{number}d(?:ays?)?)?(?:{number}h(?:ours?|rs?)?)?(?:(\d+)(?:m|mins?|minutes?)?)?", text
    )
    slurms = re.fullmatch(r"(\d+)-(\d+)(?::(\d+)(?::\d+)?)?", text) or re.fullmatch(
        r"()(\d+):(\d+):\d+", text
    )
    days, hours, rest = (
        (float(part or 0) for part in found.groups()) if (found := ours or slurms) else (0, 0, 0)
    )
    if (total := int(1440 * days + 60 * hours + rest)) < 1 and value is not None:
        raise ValueError("give a time with its unit, such as `4h`, `90m` or `2d`, or as `04:00:00`.")
    return total or None


def megabytes(value: Any) -> int | None:
    """Read an amount of memory such as `16GB`. As in SLURM, a bare number is in MB, and 1 GB is 1024."""
    found = re.fullmatch(r"(\d+(?:\.\d+)?) ?(?:([mgt])i?b?)?", str(value).strip().lower())
    if (
        total := int(float(found[1]) * 1024 ** "mgt".index(found[2] or "m")) if found else 0
    ) < 1000 and value is not None:
        raise ValueError("give at least 1GB, with its unit, such as `64GB`.")
    return total or None


def sbatch_options(text: str) -> str:
    """Return the options quoted for the shell. Refuse other text, and options that isogloss sets itself."""
    words = shlex.split(re.sub(r"\s#.*", "", text.removeprefix("#SBATCH")))
    # A bare word may only be an option's value. sbatch would take any other for the script.
    is_value = [False, *(word.startswith("-") and "=" not in word for word in words)]
    if not words or not all(word.startswith("-") or may for word, may in zip(words, is_value, strict=False)):
        raise ValueError("give an option of sbatch, such as `--mail-type=FAIL`.")
    if "$" in text:
        raise ValueError("variables are not expanded in an option. Write out the value.")
    for word in (word for word in words if word.startswith("-")):
        flag = word.partition("=")[0] if word.startswith("--") else word[:2]
        for flags, key in _SET_BY_KEYS.items():
            if any(each.startswith(flag) for each in flags.split()):  # sbatch takes `--part` as well
                raise ValueError(
                    f"isogloss sets `{flag}` itself. " + (f"Use `{key}`." if key else "Remove it.")
                )
    # Snakemake's plugin would refuse `--reservation=ML-Jan` for its `-J`. The shell drops the empty quotes.
    return re.sub(r"(?<=[^\s-])-(?=J|[a-zA-Z](\s|$))", "-''", shlex.join(words))


class Slurm(ConfigSection):
    """These keys can also go in a [site file](cluster.md#the-site-file), which serves all of your studies.

    Write a time as `90m`, `48h`, `2 days`, or in SLURM's forms `4:00:00` and `2-0`. Write memory as `64G`,
    `64GB` or `2000MB`, where 1 GB is 1024 MB. As in SLURM, a bare number is in minutes or in MB.
    """

    model_config = ConfigDict(coerce_numbers_to_str=True)  # accounts and GPU types may be all digits

    account: str | None = Field(None, description="The account to charge. By default the site chooses it.")
    gpu_account: str | None = Field(
        None, description="The account for GPU jobs, if it differs from `account`."
    )
    cpu_partition: str | None = Field(None, description="The partition for jobs without a GPU.")
    gpu_partition: str | None = Field(None, description="The partition for GPU jobs.")
    controller_partition: str | None = Field(
        None,
        description="With `--detach`, the controller runs as a batch job in this partition, and not on the "
        "login node.",
    )
    gpu_type: str | None = Field(
        None, pattern=r"^[\w.-]+$", description="The type of GPU, which is requested as `--gpus=TYPE:1`."
    )
    gres: str | None = Field(
        None,
        pattern=r"^gpu(:[\w.-]+)?:1$",
        description="A request such as `gpu:a100:1`, for sites that want `--gres`. It replaces `gpu_type`.",
    )
    use_gpus: bool = Field(True, description="With `false`, every job runs on the CPU partition.")
    qos: str | None = Field(None, description="The QOS for all jobs.")
    gpu_qos: str | None = Field(None, description="The QOS for GPU jobs, if it differs from `qos`.")
    constraint: str | None = Field(
        None, description="The features that nodes must have, as in `--constraint`."
    )
    gpu_constraint: str | None = Field(
        None, description="The features for GPU jobs, if they differ from `constraint`."
    )
    max_time: Annotated[int | None, BeforeValidator(minutes)] = Field(
        None,
        description="The longest time that a submission may request. The partition's own limit applies too.",
    )
    max_memory: Annotated[int | None, BeforeValidator(megabytes)] = Field(
        None,
        description="The most memory that a submission may request. The partition's own limit applies too.",
    )
    memory_per_cpu: Annotated[int | None, BeforeValidator(megabytes)] = Field(
        None,
        description="The most memory that the site allows for each CPU. A job that needs more requests more "
        "CPUs.",
    )
    cpus_per_gpu: Count | None = Field(
        None, ge=1, description="The number of CPUs for each GPU, if the site demands an exact one."
    )
    options: Annotated[
        list[Annotated[str, AfterValidator(sbatch_options)]], BeforeValidator(one_for_a_list)
    ] = Field(
        [],
        description="Further options of `sbatch`, such as `--mail-type=FAIL`. Variables are not expanded. An"
        " option that isogloss sets itself, such as `--time`, is refused with the key to use.",
    )
    setup: Annotated[list[str], BeforeValidator(one_for_a_list)] = Field(
        [], description="Lines of bash that each submission runs first, such as `module load cuda`."
    )
    threads: Count = Field(
        4, ge=1, description="The number of CPUs for a heavy job on a model of over 10⁹ parameters."
    )
    max_jobs: Count = Field(20, ge=1, description="The most submissions that are queued or running at once.")

    @model_validator(mode="after")
    def _one_way_to_ask(self) -> Self:
        if self.gres and self.gpu_type:
            raise ValueError("`gres` and `gpu_type` would each ask for a GPU. Keep one.")
        return self
