"""A stand-in for the Hub, serving model folders."""

import hashlib
import json
import re
from contextlib import contextmanager

from support.server import serve


class Hub:
    def __init__(self, commits):
        self.commits = commits  # commit -> folder; the last one is `main`
        self.requests = []

    def answer(self, request):
        self.requests.append((request.command, request.path))
        if "/gated/" in request.path:
            return 403 if request.headers["Authorization"] else 401, {"X-Error-Code": "GatedRepo"}, b""
        match = re.match(r"/(?:api/models/)?org/model/(revision|resolve)/(\w+)/?([^?]*)", request.path)
        if not match:
            return 404, {"X-Error-Code": "RepoNotFound"}, b""
        commit = list(self.commits)[-1] if match[2] == "main" else match[2]
        if commit not in self.commits:
            return 404, {"X-Error-Code": "RevisionNotFound"}, b""
        folder = self.commits[commit]
        if match[1] == "revision":
            names = [
                {"rfilename": str(path.relative_to(folder))} for path in folder.rglob("*") if path.is_file()
            ]
            return 200, {}, json.dumps({"id": "org/model", "sha": commit, "siblings": names}).encode()
        content = (folder / match[3]).read_bytes()
        return 200, {"X-Repo-Commit": commit, "ETag": f'"{hashlib.sha256(content).hexdigest()}"'}, content


@contextmanager
def serve_hub(commits):
    hub = Hub(commits)
    with serve(hub.answer) as hub.url:
        yield hub
