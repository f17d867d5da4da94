import json
import shlex
import shutil
import subprocess
import sys

import pytest
import typer
from udtools.validator import Validator

import treelens
from helpers import EVALUATION, SELECTION, call, is_projective, is_tree, treelens_command
from treelens.cli.groups import GROUPS
from treelens.cli.main import app
from treelens.cli.run import snakemake_arguments


@pytest.fixture(scope="module")
def parser_file(tiny, tmp_path_factory):
    path = tmp_path_factory.mktemp("parser") / "my pärser.json"
    done = treelens_command(
        "select", SELECTION, "--model", tiny("bert"), "-o", path, "--sentences", 500
    )
    assert done.returncode == 0 and "there are 60" in done.stderr, done.stderr
    return path


def test_check_convert_and_evaluate(tmp_path):
    words = sum(line[:1].isdigit() for line in EVALUATION.read_text().split("\n"))
    assert treelens_command("check", EVALUATION).stdout == f"40 sentences, {words} words\n"
    copy = shutil.copy(EVALUATION, tmp_path)
    assert treelens_command("convert", copy, "-o", copy).returncode == 0
    scores = json.loads(treelens_command("evaluate", EVALUATION, copy, "--json").stdout)
    assert scores["words"] == words and 80 < scores["las"] < scores["uas"] < 100
    assert scores["root"] == 100 * 37 / 40  # three sentences have a copula


def test_parsing_writes_valid_conllu_and_the_library_agrees(parser_file, tmp_path):
    output = tmp_path / "out.conllu"
    treelens_command(
        "parse", EVALUATION, "--parser", parser_file, "--gold-root", "-o", output, check=True
    )
    assert Validator(lang="en", level=2).validate_files([str(output)]).passed()
    assert treelens.evaluate(EVALUATION, output).root == 100
    parser = treelens.load(parser_file)
    assert parser.parse_all(treelens.read(EVALUATION), gold_root=True) == treelens.read(output)


def test_the_recorded_decoder_is_used_unless_another_is_asked_for(tiny):
    parser = treelens.select(SELECTION, tiny("bert"), method="ensembles")
    sentences = treelens.read(EVALUATION)
    recorded, mst, projective = (
        parser.parse_all(sentences, decoder=d) for d in (None, "mst", "projective")
    )
    assert recorded == mst != projective and all(is_projective(tree.heads) for tree in projective)


def test_reducibility_from_standard_input(tiny):
    done = treelens_command(
        "reducibility", "-", "--model", tiny("bert"), "--algorithm", "d", stdin="Snow fell.\n"
    )
    assert done.stdout.count("Reducibility=") == 3, done.stderr


@pytest.mark.parametrize("method", ["ensembles", "weighted"])
def test_a_sentence_beyond_the_window_gets_a_marked_tree(tiny, method):
    tree = treelens.select(SELECTION, tiny("gpt2"), method=method).parse(["old", "kettle"] * 100)
    assert is_tree(tree.heads) and tree.comment("treelens_windowed") == "yes"


def test_a_parser_accepts_a_copy_of_its_model_and_no_other(parser_file, tiny, tmp_path):
    copy = shutil.copytree(tiny("bert"), tmp_path / "moved")
    assert treelens.load(parser_file, model=copy).arc_scores("Snow fell.").shape == (3, 3)
    with pytest.raises(treelens.TreelensError, match="other weights"):
        treelens.load(parser_file, model=tiny("bert", seed=1)).parse("Snow fell.")


@pytest.mark.parametrize(
    ("arguments", "stdin", "message"),
    [
        (["check", "absent.conllu"], "", "cannot read absent.conllu"),
        (["check", "-"], "", "is empty"),
        (["parse", "-", "--parser", "xx"], "Hi", "neither a parser file nor a preset"),
        (["parse", "-", "--parser", "PARSER"], "word " * 1001, "the limit is 1,000"),
        (["parse", "-", "--parser", "PARSER", "--gold-root"], "Hi", "a gold root needs gold trees"),
        (["select", "-", "--model", "m", "-o", "p"], "1\ta\t_\t_\t_\t_\t_\t_\t_\t_", "no heads"),
        (["evaluate", SELECTION, EVALUATION], "", "the words differ in sentence 1"),
        (["convert", SELECTION, "-o", "."], "", "it is a folder"),
    ],
    ids=range(8),
)
def test_a_mistake_gives_one_message_before_any_model_loads(
    parser_file, arguments, stdin, message, monkeypatch
):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    done = treelens_command(*(parser_file if a == "PARSER" else a for a in arguments), stdin=stdin)
    assert done.returncode == 1 and message in done.stderr and done.stdout == ""
    assert "Traceback" not in done.stderr and " torch\n" not in done.stderr


@pytest.mark.parametrize(
    ("modules", "heavy"),
    [
        ("treelens, treelens.cli.main", "numpy"),
        (
            "treelens.store.features, treelens.report.page, treelens.api.judging",
            "torch",
        ),
    ],
)
def test_light_imports_stay_light(modules, heavy):
    code = f"import sys, {modules}; print({heavy!r} in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_run_finds_packaged_profiles_and_keeps_both_overlays(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    _, _, profile, _, overlay, users = snakemake_arguments(
        ["--profile=demo", "--configfile", "my.yaml"]
    )
    assert (overlay, users) == (f"{profile}/overlay.yaml", "my.yaml") and profile.endswith(
        "profiles/demo"
    )


def test_the_help_groups_the_commands_and_each_example_is_a_valid_call():
    commands = typer.main.get_command(app).commands
    listing = call("--help")
    for question, members in GROUPS.items():
        assert question in listing
        for function, example in members:
            name = function.__name__
            assert f"treelens {name} {example}".strip() in call(name, "--help")
            commands[name].make_context(name, shlex.split(example))
    assert len(commands) == sum(map(len, GROUPS.values()))
