"""A stand-in for the Hub, serving model folders."""

import hashlib
import json
import re
import threading
from collections import Counter
from contextlib import contextmanager

from support.server import serve


class Hub:
    def __init__(self, commits):
        self.commits = commits  # commit -> folder; the last one is `main`
        self.others = {}  # the commits of org/<name>, by name
        self.branches = {}  # name -> commit
        self.requests = []
        self.refusal = None  # (status, headers) for every file, while the API still answers
        self.through_xet = False  # weights are then offered through Xet, whose host refuses them
        self.takes_ranges = True
        self.sent = Counter()  # the bytes of each file, by its name
        self._counting = threading.Lock()
        self.cdn = None  # the address to which requests for weights are redirected
        self.tamper = lambda name, status, headers, body: (status, headers, body)

    def weight_bytes(self):
        return sum(count for name, count in self.sent.items() if name.endswith(".safetensors"))

    def answer(self, request):
        self.requests.append((request.command, request.path))
        if "/gated/" in request.path:
            return 403 if request.headers["Authorization"] else 401, {"X-Error-Code": "GatedRepo"}, b""
        if self.refusal and "/resolve/" in request.path:
            return *self.refusal, b""
        if request.path == "/xet-token":
            access = {"X-Xet-Access-Token": "none", "X-Xet-Token-Expiration": 2**33}
            return 200, {"X-Xet-Cas-Url": f"{self.url}/xet", **access}, b""
        if request.path.startswith("/xet/"):
            return 403, {}, b""
        path = re.sub(r"^(/api/models/org/\w+)$", r"\1/revision/main", request.path)
        match = re.match(r"/(?:api/models/)?org/(\w+)/(revision|resolve)/(\w+)/?([^?]*)", path)
        commits = match and (self.others | {"model": self.commits}).get(match[1])
        if not commits:
            return 404, {"X-Error-Code": "RepoNotFound"}, b""
        commit = list(commits)[-1] if match[3] == "main" else self.branches.get(match[3], match[3])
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
        digest = hashlib.sha256(content).hexdigest()
        headers = {"X-Repo-Commit": commit, "ETag": f'"{digest}"'}
        if self.through_xet and match[4].endswith(".safetensors"):
            headers |= {"X-Xet-Hash": digest, "X-Xet-Refresh-Route": f"{self.url}/xet-token"}
        if self.cdn and match[4].endswith(".safetensors") and request.headers["Host"] not in self.cdn:
            linked = {"X-Linked-Etag": f'"{digest}"', "X-Linked-Size": len(content), "X-Repo-Commit": commit}
            return 302, linked | {"Location": self.cdn + request.path}, b""
        if request.command == "HEAD":
            return 200, headers, content
        status, asked = 200, re.fullmatch(r"bytes=(\d+)-(\d*)", request.headers.get("Range", ""))
        if asked and self.takes_ranges:
            start, size = int(asked[1]), len(content)
            status, content = 206, content[start : int(asked[2] or size) + 1]
            headers["Content-Range"] = f"bytes {start}-{start + len(content) - 1}/{size}"
        status, headers, content = self.tamper(match[4], status, headers, content)
        with self._counting:
            self.sent[match[4]] += len(content)
        return status, headers, content


@contextmanager
def serve_hub(commits):
    hub = Hub(commits)
    with serve(hub.answer) as hub.url:
        yield hub
