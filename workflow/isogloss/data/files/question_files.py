"""Reads the questions for a chat model: one a line, or one column or JSON field of each."""

from pathlib import Path

from isogloss.data.files.headers import Column
from isogloss.data.files.sentence_files import text_blocks
from isogloss.data.sentences import line_text
from isogloss.errors import file_error

_MOST, _FEWEST = 100_000, 4  # with fewer, a fold has no second question for the on-topic test
_LONGEST = 2000  # characters
_HEADERS = {"question", "questions", "prompt", "prompts", "instruction", "instructions", "text"}


def read_questions(path: Path, encoding: str | None, column: Column | None) -> list[str]:
    """Return the file's questions in its order, each once."""
    questions: dict[str, None] = {}
    lines = (line for block in text_blocks(path, encoding, column, "questions") for line in block)
    for number, line in enumerate(lines, start=1):
        place = None if column else number
        if len(text := line_text(path, place, line, "questions").strip()) > _LONGEST:
            raise file_error(path, place, f"`{text[:30]}…` has over {_LONGEST:,} characters. Shorten it.")
        if text and (questions or text.casefold() not in _HEADERS):
            questions[text] = None
        if len(questions) > _MOST:
            raise file_error(path, None, f"it is past the limit of {_MOST:,} questions. Keep only some.")
    if len(questions) < _FEWEST:
        raise file_error(path, None, f"it has {len(questions)} different questions. Give {_FEWEST} or more.")
    return list(questions)
