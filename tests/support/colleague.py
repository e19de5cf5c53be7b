"""A second person, whom permissions bind."""

import os
import shutil

import pytest

from support.studies import StudyFolder

CAN_BE_ANOTHER = os.geteuid() == 0 and bool(shutil.which("setpriv"))
needs_a_colleague = pytest.mark.skipif(not CAN_BE_ANOTHER, reason="needs root and setpriv")
_OWNER = 4321
_POWERLESS = ["setpriv", "--inh-caps=-all", "--bounding-set=-dac_override,-dac_read_search,-fowner,-chown"]


def under_umask(study, umask):
    study.prefix = ["sh", "-c", f'umask {umask} && exec "$@"', "-"]
    return study


def as_colleague(study):
    """Gives the study to another user of our group, and returns it as seen without root's powers."""
    for path in (study.path, *study.path.rglob("*")):
        os.lchown(path, _OWNER, -1)
    colleague = under_umask(StudyFolder(study.path, study.env), "002")
    colleague.prefix += _POWERLESS
    return colleague


def share(study):
    """What `chmod -R g+rwX` does."""
    for path in (study.path, *study.path.rglob("*")):
        if not path.is_symlink():
            path.chmod(path.stat().st_mode | (0o70 if path.is_dir() else 0o60))
