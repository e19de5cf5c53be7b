"""What is scored is the answer, however a model marks its reasoning and its turns."""

import json
from itertools import pairwise

import pytest
from tokenizers import AddedToken

from isogloss.errors import UserError
from isogloss.model.answers import Answerer, require_answers
from isogloss.model.asides import Asides
from isogloss.model.checkpoint import local_files
from isogloss.model.prompts import Manner, Prompt, read_frame, read_manner
from isogloss.model.steps import chat_template
from isogloss.model.tokenizer_loading import load_vocabulary
from isogloss.step import Step
from isogloss.store.checkpoint import Checkpoint
from support.tiny import random_model, trained_tokenizer

SPECIAL = [
    "<|eot|>",
    "<|bot|>",
    "<|channel|>",
    "<|message|>",
    "<|end|>",
    "<|channel>",
    "<channel|>",
    "<|START_RESPONSE|>",
]
SPECIAL += ["<|END_RESPONSE|>", "<|START_THINKING|>", "<|END_THINKING|>"]
TURNS = "{% for m in messages %}<|bot|>{{ m.content }}<|eot|>{% endfor %}"
PLAIN = TURNS + "{% if add_generation_prompt %}<|bot|>A:{% endif %}"


@pytest.mark.parametrize(
    ("after", "written", "answer"),
    [
        ("", "Oui.<|eot|>Non.", "Oui."),
        ("", "<|eot|>Oui.", ""),
        ("", "<|bot|>Oui.", ""),
        ("", "Je pense <think>donc", "Je pense <think>donc"),
        ("", "[thinking] Oui.", "[thinking] Oui."),
        ("", "\n<think>So.</think>Oui.", "Oui."),
        ("<think>\n", "So.</think>Oui.", "Oui."),
        ("<think></think>", "Oui.", "Oui."),
        ("<think>", "So, and so", None),
        ("<think>", "So.<|eot|>More</think>Oui.", None),
        ("", "[THINK]So.[/THINK]Oui.", "Oui."),
        ("", "◁think▷So.◁/think▷Oui.", "Oui."),
        ("", "<seed:think>So.</seed:think>Oui.", "Oui."),
        ("", "<thought>So.</thought>\n<answer>Oui.</answer>", "Oui."),
        ("", "<|START_THINKING|>So.<|END_THINKING|><|START_RESPONSE|>Oui.<|END_RESPONSE|>", "Oui."),
        ("", "<|START_RESPONSE|>Oui.", "Oui."),
        ("", "<|channel>thought\nSo.<channel|>Oui.", "Oui."),
        ("", "<|channel|>final<|message|>Oui.<|end|>", "Oui."),
        (
            "",
            "<|channel|>analysis<|message|>So, final.<|end|><|bot|><|channel|>final<|message|>Oui.",
            "Oui.",
        ),
        ("", "<|channel|>analysis<|message|>So.<|end|>", None),
    ],
)
def test_where_the_answer_is(after, written, answer):
    place = Asides(SPECIAL, "<|bot|>", f"<|eot|><|bot|>{after}").answer_in(written)
    assert (place and written[slice(*place)]) == answer


class Scripted:
    """A model that writes `script` after its prompt, since each token has a single successor."""

    def __init__(self, folder, template=PLAIN, script="Yes", plain=(), files=None):
        self.tokenizer = tokenizer = trained_tokenizer("bytes")
        tokenizer.add_special_tokens({"additional_special_tokens": SPECIAL})
        tokenizer.add_tokens([AddedToken(each, normalized=False) for each in plain])
        tokenizer.save_pretrained(folder)
        self.model = random_model("llama", len(tokenizer), False)
        self.model.save_pretrained(folder)
        for name, text in (files or {"chat_template.jinja": template}).items():
            (folder / name).write_text(text)
        inputs = {name: folder.parent / name for name in ("checkpoint", "tokenizer", "vocabulary")}
        Checkpoint(str(folder), None, dict.fromkeys(local_files(folder), "")).write(inputs["checkpoint"])
        self.vocabulary, self.chat = load_vocabulary(folder), folder.parent / "chat.json"
        self.vocabulary.write(inputs["tokenizer"], inputs["vocabulary"])
        chat_template.run(Step({"chat": None}, inputs, {"chat": self.chat}))
        self.frame = read_frame(self.chat)
        self.prompts = [
            Prompt(self.frame.ids(self.vocabulary, each), None, None) for each in ("Why?", "How so?")
        ]
        self.model.requires_grad_(False)
        self._write([self.prompts[0].tokens[-1], *tokenizer.encode(script, add_special_tokens=False)])

    def _write(self, ids):
        assert len(set(ids)) == len(ids) <= 32
        for name, weight in self.model.named_parameters():
            weight.fill_(float("norm" in name))
        for place, (token, successor) in enumerate(pairwise([*ids, self.tokenizer.eos_token_id])):
            self.model.get_input_embeddings().weight[token, place] = 1
            self.model.get_output_embeddings().weight[successor, place] = 1

    def replies(self, new_tokens=20, reasoning=None):
        return Answerer(self.model, self.vocabulary, self.frame, self.chat, reasoning).replies(
            self.prompts, new_tokens
        )

    def answer(self, **budgets):
        (answer,) = {reply.answer for reply in self.replies(**budgets)}
        return answer and self.tokenizer.decode(answer)


