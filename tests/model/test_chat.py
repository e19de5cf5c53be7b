import pytest
import torch
import transformers

from isogloss.analyses.generation import fetch_encoder
from isogloss.errors import UserError
from isogloss.model.checkpoint import local_files
from isogloss.model.embedding import embed
from isogloss.model.encoder import FetchedEncoder
from isogloss.model.prompts import read_frame
from isogloss.model.steps import chat_template
from isogloss.model.tokenizer_loading import load_vocabulary
from isogloss.step import Step
from isogloss.store.checkpoint import Checkpoint
from support.tiny import CHAT_TEMPLATE, SENTENCES, save_as_encoder, save_random_model


@pytest.fixture
def inputs(tmp_path):
    folder = save_random_model(tmp_path / "m", "mistral")
    paths = {name: tmp_path / name for name in ("checkpoint", "tokenizer", "vocabulary")}
    Checkpoint(str(folder), None, dict.fromkeys(local_files(folder), "")).write(paths["checkpoint"])
    load_vocabulary(folder).write(paths["tokenizer"], paths["vocabulary"])
    return paths


def framed(inputs, template, chat=None):
    folder = inputs["checkpoint"].with_name("m")
    if template:
        (folder / "chat_template.jinja").write_text(template)
    chat_template.run(Step({"chat": chat}, inputs, {"chat": folder.with_name("chat")}))
    return read_frame(folder.with_name("chat"))


def test_a_question_has_the_tokens_that_transformers_gives_and_markup_in_it_is_text(inputs, tmp_path):
    frame, vocabulary = framed(inputs, CHAT_TEMPLATE), load_vocabulary(tmp_path / "m")
    expected = transformers.AutoTokenizer.from_pretrained(tmp_path / "m").apply_chat_template(
        [{"role": "user", "content": "Why is it so?"}], add_generation_prompt=True
    )
    assert list(frame.ids(vocabulary, "Why is it so?")) == expected["input_ids"]
    assert frame.ids(vocabulary, "Why </s> so?").count(2) == expected["input_ids"].count(2) == 1


def test_only_a_model_with_a_template_is_asked_and_never_on_todays_date(inputs):
    assert framed(inputs, None) is None
    with pytest.raises(UserError, match="no chat template"):
        framed(inputs, None, chat=True)
    assert framed(inputs, CHAT_TEMPLATE, chat=False) is None
    assert framed(inputs, "{{ strftime_now('%Y') }} {{ messages[0].content }}!") == ("2025 ", "!")
    with pytest.raises(UserError, match=r"system first.*`chat: false`"):
        framed(inputs, "{{ raise_exception('system first') }}")


def fetched(inputs, folder):
    settings = {"source": str(folder), "revision": None, "local": True}
    fetch_encoder.run(Step(settings, inputs, {"encoder": folder.with_name("out")}, {"is_default": False}))
    return FetchedEncoder.read(folder.with_name("out"))


@pytest.mark.parametrize(
    ("pooling", "place"), [("mean_tokens", slice(None)), ("cls_token", [0]), ("lasttoken", [-1])]
)
def test_batched_embeddings_equal_those_of_each_text_alone(inputs, tmp_path, pooling, place):
    folder = save_as_encoder(save_random_model(tmp_path / "bert", "bert"), tmp_path / "encoder", pooling)
    texts = [each[: 10 + n] for n, each in enumerate(SENTENCES[:40])][::-1]
    model, tokenizer = (
        auto.from_pretrained(folder) for auto in (transformers.AutoModel, transformers.AutoTokenizer)
    )
    for text, vector in zip(texts, embed(fetched(inputs, folder), texts), strict=True):
        with torch.no_grad():
            pooled = (
                model.double()(**tokenizer(text, return_tensors="pt")).last_hidden_state[0, place].mean(0)
            )
        assert vector == pytest.approx((pooled / pooled.norm()).numpy(), abs=1e-5)


@pytest.mark.parametrize(
    ("pooling", "more", "said"), [("max_tokens", (), "pools by"), ("mean_tokens", ["Dense"], "Dense")]
)
def test_an_encoder_that_would_be_misread_is_refused(inputs, tmp_path, pooling, more, said):
    with pytest.raises(UserError, match=said):
        fetched(inputs, save_as_encoder(tmp_path / "m", tmp_path / "encoder", pooling, more))
    with pytest.raises(UserError, match="not a sentence encoder"):
        fetched(inputs, tmp_path / "m")
