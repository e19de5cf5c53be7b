"""Reads an older record in today's terms. Nothing is rewritten, so exports and old figures stay true.

Format 1 had no versions of steps, and its keys hashed wildcards and source text.
"""

from isogloss.model.checkpoint import is_read
from isogloss.provenance.job import Job, job_key
from isogloss.provenance.records import Record, key_hashes, model_contents

_RENAMED_SETTINGS = {"count": "sample_size"}  # Snakemake reserves the name
# How the digests of the released steps' code begin. Any other came from an edited checkout.
_RELEASED_CODE = """
03b3105f 0530ddd4 094dff2a 0da0d9e2 16ffbca7 1acf507b 1d742b83 23f8eadb 2602e198 26a591f2 26d08baf 2eec6066
38b241e3 4ca2afab 56eb4128 5815e8b5 5a9064e9 5bf3f928 6168e098 65cc5798 732cf58d 86311e1e 891fa0a8 89af765f
8faa2bd8 927bcfe0 94e26c16 9aa7566a 9e2dff78 a0d20538 a35b7b51 a37e3fca a851b223 a96ed8e7 b15192b4 b4fa2ee0
c0c3ac01 c4cfe6f4 c809e2ef c92deb15 c930119d ca8ddfd0 ce87e171 cee34e02 d30f2d3b d6189324 d635c25c e3852d7e
e38dc5b0 f3ce337d f95e18c1 fb87b362 ff65d4ce
""".split()  # noqa: SIM905


def is_checked(record: Record) -> bool:
    """Whether the code that made it had passed the golden test."""
    return bool(record.get("checked", record["code"][:8] in _RELEASED_CODE))


def is_stray(record: Record, role: str) -> bool:
    """Whether this input is a file in a model's folder that loading never reads, as 0.2.0 counted them."""
    is_fetch = record["step"] in ("fetch_model", "fetch_encoder")
    return is_fetch and record["inputs"][role]["origin"] != "job" and not is_read(role)


def with_read_files_only(record: Record) -> Record:
    inputs = {role: entry for role, entry in record["inputs"].items() if not is_stray(record, role)}
    for role in (role for role, entry in inputs.items() if "contents" in entry):
        name = role.partition("/")[2] or record["wildcards"]["model"]
        inputs[role] = inputs[role] | {"contents": model_contents(record, name)}
    if inputs == record["inputs"]:
        return record
    key = job_key(
        record["step"], record["version"], record["settings"], key_hashes(inputs), record["outputs"]
    )
    return record | {"inputs": inputs, "key": key}


def in_todays_terms(record: Record, job: Job) -> Record:
    """`job` is the one that writes the record's outputs today."""
    if record["format_version"] > 1:
        return with_read_files_only(record)
    settings = {name: value for name, value in record["wildcards"].items() if name in job.settings}
    settings |= {_RENAMED_SETTINGS.get(name, name): value for name, value in record["settings"].items()}
    roles = {path: role for role, path in job.inputs.items()}
    inputs = {roles.get(entry["path"], role): entry for role, entry in record["inputs"].items()}
    if "checkpoint" in inputs:
        inputs["checkpoint"] = inputs["checkpoint"] | {"contents": model_contents(record)}
    key = job_key(record["step"], 1, settings, key_hashes(inputs), record["outputs"])
    return with_read_files_only(record | {"version": 1, "settings": settings, "inputs": inputs, "key": key})
