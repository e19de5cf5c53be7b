"""Large products by oneDNN, whether or not this processor would be given to it."""

import numpy as np
import pytest
import torch

from isogloss.model import products
from isogloss.model.covariance import mean_and_covariance
from isogloss.model.unembedding import project

pytestmark = pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="this torch has no oneDNN")


@pytest.fixture
def calls(monkeypatch):
    """The shapes of the rows that oneDNN is given."""
    shapes, real = [], products._by_onednn

    def noted(rows, weight, bias):
        shapes.append(tuple(rows.shape))
        return real(rows, weight, bias)

    monkeypatch.setattr(products, "_onednn_serves", lambda: True)
    monkeypatch.setattr(products, "_by_onednn", noted)
    torch.manual_seed(0)
    return shapes


def assert_close(found, exact):
    assert found.shape == exact.shape
    assert abs(found - exact).max() < 2e-6 * abs(exact).max()


@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
@pytest.mark.parametrize("bias", [True, False])
def test_a_layer_keeps_its_results_and_hooks_for_rows_of_any_layout(calls, bias, mode):
    layer, seen = torch.nn.Linear(300, 700, bias=bias), []
    layer.register_forward_hook(lambda _layer, _given, output: seen.append(output))
    wide, exact = torch.randn(5, 18, 600), {name: each.double() for name, each in layer.named_parameters()}
    given = [wide[..., :300].contiguous(), wide[:, ::2, 1::2], wide[..., 7:307].transpose(0, 1)]
    given += [wide[0, 0, :300].expand(40, -1), wide[0, 0, :300]]
    with mode():
        for rows in given:
            products.with_fast_products(layer)(rows)
            assert_close(seen[-1], torch.nn.functional.linear(rows.double(), **exact))
        assert layer(wide[:, :0, :300]).shape == (5, 0, 700)
    assert calls == [tuple(rows.shape) for rows in given[:-1]]


def test_other_precisions_and_layers_with_their_own_forward_are_left_alone(calls):
    class Doubling(torch.nn.Linear):
        def forward(self, rows):
            return 2 * super().forward(rows)

    model, rows = torch.nn.Sequential(Doubling(300, 700)), torch.randn(64, 300)
    assert torch.equal(model(rows), products.with_fast_products(model)(rows))
    for dtype in (torch.bfloat16, torch.float64):
        assert products.linear(rows.to(dtype), model[0].weight.to(dtype)).dtype == dtype
    assert not calls


def test_logits_and_the_covariance_are_those_of_float64(calls):
    matrix, states = (torch.randn(2 * 4096 + 9, 600) + 3).bfloat16(), torch.randn(40, 600)
    assert_close(project(matrix, states), states.double() @ matrix.double().T)
    assert calls
    calls.clear()
    ids = np.arange(1, len(matrix))
    mean, covariance = mean_and_covariance(matrix, ids, torch.device("cpu"), torch.float32)
    assert_close(mean, matrix[ids].double().numpy().mean(axis=0))
    assert_close(covariance, np.cov(matrix[ids].double().numpy().T, bias=True))
    assert calls


@pytest.mark.parametrize(
    ("kept", "serves"), [(torch.float32, True), (torch.bfloat16, False), (torch.float16, False)]
)
def test_onednn_is_left_out_if_it_rounds_its_inputs(monkeypatch, kept, serves):
    real = products._by_onednn
    monkeypatch.setattr(products, "_has_avx512", lambda: True)
    monkeypatch.setattr(products, "_by_onednn", lambda a, b, bias: real(a.to(kept).float(), b, bias))
    assert products._onednn_serves.__wrapped__() == serves
