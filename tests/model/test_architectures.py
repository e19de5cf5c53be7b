import json

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file

from isogloss.errors import UserError
from isogloss.geometry.head import soft_cap
from isogloss.model import forward, loading
from isogloss.model.batches import length_batches
from isogloss.model.checkpoint import local_files
from isogloss.model.covariance import estimate_whitening, mean_and_covariance
from isogloss.model.extraction import extract_unembedding
from isogloss.model.sweep import rank, sweep
from isogloss.model.tokenizer_loading import load_vocabulary
from isogloss.model.unembedding import project, read_unembedding, uncapped_logits, write_unembedding
from isogloss.storage.arrays import read_rows
from support.tiny import ARCHITECTURES, MASKED, SENTENCES, save_random_model

CPU = torch.device("cpu")
DEVICES = [
    CPU,
    pytest.param(
        torch.device("cuda"), marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")
    ),
]
FORMS = {
    "tied": {"tied": True},
    "untied-sharded-bfloat16-padded": {"tied": False, "sharded": True, "dtype": torch.bfloat16, "padding": 7},
    "tied-sharded-bfloat16-padded": {"tied": True, "sharded": True, "dtype": torch.bfloat16, "padding": 7},
}


class Loaded:
    def __init__(self, folder, device=CPU, precision="float32"):
        self.vocabulary = load_vocabulary(folder)
        self.size = self.vocabulary.ids.size
        self.matrix = extract_unembedding(folder, local_files(folder))
        self.model = loading.speed_up(loading.load_model(folder, precision, device))
        texts = [" ".join(sentence.split()[: 1 + index]) for index, sentence in enumerate(SENTENCES[:12])]
        self.contexts = [self.vocabulary.context_ids(text, forward.token_limit(self.model)) for text in texts]
        self.head = forward.measure_head(self.model, self.contexts[0], self.size)

    def alone(self, push=0):
        """The model's own logits, one context at a time, with `push` added to every state."""
        with self.model.get_output_embeddings().register_forward_pre_hook(lambda _, state: state[0] + push):
            rows = [
                self.model(torch.tensor([ids], device=self.model.device)).logits[0, at]
                for ids, at in self.contexts
            ]
        return torch.stack(rows)[:, : self.size].double().cpu()


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("kind", ARCHITECTURES)
def test_unembedding_times_state_gives_the_logits_and_batches_change_nothing(tmp_path, kind, form):
    loaded = Loaded(save_random_model(tmp_path, kind, **FORMS[form]))
    assert (loaded.vocabulary.ids.mask is not None) == (kind in MASKED)
    assert len(loaded.matrix) == loaded.size + FORMS[form].get("padding", 0)
    alone = forward.context_states(loaded.model, loaded.contexts, batch_tokens=1)
    torch.testing.assert_close(
        forward.forward(loaded.model, loaded.contexts).states, alone, atol=1e-4, rtol=0
    )
    torch.testing.assert_close(
        forward.context_states(loaded.model, loaded.contexts), alone, atol=1e-4, rtol=0
    )
    logits = uncapped_logits(loaded.head, loaded.matrix, alone).numpy()
    np.testing.assert_allclose(soft_cap(logits, loaded.head.cap), loaded.alone(), atol=1e-4)
    assert forward.verify_head(loaded.model, loaded.head, loaded.matrix, loaded.contexts) < 1e-5


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("kind", ["llama", "gemma2", "granite", "bert"])
def test_the_sweep_equals_a_hooked_forward_pass(tmp_path, kind, device):
    loaded = Loaded(save_random_model(tmp_path, kind, tied=False, padding=3), device)
    push, alphas, targets = torch.randn(32, dtype=torch.float64).to(device), [0, 0.5, 3], np.arange(5, 400, 9)
    base = uncapped_logits(
        loaded.head, loaded.matrix, forward.context_states(loaded.model, loaded.contexts)
    ).cpu()
    slope = loaded.head.scale * project(loaded.matrix[: loaded.size], push[None])[0]
    swept, ranked = (
        sweep(base, slope, alphas, loaded.head.cap),
        rank(base, slope, alphas, loaded.head.cap, targets, 3),
    )
    before = loaded.alone().log_softmax(1)
    for index, alpha in enumerate(alphas):
        logits = loaded.alone(alpha * push.float())
        np.testing.assert_allclose(swept.log_normalisers[index], logits.logsumexp(1), atol=1e-4)
        np.testing.assert_allclose(
            swept.kl[index], (before.exp() * (before - logits.log_softmax(1))).sum(1), atol=1e-4
        )
        np.testing.assert_allclose(ranked.top_logits[index], logits.topk(3).values, atol=1e-4)
        above = logits[:, None, :] - logits[:, targets, None]
        ranks = torch.from_numpy(ranked.ranks[index])
        assert ((above > 1e-5).sum(2) < ranks).all()
        assert (ranks <= (above > -1e-5).sum(2)).all()


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("size", [7, 5000, 70_000])
def test_ranks_are_exact_with_ties_and_outliers(size, device):
    rng = np.random.default_rng(size)
    base = (rng.normal(size=(5, size)) * 3).round(2).astype(np.float32)
    base[0], base[1, 0], base[2] = 4, -1e9, base[2] + 1000
    targets = rng.choice(size, 6, replace=False)
    ranked = rank(torch.from_numpy(base), torch.zeros(size, device=device), [0], np.inf, targets, 3)
    np.testing.assert_array_equal(ranked.top_logits[0], np.sort(base)[:, :-4:-1])
    np.testing.assert_array_equal(ranked.ranks[0], 1 + (base[:, None] > base[:, targets, None]).sum(axis=2))


