"""The site file, and the values that people type into it."""

import os
import subprocess
from types import SimpleNamespace

import pytest
from snakemake_executor_plugin_slurm.validation import validate_slurm_extra

from isogloss.errors import UserError
from isogloss.study.config import Study
from isogloss.study.loading import read_site_file
from isogloss.study.site import SITE_VARIABLE, share_site_file, site_file, slurm_settings
from support.studies import ROOT, StudyFolder

SMALL = {"models": {"m": "org/m"}, "languages": {"en": "G", "fr": "R"}}


@pytest.fixture
def site(tmp_path, monkeypatch):
    """Writes these lines under `slurm:` in the person's site file, and returns it."""
    monkeypatch.setattr(os, "environ", os.environ | {SITE_VARIABLE: str(tmp_path / "site.yaml")})

    def write(*lines):
        (tmp_path / "site.yaml").write_text("\n  ".join(["slurm:", *lines]))
        return tmp_path / "site.yaml"

    return write


def settings(**own):
    return slurm_settings(Study.model_validate(SMALL | {"slurm": own}))


def test_a_studys_keys_win_even_where_they_are_the_defaults(site):
    site("account: lab", "qos: low", "threads: 8", "gpu_type: a100", "options: [--exclusive]", "max_time: 2h")
    found = settings(qos=None, threads=4, gres="gpu:1", options=[])
    assert (found.account, found.max_time) == ("lab", 120)
    assert (found.qos, found.threads, found.gpu_type, found.options) == (None, 4, None, [])


def test_a_variant_has_the_site_files_keys(site):
    site("threads: 8")
    study = Study.model_validate(SMALL | {"variants": {"other": {"seed": 1}}})
    assert slurm_settings(study.varied["other"]).threads == 8


def test_the_variable_goes_before_the_usual_place(site, tmp_path):
    os.environ["HOME"] = str(tmp_path)
    (tmp_path / ".config/isogloss").mkdir(parents=True)
    usual = site("account: usual").rename(tmp_path / ".config/isogloss/site.yaml")
    with pytest.raises(UserError, match=r"ISOGLOSS_SITE names .*site\.yaml, which is not a file"):
        settings()
    site("account: named")
    assert settings().account == "named"
    del os.environ[SITE_VARIABLE]
    assert settings().account == "usual"
    usual.unlink()
    assert settings().account is None


def test_the_suite_never_reads_a_developers_site_file():
    assert site_file().is_relative_to(ROOT)
    assert read_site_file(site_file()).model_fields_set == set()


def test_a_node_that_cannot_see_the_file_has_the_same_settings(site):
    path = site(
        "max_time: 1-0", "max_memory: 64G", "options: --reservation=ML-Jan", "setup: module load cuda"
    )
    before = settings()
    share_site_file()
    path.unlink()
    assert settings() == before


@pytest.mark.parametrize("name", ["ncsa-delta", "nersc-perlmutter", "psc-bridges-2"])
def test_the_documented_sites_load(name):
    assert read_site_file(ROOT / f"docs/sites/{name}.yaml").account


@pytest.mark.parametrize(
    ("key", "value", "forms"),
    [
        (
            "max_time",
            240,
            ["4:00:00", "04:00:00", "'4:00:00'", "0-4", "0-04:00", "4h", "4 H", "240", "240 min"],
        ),
        ("max_time", 2880, ["2-0", "2-00:00:00", "48:00:00", "48h", "48 hours", "2d", "2 days", "1d 24h"]),
        ("max_time", 2160, ["1.5d", "1d12h", "1-12"]),
        ("max_memory", 65536, ["64G", "64GB", "64 gb", "64GiB", "65536", "65536M", "0.0625T"]),
    ],
)
def test_amounts_as_people_type_them(site, key, value, forms):
    assert {getattr(read_site_file(site(f"{key}: {form}")), key) for form in forms} == {value}


@pytest.mark.parametrize(
    ("line", "said"),
    [
        *(
            (f"max_time: {form}", "give a time")
            for form in ("4:00", "0", "-1", "1.5", "1 30", "true", "long")
        ),
        *((f"max_memory: {form}", "give at least 1GB") for form in ("64", "64K", "1,5G", "all")),
        ("partition: cpu", "Did you mean `.pu_partition`"),
        ("account: a: b", "Correct the YAML"),
        ("options: --time=4:00:00", "Use `max_time`"),
        ("options: --exclusive -pgpu", "Use `cpu_partition`"),
        ("options: --part=gpu", "Use `cpu_partition`"),
        ("options: --gpus-per-task=1", "Use `gpu_type`"),
        ("options: --mem-per-cpu 2G", "Use `memory_per_cpu`"),
        ("options: -o out.txt", "Remove it"),
        ("options: exclusive", "give an option of sbatch"),
        ("options: --nice=5 && true", "give an option of sbatch"),
        ("options: --mail-user=$USER@uni.edu", "not expanded"),
        ("options: --mail-user=o'neill@uni.edu", "No closing quotation"),
    ],
)
def test_a_fault_is_named_with_its_file_and_line(site, line, said):
    with pytest.raises(UserError, match=rf"site\.yaml, line 3: .*{said}"):
        read_site_file(site("qos: low", line))


def test_check_names_a_section_that_does_not_belong(site, tmp_path):
    (path := site()).write_text("slurm:\n  qos: low\nreuse: ../other\n")
    study = StudyFolder(tmp_path / "study", {SITE_VARIABLE: str(path), "HF_HUB_OFFLINE": "1"})
    assert f"{path}, line 3: a site file has one section" in study.configure(**SMALL).isogloss(
        "check", ok=False
    )


@pytest.mark.parametrize(
    ("option", "words"),
    [
        ('"#SBATCH --mail-type=FAIL   # tell me"', ["--mail-type=FAIL"]),
        ("--mail-type FAIL --mem-bind=local", ["--mail-type", "FAIL", "--mem-bind=local"]),
        ("--exclude=gpu[01-04] --prefer=a100|h100", ["--exclude=gpu[01-04]", "--prefer=a100|h100"]),
        ('--wckey="a b;c"', ["--wckey=a b;c"]),
        ("--reservation=ML-Jan --nodelist=rack-c", ["--reservation=ML-Jan", "--nodelist=rack-c"]),
    ],
)
def test_an_option_passes_the_plugin_and_the_shell_as_it_was_written(site, option, words):
    (read,) = read_site_file(site(f"options: {option}")).options
    validate_slurm_extra(SimpleNamespace(resources=SimpleNamespace(slurm_extra=f"{read} --nice")))
    assert subprocess.check_output(f"printf '%s\\n' {read}", shell=True, text=True).splitlines() == words
