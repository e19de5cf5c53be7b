"""Reads a model's small files for `isogloss check`, before any job does."""

from pathlib import Path

from isogloss.model import hub
from isogloss.model.checkpoint import Checkpoint
from isogloss.model.vocabulary import Vocabulary
from isogloss.provenance.jobs import Jobs
from isogloss.provenance.plan import Plan
from isogloss.study.origins import local_folder


def review_model(jobs: Jobs, model: str) -> Vocabulary:
    exported = jobs.one("vocabulary", model=model)
    entry = jobs.study.models[model]
    folder: Path | None = local_folder(entry)
    # A folder's weights would have to be hashed to know that the export is current.
    if folder is None and Plan(jobs.maker).status(exported).current:
        return Vocabulary.read(*(Path(exported.outputs[name]) for name in ("tokenizer", "vocabulary")))
    from isogloss.model.architecture import load_vocabulary

    if folder is None:
        commit, _ = hub.download(entry.source, entry.revision, weights=False)
        folder = Checkpoint(entry.source, commit, {}).folder()
    return load_vocabulary(folder)
