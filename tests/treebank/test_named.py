"""Treebanks by name: the catalogue, the local copy, and a local server in the place of UD's."""

import json
import runpy
import shutil
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

import treelens
from helpers import ROOT, SELECTION, call
from treelens.errors import TreelensError
from treelens.treebank import named
from treelens.treebank.catalogue import Split, find_treebank
from treelens.treebank.download import checksum_like


@pytest.mark.parametrize("name", ["ud:eu/dev", "UD:basque/DEV", "ud:Basque-BDT/dev"])
def test_a_code_a_language_or_a_treebank(name):
    assert str(named.resolve_named(name)) == "ud:Basque-BDT/dev"


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("ud:Basqe", "Basque"),
        ("ud:Basque/tset", "It has: "),
        ("ud:English-ESLSpok/x", "no split"),
        ("ud:Arabic-NYUAD", "withheld"),
    ],
)
def test_a_wrong_name_is_refused_before_any_download(name, message):
    with pytest.raises(TreelensError, match=message):
        treelens.read(name)


def test_the_listing_has_every_treebank_and_one_default_for_each_language():
    rows = json.loads(call("treebanks", "--json"))
    assert len(rows) == 318 and sum(row["default"] for row in rows) == len(
        {row["language"] for row in rows}
    )
    assert "(non-commercial)" in call("treebanks", "basque")


def test_a_treebank_with_one_split_is_cut_in_two(ud):
    whole = treelens.read(ud("r2.16", "br_keb-ud-test"))
    first, second = (treelens.read(f"ud:Breton/{half}") for half in ("dev", "second-half"))
    assert [tree.words for tree in first + second] == [tree.words for tree in whole]
    assert named.other_splits("ud:Breton/dev") == ["ud:Breton-KEB/second-half"]
    assert named.middle_cut([n in (0, 40, 90) for n in range(100)]) == 40


def test_the_script_rebuilds_the_shipped_facts(ud, tmp_path):
    release = ud("r2.16", "br_keb-ud-test").parents[1]
    (tmp_path / "release").mkdir()
    (tmp_path / "release/UD_Breton-KEB").symlink_to(release / "UD_Breton-KEB")
    script = ROOT / "scripts/build_catalogue.py"
    runpy.run_path(script)["build"](tmp_path / "release", tmp_path / "built.tsv")
    _, row = (tmp_path / "built.tsv").read_text().splitlines()
    assert row in (ROOT / "resources/ud-r2.16.tsv").read_text().splitlines()


@pytest.fixture
def served(tmp_path, monkeypatch):
    """Basque's dev split, as two files on a local server."""
    blocks = SELECTION.read_text().strip().split("\n\n")
    folder = tmp_path / "site/UD_Basque-BDT/r2.16"
    folder.mkdir(parents=True)
    for name, part in (("a.conllu", blocks[:3]), ("b.conllu", blocks[3:5])):
        (folder / name).write_text("\n\n".join(part) + "\n\n")
    files = {
        path.name: checksum_like("0" * 40, path.read_bytes()) for path in sorted(folder.iterdir())
    }
    monkeypatch.setitem(find_treebank("eu").splits, "dev", Split(5, 40, files))
    server = HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    )
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("TREELENS_UD_URL", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.delenv("TREELENS_UD_DIR", raising=False)
    yield folder
    server.shutdown()
    server.server_close()


def test_a_split_in_several_files_is_fetched_once(served):
    assert len(treelens.read("ud:eu/dev")) == 5
    shutil.rmtree(served)
    assert len(treelens.read("ud:eu/dev")) == 5


def test_a_changed_file_is_refused_and_not_kept(served, tmp_path):
    (served / "a.conllu").write_text("# edited\n")
    with pytest.raises(TreelensError, match="wrong checksum"):
        treelens.read("ud:eu/dev")
    assert not [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]
