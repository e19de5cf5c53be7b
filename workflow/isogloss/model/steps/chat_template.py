"""Finds a chat model's template and end-of-turn tokens, on the host that can download them."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from isogloss.errors import UserError
from isogloss.model.asides import may_have_asides
from isogloss.model.checkpoint import GENERATION_CONFIG, PROCESSOR_FILES, TEMPLATE_FILE
from isogloss.model.prompts import Frame, Manner, write_chat
from isogloss.model.token_ids import TokenIds, config_ends, listed_ids
from isogloss.step import Step
from isogloss.store.checkpoint import Checkpoint


def _file(checkpoint: Checkpoint, name: str) -> Path | None:
    """Find an optional file.

    It is kept out of the checkpoint's hashes, so editing it reruns only generation.
    """
    from isogloss.model.hub import optional_file

    for part in checkpoint.parts():
        path = optional_file(part.source, part.commit, name) if part.commit else part.folder() / name
        if path and path.is_file():
            return path
    return None


def _member(path: Path | None, name: str) -> Any:
    try:
        return json.loads(path.read_bytes()).get(name) if path else None
    except (ValueError, AttributeError) as error:
        raise UserError(f"{path} is damaged ({error}). Copy the model again.") from error


def _template(step: Step, checkpoint: Checkpoint, tokenizer: Any) -> str | None:
    """Return the template from its own file, the tokenizer's config or a processor's, in that order."""
    files: list[Path | None] = []
    # A named tokenizer's template comes before the model's.
    if checkpoint.tokenizer and tokenizer.chat_template:
        checkpoint = checkpoint.tokenizer
    try:
        if file := _file(checkpoint, TEMPLATE_FILE):
            return file.read_text("utf-8-sig")
        files += [] if tokenizer.chat_template else (_file(checkpoint, name) for name in PROCESSOR_FILES)
    except UserError as error:  # an older study may lack these files and be offline now
        files = [part.folder() / name for part in checkpoint.parts() for name in PROCESSOR_FILES]
        files = [file for file in files if file and file.is_file()]
        if not (tokenizer.chat_template or files):
            step.facts["warnings"] = [
                f"{checkpoint.source} is not asked questions, since its {TEMPLATE_FILE}, if it has one, is "
                f"not here. {error} Then run `isogloss run -- --forcerun chat_template`."
            ]
    if tokenizer.chat_template:
        return str(tokenizer.get_chat_template())
    return next(filter(None, (_member(file, "chat_template") for file in files)), None)


def _manner(
    checkpoint: Checkpoint, tokenizer: Any, template: str, asked: Frame, said: Frame | None
) -> Manner:
    """Find the end-of-turn tokens, and whether the model writes asides. `said` is the frame of an answer."""
    from isogloss.model.architecture import read_config

    added, file = tokenizer.added_tokens_decoder, None
    with suppress(UserError):  # offline, rely on the template's own end of turn
        file = _file(checkpoint, GENERATION_CONFIG)
    ends = set(listed_ids(_member(file, "eos_token_id")))
    ends |= {n for n, token in added.items() if said and said.after.lstrip().startswith(token.content)}
    # Generation stops at special tokens and at those in the config anyway.
    ends -= {n for n, token in added.items() if token.special}
    ends -= set(config_ends(read_config(checkpoint.weights.folder())))
    opening = said.before.partition(asked.after)[2] if said and asked.after else ""
    shown = " ".join([template, *(token.content for token in added.values() if "channel" in token.content)])
    has_marker = any(token.special and token.content in opening for token in added.values())
    return Manner(has_marker or may_have_asides(shown, asked.after), tuple(sorted(ends)))


def _chat(step: Step) -> tuple[Frame | None, Manner]:
    with step.importing():
        from isogloss.model.templates import render
        from isogloss.model.tokenizer_loading import load_tokenizer

    checkpoint = Checkpoint.read(step.inputs["checkpoint"])
    tokenizer = load_tokenizer(checkpoint.weights.folder(), checkpoint.adapter, checkpoint.named_tokenizer)[0]
    try:
        template = _template(step, checkpoint, tokenizer)
        frames = render(tokenizer, template) if template else None
    except ValueError as error:
        raise UserError(
            f"The chat template of {checkpoint.source} fails on one question ({error}). "
            "Set `chat: false` for this model, and it continues text instead."
        ) from error
    if template and frames:
        return frames[0], _manner(checkpoint, tokenizer, template, *frames)
    if step.settings["chat"]:
        raise UserError(f"{checkpoint.source} has no chat template. Remove its `chat: true`.")
    return None, Manner()


def run(step: Step) -> None:
    may_chat = TokenIds.read(step.inputs["vocabulary"]).mask is None and step.settings["chat"] is not False
    write_chat(step.outputs["chat"], *(_chat(step) if may_chat else (None, Manner())))
