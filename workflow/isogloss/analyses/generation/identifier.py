"""The language of a text, by langdetect, which chooses among all of its 55 whatever the study has."""

from functools import cache
from pathlib import Path

from langdetect import DetectorFactory, LangDetectException
from langdetect.detector_factory import PROFILES_DIRECTORY

_KNOWN_AS = {"nb": "no", "nn": "no", "fil": "tl"}


@cache
def _factory() -> DetectorFactory:
    factory = DetectorFactory()
    # Sorted, because its own loader takes the order of the folder, which differs between machines.
    factory.load_json_profile(
        [path.read_text("utf-8") for path in sorted(Path(PROFILES_DIRECTORY).iterdir())]
    )
    factory.set_seed(0)
    return factory


def identifiable_as(code: str) -> str | None:
    """What `identify` answers for this language, or None where it does not know it."""
    base = code.partition("-")[0]
    name = _KNOWN_AS.get(base, base)
    return name if name in {each.partition("-")[0] for each in _factory().get_lang_list()} else None


@cache
def identify(text: str) -> str:
    detector = _factory().create()
    detector.append(text)
    try:
        return str(detector.detect()).partition("-")[0]
    except LangDetectException:
        return "unknown"
