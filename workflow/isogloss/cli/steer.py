"""`isogloss steer`: a model's answers to the user's own prompts, with and without steering."""

import gc
import json
import sys
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from isogloss.analyses.generation.continuations import METHOD_NAMES, PROMPT, UNSTEERED
from isogloss.analyses.generation.pushes import Prompter, Setting
from isogloss.cli.study_push import Asked, ChosenPush, gather_push
from isogloss.cli.terminal import console
from isogloss.data.files.text import clean
from isogloss.engine.execution.runner import hasten_imports
from isogloss.errors import UserError
from isogloss.languages import english_name
from isogloss.model.gpu_messages import explaining_memory
from isogloss.model.prompts import read_frame
from isogloss.model.vocabulary import Vocabulary
from isogloss.store.checkpoint import Checkpoint

_MOST_PROMPTS, _LONGEST_PROMPT = 1000, 10_000
_UNANSWERED = "(It never reached its answer. Raise the model's `reasoning_tokens` to let it reason longer.)"
_JOINERS = "\u200c\u200d"  # Persian and Hindi are spelt with them


def harmless(text: str) -> str:
    """Remove characters that a terminal would act on: escapes, carriage returns and direction overrides."""
    kept = (
        letter
        if letter in "\n" + _JOINERS or unicodedata.category(letter)[0] != "C"
        else " " * letter.isspace()
        for letter in text
    )
    return "".join(kept).strip()


def _prompts(given: Sequence[str]) -> list[str]:
    lines = list(given)
    if not lines and sys.stdin.isatty():
        raise UserError("Give a prompt in quotation marks, or pipe some in, one on each line.")
    if lines in ([], ["-"]):
        piped = sys.stdin.buffer.read(_MOST_PROMPTS * _LONGEST_PROMPT + 1)
        lines = piped.decode("utf-8-sig", "surrogateescape").replace("\r", "\n").split("\n")
    prompts = [text for line in lines if (text := clean(line))]
    if not 0 < len(prompts) <= _MOST_PROMPTS:
        raise UserError(f"There are {len(prompts):,} prompts. Give from 1 to {_MOST_PROMPTS:,}.")
    for number, text in enumerate(prompts, start=1):
        if any(letter == "\0" or unicodedata.category(letter) == "Cs" for letter in text):
            raise UserError(f"Prompt {number} is not UTF-8 text. Save the prompts as UTF-8.")
        if len(text) > _LONGEST_PROMPT:
            raise UserError(f"Prompt {number} has over {_LONGEST_PROMPT:,} characters. Shorten it.")
    return prompts


def _answers(chosen: ChosenPush, texts: list[str], new_tokens: int) -> list[dict[str, Any]]:
    push = chosen.pushes.vector(chosen.setting)  # before loading the model, since it may refuse the layer

    from transformers.utils.logging import disable_progress_bar

    from isogloss.engine.needs import asked_device
    from isogloss.model.answers import Answerer
    from isogloss.model.notebook import load_checked

    disable_progress_bar()
    study, files = chosen.jobs.study, chosen.files
    entry, checkpoint = study.all_models[chosen.model], Checkpoint.read(files["checkpoint"])
    model = load_checked(
        Path.cwd(), checkpoint, entry.precision, 0 if asked_device(study) == "cpu" else entry.gpus
    )
    vocabulary = Vocabulary.read(files["tokenizer"], files["vocabulary"])
    frame = read_frame(files["chat"])
    prompter = Prompter(vocabulary, frame, english_name(chosen.pushes.target), sys.maxsize)
    prompts = [
        prompter.prompt(text, *way)
        for text in texts
        for way in ((Setting(UNSTEERED), None), (chosen.setting, push))
    ]
    answerer = Answerer(model, vocabulary, frame, files["chat"], entry.reasoning_tokens)
    with explaining_memory(entry.precision, entry.gpus):
        replies = answerer.replies(prompts, new_tokens)
    answers = [
        None if each.answer is None else harmless(vocabulary.tokenizer.decode(list(each.answer)))
        for each in replies
    ]
    return [
        {"prompt": text, "unsteered": plain, "steered": steered}
        for text, plain, steered in zip(texts, answers[::2], answers[1::2], strict=True)
    ]


def _show(chosen: ChosenPush, answers: list[dict[str, Any]]) -> None:
    method, layer, alpha = chosen.setting
    how = METHOD_NAMES[method] + ("" if layer is None else f", layer {layer}")
    how += "" if method in (UNSTEERED, PROMPT) else f", α = {alpha:g}"
    source, target = map(english_name, (chosen.pushes.source, chosen.pushes.target))
    console.print(f"{chosen.model}: {source} → {target} by {how}")
    for answer in answers:
        console.print(f"\n{harmless(answer['prompt'])}", style="bold")
        table = Table(box=box.MINIMAL, show_edge=False, pad_edge=False, expand=True)
        for name in ("unsteered", "steered"):
            table.add_column(name, ratio=1, overflow="fold")
        texts = answer["unsteered"], answer["steered"]
        table.add_row(*(Text(_UNANSWERED, "italic") if text is None else Text(text) for text in texts))
        Console(highlight=False).print(table)


def steer_prompts(asked: Asked, given: Sequence[str], new_tokens: int, as_json: bool) -> None:
    texts = _prompts(given)
    hasten_imports()
    chosen = gather_push(asked, "fetch_model", "vocabulary", "chat_template")
    answers = _answers(chosen, texts, new_tokens)
    if as_json:
        used = {"model": chosen.model} | chosen.setting._asdict()
        print(json.dumps([answer | used for answer in answers], indent=1))
    else:
        _show(chosen, answers)
    gc.freeze()  # skips a slow garbage collection over torch's objects at exit
