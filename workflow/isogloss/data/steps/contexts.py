"""Samples and cuts a language's sentences."""

from itertools import chain, islice

from isogloss.data.contexts import sample_contexts, write_contexts
from isogloss.data.public.sources import FILE
from isogloss.data.sentences import JUDGED_SENTENCES, stream_sentences
from isogloss.step import Step


def run(step: Step) -> None:
    language, count, seed = (step.settings[name] for name in ("language", "sample_size", "seed"))
    sentences = stream_sentences(step.settings, step.inputs, step.options["mirror"])
    head = list(islice(sentences, JUDGED_SENTENCES))
    contexts = sample_contexts(chain(head, sentences), language, count, seed)
    write_contexts(step.outputs["contexts"], contexts)
    if step.settings["source"] == FILE:
        from isogloss.data.files.review import context_warnings  # wordfreq is slow to import

        step.facts["warnings"] = context_warnings(step.inputs["file"], head, language)
