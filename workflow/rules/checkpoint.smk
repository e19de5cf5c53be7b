"""Needs the config and the network. Pins and inspects each model, and exports its tokenizer, on the submit host."""

from isogloss.study.series import SavedCheckpoint


use rule fetch_template as fetch_model with:
    """Pins a model's commit, and fetches its small files, its weight files' headers and all files' hashes."""
    output: **of_model("checkpoint")
    params:
        version=1,
        source=lambda w: str(local_folder(study.all_models[w.model]) or study.all_models[w.model].source),
        revision=lambda w: study.all_models[w.model].revision,
        local=lambda w: local_folder(study.all_models[w.model]) is not None,
        deletable=lambda w: isinstance(study.all_models[w.model], SavedCheckpoint) or None,
        tokenizer=lambda w: model_sources.named_tokenizer(study, w.model),
        files=lambda w: model_sources.model_files(study, w.model),


# A job waits for one of these three downloads only if the Hub cache lacks what it reads.
use rule fetch_template as refetch_headers with:
    """Downloads again what `fetch_model` did, if it has left the Hub cache."""
    input: **of_model("checkpoint")
    output: **of_model("fetched_headers")
    params:
        version=1,
        kept=False,


use rule local_torch_template as fetch_unembedding with:
    """Downloads only the unembedding's tensors. With `drop`, a run deletes them once it has read them."""
    input: **of_model("checkpoint", "vocabulary")
    output: **of_model("fetched_unembedding")
    params:
        version=1,
        kept=False,
        options=lambda w: {"drop": study.is_passing(w.model)},
    priority: -1  # so that one model's jobs go before the next model's download


use rule refetch_headers as refetch_model with:
    """The rest of the model's files, for forward passes."""
    output: **of_model("refetched")


use rule local_torch_template as vocabulary with:
    """The tokenizer and which of its tokens are ordinary, once it and the unembedding have been inspected."""
    input: **model_weights(after=None, download="fetched_headers")
    output: **of_model("tokenizer", "vocabulary")
    params: version=2


use rule local_torch_template as clearance with:
    """Refuses a model whose forward pass would be wrong, before any job asks for a GPU."""
    input:
        **model_weights(after=None),
        **of_model("vocabulary"),
    output: **of_model("clearance")
    params: version=1
