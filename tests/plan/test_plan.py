import re
import shutil

import pytest

from helpers import ROOT
from treelens import code_hash, defaults
from treelens.analyses.trace.plan import lenders
from treelens.analyses.trees.plan import starting_parser
from treelens.errors import TreelensError
from treelens.plan import contents
from treelens.plan.grid import Grid
from treelens.plan.run_plan import RunPlan
from treelens.plan.score_files import scores_of
from treelens.plan.settings import load_settings
from treelens.plan.sources import resolve_sources
from treelens.plan.studies import measured_ensembles
from treelens.plan.trials import Setup
from treelens.plan.yaml_files import read_yaml
from treelens.scores.frame import COLUMNS

VIETNAMESE = {"name": "Vietnamese-VTB", "tag": "r2.6", "splits": ["dev"]}


def test_a_config_is_read_as_it_was_meant(tmp_path):
    text = """
    only_languages: no
    selection_sentences: "200"
    grid: {ensemble_sizes: 2}
    reducibility: {exponent: "0.2", sentences: "null"}
    languages:
      no:
        selection: {name: Norwegian-Bokmaal, tag: 2.10, splits: dev}
        evaluation: {files: mine é.conllu}
        models: someone/their-model
    """
    (tmp_path / "c.yaml").write_bytes(text.replace("\n", "\r\n").encode("utf-16"))
    settings = load_settings(read_yaml(tmp_path / "c.yaml"))
    assert Grid(settings).setups == [("no", "someone-their-model")]
    assert (settings["selection_sentences"], settings["grid"]["ensemble_sizes"]) == (200, [2])
    assert (settings["reducibility"]["exponent"], settings["reducibility"]["sentences"]) == (
        0.2,
        None,
    )
    (source,) = resolve_sources(settings["languages"]["no"]["selection"], "no", None)
    assert source.name == "r2.10/UD_Norwegian-Bokmaal/no_bokmaal-ud-dev.conllu"
    assert load_settings({"only_languages": "de", "figures": {"tree_languages": None}})[
        "only_languages"
    ] == ["de"]


@pytest.mark.parametrize(
    ("overlay", "message"),
    [
        ({"ensemble_sise": 3}, "unknown key 'ensemble_sise' .did you mean 'ensemble_size'"),
        (
            {"languages": {"en": {"selection": {"split": "dev"}}}},
            "languages.en.selection: unknown key",
        ),
        ({"languages": {"en": {"models": ["embert"]}}}, "unknown model 'embert'"),
        ({"only_languages": ["xx"]}, "unknown language 'xx'"),
        ({"trace": {"skip_languages": "xx"}}, "trace.skip_languages: unknown language 'xx'"),
        ({"ensemble_size": 0}, "ensemble_size: 0 is less"),
        ({"ensemble_size": "four"}, "not of type 'integer'"),
        ({"languages": {"en": {"selection": {"tag": 2.1}}}}, "r2.1"),
    ],
)
def test_a_wrong_config_is_refused(overlay, message):
    with pytest.raises(TreelensError, match=message):
        load_settings(overlay)


def test_another_model_does_not_inherit_a_revision():
    assert load_settings({"models": {"enbert": {"name": "a/b"}}})["models"]["enbert"] == {
        "name": "a/b"
    }


def test_the_config_shows_the_librarys_defaults():
    settings = load_settings()
    assert settings["selection_sentences"] == defaults.SELECTION_SENTENCES
    assert settings["ensemble_size"] == defaults.ENSEMBLE_SIZE
    assert tuple(settings["reducibility"]["layers"]) == defaults.REDUCIBILITY_LAYERS
    assert settings["reducibility"]["exponent"] == defaults.REDUCIBILITY_EXPONENT
    assert settings["reducibility"]["longest_sentence"] == defaults.PHRASE_SENTENCE_WORDS


def test_every_default_file_and_model_is_pinned():
    layout = RunPlan(Grid(load_settings()))
    assert all(
        source.pinned for treebank in layout.all_treebanks() for source in layout.sources(*treebank)
    )
    assert all(
        re.fullmatch("[0-9a-f]{40}", m["revision"]) for m in layout.settings["models"].values()
    )


@pytest.mark.parametrize(
    ("given", "place", "found"),
    [
        ("ud", "ud/r2.6", True),
        ("ud", "ud/ud-treebanks-v2.6", True),
        ("ud-treebanks-v2.6", "ud-treebanks-v2.6", True),
        ("ud-treebanks-v2.7", "ud-treebanks-v2.7", False),
        ("ud", "ud/r2.7", False),
    ],
)
def test_layouts_of_a_local_copy(tmp_path, given, place, found):
    path = tmp_path / place / "UD_Vietnamese-VTB/vi_vtb-ud-dev.conllu"
    path.parent.mkdir(parents=True)
    path.touch()
    (source,) = resolve_sources(VIETNAMESE, "vi", str(tmp_path / given))
    assert source.local == (path if found else None)


def test_widening_an_axis_adds_its_runs():
    grid = Grid(
        load_settings({"grid": {"selection_sizes": [7], "ensemble_sizes": [2], "seeds": [3, 4]}})
    )
    found = {s[3:] for s in measured_ensembles(grid, grid.setups[-1])}
    assert found == {(1000, 4, 0), (1000, 2, 0), (7, 4, 3), (7, 4, 4), (7, 2, 3), (7, 2, 4)}


