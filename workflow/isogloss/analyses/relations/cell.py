"""Measures one relation in one language pair: how well it transfers, and the arrows of Figure 8."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from isogloss.analyses.relations.relation_tables import ARROW, ARROW_COLUMNS, CELL_COLUMNS, TRANSFER
from isogloss.analyses.relations.triples import Triple, find_triples, seen_by
from isogloss.concepts import OK, TOO_FEW_PAIRS, ends
from isogloss.data.pairs import Pair, read_pairs
from isogloss.data.selection import select_pairs
from isogloss.data.words import Word, apply_homograph_policy, read_words
from isogloss.geometry.arrays import Floats, cosine, unit
from isogloss.geometry.directions import directions_without, mean_direction
from isogloss.geometry.head import logit_shift
from isogloss.geometry.transfer import transfer_auc
from isogloss.model.estimates import read_estimate, read_weighting
from isogloss.model.token_rows import TokenRows
from isogloss.seeds import TRAINING
from isogloss.step import Step
from isogloss.storage.arrays import read_array
from isogloss.storage.states import States
from isogloss.storage.tables import Row, write_table

_LEAST_PAIRS = 3


@dataclass(frozen=True)
class _Language:
    code: str
    first: list[Word]
    second: list[Word]
    pairs: list[Pair]

    @classmethod
    def read(cls, step: Step, code: str) -> "_Language":
        first, second = (
            apply_homograph_policy(read_words(step.inputs[f"{side}/{code}"]), step.settings["homographs"])
            for side in ("first", "second")
        )
        return cls(code, first, second, read_pairs(step.inputs[f"own_pairs/{code}"]))

    def words(self) -> list[Word]:
        sides = enumerate((self.first, self.second))
        return [word._replace(meaning=f"{word.meaning}/{side}") for side, words in sides for word in words]


def _transfer(step: Step, rows: TokenRows, a: _Language, b: _Language) -> Row:
    random = read_array(step.inputs["random"], "whitened")
    differences = {each.code: rows.differences(each.pairs)[1] for each in (a, b)}

    def carried(known: _Language, tested: _Language) -> float | None:
        seen = seen_by(
            known.pairs, [(pair.meaning, (pair.source_id, pair.target_id)) for pair in tested.pairs]
        )
        return transfer_auc(differences[known.code], differences[tested.code], seen, random)

    values = cosine(*map(mean_direction, differences.values())), carried(a, b), carried(b, a)
    return dict(zip(TRANSFER, values, strict=True))


def _unseen_directions(step: Step, tokens: TokenRows, triples: list[Triple]) -> Floats:
    """Return each triple's training direction, leaving out its meaning and tokens. It may be zero."""
    if weighting := read_weighting(step.inputs["direction"]):
        known = dict(zip(weighting.ids.tolist(), weighting.weights(~weighting.held_out), strict=True))
        parts = np.array([known.get(token, 0) for token in tokens.ids.tolist()])[:, None] * tokens.whitened
        return unit(
            read_array(step.inputs["direction"], "training") - parts.reshape(len(triples), 3, -1).sum(axis=1)
        )
    pairs = read_pairs(step.inputs["pairs"])
    excluded = seen_by(pairs, [(triple.meaning, triple.ids) for triple in triples])
    excluded |= np.array([pair.fold != TRAINING for pair in pairs])
    return directions_without(read_array(step.inputs["differences"], "whitened"), excluded)


def _arrows(step: Step, rows: TokenRows, source: str, sign: int, triples: list[Triple]) -> Iterator[Row]:
    """Yield each triple's on-target and off-target log-odds shifts at α = 1."""
    states = States.read(step.inputs[f"states/{source}"])
    tokens = rows.of(token for triple in triples for token in triple.ids)
    directions = sign * _unseen_directions(step, tokens, triples)
    base = states.head.uncapped_logits(
        states.last[: step.settings["steered_contexts"]], tokens.raw, tokens.ids
    )
    slope = np.einsum("ij,ij->i", tokens.uncentred(), directions.repeat(3, axis=0))
    shifts = logit_shift(base, states.head.scale * slope, states.head.cap).reshape(-1, 3)
    for triple, (word, on_target, off_target), direction in zip(triples, shifts, directions, strict=True):
        if direction.any():
            yield dict(
                zip(ARROW, (triple.meaning, *triple.words, on_target - word, off_target - word), strict=True)
            )


def run(step: Step) -> None:
    cell = {name: step.settings[name] for name in ("contrast", "relation")}
    a, b = (_Language.read(step, code) for code in ends(cell["contrast"]))
    rows = TokenRows.read(*step.each("rows").values())
    general = read_estimate(step.inputs["direction"])
    across = select_pairs(
        a.words(),
        b.words(),
        step.settings["homographs"],
        step.settings["seed"],
        drop_cognates=bool(step.settings["drop_cognates"]),
    ).pairs
    own_direction = mean_direction(rows.differences(across)[1])
    enough = min(len(a.pairs), len(b.pairs)) >= _LEAST_PAIRS
    tokens = [{token for pair in each.pairs for token in (pair.source_id, pair.target_id)} for each in (a, b)]

    arrows: list[Row] = []
    n_triples = 0
    for source, target, sign in ((a, b, 1), (b, a, -1)):
        triples = find_triples(source.pairs, target.first)
        n_triples += len(triples)
        if general and triples:
            way = cell | {"source": source.code, "target": target.code}
            arrows += [{**way, **arrow} for arrow in _arrows(step, rows, source.code, sign, triples)]
    summary = {
        **cell,
        "n_pairs_a": len(a.pairs),
        "n_pairs_b": len(b.pairs),
        "n_triples": n_triples,
        "status": OK if enough else TOO_FEW_PAIRS,
        **(_transfer(step, rows, a, b) if enough else dict.fromkeys(TRANSFER)),
        "n_shared_tokens": len(tokens[0] & tokens[1]),
        "n_contrast_pairs": len(across),
        "contrast_cosine": cosine(own_direction, general.whitened) if general and across else None,
    }
    write_table(step.outputs["cell"], CELL_COLUMNS, [summary])
    write_table(step.outputs["arrows"], ARROW_COLUMNS, arrows)
