"""`init`, `papers: false`, checkpoint series, and verdicts on the papers."""

import json
import shutil
import threading
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from types import SimpleNamespace

import huggingface_hub
import pytest
from huggingface_hub import constants

import treelens
from helpers import SELECTION, call
from treelens.errors import TreelensError
from treelens.files import sha256
from treelens.jobs.fetch import fetch_model
from treelens.plan import disk
from treelens.plan.checkpoints import resolve_series
from treelens.plan.grid import Grid
from treelens.plan.layout import Layout
from treelens.plan.settings import load_settings, read_yaml
from treelens.plan.trials import Pair
from treelens.report import answer
from treelens.report.caveats import caveats
from treelens.report.run_data import RunData
from treelens.report.tables.published import comparison_published, reproductions
from treelens.signals.identity import ModelSpec
from treelens.signals.model import load_model

COMMITS = {"main": "a" * 40, "step9": "b" * 40, "step10": "a" * 40}


@pytest.fixture
def hub(tiny, tmp_path, monkeypatch):
    """A stand-in for the Hub on this machine, with one model that has a branch for each step."""
    folders = {"a" * 40: Path(tiny("gpt2")), "b" * 40: Path(tiny("gpt2", 1))}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            parts = self.path.partition("?")[0].split("/")
            commit = next(
                (COMMITS.get(own, own) for own in parts if own in COMMITS or own in folders),
                "a" * 40,
            )
            files = [
                {
                    "type": "file",
                    "path": own.name,
                    "rfilename": own.name,
                    "size": own.stat().st_size,
                    "oid": sha256(own)[:40],
                }
                for own in folders[commit].iterdir()
            ]
            answer = (
                files if "tree" in parts else {"id": "lab/model", "sha": commit, "siblings": files}
            )
            file = folders[commit] / parts[-1]
            body = file.read_bytes() if "resolve" in parts else json.dumps(answer).encode()
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("X-Repo-Commit", commit)
            self.send_header("ETag", sha256(file)[:40] if "resolve" in parts else "none")
            self.end_headers()
            self.wfile.write(body if self.command == "GET" else b"")

        do_HEAD = do_GET

        def log_message(self, *_):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    endpoint = f"http://127.0.0.1:{server.server_port}"
    download = partial(huggingface_hub.snapshot_download, endpoint=endpoint)
    monkeypatch.setattr("treelens.signals.hub.snapshot_download", download)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    yield
    server.shutdown()


