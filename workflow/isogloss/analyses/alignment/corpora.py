"""Which of a study's languages have sentences that translate English ones, and where those are."""

from pathlib import Path

from isogloss import bundle
from isogloss.concepts import ENGLISH, IS_ENGLISH, NOT_PARALLEL, OK
from isogloss.data.public.sources import BUNDLED, NTREX, Pin, find_pin
from isogloss.study.config import Study
from isogloss.study.origins import origin
from isogloss.study.wildcards import PARALLEL_SOURCES


def corpus(study: Study, code: str) -> str:
    return origin(study, "contexts", code).source


def status(study: Study, code: str) -> str:
    """Return whether a language can be compared. Regional English is left out, as a near copy of English."""
    if code.partition("-")[0] == ENGLISH:
        return IS_ENGLISH
    return OK if corpus(study, code) in PARALLEL_SOURCES else NOT_PARALLEL


def compared(study: Study) -> list[str]:
    return [code for code in study.codes if status(study, code) == OK]


def sentence_files(study: Study) -> list[str]:
    """Return the sentences that the analysis downloads."""
    codes = compared(study)
    return [f"results/cache/languages/{code}/parallel_sentences.tsv" for code in codes] + [
        f"results/cache/alignment/{source}/english_sentences.tsv"
        for source in sorted({corpus(study, code) for code in codes})
    ]


def english_pin(source: str) -> Pin | None:
    return find_pin(NTREX, ENGLISH) if source == NTREX else None


def english_files(source: str) -> dict[str, Path]:
    return {"english": bundle.contexts(ENGLISH)} if source == BUNDLED else {}
