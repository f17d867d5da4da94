"""No work is done twice, and no fault of the cache is a fault of the result."""

import errno
import json
import shutil
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context
from pathlib import Path

import diskcache
import numpy as np
import pytest
import torch
import transformers as hf

import tiny_models
import treelens
from helpers import EVALUATION, SELECTION, call
from treelens.cache import Shelf
from treelens.files import atomic_path
from treelens.models.engine import Engine
from treelens.store import cache

WORDS = ["The", "old", "kettle", "whistled", "."]


@pytest.fixture(autouse=True)
def read(tmp_path, monkeypatch):
    """An empty cache; `read()` is how many inputs the model has run on since the last call."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    counts = []

    def counting(method):
        return lambda engine, ids, *more: counts.append(len(ids)) or method(engine, ids, *more)

    for name in ("read", "states", "logits_at"):
        monkeypatch.setattr(Engine, name, counting(getattr(Engine, name)))

    def take():
        total = sum(counts)
        counts.clear()
        return total

    return take


def test_each_command_reads_only_what_none_has_read(tiny, tmp_path, read):
    model, parser = ["--model", tiny("bert")], tmp_path / "p.json"
    fresh = call("heads", SELECTION, *model, "--relation", "obj", "--no-cache")
    assert (read(), Shelf("results").usage()) == (60, (0, 0))
    call("heads", SELECTION, *model, "--relation", "det", "--sentences", 25)
    assert read() == 25
    assert call("heads", SELECTION, *model, "--relation", "obj") == fresh and read() == 35
    for method in ("rooted", "weighted", "weighted"):
        call("select", SELECTION, *model, "--method", method, "-o", parser)
    assert read() == 0
    call("select", SELECTION, *model, "--method", "weighted", "-o", tmp_path / "q", "--no-cache")
    assert (tmp_path / "q").read_text() == parser.read_text() and read() == 60
    trees = call("parse", EVALUATION, "--parser", parser)
    assert read() == 40
    call("show", EVALUATION, "--parser", parser, "-o", tmp_path / "page.html")
    assert call("parse", EVALUATION, "--parser", parser) == trees and read() == 0
    assert "103 entries" in call("cache") or "102 entries" in call("cache")
    assert ": 0 entries" in call("cache", "--clear")


def test_deletions_and_margins_are_cached(tmp_path, read):
    model = tiny_models.save("bert", tmp_path / "m", task=hf.AutoModelForMaskedLM)
    options = {"heads": treelens.heads(SELECTION, model), "relation": "det", "top": 1}
    for work in (
        lambda: treelens.reducibility([WORDS, ["Snow"]], model, algorithm="d"),
        lambda: treelens.ablate([("We saw it", "We it saw")], model, **options).to_json(),
    ):
        first, _ = work(), read()
        assert work() == first and read() == 0


def test_a_few_layers_do_not_stand_for_all(tiny, loaded, read):
    from dataclasses import replace

    from treelens.store.features import features

    model = replace(loaded("bert"), cache_key="key")
    found = [next(features(model, "attention", [WORDS], layers))[1] for layers in (1, None, 2)]
    assert [len(attention.between) for attention in found] == [2, 6, 6] and read() == 2


def test_the_key_is_the_content(tiny, tmp_path, read):
    copy = shutil.copytree(tiny("bert"), tmp_path / "copy")
    treelens.attention(WORDS, tiny("bert"))
    treelens.attention(WORDS, copy)
    assert read() == 1

    def edit(name, change):
        content = json.loads((copy / name).read_text())
        change(content)
        (copy / name).write_text(json.dumps(content))

    def swap_two_words(tokenizer):
        entries = tokenizer["model"]["vocab"]
        entries["old"], entries["the"] = entries["the"], entries["old"]

    for change in (
        lambda: shutil.copy(f"{tiny('bert', 1)}/model.safetensors", copy),
        lambda: edit("config.json", lambda config: config.update(hidden_act="relu")),
        lambda: edit("tokenizer.json", swap_two_words),
    ):
        change()
        treelens.attention(WORDS, copy)
        assert read() == 1
    treelens.attention(WORDS, copy, precision="bfloat16")
    assert read() == 1


def test_a_model_in_memory_is_cached_only_if_asked(read):
    model = tiny_models.build("bert")
    for options, reads in (({}, 2), ({"cache": True}, 1)):
        for _ in range(2):
            treelens.attention(WORDS, model, **options)
        assert read() == reads
    model[0].encoder.layer[0].attention.self.query.bias.data += 1
    treelens.attention(WORDS, model, cache=True)
    assert read() == 1


@contextmanager
def swapped_matrices(network):
    attention = network.encoder.layer[0].attention.self
    attention.query, attention.key = attention.key, attention.query
    yield


@contextmanager
def edited_buffer(network):
    network.embeddings.position_ids.copy_(network.embeddings.position_ids.flip(1))
    yield


def hooked(network):
    return network.embeddings.register_forward_hook(lambda _, __, states: 3 * states)


@pytest.mark.parametrize(
    "change", [swapped_matrices, edited_buffer, hooked, lambda _: torch.autocast("cpu")]
)
def test_a_changed_model_never_gets_the_numbers_of_the_unchanged_one(change, read):
    network, _ = model = tiny_models.build("bert")
    treelens.attention(WORDS, model, cache=True)
    with change(network):
        read()
        changed = treelens.attention(WORDS, model, cache=True)
        assert read() == 1
        np.testing.assert_array_equal(changed, treelens.attention(WORDS, model))
    np.testing.assert_array_equal(
        treelens.attention(WORDS, model, cache=True), treelens.attention(WORDS, model)
    )


def numbers(first, last, computed=None):
    def compute(missing):
        if computed is not None:
            computed.extend(first + number for number in missing)
        return enumerate([np.full(10**4, first + number)] for number in missing)

    found = cache.cached("test", last - first, lambda number: first + number, compute)
    return [int(array[-1]) for _, (array,) in sorted(found)]


def test_the_oldest_go_at_the_limit(monkeypatch):
    monkeypatch.setenv("TREELENS_CACHE_GB", "0.004")
    numbers(0, 200)
    computed = []
    assert Shelf("results").usage()[1] <= 4e6
    assert numbers(190, 200, computed) + numbers(0, 2, computed) == [*range(190, 200), 0, 1]
    assert computed == [0, 1]


@pytest.mark.parametrize("damage", [lambda data: data[:-9] + b"\xff" * 9, lambda data: b"x" * 99])
def test_damage_is_computed_again(damage, caplog):
    numbers(0, 3)
    for path in Shelf("results").folder.rglob("*.val"):
        path.write_bytes(damage(path.read_bytes()))
    assert numbers(0, 3) == numbers(0, 3) == [0, 1, 2]
    computed = []
    numbers(0, 3, computed)
    assert not computed and not caplog.text


@pytest.mark.parametrize("fault", ["full", "unwritable"])
def test_a_bad_disk_turns_it_off_with_one_warning(tiny, tmp_path, monkeypatch, caplog, fault):
    def refuse(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    if fault == "full":
        monkeypatch.setattr(diskcache.Cache, "set", refuse)
    else:
        (tmp_path / "cache").write_text("a file, where the folder should be")
    fresh = treelens.heads(SELECTION, tiny("bert"), cache=False).frame
    assert treelens.heads(SELECTION, tiny("bert")).frame.equals(fresh)
    assert caplog.text.count("cannot be used") == 1


def test_several_processes_share_it(monkeypatch):
    monkeypatch.setenv("TREELENS_CACHE_GB", "0.004")
    with ProcessPoolExecutor(3, mp_context=get_context("spawn")) as pool:
        runs = [pool.submit(exec, _SHARING) for _ in range(3)]
    assert [run.result() for run in runs] == [None] * 3 and Shelf("results").usage()[0] > 10


_SHARING = """
def share():
    import numpy as np
    from treelens.cache import _turned_off
    from treelens.store import cache
    compute = lambda missing: enumerate([np.full(10**4, number)] for number in missing)
    for _ in range(3):
        assert all(n == array[0] for n, (array,) in cache.cached("test", 150, str, compute))
    assert not _turned_off
share()
"""


def test_two_writers_of_one_output_both_end_well(tmp_path):
    with atomic_path(tmp_path / "out") as first:
        first.write_text("first")
        with atomic_path(tmp_path / "out") as second:
            second.write_text("second")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["first"]


def test_a_damaged_index_turns_it_off_until_it_is_cleared(caplog):
    (folder := Shelf("results").folder).mkdir(parents=True)
    (folder / "cache.db").write_bytes(b"x" * 999)
    assert numbers(0, 3) == numbers(0, 3) == [0, 1, 2] and caplog.text.count("--clear") == 1
    call("cache", "--clear")
    assert numbers(0, 3) == [0, 1, 2] and Shelf("results").usage()[0] == 3


def test_a_pickle_in_a_shared_folder_is_never_run(tmp_path):
    class Trap:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    numbers(0, 1)
    with diskcache.Cache(Shelf("results").folder) as entries:
        for key in list(entries):
            entries[key] = Trap()
    assert numbers(0, 1) == [0] and not (tmp_path / "ran").exists()
