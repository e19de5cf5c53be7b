"""Runs Snakemake's command line without its default limit of 100 jobs a second.

Under any limit, each finished job adds a scheduling round every second, which soon takes a whole core. No
limit is the default of Snakemake's API, but no flag or profile can ask for it.
"""

import gc
import os
import signal
import sys
import threading
import time

from isogloss.engine.events import signal_tree
from isogloss.engine.late_imports import import_snakemake
from isogloss.engine.launch import FOR_CLUSTER


def _end_with(controller: int) -> None:
    """Kill this Snakemake if its controller dies. The submissions are left for the next controller."""
    while os.getppid() == controller:
        time.sleep(1)
    signal_tree(os.getpid(), signal.SIGKILL)


def main() -> bool:
    gc.set_threshold(200_000)  # importing Snakemake makes many objects and no garbage
    if FOR_CLUSTER in os.environ:
        threading.Thread(target=_end_with, args=[os.getppid()], daemon=True).start()
    import_snakemake()
    from snakemake.cli import args_to_api, parse_args
    from snakemake.exceptions import print_exception

    sys.argv[0] = "snakemake"  # for its usage message
    try:
        parser, arguments = parse_args(sys.argv[1:])
        limit = arguments.max_jobs_per_timespan
        if (limit.max_jobs, limit.timespan) == (100, 1):
            arguments.max_jobs_per_timespan = None
        return bool(args_to_api(arguments, parser))
    except Exception as error:
        print_exception(error)
        return False
    finally:
        gc.freeze()  # skips a slow garbage collection at exit


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
