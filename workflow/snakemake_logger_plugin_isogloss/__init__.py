"""A Snakemake logger that prints each event as a line of JSON, for the `isogloss` command to display.

Snakemake finds plugins by the name of a top-level package, so this cannot live inside `isogloss`.
"""

import json
import os
from logging import LogRecord

from snakemake_interface_logger_plugins.base import LogHandlerBase

MARK = "\x1e"
TALKATIVE = "ISOGLOSS_SHOW_SNAKEMAKE"
_FIELDS = (
    "jobid",
    "job_id",
    "rule_name",
    "wildcards",
    "log",
    "stats",
    "aux_logs",
    "job_error_info",
    "indent",
    "aux",
)


class LogHandler(LogHandlerBase):
    writes_to_stream = TALKATIVE not in os.environ  # otherwise Snakemake's own logger prints as well
    writes_to_file = False
    has_filter = True
    has_formatter = True
    needs_rulegraph = False

    def emit(self, record: LogRecord) -> None:
        event = {
            "event": getattr(record, "event", None),
            "level": record.levelname,
            "message": record.getMessage(),
        }
        if event["event"] not in ("shellcmd", "debug_dag"):
            fields = {name: getattr(record, name) for name in _FIELDS if hasattr(record, name)}
            # One write, so that another thread's output cannot split the line.
            print(f"{MARK}{json.dumps(event | fields, default=str)}\n", end="", flush=True)