@pytest.mark.parametrize(
    ("template", "script"),
    [
        (PLAIN, "Yes<|eot|>No"),
        (PLAIN.replace("A:", "<think>"), "1 2</think>Yes<|eot|>No"),
        (PLAIN, "<think>1 2</think>Yes<|eot|>No"),
        (PLAIN, "<|START_RESPONSE|>Yes<|END_RESPONSE|>No"),
    ],
)
def test_the_answer_is_found_whether_or_not_the_template_tells(tmp_path, template, script):
    model = Scripted(tmp_path / "m", template, script, ["<think>", "</think>"])
    assert model.answer() == "Yes"
    model.chat.write_text(json.dumps(model.frame._asdict()))  # so that only the model can tell
    assert model.answer() == "Yes"


def test_reasoning_has_a_budget_of_its_own(tmp_path):
    tags = ["<think>", "</think>"]
    model = Scripted(tmp_path / "m", PLAIN.replace("A:", "<think>"), "123456789</think>XYZQ", tags)
    assert model.answer(new_tokens=3, reasoning=10) == "XYZ"
    assert model.answer(new_tokens=30, reasoning=9) is None


def test_reasoning_that_loops_does_not_use_up_its_budget(tmp_path):
    model = Scripted(tmp_path / "m", PLAIN.replace("A:", "<think>"), "123", ["<think>"])
    head = model.model.get_output_embeddings().weight
    head[model.tokenizer.convert_tokens_to_ids("1"), 3] = 2  # after the 3
    assert {(len(each.aside), each.answer) for each in model.replies()} == {(96, None)}


@pytest.mark.parametrize("named_in", ["template", "generation_config.json"])
def test_an_end_of_turn_that_is_not_special_ends_the_answer(tmp_path, named_in):
    files = {"chat_template.jinja": PLAIN.replace("<|eot|>", "<over>" if named_in == "template" else "")}
    if named_in != "template":
        files[named_in] = json.dumps({"eos_token_id": [2, 400 + len(SPECIAL)]})
    assert Scripted(tmp_path / "m", script="Yes<over>No", plain=["<over>"], files=files).answer() == "Yes"


def test_an_end_of_turn_that_only_a_multimodal_wrapper_names_ends_the_answer(tmp_path):
    over = 400 + len(SPECIAL)
    text = {"model_type": "llama", "vocab_size": over + 1, "eos_token_id": 2}
    files = {
        "chat_template.jinja": PLAIN.replace("<|eot|>", "<over>"),
        "config.json": json.dumps({"model_type": "llava", "eos_token_id": [2, over], "text_config": text}),
    }
    assert Scripted(tmp_path / "m", script="Yes<over>No", plain=["<over>"], files=files).answer() == "Yes"


def test_a_model_that_never_says_a_word_is_refused(tmp_path):
    model = Scripted(tmp_path / "m", script="<|eot|>Yes")
    with pytest.raises(UserError, match="check of its answers"):
        require_answers(model.prompts, model.replies())


IN_PARTS = "{% for m in messages %}{% for p in m.content %}{{ p.text }}{% endfor %}{% endfor %}"
SYSTEM_FIRST = (
    "{% if messages[0].role != 'system' %}{{ raise_exception('no') }}{% endif %}{{ messages[1].content }}"
)
ASKED = "{{ messages[0].content }}"
EFFORTS = "{% if reasoning_effort and reasoning_effort != 'high' %}{{ raise_exception('no') }}{% endif %}"


@pytest.mark.parametrize(
    ("name", "template", "after"),
    [
        ("chat_template.jinja", IN_PARTS + "!", "!"),
        ("chat_template.jinja", "{{ messages[0].content[0].text }}!", "!"),
        ("chat_template.jinja", SYSTEM_FIRST + "!", "!"),
        ("chat_template.jinja", "{{ messages[0].content | trim }}!", "!"),
        ("chat_template.jinja", ASKED + "{{ 'on' if enable_thinking is not false else 'off' }}", "off"),
        ("chat_template.jinja", ASKED + "{{ 'on' if thinking is not false else 'off' }}", "off"),
        ("chat_template.jinja", ASKED + "{{ thinking_budget | default(512) }}", "0"),
        ("chat_template.jinja", ASKED + "{{ reasoning_effort | default('medium') }}", "low"),
        ("chat_template.jinja", EFFORTS + ASKED + "!", "!"),
        ("chat_template.json", ASKED + "!", "!"),
        ("processor_config.json", ASKED + "!", "!"),
    ],
)
def test_a_template_is_found_and_given_what_it_wants(tmp_path, name, template, after):
    text = template if name.endswith("jinja") else json.dumps({"chat_template": template})
    assert Scripted(tmp_path / "m", files={name: text}).frame == ("", after)


def test_a_template_that_rewrites_the_question_is_refused(tmp_path):
    with pytest.raises(UserError, match="as it was asked"):
        Scripted(tmp_path / "m", "{{ messages[0].content | tojson }}!")


@pytest.mark.parametrize(
    ("template", "asides"),
    [
        (PLAIN, False),
        (PLAIN + "<think></think>", False),
        (PLAIN + "<think>", True),
        ("{# </think> #}" + PLAIN, True),
    ],
)
def test_only_a_model_that_may_reason_gets_a_new_key(tmp_path, monkeypatch, template, asides):
    """Otherwise its file holds the frame alone, as in earlier releases, and its texts are kept."""
    monkeypatch.setattr(f"{__name__}.SPECIAL", SPECIAL[:2])
    model = Scripted(tmp_path / "m", template)
    assert read_manner(model.chat) == Manner(asides)
    assert (model.chat.read_text() == json.dumps(model.frame._asdict(), indent=1)) != asides
