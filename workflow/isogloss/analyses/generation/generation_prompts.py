"""Chooses one language's prompts: questions for a chat model, and otherwise text to continue."""

from isogloss.analyses.generation.continuations import CONTINUATION, QUESTION
from isogloss.data.contexts import Context, read_contexts
from isogloss.model.prompts import read_frame
from isogloss.seeds import HELD_OUT, TRAINING, stable_hash
from isogloss.step import Step
from isogloss.storage.tables import write_table


def drawn_questions(questions: list[str], seed: int) -> list[Context]:
    """Return the questions in a random order. Every third is for training, which only chooses a setting."""
    drawn = sorted(enumerate(questions, start=1), key=lambda each: stable_hash(seed, "question", each[1]))
    return [Context(number, HELD_OUT if n % 3 else TRAINING, text) for n, (number, text) in enumerate(drawn)]


def run(step: Step) -> None:
    is_chat, has_questions = read_frame(step.inputs["chat"]) is not None, "questions" in step.inputs
    if is_chat and has_questions:
        from isogloss.data.files.question_files import read_questions

        questions = read_questions(
            step.inputs["questions"], step.settings["encoding"], step.settings["column"]
        )
        prompts, prompting = drawn_questions(questions, step.settings["seed"]), QUESTION
    else:
        prompts, prompting = read_contexts(step.inputs["contexts"]), CONTINUATION
    counts = {TRAINING: step.settings["training_prompts"], HELD_OUT: step.settings["prompts"]}
    chosen = (
        each for fold, count in counts.items() for each in [p for p in prompts if p.fold == fold][:count]
    )
    rows = (each._asdict() | {"prompting": prompting} for each in chosen)
    write_table(step.outputs["prompts"], (*Context._fields, "prompting"), rows)
