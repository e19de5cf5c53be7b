import os
import re

import pytest
from ruamel.yaml import YAML

from isogloss import layout
from isogloss.provenance.code import step_modules
from isogloss.provenance.hashes import Hashes
from isogloss.storage.frames import read_frame
from isogloss.storage.tables import read_table, write_table
from support.studies import BIN, ROOT, execute

RULES = {
    match[1]: match[2]
    for path in (ROOT / "workflow/rules").glob("*.smk")
    for match in re.finditer(r"^rule (\w+):\n((?:    .*\n)+)", path.read_text(), re.M)
    if match[1] in layout.OUTPUTS
}


@pytest.mark.parametrize("step", layout.OUTPUTS)
def test_each_step_has_a_whole_rule_of_its_own(step):
    rule = RULES[step]
    assert set(re.findall(r'(?:jobs|needs)\.(?!group)\w+\("(\w+)"\)', rule)) == {step}
    assert all(part in rule for part in ("log:", "conda:", "threads:", "mem_mb=", "runtime="))
    assert ("gpu=needs.gpus" in rule) == (
        step in ("unembedding", "covariance", "states", "sweep", "generation")
    )
    env = YAML().load(ROOT / "workflow/rules" / re.search(r'"(.*\.yaml)"', rule)[1])
    assert env["channels"] == ["conda-forge"]
    assert all("=" in package for package in env["dependencies"])


def test_snakemake_lint_passes_and_settings_are_not_silently_ignored(tmp_path):
    execute(BIN / "isogloss", "init", tmp_path)
    snakemake = [BIN / "snakemake", "--snakefile", ROOT / "Snakefile"]
    assert "good condition" in execute(*snakemake, "--lint", cwd=tmp_path)
    assert "are not read" in execute(*snakemake, "--dry-run", "--config", "seed=1", cwd=tmp_path, ok=False)


def test_snakemakes_rate_limiter_runs_only_where_it_is_asked_for(tmp_path):
    execute(BIN / "isogloss", "init", tmp_path)
    run = [BIN / "isogloss", "run"]
    target = "results/cache/languages/{}/contexts.tsv"
    assert "Submitting maximum" not in execute(*run, target.format("de"), "--", "--verbose", cwd=tmp_path)
    asked = execute(
        *run, target.format("en"), "--", "--verbose", "--max-jobs-per-timespan=5/1s", cwd=tmp_path
    )
    assert "Submitting maximum 5" in asked


def test_a_key_covers_the_code_that_decides_the_result_and_no_plumbing():
    assert {"isogloss.model.sweep", "isogloss.geometry.directions"} <= set(step_modules("sweep"))
    for step in layout.OUTPUTS:
        modules = step_modules(step)
        assert any(".figures." in module for module in modules) == step.endswith(("_figure", "report"))
        assert not [module for module in modules if re.search("layout|runner|provenance|cli|plan", module)]


def test_imports_point_one_way():
    for path in (ROOT / "workflow/isogloss").rglob("*.py"):
        package, imported = (
            path.parent.name,
            set(re.findall(r"^\s*(?:from|import) ([\w.]+)", path.read_text(), re.M)),
        )
        ours = {name.split(".")[1] for name in imported if name.startswith("isogloss.")}
        assert package != "geometry" or ours <= {"geometry"}, path
        assert package in ("cli", "steps") or path.stem == "__main__" or not ours & {"cli", "steps"}, path
        assert package == "model" or "torch" not in imported, path


def test_a_remembered_hash_does_not_outlive_a_change_that_keeps_size_and_time(tmp_path):
    (large := tmp_path / "large").write_bytes(b"a" * (2 << 20))
    before, status = Hashes(tmp_path / "memory").of(large), large.stat()
    assert Hashes(tmp_path / "memory").of(large) == before
    large.write_bytes(b"b" * (2 << 20))
    os.utime(large, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert Hashes(tmp_path / "memory").of(large) != before


def test_words_stay_words_in_a_table(tmp_path):
    words = [
        "null",
        "nan",
        "NA",
        "None",
        "true",
        '"',
        "=1+1",
        "'=1+1",
        "-ing",
        "@a",
        "'s",
        "007",
        "-1",
        "a\tb",
        "<s>",
    ]
    write_table(
        path := tmp_path / "table.tsv", ["word", "value"], [{"word": word, "value": -0.5} for word in words]
    )
    assert [row["word"] for row in read_table(path)] == list(read_frame(path).word) == words
    assert list(read_frame(path).value) == [-0.5] * len(words)
    assert "\n'=1+1\t-0.5\n" in path.read_text()
    with pytest.raises(ValueError, match="nan"):
        write_table(path, ["value"], [{"value": float("nan")}])
