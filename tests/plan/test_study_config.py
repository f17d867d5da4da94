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
from helpers import SELECTION, call, findings_with
from treelens.analyses.ablation.plan import paradigms
from treelens.errors import TreelensError
from treelens.files import sha256
from treelens.models.hub import locate_model
from treelens.models.identity import ModelSpec
from treelens.models.model import load_model
from treelens.models.pinning import pin_model
from treelens.plan import disk
from treelens.plan.checkpoints import resolve_series
from treelens.plan.grid import Grid
from treelens.plan.run_plan import RunPlan
from treelens.plan.settings import load_settings
from treelens.plan.yaml_files import read_yaml
from treelens.report.findings import warnings_of

COMMITS = {"main": "a" * 40, "step9": "b" * 40, "step10": "a" * 40, "mirrored": "b" * 40}
UNLISTED = "c" * 40


@pytest.fixture
def hub(tiny, tmp_path, monkeypatch):
    """A stand-in for the Hub on this machine, with one model that has a branch for each step."""
    licensed = shutil.copytree(tiny("gpt2"), tmp_path / "served")
    (licensed / "LICENSE.txt").write_text("Free.")
    folders = {"a" * 40: licensed, "b" * 40: Path(tiny("gpt2", 1))}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            parts = self.path.partition("?")[0].split("/")
            if UNLISTED in parts:
                return self.send_error(404)
            commit = next(
                (COMMITS.get(part, part) for part in parts if part in COMMITS or part in folders),
                "a" * 40,
            )
            files = [
                {
                    "type": "file",
                    "path": path.name,
                    "rfilename": path.name,
                    "size": path.stat().st_size,
                    "oid": sha256(path)[:40],
                }
                for path in folders[commit].iterdir()
            ]
            named = UNLISTED if "mirrored" in parts else commit
            answer = (
                files if "tree" in parts else {"id": "lab/model", "sha": named, "siblings": files}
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
    for name in ("snapshot_download", "hf_hub_download"):
        download = partial(getattr(huggingface_hub, name), endpoint=endpoint)
        monkeypatch.setattr(f"treelens.models.hub.{name}", download)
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
    assert settings["languages"]["no"]["evaluation"]["name"].startswith("Norwegian")


def test_each_revision_of_a_series_gets_its_own_weights(hub, tiny, tmp_path):
    model = {"name": "lab/model", "revision": "a" * 40, "checkpoints": ["step10", "step9"]}
    layout = RunPlan(Grid(load_settings({"models": {"m": model}})))
    digests = []
    for step in layout.series("m"):
        path = tmp_path / f"{step}.json"
        path.write_text(json.dumps(pin_model(layout.model_identity(f"m--step{step}"))))
        digests.append(load_model(ModelSpec.from_file(path)).info.digest)
    assert digests == [load_model(ModelSpec(tiny("gpt2", seed))).info.digest for seed in (1, 0)]


def test_a_mirrors_branch_is_the_commit_that_it_serves_but_a_pin_is_never_replaced(hub):
    _, commit = locate_model(ModelSpec("lab/model", revision="mirrored"))
    assert commit == "b" * 40
    with pytest.raises(TreelensError, match=f"at revision {UNLISTED}"):
        locate_model(ModelSpec("lab/model", revision=UNLISTED))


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
        (["lab/pythia-70m"], "no step can be read"),
        (["g/multiberts-seed_0"], "no step can be read"),
        (["stage1-step9000-tokens4B", "stage2-ingredient1-step100"], "stage2.* start its count"),
        (["step1", "step01"], "step 1 twice"),
    ):
        with pytest.raises(TreelensError, match=message):
            resolve_series("m", {"name": "a/b-70m", "checkpoints": wrong})
    staged = ["stage1-step9000", {"revision": "stage2-step100", "step": 9100}]
    assert list(resolve_series("m", {"name": "a/b", "checkpoints": staged})) == [9000, 9100]


def test_offline_a_copy_that_lacks_only_its_licence_is_whole(hub, tiny, monkeypatch):
    folder, _ = locate_model(ModelSpec("lab/model"))
    (folder / "LICENSE.txt").unlink()
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    for revision in (None, "a" * 40):
        assert locate_model(ModelSpec("lab/model", revision))[0] == folder
    (folder / "model.safetensors").unlink()
    with pytest.raises(TreelensError, match="cannot get the model"):
        locate_model(ModelSpec("lab/model"))


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("models:\n  a: {name: x}\npapers: no\nmodels: {}", "1 and 4"),
        ("m:\n  a:\n    k: 1\n  b:\n    k: 1\n    j: 2\n    k: 3", "5 and 7"),
    ],
)
def test_a_repeated_key_is_refused_with_both_lines(tmp_path, text, lines):
    (tmp_path / "config.yaml").write_text(text)
    with pytest.raises(TreelensError, match=f"lines {lines},"):
        read_yaml(tmp_path / "config.yaml")


def test_each_paradigm_keeps_a_name_of_its_own():
    files = ["dev/pairs.csv", "test/pairs.csv", "agr.subject.jsonl", "agr.object.jsonl"]
    files += ["mine.v2.csv", "x.csv", "x.jsonl"]
    layout = RunPlan(Grid(load_settings({"ablation": {"paradigms": files}})))
    names = ["dev-pairs", "test-pairs", "agr.subject", "agr.object", "mine", "x.csv", "x.jsonl"]
    assert paradigms(layout) == dict(zip(names, files, strict=True))


def test_checkpoints_with_the_same_weights_draw_a_warning(tmp_path):
    rows = [
        {"step": step, "weights": weights, "causal": False, "sentences": 500}
        for step, weights in ((1, "a"), (2, "b"), (3, "b"))
    ]
    assert warnings_of(findings_with("checkpoints", tmp_path, rows)) == [
        "Warning for enbert: the checkpoints of steps 2 and 3 have the same weights."
    ]


def test_only_what_is_named_runs():
    layout = RunPlan(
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
    overlay = {
        "papers": False,
        "languages": language,
        "models": {"m": {"name": tiny("bert")}},
        "controls": [],
    }
    layout = RunPlan(Grid(load_settings(overlay | {"results": str(tmp_path)})))
    expected = 2 * 2 * 6 * sum(len(tree) * (len(tree) + 2) for tree in treelens.read(SELECTION))
    assert disk.estimate_stores(layout) == (expected, [])
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
    with pytest.raises(TreelensError, match="another disk"):
        disk.require_disk(layout)
    with pytest.raises(TreelensError, match=r"needs .* MB"):
        treelens.select(SELECTION, tiny("bert"), cache=False)