def names_of(settings, targets=()):
    layout = RunPlan(Grid(settings), lambda: contents.target_analyses(layout, targets))
    return [analysis.name for analysis in layout.analyses]


@pytest.mark.parametrize(
    ("overlay", "targets", "expected"),
    [
        ({}, [], "papers trees heads reducibility"),
        ({}, ["all", "probes"], "papers trees heads reducibility probes"),
        ({"methods": "bilinear", "only_languages": "de"}, [], "papers trees heads probes"),
        ({"analyses": "ablation"}, [], "ablation"),
        ({"analyses": ["probes", "checkpoints"]}, [], "papers trees heads probes"),
    ],
)
def test_the_config_and_the_targets_say_what_runs(tmp_path, overlay, targets, expected):
    assert names_of(load_settings(overlay, {"results": str(tmp_path)}), targets) == expected.split()


def test_the_docs_define_every_column_of_the_scores():
    table = (ROOT / "docs/files.md").read_text().partition("## The table of scores")[2]
    first_cells = re.findall(r"^\| (`.*?`) \|", table.partition("\n## ")[0], re.MULTILINE)
    assert sorted(re.findall(r"`(\w+)`", " ".join(first_cells))) == sorted(COLUMNS)


def test_fewer_languages_leave_items_out():
    def shown(overlay):
        layout = RunPlan(Grid(load_settings(overlay)))
        return {item.name for a in layout.analyses for item in contents.shown(a.items, layout)}

    every, few = shown({}), shown({"only_languages": ["de"]})
    assert {
        "reducibility_figure1_pos",
        "beyond_transfer",
        "ensembles_figure6_languages",
    } <= every - few


@pytest.mark.parametrize(
    ("figure", "languages"),
    [
        ("ensembles_figure3_trees", "en id ja"),
        ("ensembles_figure4_shared_heads", "en de fr cs ja"),
        ("ensembles_figure6_languages", "fr de en cs"),
        ("beyond_transfer", "en de fr cs fi id tr ko ja"),
    ],
)
def test_a_figure_gets_the_warnings_of_the_selections_that_it_shows(figure, languages):
    layout = RunPlan(Grid(load_settings()))
    _, item = contents.all_items()[figure]
    inputs = set(item.inputs(layout))
    warned_of = {p.language for p in layout.grid.setups if inputs & set(scores_of(layout, [p]))}
    assert warned_of == set(languages.split())


def test_an_edit_changes_only_the_hashes_that_depend_on_it(tmp_path, monkeypatch):
    package = shutil.copytree(code_hash.PACKAGE, tmp_path / "treelens")
    monkeypatch.setattr(code_hash, "PACKAGE", package)

    scripts = {
        "extraction": "extract_signal",
        "decoding": "decode_trees",
        "transfer": "evaluate_transfer",
    }
    watched = {name: ROOT / f"workflow/scripts/{script}.py" for name, script in scripts.items()}
    watched["figure"] = "treelens.analyses.papers.grid_figures"

    def changed_by(file, addition):
        def hashes():
            code_hash._read.cache_clear()
            code_hash.code_hash.cache_clear()
            return {name: code_hash.code_hash(module) for name, module in watched.items()}

        before = hashes()
        (package / file).write_text((package / file).read_text() + addition)
        return {module for module, value in hashes().items() if value != before[module]}

    assert changed_by("report/style.py", "X = 1\n") == {"figure"}
    assert changed_by("models/engine.py", "X = 1\n") == {"extraction"}
    assert changed_by("models/engine.py", "# a remark\n") == set()
    assert changed_by("parsing/methods/weighted_scorer.py", "X = 1\n") == set(watched) - {
        "extraction"
    }


def test_a_starting_parser_is_a_preset_a_file_or_a_result_still_to_be_made(tmp_path):
    def located(name):
        settings = load_settings({"languages": {"de": {"from": name}}})
        grid = Grid(settings)
        return starting_parser(RunPlan(grid), grid.headline(Setup("de", "mbert"), "weighted"))

    (tmp_path / "mine").touch()
    assert located("multilingual") == [str(ROOT / "src/treelens/presets/multilingual.json")]
    assert located(str(tmp_path / "mine")) == [str(tmp_path / "mine")]
    assert located("results/parsers/multilingual.json") == ["results/parsers/multilingual.json"]
    with pytest.raises(TreelensError, match="multilangual is neither a parser file nor a preset"):
        located("multilangual")


def test_a_target_is_kept_by_its_record(tmp_path):
    (tmp_path / "targets").mkdir()
    (tmp_path / "targets/ablation").touch()
    assert names_of(load_settings({"results": str(tmp_path)}))[4:] == ["ablation"]
    with pytest.raises(TreelensError, match="checkpoints needs a model with"):
        names_of(load_settings(), ["checkpoints"])


def test_a_language_that_is_not_traced_neither_lends_heads_nor_borrows_them():
    asked = {"only_languages": ["de", "fr", "cs"], "trace": {"skip_languages": "de"}}
    layout = RunPlan(Grid(load_settings(asked)))
    assert lenders(layout, Setup("fr", "mbert")) == [Setup("cs", "mbert")]
    assert lenders(layout, Setup("de", "mbert")) == []
