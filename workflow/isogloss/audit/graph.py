"""Builds the graph of the files and jobs behind some results, from their records alone."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from isogloss import bundle, layout
from isogloss.store import results
from isogloss.store.checkpoint import Checkpoint
from isogloss.store.lineage import MODEL_STEPS, downloads, fetched_models
from isogloss.store.migrate import is_stray, record_of_input
from isogloss.store.records import Record, is_retired, read_record, recorded_hash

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

    @property
    def is_displaced(self) -> bool:
        return self.kind == RESULT and str(self.path) != self.name

    def mark(self, state: str, note: str) -> None:
        self.state, self.note = state, note


@dataclass(eq=False)
class Run:
    """One job as it ran, with the files that it read."""

    record: Record
    inputs: dict[str, File] = field(default_factory=dict)  # by role

    @property
    def step(self) -> str:
        return str(self.record["step"])

    @property
    def output(self) -> str:
        """The path of its first output, by which today's job for it can be found."""
        return str(next(iter(self.record["outputs"].values()))["path"])

    @property
    def is_partial(self) -> bool:
        """True if it made a report of only a part of the study."""
        return bool(self.record["settings"].get("unfinished"))


class Graph:
    def __init__(self) -> None:
        self.files: dict[tuple[str, str | None], File] = {}
        self.runs: dict[str, Run] = {}  # by checksum, in dependency order
        self._records: dict[Path, Record | None] = {}

    def _record(self, path: Path) -> Record | None:
        if path not in self._records:
            self._records[path] = read_record(path)
        return self._records[path]

    def _add(self, file: File) -> File:
        return self.files.setdefault((file.name, file.sha256), file)

    @cached_property
    def history(self) -> list[Record]:
        """Every record in the store, the latest first."""
        return sorted(results.every_record(), key=lambda record: record["started"], reverse=True)

    @cached_property
    def _makers(self) -> dict[tuple[str, str], Record]:
        """The record of the earliest job that wrote each path with each hash."""
        outputs = ((each, record) for record in self.history for each in record["outputs"].values())
        return {(each["path"], each["sha256"]): record for each, record in outputs}

    def _earlier(self, name: str, sha256: str, record: Record) -> File:
        places = (
            place for place in (Path(name), layout.set_aside(Path(name))) if self._record(place) == record
        )
        place = next(places, results.FILES / sha256)
        return self._add(File(name, place, RESULT, sha256, self._run(record, past=True)))

    def result(
        self, name: str, sha256: str | None = None, follow: bool = True, made_by: str | None = None
    ) -> File:
        """Add a result and everything it was made from to the graph, and return its file.

        With `sha256`, add the version that has this hash, however old. Otherwise add the file that is there
        now. Several jobs may have written the same bytes, so `made_by` can give the checksum of the intended
        record.
        """
        if (name, sha256) in self.files:
            return self.files[name, sha256]
        if sha256 and made_by and (meant := results.recall(made_by)):
            return self._earlier(name, sha256, meant)
        path = Path(name)
        for place in (path, layout.set_aside(path))[: 2 if sha256 else 1]:
            record = self._record(place)
            recorded = record and recorded_hash(record, name)
            if record and recorded and sha256 in (None, recorded):
                maker = self._run(record, past=place != path) if follow else None
                return self._add(File(name, place, RESULT, recorded, maker))
        # An existing result with a lost or altered record is a fault, even if the store has an intact record.
        is_replaced = self._record(path) or not (path.exists() or layout.record(path).exists())
        if sha256 and is_replaced and (earlier := self._makers.get((name, sha256))):
            return self._earlier(name, sha256, earlier)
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

    def _run(self, record: Record, past: bool) -> Run:
        if record["checksum"] not in self.runs:
            self.runs[record["checksum"]] = Run(record, dict(self._inputs(record, past)))
        return self.runs[record["checksum"]]

    def _inputs(self, record: Record, past: bool) -> Iterator[tuple[str, File]]:
        for role, entry in record["inputs"].items():
            name, sha256 = entry["path"], entry["sha256"]
            if is_retired(name) and not Path(name).exists():  # `clean` has freed it
                continue
            if entry["origin"] == "job":
                made_by = record_of_input(entry, self._makers) if past else None
                yield role, self.result(name, sha256, made_by=made_by)
            elif is_stray(record, role):
                continue
            elif entry["origin"] == BUNDLED:
                yield role, self._add(File(name, bundle.locate(name), BUNDLED, sha256))
            else:
                kind = MODEL if record["step"] in MODEL_STEPS else USER
                yield role, self._add(File(name, Path(name), kind, sha256))
        for name, sha256 in downloads(record["settings"]).items():
            yield name, self._add(File(name, Path(name), DOWNLOAD, sha256))
        for checkpoint in map(Checkpoint.of, fetched_models(record)):
            for prefix, part in checkpoint.by_prefix().items():
                for name, sha256 in part.files.items() if part.commit else ():  # a folder's files are inputs
                    file = File(f"{part.source}/{name}", part.folder() / name, MODEL, sha256)
                    yield prefix + name, self._add(file)


def behind(files: Iterable[File], in_place: bool = False) -> list[File]:
    """Return these files and all that they were made from. With `in_place`, stop at replaced results."""
    found = dict.fromkeys(files)
    waiting, followed = list(found), set()
    while waiting:
        last = waiting.pop()
        if (maker := last.maker) and maker not in followed and not (in_place and last.is_displaced):
            followed.add(maker)
            waiting += [file for file in maker.inputs.values() if file not in found]
            found |= dict.fromkeys(maker.inputs.values())
    return list(found)