def test_init_pins_knows_the_presets_treebanks_and_never_overwrites(
    hub, tiny, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(tiny("bert"), "position")
    arguments = ["init", "--model", "lab/model", "--model", "./position", "--language", "de"]
    call(*arguments, "--language", "no")
    with pytest.raises(TreelensError, match="already exists"):
        call(*arguments)
    settings = load_settings(read_yaml(tmp_path / "config.yaml"))
    assert settings["models"] == {
        "model": {"name": "lab/model", "revision": "a" * 40},
        "position_": {"name": "./position"},
    }
    assert settings["languages"]["de"]["evaluation"]["name"] == "German-PUD"
    with pytest.raises(TreelensError, match="replace each FILL-IN"):
        Layout(Grid(settings)).sources("no", "selection")


def test_each_revision_of_a_series_gets_its_own_weights(hub, tiny, tmp_path):
    model = {"name": "lab/model", "revision": "a" * 40, "checkpoints": ["step10", "step9"]}
    layout = Layout(Grid(load_settings({"models": {"m": model}})))
    digests = []
    for step in layout.series("m"):
        fetch_model(layout.model_identity(f"m--step{step}"), path := tmp_path / f"{step}.json")
        digests.append(load_model(ModelSpec.from_file(path)).info.digest)
    assert digests == [load_model(ModelSpec(tiny("gpt2", seed))).info.digest for seed in (1, 0)]


def test_steps_are_read_from_names_or_given():
    listed = [
        "step1000-tokens4B",
        "g/multiberts-seed_0-step_20k",
        {"revision": "final", "step": 99},
        "x/run-7",
    ]
    series = resolve_series("m", {"name": "a/b", "precision": "int8", "checkpoints": listed})
    assert list(series) == [7, 99, 1000, 20000]
    assert series[99] == {"name": "a/b", "revision": "final", "precision": "int8"}
    for wrong, message in (
        (["main"], "no step can be read"),
        (["step1", "step01"], "step 1 twice"),
    ):
        with pytest.raises(TreelensError, match=message):
            resolve_series("m", {"name": "a/b", "checkpoints": wrong})


def test_only_what_is_named_runs():
    layout = Layout(
        Grid(
            load_settings(
                {"papers": False, "languages": {"de": {}}, "models": {"x": {"name": "a/b"}}}
            )
        )
    )
    assert (layout.all_models(), layout.all_treebanks()) == (
        ["x"],
        [("de", "selection"), ("de", "evaluation")],
    )
    with pytest.raises(TreelensError, match="name your `languages`"):
        load_settings({"papers": False})


def test_files_inherit_no_name_from_the_papers_treebank():
    settings = load_settings({"languages": {"en": {"selection": {"files": "mine.conllu"}}}})
    assert settings["languages"]["en"]["selection"] == {"files": ["mine.conllu"]}


def test_a_run_that_the_disk_cannot_hold_is_refused(tiny, tmp_path, monkeypatch):
    treebank = {"files": str(SELECTION)}
    language = {"xx": {"selection": treebank, "evaluation": treebank}}
    own = {
        "papers": False,
        "languages": language,
        "models": {"m": {"name": tiny("bert")}},
        "controls": [],
    }
    layout = Layout(Grid(load_settings(own | {"results": str(tmp_path)})))
    expected = 2 * 2 * 6 * sum(len(own) * (len(own) + 2) for own in treelens.read(SELECTION))
    assert disk.estimate_stores(layout) == (expected, [])
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
    with pytest.raises(TreelensError, match="another disk"):
        disk.require_disk(layout)
    with pytest.raises(TreelensError, match=r"needs .* MB"):
        treelens.select(SELECTION, tiny("bert"))


ROW = {
    "language": "en",
    "model": "enbert",
    "causal": False,
    "sentences": 1000,
    "words": 9,
    "value": 52.0,
}
ROW |= {
    "experiment": "trees",
    "root": "gold",
    "decoder": "mst",
    "size": 1000,
    "method": "ensembles",
    "heads": 4,
}


def run_with(folder, rows, overlay):
    (folder / "scores").mkdir()
    (folder / "scores/rows.json").write_text(json.dumps([{"metric": "uas"} | row for row in rows]))
    return RunData(load_settings({"results": str(folder)}, overlay), [f"{folder}/scores/rows.json"])


@pytest.mark.parametrize(
    ("overlay", "verdict"),
    [
        ({"models": {"enbert": {"device": "cpu"}}}, "close"),
        ({"models": {"enbert": {"precision": "int8"}}}, "other precision: not comparable"),
        ({"models": {"enbert": {"revision": "main"}}}, "other revision: not comparable"),
        ({"languages": {"en": {"selection": {"splits": "test"}}}}, "other data: not comparable"),
    ],
)
def test_a_verdict_needs_the_default_set_up(tmp_path, overlay, verdict):
    assert [own.verdict for own in reproductions(run_with(tmp_path, [ROW], overlay))] == [verdict]


def test_a_papers_headline_is_its_best_parser_and_not_a_baseline(tmp_path):
    row = ROW | {"experiment": "reducibility", "model": "bert-large", "subset": "first"}
    rows = [row | {"method": "left-chain", "value": 6.8}, row | {"method": "r-punct", "value": 40}]
    (paragraph,) = answer._on_the_papers(run_with(tmp_path, rows, {}))
    assert paragraph.endswith("reducible punctuation in en (Table 1), 40.0 against 40.6.")


@pytest.mark.parametrize(("language", "quoted"), [("en", 1), ("fr", 0)])
def test_the_quoted_figure_stays_with_english(tmp_path, language, quoted):
    table = comparison_published(run_with(tmp_path, [ROW], {"only_languages": language}))
    assert sum("quoted, not run" in row for row in table.rows) == quoted


def test_reducibility_on_different_sentences_says_so_and_a_misspelt_column_is_an_error(tmp_path):
    row = ROW | {"experiment": "reducibility", "method": "r", "subset": "first"}
    run = run_with(tmp_path, [row | {"text": "a"}, row | {"model": "mbert", "text": "b"}], {})
    assert caveats(run.find(Pair("en", "enbert"))) == []
    run.find(Pair("en", "mbert"))
    assert "keeps different sentences" in caveats(run.rows_read)[0]
    with pytest.raises(KeyError, match="metrik"):
        run.find(Pair("en", "enbert"), metrik="uas")
