"""Whatever is done to a study, its tables are a cold run's, and nothing is computed twice."""

import random
import shutil

import pytest

from isogloss import layout
from isogloss.provenance.records import read_record
from support.inprocess import jobs_of, run_recorded
from support.studies import StudyFolder

pytestmark = pytest.mark.slow
SEED, CHANGES_A_RUN = 0, 2
SETTINGS = {
    "seed": (0, 1),
    "homographs": ("keep", "drop"),
    "cognates": ("keep", "drop"),
    "min_pairs": (10, 11),
}


class Researcher:
    """Each method that starts with `do` is one change."""

    def __init__(self, study, rng):
        self.study, self.rng, self.past = study, rng, []

    def _list(self):
        return self.study.path / self.study.config["languages"]["de"]["lexicon"]

    def note(self):
        self.past.append((self.study.config, self._list().read_text()))

    def do_a_setting(self):
        name = self.rng.choice(list(SETTINGS))
        one, other = SETTINGS[name]
        self.study.configure(**{name: other if self.study.config.get(name, one) == one else one})

    do_another_setting = do_a_setting

    def do_a_variant(self):
        changes = self.rng.choice([{"homographs": "drop"}, {"cognates": "drop"}])
        self.study.configure(variants={f"v{len(self.past)}": changes})

    def do_a_word(self):
        self._list().write_text(self._list().read_text().replace("king\tKönig\n", "king\tKaiser\n"))

    def do_a_comment(self):
        self._list().write_text(self._list().read_text() + "# checked\n")

    def do_the_lists_name(self):
        name = self._list().rename(self.study.path / f"de {len(self.past)}.tsv").name
        self.study.configure(
            languages=self.study.config["languages"] | {"de": {"family": "G", "lexicon": name}}
        )

    def do_the_models_name(self):
        self.study.configure(models={f"m{len(self.past)}": next(iter(self.study.config["models"].values()))})

    def do_the_models_folder(self):
        ((name, folder),) = self.study.config["models"].items()
        moved = (self.study.path / folder).rename(self.study.path / f"{folder}+")
        self.study.configure(models={name: moved.name})

    def do_a_run_with_the_model_away(self):
        folder = self.study.path / next(iter(self.study.config["models"].values()))
        away = folder.rename(folder.with_name("away"))
        self.study.run("tables", ok=False)
        away.rename(folder)

    def do_some_deletions(self):
        files = (
            path for top in ("cache", "models") for path in (self.study.path / "results" / top).rglob("*")
        )
        for path in self.rng.sample(sorted(path for path in files if path.is_file()), 15):
            path.unlink()

    def do_a_deletion_of_all_but_the_store(self):
        for folder in (layout.CACHE, ".snakemake"):
            shutil.rmtree(self.study.path / folder)

    def do_go_back(self):
        config, words = self.rng.choice(self.past[:-1] or self.past)
        source = next(iter(self.study.config["models"].values()))
        (self.study.path / layout.CONFIG).unlink()
        self.study.configure(**config | {"models": dict.fromkeys(config["models"], source)})
        self._list().write_text(words)

    do_go_back_again = do_go_back


def test_random_changes(planted, tmp_path):
    study, rng = planted[0].copy(tmp_path / "study"), random.Random(SEED)
    study.env = {"HF_HUB_OFFLINE": "1"}  # a folder that is away looks like a Hub id
    study.configure(
        models={"m": "my model"},
        languages={"en": "G", "de": study.config["languages"]["de"]},
        relations=[],
        analyses=["linearity", "probes", "steering"],
        steering={"alphas": [1]},
    )
    researcher, computed = Researcher(study, rng), []
    changes = [name for name in dir(researcher) if name.startswith("do_")]
    rng.shuffle(changes)
    rounds = [
        [],
        *(changes[start : start + CHANGES_A_RUN] for start in range(0, len(changes), CHANGES_A_RUN)),
    ]
    for number, names in enumerate(rounds):
        before = study.logs()
        for name in names:
            getattr(researcher, name)()
        researcher.note()
        study.run("tables")
        ran = study.computed(job for job, written in study.logs().items() if before.get(job) != written)
        outputs = {job.log: next(iter(job.outputs.values())) for job in jobs_of(study).every}
        records = (read_record(study.path / outputs.get(f"{layout.LOGS}/{job}.log", "none")) for job in ran)
        # A run with the model away leaves the log of a failed fetch.
        computed += [
            r["key"] for r in records if r and (r["step"] != "fetch_model" or r["key"] not in computed)
        ]
        assert len(computed) == len(set(computed)), names

        cold = StudyFolder(study.copy(tmp_path / f"cold {number}", results=False).path)
        run_recorded(cold, "tables")
        assert study.public_files("*.tsv") == cold.public_files("*.tsv"), names
        study.isogloss("audit")
    assert len(computed) > 30
