"""Inputs survive, and bad files are refused quickly."""

import gzip
import json
import os
import random
import resource
import shutil
import subprocess
import sys

import pytest
from xopen import xopen

import treelens
from helpers import EVALUATION, ROOT, SELECTION, call, is_tree, sentence, treelens_command
from treelens.errors import TreelensError
from treelens.registry import BUILT_IN_METHODS

STORED = ROOT / "tests/stored/v2"


@pytest.mark.parametrize("link", ["same", "relative", "symlink", "hardlink"])
def test_no_command_replaces_an_input_with_another_kind(tiny, tmp_path, monkeypatch, link):
    monkeypatch.chdir(tmp_path)
    shutil.copy(SELECTION, "gold")
    shutil.copytree(tiny("bert"), "model")
    (tmp_path / "text").write_text("Snow fell.\n")
    call("select", "gold", "--model", "model", "-o", "parser")
    for number, (victim, *command) in enumerate(
        [
            ("gold", "select", "gold", "--model", "model", "-o"),
            ("model/config.json", "select", "gold", "--model", "model", "-o"),
            ("model/config.json", "select", "gold", "--from", "parser", "-o"),
            ("model/config.json", "show", "gold", "--parser", "parser", "-o"),
            ("text", "parse", "text", "--parser", "parser", "-o"),
            ("parser", "parse", "text", "--parser", "parser", "-o"),
            ("text", "reducibility", "text", "--model", "model", "-o"),
            ("gold", "show", SELECTION, "--predicted", "gold", "-o"),
            ("gold", "heads", SELECTION, "--test", "gold", "--model", "model", "--plot"),
        ]
    ):
        path, alias = tmp_path / victim, tmp_path / f"alias{number}"
        before = path.read_bytes()
        if link.endswith("link"):
            getattr(alias, f"{link}_to")(path)
        with pytest.raises(TreelensError, match="would be lost"):
            call(*command, {"same": victim, "relative": f"model/../{victim}"}.get(link, alias))
        assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("suffix", "magic"),
    [("gz", b"\x1f\x8b"), ("bz2", b"BZh"), ("xz", b"\xfd7z"), ("zst", b"(\xb5/")],
)
def test_a_name_that_promises_compression_gets_it(tiny, tmp_path, suffix, magic):
    parser, trees = tmp_path / f"p.json.{suffix}", tmp_path / f"t.conllu.{suffix}"
    call("select", SELECTION, "--model", tiny("bert"), "-o", parser)
    call("parse", EVALUATION, "--parser", parser, "-o", trees)
    assert parser.read_bytes().startswith(magic) and trees.read_bytes().startswith(magic)
    with xopen(trees) as file:
        assert file.read() == call("parse", EVALUATION, "--parser", parser)
    assert len(treelens.read(trees.rename(tmp_path / "misnamed.gz"))) == 40


@pytest.mark.parametrize(
    ("unit", "message"),
    [(b"word " * 199 + b"word\n", "too large"), (b"\n", "too large"), (b"a", "a line past")],
)
def test_a_file_that_expands_without_end_is_refused_within_2_gb(tmp_path, unit, message):
    (tmp_path / "bomb").write_bytes(gzip.compress(unit * (10**7 // len(unit))) * 500)
    done = treelens_command(
        "check",
        tmp_path / "bomb",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**31,) * 2),
    )
    assert done.returncode == 1 and message in done.stderr and "Traceback" not in done.stderr


def test_withheld_words_are_refused_and_a_real_underscore_is_not(tiny, sample, tmp_path, caplog):
    path = tmp_path / "withheld.conllu"
    treelens.write(path, [tree.with_column(1, "_" * len(tree)) for tree in sample[:5]])
    assert call("check", path).startswith("5 sentences") and "withheld" in caplog.text
    parser = treelens.select([*sample, sentence("_", [0])], tiny("bert"))
    for run in (
        treelens.select,
        treelens.heads,
        treelens.reducibility,
        lambda trees, _: parser.parse_all(trees),
    ):
        with pytest.raises(TreelensError, match="5 of 5 sentences are withheld"):
            run(treelens.read(path), tiny("bert"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["heads", SELECTION, "-o", "heads.xlsx"], "plain text, not .xlsx"),
        (["heads", SELECTION, "-o", SELECTION / "heads.tsv"], "Not a directory"),
        (["heads", SELECTION, "--plot", "/proc/none/heads.png"], "cannot write"),
        (["select", SELECTION, "-o", "parser.zip"], "not .zip"),
        (["reducibility", SELECTION, "-o", "new/"], "it is a folder"),
        (
            ["parse", SELECTION, "--parser", STORED / "tree.json", "--order", "confidence"],
            "no conf",
        ),
    ],
)
def test_what_cannot_work_is_refused_before_the_model_is_sought(arguments, message):
    with pytest.raises(TreelensError, match=message):
        call(*arguments, "--model", "./absent")