def test_a_strong_push_does_not_overflow():
    base, slope = torch.tensor([[0.0, 30, -30]]), torch.tensor([0, -40, 40.0], dtype=torch.float64)
    np.testing.assert_allclose(sweep(base, slope, [100], np.inf).log_normalisers, [[3970]])


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])
def test_stored_rows_and_their_covariance(tmp_path, dtype, device):
    matrix = (torch.randn(5000, 300, generator=torch.Generator().manual_seed(0)) + 50).to(dtype)
    matrix[-5:] = torch.inf  # padding
    ids = np.arange(3, 4995)  # more than one block
    write_unembedding(path := tmp_path / "matrix", matrix)
    plain = matrix[ids].double().numpy()
    np.testing.assert_array_equal(read_rows(path, ids), plain)
    assert read_rows(path, ids[:0]).shape == (0, 300)
    mean, covariance = mean_and_covariance(read_unembedding(path), ids, device)
    np.testing.assert_allclose(mean, plain.mean(axis=0), atol=1e-10)
    np.testing.assert_allclose(covariance, np.cov(plain.T, bias=True), atol=1e-10)
    with pytest.raises(UserError, match="infinite"):
        mean_and_covariance(matrix, np.arange(5000), device)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(("least", "dead", "quick"), [(0.3, 0, True), (1e-3, 0, False), (0.3, 2, False)])
def test_the_quick_whitening_is_taken_only_where_it_whitens_as_float64_does(least, dead, quick, device):
    rng = np.random.default_rng(0)
    turn = np.linalg.qr(rng.normal(size=(300, 300)))[0] * (np.arange(300) >= dead)[:, None]
    rows = ((rng.normal(size=(9000, 300)) * np.geomspace(least, 3, 300)) @ turn + 2).astype(np.float32)
    whitening, precision = estimate_whitening(torch.from_numpy(rows), np.arange(9000), device)
    assert (precision == "float32") == (quick and device == CPU)
    np.testing.assert_allclose(np.cov(whitening.whiten(rows).T, bias=True), np.eye(300 - dead), atol=1e-5)


@pytest.mark.parametrize("kind", ["gemma2", "cohere", "bert"])
def test_a_bfloat16_forward_pass_has_the_same_head(tmp_path, kind):
    folder = save_random_model(tmp_path, kind, dtype=torch.bfloat16)
    exact, rounded = Loaded(folder), Loaded(folder, precision="bfloat16")
    assert (rounded.head.scale, rounded.head.cap) == pytest.approx((exact.head.scale, exact.head.cap))
    assert forward.verify_head(rounded.model, rounded.head, rounded.matrix, rounded.contexts) < 0.02


def test_another_matrix_does_not_pass_for_the_head(tmp_path):
    loaded = Loaded(save_random_model(tmp_path, "llama", tied=False))
    with pytest.raises(UserError, match="differs from this model's logits"):
        forward.verify_head(
            loaded.model, loaded.head, loaded.model.get_input_embeddings().weight, loaded.contexts
        )


def test_batches_hold_every_context_once_with_little_padding():
    lengths = np.random.default_rng(0).integers(3, 80, 300).tolist()
    batches = list(length_batches(lengths, 512))
    assert sorted(index for batch in batches for index in batch) == list(range(300))
    computed = [len(batch) * max(lengths[index] for index in batch) for batch in batches]
    assert max(computed) <= 512
    assert sum(lengths) >= 0.9 * sum(computed)


def rewrite(folder, change):
    save_file(change(load_file(folder / "model.safetensors")), folder / "model.safetensors", {"format": "pt"})


def test_tensors_stored_without_their_prefix_are_found(tmp_path):
    expected = Loaded(save_random_model(tmp_path, "gpt2")).matrix.clone()
    rewrite(
        tmp_path,
        lambda stored: {name.removeprefix("transformer."): value.clone() for name, value in stored.items()},
    )
    assert torch.equal(Loaded(tmp_path).matrix, expected)


def test_an_untied_model_without_its_head_is_an_error_and_never_random(tmp_path):
    save_random_model(tmp_path, "llama", tied=False)
    rewrite(
        tmp_path,
        lambda stored: {name: value.clone() for name, value in stored.items() if "lm_head" not in name},
    )
    with pytest.raises(UserError, match=r"stores no lm_head\.weight"):
        extract_unembedding(tmp_path, local_files(tmp_path))
    with pytest.raises(UserError, match="would be random"):
        loading.load_model(tmp_path, "float32", CPU)


def test_pickled_and_damaged_weights_are_refused(tmp_path):
    weights = save_random_model(tmp_path, "llama") / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-100])
    with pytest.raises(UserError, match="damaged"):
        extract_unembedding(tmp_path, local_files(tmp_path))
    weights.rename(tmp_path / "pytorch_model.bin")
    with pytest.raises(UserError, match="never loads pickled"):
        local_files(tmp_path)


def test_a_models_own_code_is_never_run(tmp_path):
    config = {"model_type": "custom", "auto_map": {"AutoConfig": "custom.Config"}}
    (tmp_path / "config.json").write_text(json.dumps(config))
    (tmp_path / "custom.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(UserError, match="never runs a model's own code"):
        load_vocabulary(tmp_path)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("kind", ["bert", "gpt2", "llama"])
def test_a_folder_without_a_tokenizer_is_an_error(tmp_path, kind):
    for path in save_random_model(tmp_path, kind).glob("tokenizer*"):
        path.unlink()
    with pytest.raises(UserError, match="tokenizer"):
        load_vocabulary(tmp_path)
