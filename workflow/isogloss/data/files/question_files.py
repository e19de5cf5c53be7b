"""Questions for a chat model: one a line, or one column or JSON field of each."""

from pathlib import Path

from isogloss.data.contexts import Context
from isogloss.data.files.rows import Column
from isogloss.data.files.sentence_files import COMMENT, sentence_blocks
from isogloss.data.files.text import clean
from isogloss.errors import file_error
from isogloss.seeds import HELD_OUT, TRAINING, stable_hash

_MOST, _FEWEST = 100_000, 4  # with fewer, a fold has no other question to mistake a text for
_LONGEST = 2000  # characters
_HEADERS = {"question", "questions", "prompt", "prompts", "instruction", "instructions", "text"}


def _unquoted(line: str) -> str:
    """A spreadsheet that saves one column quotes a cell with a comma, and doubles its own quotation marks."""
    inner = line[1:-1]
    is_quoted = len(line) > 2 and line[0] == line[-1] == '"' and '"' not in inner.replace('""', "")
    return inner.replace('""', '"').strip() if is_quoted else line


def read_questions(path: Path, encoding: str | None, column: Column | None) -> list[str]:
    """Each once, in the file's order."""
    questions: dict[str, None] = {}
    lines = (line for block in sentence_blocks(path, encoding, column, "questions") for line in block)
    for number, line in enumerate(lines, start=1):
        place, text = None if column else number, _unquoted(clean(line))
        if not text or COMMENT.match(text) or (not questions and text.casefold() in _HEADERS):
            continue
        if "\t" in line.strip():
            problem = (
                "it has several columns. Name the one to read beside the file in the config: `columns: 2`."
            )
            raise file_error(path, place, problem)
        if len(text) > _LONGEST:
            problem = f"`{text[:30]}…` has over {_LONGEST:,} characters. Put one question on a line."
            raise file_error(path, place, problem)
        questions[text] = None
        if len(questions) > _MOST:
            raise file_error(path, None, f"it is past the limit of {_MOST:,} questions. Keep a part of it.")
    if len(questions) < _FEWEST:
        problem = f"it has {len(questions)} different questions. Give {_FEWEST} or more, one on each line."
        raise file_error(path, None, problem)
    return list(questions)


def drawn_questions(questions: list[str], seed: int) -> list[Context]:
    """In a random order. Every third is for training, which only chooses a setting."""
    numbered = sorted(enumerate(questions, start=1), key=lambda each: stable_hash(seed, "question", each[1]))
    return [
        Context(number, HELD_OUT if place % 3 else TRAINING, text)
        for place, (number, text) in enumerate(numbered)
    ]