def test_a_csv_has_commas(tiny, tmp_path):
    call("heads", SELECTION, "--model", tiny("bert"), "-o", tmp_path / "heads.csv")
    assert (tmp_path / "heads.csv").read_text().startswith("relation,direction,")


def test_standard_output_by_name_appends_to_a_log(tmp_path):
    (tmp_path / "log").write_text("earlier\n")
    command = [sys.executable, "-m", "treelens", "convert", SELECTION, "-o", "/dev/stdout"]
    with open(tmp_path / "log", "a") as log:
        subprocess.run(command, stdout=log, check=True)
    assert (tmp_path / "log").read_text() == "earlier\n" + call("convert", SELECTION)


def test_starting_from_a_parser_keeps_its_tokenizer(tiny):
    start = treelens.select(SELECTION, tiny("bert"), method="weighted", sentences=5, tokenizer=True)
    moved = treelens.select(SELECTION, start_from=start, sentences=5)
    assert moved._parser.tokenizer == start._parser.tokenizer is not None


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        (lambda model: treelens.heads(SELECTION, model, sentences="10"), "`sentences` must be a"),
        (lambda model: treelens.heads(SELECTION, model, relation=[3]), "`relation` must be"),
        (lambda model: treelens.select(SELECTION, model, heads=0), "`heads` must be at least 1"),
        (lambda model: treelens.select(["a b"], model), "give trees here"),
        (lambda model: treelens.select(SELECTION, start_from=3), "`start_from` must be"),
        (lambda model: treelens.reducibility(["a b"], model, layers=-1), "`layers` must be"),
        (lambda model: treelens.attention(None, model), "list of words"),
        (lambda model: treelens.read(None), "`path` must be"),
        (lambda model: treelens.load(STORED / "tree.json", model=model).parse("a"), "weights=True"),
    ],
)
def test_python_refuses_a_wrong_argument_by_its_keyword(tiny, wrong, message):
    with pytest.raises(TreelensError, match=message):
        wrong(tiny("bert", 1))


def test_the_command_line_names_the_flag(tiny):
    with pytest.raises(TreelensError, match="pass --allow-other-weights"):
        call("parse", SELECTION, "--parser", STORED / "tree.json", "--model", tiny("bert", 1))


def test_decoding_needs_no_folder_to_cache_its_code_in():
    code = "from treelens.parsing.decoding.spanning import *; print(spanning_tree(np.eye(1)))"
    # This locator is for notebooks alone, so it finds no folder, as on a read-only machine.
    environment = os.environ | {"NUMBA_CACHE_LOCATOR_CLASSES": "IPythonCacheLocator"}
    assert subprocess.check_output([sys.executable, "-c", code], env=environment) == b"[0]\n"


def places(value, generator, path=()):
    """Every field; of a list or a long table, one entry."""
    yield path
    keys = (
        list(value)
        if isinstance(value, dict)
        else range(len(value))
        if isinstance(value, list)
        else []
    )
    for key in (
        keys
        if isinstance(value, dict) and len(keys) < 13
        else generator.sample(keys, min(1, len(keys)))
    ):
        yield from places(value[key], generator, (*path, key))


@pytest.mark.parametrize("method", BUILT_IN_METHODS)
def test_a_damaged_parser_is_refused_or_still_gives_trees(tiny, tmp_path, method):
    path, generator = tmp_path / "p.json", random.Random(0)
    parser = treelens.select(
        SELECTION, tiny("bert"), method=method, sentences=2, tokenizer=method == "tree"
    )
    parser.save(path)
    text = path.read_text()
    for *parents, key in list(places(json.loads(text), generator))[1:]:
        for damage in [
            "gone",
            float("nan"),
            None,
            -1,
            1e300,
            10**30,
            "a\tb",
            "",
            [],
            {},
            [[]],
            True,
        ]:
            owner = content = json.loads(text)
            for step in parents:
                owner = owner[step]
            owner[key] = damage
            if damage == "gone":
                del owner[key]
            path.write_text(json.dumps(content))
            try:
                damaged = treelens.load(path)
                damaged._source = parser._source
                tree = damaged.parse("The kettle whistled.")
            except TreelensError:
                continue
            assert damage == damage or key == "treelens", (parents, key)
            assert is_tree(tree.heads) and {row.count("\t") for row in tree.rows} == {9}
            assert "nan" not in tree.to_conllu()
