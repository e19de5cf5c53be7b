from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import torch

from isogloss.geometry.head import Head
from isogloss.model import steering
from isogloss.model.unembedding import write_unembedding


def test_kept_logits_serve_only_the_same_matrix_states_and_head_and_stay_within_their_room(here, monkeypatch):
    rng, path, cpu = np.random.default_rng(0), here / "unembedding.safetensors", torch.device("cpu")
    matrix, last, offset = (rng.normal(size=shape).astype("f") for shape in ((50, 8), (6, 8), 50))
    monkeypatch.setattr(steering, "_RECENT", {})
    monkeypatch.setattr(steering, "KEPT_LOGIT_BYTES", 2 * 4 * 6 * 50)

    def logits(matrix=matrix, last=last, count=6, **changes):
        write_unembedding(path, torch.from_numpy(matrix))
        head = replace(Head(2.0, offset, np.inf), **changes)
        found = steering.base_logits(path, SimpleNamespace(last=last, head=head), count, cpu)
        exact = head.scale * last[:count].astype(float) @ matrix.T + head.offset
        assert np.allclose(found, exact, atol=1e-4)
        return found

    first = logits()
    for other in ({"matrix": -matrix}, {"last": -last}, {"count": 3}, {"scale": 1.0}, {"offset": -offset}):
        logits(**other)
        assert logits() is first
    logits(count=5), logits(count=4)
    assert logits() is not first
