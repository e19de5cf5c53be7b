"""`isogloss export-monitor`: a monitor as a file that can be used without isogloss."""

import json
from pathlib import Path

from isogloss import __version__
from isogloss.analyses.monitors.exporting import SOURCES, gather_monitor, model_for
from isogloss.cli.destination import require_place
from isogloss.cli.terminal import console
from isogloss.cli.updating import bring_up_to_date
from isogloss.engine.dag import Jobs
from isogloss.errors import UserError
from isogloss.names import counted
from isogloss.storage.monitors import read_exported_monitor
from isogloss.storage.vectors import SAFETENSORS
from isogloss.store.hashes import sha256
from isogloss.store.lineage import model_labels
from isogloss.study.loading import load_study

_POSITIONS = {
    "mean": "Average hidden_states[layer] over every position but the first",
    "last": "Take hidden_states[layer] at the last position",
}


def export_monitor(name: str, path: Path, model: str | None, label: str | None) -> None:
    if path.suffix.lower() != SAFETENSORS:
        raise UserError(f"End {path.name} in .safetensors.")
    require_place(path, "monitor", read_exported_monitor)
    study = load_study()
    model, jobs = model_for(study, name, model), Jobs.read(study)
    paths = {
        "probes": jobs.one(SOURCES["probes"], model=model, monitor=name).outputs["probes"],
        "monitors": jobs.one(SOURCES["monitors"], model=model).outputs["monitors"],
    }
    checkpoint = jobs.one("fetch_model", model=model).outputs["checkpoint"]
    bring_up_to_date(jobs, [*paths.values(), checkpoint])
    found = gather_monitor({role: Path(each) for role, each in paths.items()}, name, label)
    about = found.about
    about |= model_labels(model, json.loads(Path(checkpoint).read_bytes())) | {
        "isogloss": __version__,
        "sources": {role: [each, sha256(Path(each))] for role, each in paths.items()},
        "use": "Put a text in NFC, with single spaces. Give the model start_ids, up to most_tokens of the "
        f"text's tokens, and end_ids. {_POSITIONS[about['pooling']]}. The text is flagged if the dot product "
        "of that with `direction` is above its language's entry in `thresholds`, or else above `threshold`.",
    }
    found.write(path)
    console.print(
        f"Wrote {path}: `{about['label']}` for {model}, at layer {about['layer']}. Its threshold is "
        f"corrected for {len(about['corrected'])} of "
        f"{counted(len(about['thresholds']) - 1, 'other language')}."
    )
    if failing := about["failing"]:
        console.print(
            f"Its direction fails in {counted(len(failing), 'language')}, where no threshold fixes it: "
            f"{', '.join(failing)}."
        )
