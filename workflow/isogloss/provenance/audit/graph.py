"""The files and jobs behind some results, from their records alone."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from isogloss import bundle, layout
from isogloss.model.checkpoint import Checkpoint
from isogloss.provenance.lineage import downloads
from isogloss.provenance.records import Record, read_record, recorded_hash

OK, ALTERED, MISSING, OUTDATED, UNCHECKED, LEFT_OUT = STATES = (
    "ok",
    "altered",
    "missing",
    "out_of_date",
    "unchecked",
    "left_out",
)
FAULTS = (ALTERED, MISSING)
RESULT, RECORD, USER, BUNDLED, DOWNLOAD, MODEL = "result", "record", "user", "bundle", "download", "model"


@dataclass(eq=False)
class File:
    name: str  # as the records have it
    path: Path  # where it is looked for
    kind: str
    sha256: str | None = None
    maker: "Run | None" = None
    state: str = OK
    note: str = ""
    by_upgrade: bool = False  # it is out of date only because isogloss has changed

    def mark(self, state: str, note: str) -> None:
        self.state, self.note = state, note


@dataclass(eq=False)
class Run:
    """One job, as it ran."""

    record: Record
    inputs: dict[str, File] = field(default_factory=dict)  # by role

    @property
    def step(self) -> str:
        return str(self.record["step"])


class Graph:
    def __init__(self) -> None:
        self.files: dict[tuple[str, str | None], File] = {}
        self.runs: dict[str, Run] = {}  # by checksum, each after those that it rests on
        self._records: dict[Path, Record | None] = {}

    def _record(self, path: Path) -> Record | None:
        if path not in self._records:
            self._records[path] = read_record(path)
        return self._records[path]

    def _add(self, file: File) -> File:
        return self.files.setdefault((file.name, file.sha256), file)

    def result(self, name: str, sha256: str | None = None, follow: bool = True) -> File:
        """The result that has this hash, even if it was set aside; by default, the one now in its place."""
        if (name, sha256) in self.files:
            return self.files[name, sha256]
        path = Path(name)
        for place in (path, layout.set_aside(path))[: 2 if sha256 else 1]:
            record = self._record(place)
            recorded = record and recorded_hash(record, name)
            if record and recorded and sha256 in (None, recorded):
                return self._add(File(name, place, RESULT, recorded, self._run(record) if follow else None))
        file = self._add(File(name, path, RESULT, sha256))
        record = self._record(path)
        if record and recorded_hash(record, name):
            file.mark(OUTDATED, "it was made again since it was used, so that version cannot be checked")
        else:
            lost = self._add(File(str(layout.record(path)), layout.record(path), RECORD))
            if lost.path.exists():
                lost.mark(
                    ALTERED, "it is another file's record" if record else "it does not match its checksum"
                )
            else:
                lost.mark(MISSING, "what lies behind its file cannot be traced")
        return file

    def _run(self, record: Record) -> Run:
        if record["checksum"] not in self.runs:
            self.runs[record["checksum"]] = Run(record, dict(self._inputs(record)))
        return self.runs[record["checksum"]]

    def _inputs(self, record: Record) -> Iterator[tuple[str, File]]:
        for role, entry in record["inputs"].items():
            name, sha256 = entry["path"], entry["sha256"]
            if entry["origin"] == "job":
                yield role, self.result(name, sha256)
            elif entry["origin"] == BUNDLED:
                yield role, self._add(File(name, bundle.locate(name), BUNDLED, sha256))
            else:
                yield (
                    role,
                    self._add(
                        File(name, Path(name), MODEL if record["step"] == "fetch_model" else USER, sha256)
                    ),
                )
        for name, sha256 in downloads(record["settings"]).items():
            yield name, self._add(File(name, Path(name), DOWNLOAD, sha256))
        if record["step"] == "fetch_model" and not record["settings"]["local"]:
            (checkpoint,) = (Checkpoint(**model) for model in record["models"].values())
            for name, sha256 in checkpoint.files.items():
                yield (
                    name,
                    self._add(File(f"{checkpoint.source}/{name}", checkpoint.folder() / name, MODEL, sha256)),
                )


def behind(files: Iterable[File]) -> list[File]:
    """These files and all that they rest on."""
    found = dict.fromkeys(files)
    waiting, followed = list(found), set()
    while waiting:
        if (maker := waiting.pop().maker) and maker not in followed:
            followed.add(maker)
            waiting += [file for file in maker.inputs.values() if file not in found]
            found |= dict.fromkeys(maker.inputs.values())
    return list(found)
