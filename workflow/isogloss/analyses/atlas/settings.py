"""What the atlas's rules need to know of the study's languages, and what their jobs cost."""

from isogloss.concepts import ENGLISH
from isogloss.data.public.sources import NTREX, WIKIPEDIA, find_entry
from isogloss.glottolog import lineage
from isogloss.languages import script_of
from isogloss.study.config import Study
from isogloss.study.costs import Cost, Workload, placebo
from isogloss.study.origins import origin
from isogloss.study.sources import are_parallel, named_languages
from isogloss.study.wildcards import PARALLEL_SOURCES

_SPELLINGS = {"Qaag": "Mymr"}  # Zawgyi is an encoding of the Myanmar script


def written_script(study: Study, code: str) -> str:
    """Return the script that the text is really in. NTREX has Tachelhit in Arabic letters, not Tifinagh."""
    source = origin(study, "contexts", code).source
    entry = find_entry(source, code) if source in (NTREX, WIKIPEDIA) else None
    held = entry["scripts"].split() if entry else []
    return _SPELLINGS.get(held[0], held[0]) if held and script_of(code) not in held else script_of(code)


def described_languages(study: Study) -> dict[str, dict[str, str]]:
    return {
        code: named | {"script": written_script(study, code)}
        for code, named in named_languages(study).items()
    }


def lineages(study: Study) -> dict[str, list[str]]:
    """Return the lineage of each language that Glottolog has."""
    return {code: list(line) for code in study.codes if (line := lineage(code))}


def parallel_languages(study: Study) -> list[str]:
    """Return the languages whose text is known to be a translation of the English one."""
    return [code for code in study.codes if are_parallel(study, (ENGLISH, code))]


def translations(study: Study) -> list[list[str]]:
    """Return the groups of languages whose texts translate each other."""
    sources = {code: origin(study, "contexts", code).source for code in study.codes}
    return [[code for code in sources if sources[code] == source] for source in PARALLEL_SOURCES]


def cost(load: Workload) -> Cost:
    """Estimate a job that holds all languages' counts, and a matrix for each random unembedding."""
    draws = (load.shuffles + load.languages) * load.languages**2
    return Cost(
        4e6 * load.languages + 40 * draws + placebo(load).array_bytes, 180 + draws / 1e4 + 3 * load.languages
    )
