"""The method as the paper writes it, in plain float64 from the whole model, to check tables with."""

import numpy as np
import torch
import transformers


class Reference:
    def __init__(self, folder, masked=False):
        auto = transformers.AutoModelForMaskedLM if masked else transformers.AutoModelForCausalLM
        self.model = auto.from_pretrained(folder, dtype=torch.float32, attn_implementation="eager").eval()
        self.tokenizer, self.masked = transformers.AutoTokenizer.from_pretrained(folder), masked
        self.rows = self.model.get_output_embeddings().weight.detach().double().numpy()
        special = {*self.tokenizer.all_special_ids, *self.tokenizer.added_tokens_decoder}
        ordinary = [token for token in range(len(self.tokenizer)) if token not in special]
        self.mean = self.rows[ordinary].mean(axis=0)
        self.inverse = np.linalg.inv(np.cov(self.rows[ordinary].T, bias=True))

    def differences(self, pairs):
        return self.rows[pairs.target_id] - self.rows[pairs.source_id]

    def direction(self, differences):
        mean = differences.mean(axis=0)
        return mean / np.sqrt(mean @ self.inverse @ mean)

    def leave_one_out(self, pairs):
        differences = self.differences(pairs)
        return [
            own @ self.inverse @ self.direction(np.delete(differences, index, axis=0))
            for index, own in enumerate(differences)
        ]

    def by_layer(self, text):
        """Of a causal model."""
        ids = torch.tensor([self.tokenizer(text).input_ids[:-1]])
        with torch.no_grad():
            return torch.cat(self.model(ids, output_hidden_states=True).hidden_states)[:, -1].double().numpy()

    def pushed(self, text, push):
        """The state and the log probabilities of a real forward pass, with `push` added by a hook.

        Several pushes, as rows, share the pass and give a row of log probabilities each.
        """
        tokenizer = self.tokenizer
        ids = [token for token in tokenizer(text).input_ids if token != tokenizer.eos_token_id]
        position = len(ids) - 1
        if self.masked:
            position += 1
            ids += [tokenizer.mask_token_id, tokenizer.convert_tokens_to_ids("."), tokenizer.eos_token_id]
        states = []

        def add(_, arguments):
            states.append(arguments[0][0, position].double().numpy())
            return arguments[0][:, [position]] + torch.tensor(push).float()

        with torch.no_grad(), self.model.get_output_embeddings().register_forward_pre_hook(add):
            logits = self.model(torch.tensor([ids])).logits[0, :, : len(tokenizer)]
        return states[0], logits.double().log_softmax(1).squeeze(0).numpy()


def assert_geometry_agrees(study, model, reference, left_out):
    pairs = dict(list(study.table("pairs", model).groupby("concept")))
    cosines = study.table("inner_products", model)
    directions = {
        name: reference.direction(reference.differences(pairs[name])) for name in set(cosines.concept_a)
    }
    assert len(directions) > 1
    for row in cosines[cosines.metric.isin(["causal", "euclidean"])].itertuples():
        a, b = directions[row.concept_a], directions[row.concept_b]
        plain = a @ reference.inverse @ b if row.metric == "causal" else a @ b / np.sqrt((a @ a) * (b @ b))
        assert abs(row.cosine - plain) < 1e-4, row
    for concept in left_out:
        np.testing.assert_allclose(
            pairs[concept].projection, reference.leave_one_out(pairs[concept]), atol=1e-4
        )


def assert_sweep_agrees(study, model, reference, contrast, source, alpha=1.0, ranked=32):
    pairs = study.table("pairs", model).query("concept == @contrast")
    held_out = pairs[pairs.fold == "heldout"]
    away, toward = held_out.source_id.to_numpy(), held_out.target_id.to_numpy()
    direction = reference.direction(reference.differences(pairs[pairs.fold == "train"]))
    if not contrast.startswith(source):
        away, toward, direction = toward, away, -direction
    contexts = study.table("contexts", model).query("language == @source")
    pushes = np.outer([0, alpha], reference.inverse @ direction)
    states, both = map(
        np.array, zip(*(reference.pushed(text, pushes) for text in contexts.text), strict=True)
    )
    before, after = both.swapaxes(0, 1)

    def ranks(log_p):
        return np.array([[1 + (row > row[token]).sum() for token in toward] for row in log_p[:ranked]])

    selected = "concept == @contrast and source == @source and alpha == @alpha"
    (row,) = study.table("steering", model).query(selected).itertuples()
    change = after - before
    np.testing.assert_allclose(row.log_odds_shift, (change[:, toward] - change[:, away]).mean(), rtol=1e-4)
    np.testing.assert_allclose(row.kl, -(np.exp(before) * change).sum(axis=1).mean(), rtol=1e-3)
    np.testing.assert_allclose(row.rank_change, (ranks(before) - ranks(after)).mean(), rtol=1e-3)
    top = study.table("top_tokens", model).query(selected).query("rank == 1")
    assert list(top.context) == list(contexts.context[:ranked])
    np.testing.assert_allclose(top.probability, np.exp(after[:ranked].max(axis=1)), rtol=2e-3)
    np.testing.assert_allclose(top.probability, np.exp(after[range(len(top)), top.token_id]), rtol=2e-3)
    probed = study.table("probe_projections", model).query("language == @source and concept == @contrast")
    np.testing.assert_allclose(
        probed.projection, states @ reference.direction(reference.differences(pairs)), atol=1e-3
    )
