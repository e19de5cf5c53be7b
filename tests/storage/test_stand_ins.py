"""A stand-in reads as the matrix that it stands for, and as no other."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import save, save_file

from isogloss.errors import UserError
from isogloss.model.unembedding import read_unembedding, write_unembedding
from isogloss.storage.arrays import read_rows, row_blocks
from isogloss.storage.stand_ins import StandIn
from isogloss.storage.weight_files import read_header
from isogloss.store.checkpoint import Checkpoint
from isogloss.store.hashes import content_hash, sha256

WEIGHTS = Path("model/model.safetensors")
PATH = Path("results/cache/models/m/unembedding.safetensors")


def stand_in_for(matrix):
    """The checkpoint also has another matrix of the same shape, and a header of odd length."""
    WEIGHTS.parent.mkdir()
    content = save({"lm_head.weight": matrix + 1, "output.weight": matrix})
    length = int.from_bytes(content[:8], "little")
    header = content[8 : 8 + length] + b" "
    WEIGHTS.write_bytes(len(header).to_bytes(8, "little") + header + content[8 + length :])
    StandIn.of(read_header(WEIGHTS)["output.weight"]).write(PATH)
    Checkpoint("model", None, {WEIGHTS.name: ""}).write(PATH.with_name("checkpoint.json"))


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])
def test_it_has_the_hash_and_the_numbers_of_a_copy(here, monkeypatch, dtype):
    stand_in_for(matrix := torch.randn(3001, 200).to(dtype))
    write_unembedding(copy := here / "copy", matrix)
    assert sha256(PATH) == content_hash(PATH) == sha256(copy)
    assert PATH.stat().st_size < 300
    ids, plain = np.array([7, 0, 3000, 7]), matrix.float().numpy()
    monkeypatch.chdir(WEIGHTS.parent)  # the model's path starts at the study, and not here
    for path in (here / PATH, copy):
        assert read_unembedding(path).equal(matrix)
        np.testing.assert_array_equal(read_rows(path, ids), plain[ids])
        np.testing.assert_array_equal(np.concatenate(list(row_blocks(path, 2500))), plain[:2500])


def test_a_changed_or_deleted_checkpoint_is_not_read_and_a_moved_one_is(here):
    stand_in_for(matrix := torch.randn(3001, 200))
    assert read_unembedding(PATH).equal(matrix)
    shutil.copytree("model", "moved")
    changed = matrix.clone()
    changed[-1, -1] += 1
    save_file({"output.weight": changed}, WEIGHTS)
    for _ in ("changed", "deleted"):
        with pytest.raises(UserError, match=r"model no longer holds the matrix .* Put the model back"):
            read_rows(PATH, np.arange(3))
        WEIGHTS.unlink(missing_ok=True)
    Checkpoint("moved", None, {WEIGHTS.name: ""}).write(PATH.with_name("checkpoint.json"))
    assert read_unembedding(PATH).equal(matrix)


def test_an_edited_stand_in_loses_its_hash(here):
    stand_in_for(torch.randn(6, 4))
    recorded = sha256(PATH)
    PATH.write_text(json.dumps(json.loads(PATH.read_text()) | {"shape": [4, 6]}) + "\n")
    assert sha256(PATH) != recorded
