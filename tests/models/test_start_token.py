"""A base model and its chat model read the same input."""

import json
import shutil

import numpy as np
import pytest

import tiny_models
import treelens
from helpers import SELECTION, call
from treelens.models.model_files import SMALL_FILES, WEIGHTS
from treelens.models.source import ModelSource
from treelens.options.models import Loading

WORDS = ["The", "old", "kettle"]
CHAT = "{% for m in messages %}<|im_start|>{{ m.role }} {{ m.content }}<|im_end|>{% endfor %}"


def chat_model(separator="<|endoftext|>", template="$A", in_config=None, **names):
    network, _ = tiny_models.build("gpt2")
    tokenizer = tiny_models.byte_level(template)
    tokenizer.add_tokens([separator, "<|im_start|>", "<|im_end|>"], special_tokens=True)
    for name, token in ({"eos_token": "<|im_end|>"} | names).items():
        setattr(tokenizer, name, token)
    tokenizer.chat_template = CHAT
    network.resize_token_embeddings(len(tokenizer), mean_resizing=False)
    network.config.bos_token_id = tokenizer.convert_tokens_to_ids(in_config or "<|im_start|>")
    return network, tokenizer


def start_of(model, **options):
    with ModelSource(model, Loading(**options)).open() as opened:
        return opened.info.start


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"bos_token": "<|im_start|>"}, "<|endoftext|>"),
        ({"bos_token": None}, "<|endoftext|>"),
        ({"bos_token": None, "separator": "<doc>", "in_config": "<doc>"}, "<doc>"),
        ({"template": "<s> $A"}, "<s>"),
    ],
)
def test_the_separator_of_pretraining_comes_first(options, expected):
    assert start_of(chat_model(**options)) == expected


def test_it_can_be_overridden_and_is_recorded(tiny):
    model = chat_model(bos_token="<|im_start|>")
    assert [start_of(model, start=name) for name in ("none", "<|im_end|>")] == [
        "none",
        "<|im_end|>",
    ]
    with pytest.raises(treelens.TreelensError, match="start='<bos>' is no token"):
        start_of(model, start="<bos>")
    assert set(treelens.heads(SELECTION, model, sentences=5).frame["start"]) == {"<|endoftext|>"}
    assert "start token is none" in call(
        "heads", SELECTION, "--model", tiny("gpt2"), "--start", "none"
    )
    assert start_of(tiny("bert")) is None


def test_a_stored_parser_keeps_its_token_and_an_older_one_the_tokenizers(tmp_path):
    model, path = chat_model(bos_token="<|im_start|>"), tmp_path / "p.json"
    options = {"method": "weighted", "sentences": 5}
    parser = treelens.select(SELECTION, model, start="<|im_start|>", **options)
    parser.save(path)
    assert (
        treelens.select(SELECTION, model, start_from=path, **options).about["start"]
        == "<|im_start|>"
    )
    content = json.loads(path.read_text()) | {"version": 2}
    del content["model"]["start"]
    (tmp_path / "old.json").write_text(json.dumps(content))
    for stored in (path, tmp_path / "old.json"):
        scores = treelens.load(stored, model=model).arc_scores(WORDS)
        np.testing.assert_array_equal(scores, parser.arc_scores(WORDS))
    with pytest.raises(treelens.TreelensError, match="selected with the start token"):
        treelens.select(SELECTION, model, start_from=path, start="none", **options)


@pytest.mark.end_to_end
def test_smollm2_instruct():
    assert start_of("HuggingFaceTB/SmolLM2-135M-Instruct") == "<|endoftext|>"


def test_a_template_in_a_file_of_its_own_is_fetched_and_read(tmp_path):
    model = chat_model(bos_token="<|im_start|>")
    for part in model:
        part.save_pretrained(tmp_path / "hub")
    assert (tmp_path / "hub/chat_template.jinja").is_file()
    fetched = tmp_path / "fetched"
    fetched.mkdir()
    for pattern in (*SMALL_FILES, *WEIGHTS):
        for path in (tmp_path / "hub").glob(pattern):
            shutil.copy(path, fetched)
    assert start_of(fetched) == start_of(model) == "<|endoftext|>"
