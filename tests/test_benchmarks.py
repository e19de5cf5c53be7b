"""The benchmark's two sides agree at a small size, and its check can fail."""

import numpy as np
import pytest
import torch

import baseline
import cases
import product
from isogloss.model.unembedding import write_unembedding
from measure import Trial
from steps import difference


def test_the_sweeps_agree_and_a_wrong_answer_would_not(tmp_path):
    torch.manual_seed(0)
    write_unembedding(path := tmp_path / "matrix", 0.1 * torch.randn(3000, 32))
    product.sweep(ours := Trial(), path)
    baseline.sweep(theirs := Trial(), path)
    assert difference(ours, theirs) < 1e-3
    ours.answer["kl"] = 1.1 * ours.answer["kl"]
    assert difference(ours, theirs) == pytest.approx(0.1, abs=0.01)
    ours.answer["kl"] = np.nan * ours.answer["kl"]
    assert not difference(ours, theirs) < 1e-3


def test_the_geometries_agree(monkeypatch):
    words = cases.whitened_words(width=100, meanings=40)
    monkeypatch.setattr(cases, "whitened_words", lambda: words)
    product.geometry(ours := Trial())
    baseline.geometry(theirs := Trial())
    assert difference(ours, theirs) < 1e-4
