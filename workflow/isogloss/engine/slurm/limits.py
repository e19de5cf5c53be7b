"""Reads how much time and memory one submission may ask for.

By default SLURM accepts a larger request, and leaves it pending for ever.
"""

import math
import re
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from isogloss.engine.slurm.queue import ask_slurm
from isogloss.study.slurm import Slurm, minutes


class Limit(NamedTuple):
    most: float = math.inf
    source: str = ""  # what sets it, for a message


class Limits(NamedTuple):
    minutes: Limit = Limit()
    megabytes: Limit = Limit()


def _time_limit(text: str, source: str) -> Limit:
    with suppress(ValueError):  # UNLIMITED, or nothing
        return Limit(minutes(text) or math.inf, source)
    return Limit()


@cache
def _partitions() -> list[dict[str, str]]:
    lines = (ask_slurm("scontrol", "--oneliner", "--all", "show", "partition") or "").splitlines()
    return [dict(re.findall(r"(\w+)=(\S*)", line)) for line in lines if line.startswith("PartitionName=")]


@cache
def _of_slurm(partitions: str | None, qos: str | None) -> tuple[list[Limit], list[Limit]]:
    """Return the limits on time and on memory of these partitions, or the default one, and of this QOS."""
    times, sizes, levels = [], [], {qos}
    for each in _partitions():
        if each["PartitionName"] in partitions.split(",") if partitions else each.get("Default") == "YES":
            source = f"the partition {each['PartitionName']}"
            times.append(_time_limit(each.get("MaxTime", ""), source))
            nodes = ask_slurm(
                "sinfo", "--noheader", "--exact", "--partition", each["PartitionName"], "--format=%m"
            )
            largest = max(map(int, re.findall(r"\d+", nodes or "")), default=0)
            stated = [str(largest), each.get("MaxMemPerNode", "")]
            sizes += [Limit(int(text), source) for text in stated if text.isdecimal() and int(text) > 1]
            levels.add(each.get("QoS"))
    for name in sorted(filter(None, levels - {"N/A"})):
        said = ask_slurm("sacctmgr", "--noheader", "--parsable2", "show", "qos", name, "format=MaxWall")
        times.append(_time_limit((said or "").strip(), f"the QOS {name}"))
    return times, sizes


def limits_of(site: Slurm, partitions: str | None, qos: str | None) -> Limits:
    """Return the tightest limits among SLURM's and the site's own `max_time` and `max_memory`."""
    times, sizes = _of_slurm(partitions, qos)
    return Limits(
        min([Limit(site.max_time or math.inf, "`slurm.max_time`"), *times]),
        min([Limit(site.max_memory or math.inf, "`slurm.max_memory`"), *sizes]),
    )
