"""A stand-in for the Hub, serving model folders."""

import hashlib
import json
import re
from contextlib import contextmanager

from support.server import serve


class Hub:
    def __init__(self, commits):
        self.commits = commits  # commit -> folder; the last one is `main`
        self.others = {}  # the commits of org/<name>, by name
        self.requests = []

    def answer(self, request):
        self.requests.append((request.command, request.path))
        if "/gated/" in request.path:
            return 403 if request.headers["Authorization"] else 401, {"X-Error-Code": "GatedRepo"}, b""
        match = re.match(r"/(?:api/models/)?org/(\w+)/(revision|resolve)/(\w+)/?([^?]*)", request.path)
        commits = match and (self.others | {"model": self.commits}).get(match[1])
        if not commits:
            return 404, {"X-Error-Code": "RepoNotFound"}, b""
        commit = list(commits)[-1] if match[3] == "main" else match[3]
        if commit not in commits:
            return 404, {"X-Error-Code": "RevisionNotFound"}, b""
        folder = commits[commit]
        if match[2] == "revision":
            names = [
                {"rfilename": str(path.relative_to(folder))} for path in folder.rglob("*") if path.is_file()
            ]
            return 200, {}, json.dumps({"id": f"org/{match[1]}", "sha": commit, "siblings": names}).encode()
        if not (folder / match[4]).is_file():
            return 404, {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": commit}, b""
        content = (folder / match[4]).read_bytes()
        return 200, {"X-Repo-Commit": commit, "ETag": f'"{hashlib.sha256(content).hexdigest()}"'}, content


@contextmanager
def serve_hub(commits):
    hub = Hub(commits)
    with serve(hub.answer) as hub.url:
        yield hub
