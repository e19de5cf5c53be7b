"""Samples sentences from the Wikipedia dump on the Hub, reading a few row groups and no whole file."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from huggingface_hub import HfFileSystem

from isogloss.data.contexts import can_be_cut
from isogloss.data.public.sources import (
    WIKIPEDIA_DATASET,
    WIKIPEDIA_DUMP,
    WIKIPEDIA_REVISION,
    mirrored_shards,
)
from isogloss.data.public.stops import LONGEST, split_sentences
from isogloss.data.public.writing import is_own_sentence
from isogloss.errors import UserError

_ROW_GROUPS = 10  # the fewest to read, because neighbouring articles are often alike
_SHORTEST_PARAGRAPH = 80  # shorter lines are headings, list items and categories
_SENTENCE_LENGTHS = range(20, LONGEST + 1)


def _shards(edition: str, mirror: str | None) -> list[Callable[[], Any]]:
    """Return a function that opens each parquet file, in name order."""
    subset = f"{WIKIPEDIA_DUMP}.{edition}"
    if (paths := mirrored_shards(edition, mirror)) is not None:
        return [partial(path.open, "rb") for path in paths]
    hub = HfFileSystem()
    names = hub.glob(f"datasets/{WIKIPEDIA_DATASET}@{WIKIPEDIA_REVISION}/{subset}/train-*.parquet")
    return [partial(hub.open, name, "rb", cache_type="none") for name in sorted(names)]


def _shard_row_groups(open_shard: Callable[[], Any], rng: np.random.Generator) -> Iterator[list[str]]:
    with open_shard() as file:
        # A pyarrow thread that still holds Python's bytes at exit would abort the process.
        parquet = pq.ParquetFile(file, pre_buffer=False)
        for group in rng.permutation(parquet.num_row_groups).tolist():
            yield parquet.read_row_group(group, columns=["text"], use_threads=False)["text"].to_pylist()


def _row_groups(shards: list[Callable[[], Any]], rng: np.random.Generator) -> Iterator[list[str]]:
    """Yield the articles of one random row group at a time, without repeats, cycling through the shards."""
    readers = [_shard_row_groups(shards[index], rng) for index in rng.permutation(len(shards))]
    while readers:
        if (articles := next(reader := readers.pop(0), None)) is not None:
            readers.append(reader)
            yield articles


def _sentence(article: str, language: str, rng: np.random.Generator) -> str | None:
    paragraphs = (line for line in article.splitlines() if len(line) >= _SHORTEST_PARAGRAPH)
    pieces = (piece for paragraph in paragraphs for piece in split_sentences(paragraph))
    usable = [
        piece
        for piece in pieces
        if len(piece) in _SENTENCE_LENGTHS and is_own_sentence(piece, language) and can_be_cut(piece)
    ]
    return usable[rng.integers(len(usable))] if usable else None


def sample_sentences(
    edition: str, count: int, rng: np.random.Generator, mirror: str | None, language: str = "und"
) -> list[str]:
    """Return up to `count` distinct sentences, one from each article, in the script of `language`."""
    pool: dict[str, None] = {}
    try:
        for read, articles in enumerate(_row_groups(_shards(edition, mirror), rng), start=1):
            found = (_sentence(article or "", language, rng) for article in articles)
            pool |= dict.fromkeys(filter(None, found))
            if read >= _ROW_GROUPS and len(pool) >= count:
                break
    except pa.ArrowInvalid as error:
        raise UserError(
            f"A parquet file of the {edition} Wikipedia is damaged ({error}). Get it again."
        ) from error
    except Exception as error:  # the Hub client's transport errors have no common base across its versions
        cause = str(error).partition("\n")[0]
        raise UserError(
            f"Could not read {WIKIPEDIA_DATASET} ({type(error).__name__}: {cause}). "
            "Try again where the Hub can be reached, or set `contexts: ntrex`."
        ) from error
    if not pool:
        raise UserError(
            f"{WIKIPEDIA_DATASET} has no text for `{edition}`. Give that language `contexts: FILE`."
        )
    sentences = list(pool)
    return [sentences[index] for index in rng.permutation(len(sentences))[:count]]
