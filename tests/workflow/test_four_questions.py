"""A new study of two languages and two tiny models, from `init` to the report in a browser."""

import re
import shutil
import subprocess

import pandas as pd
import pytest
import transformers as hf
import yaml

import agreeing
import tiny_models
import treelens
from helpers import treelens_command

pytestmark = [pytest.mark.end_to_end, pytest.mark.usefixtures("warm_jobs")]


def command(folder, *arguments):
    done = treelens_command(*arguments, cwd=folder)
    assert done.returncode == 0, done.stderr[-3000:]


@pytest.fixture(scope="module")
def study(tiny, tmp_path_factory):
    folder = tmp_path_factory.mktemp("questions")
    for name, seed in (("masked", 0), ("training/checkpoint-5", 1)):
        tiny_models.save("bert", folder / name, seed, hf.AutoModelForMaskedLM)
    shutil.copytree(tiny("bert", 2), folder / "headless")
    treelens.write(folder / "train.conllu", agreeing.treebank(["box"]))
    treelens.write(folder / "test.conllu", agreeing.treebank(["hen"]))
    (folder / "mine.csv").write_text("sentence_good,sentence_bad\nWe saw the cat,We saw a cat\n")
    treebanks = ["--selection", "train.conllu", "--test", "test.conllu"]
    command(
        folder,
        "init",
        "--model",
        "./masked",
        "--model",
        "./headless",
        "--language",
        "de",
        *treebanks,
    )
    config = yaml.safe_load((folder / "config.yaml").read_text())
    assert config["controls"] == ["random", "position", "nonce"]
    config["controls"] = ["nonce"]
    config["models"]["masked"]["checkpoints"] = "training"
    config["languages"]["fr"] = config["languages"]["de"] | {
        "models": ["masked"],
        "pairs": {"files": "test.conllu"},
    }
    config |= {"judge": {"suites": "mine.csv"}, "trace": {"top": 2}, "only_languages": ["de", "fr"]}
    (folder / "config.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
    command(folder, "run")
    return folder


def value(study, query):
    (found,) = treelens.read_scores(study / "results").query(query)["value"]
    return found


def test_the_workflow_gives_what_the_library_does(study):
    dev, test = (
        treelens.pairs(study / a, lexicon=study / b)
        for a, b in (("train.conllu", "test.conllu"), ("test.conllu", "train.conllu"))
    )
    ours = "language == 'de' and model == 'masked' and metric == 'accuracy'"
    judged = treelens.judge(test, study / "masked", scoring="word")
    found = value(
        study,
        f"{ours} and experiment == 'judge' and subset == 'agreement' and paradigm == 'all' and "
        "method == 'model'",
    )
    assert found == pytest.approx(judged.accuracy, abs=1e-3)
    traced = treelens.trace(dev, study / "masked", test=test, top=2)
    margin = ours.replace("accuracy", "margin")
    found = value(
        study, f"{margin} and experiment == 'trace' and method == 'best' and heads_used == 2"
    )
    assert found == pytest.approx(traced.changed.margin, abs=1e-3)
    moved = treelens.read_scores(study / "results").query("experiment == 'trace-transfer'")
    assert set(zip(moved["source"], moved["language"], strict=True)) == {("de", "fr"), ("fr", "de")}


def test_the_nonce_control_is_the_models_own_parser_on_senseless_words(study):
    parser = treelens.load(
        study / "results/parsers/de/masked/weighted/size1000-heads0-seed0.json",
        model=study / "masked",
    )
    nonce = treelens.read(study / "results/data/de/evaluation.nonce.conllu")
    found = value(
        study,
        "language == 'de' and model == 'masked--nonce' and method == 'weighted' and metric == "
        "'las'",
    )
    assert found == pytest.approx(treelens.evaluate(nonce, parser.parse_all(nonce)).las, abs=1e-3)
    assert nonce[0].words != treelens.read(study / "test.conllu")[0].words


def test_models_are_compared_with_their_selections_and_by_head(study):
    scores = treelens.read_scores(study / "results")
    assert set(scores.query("experiment == 'repeats'")["seed"]) == set(range(5))
    differences = pd.read_csv(study / "results/differences/de.tsv", sep="\t").query(
        "level == 'head'"
    )
    a, b = (
        pd.read_csv(study / f"results/heads/de/{name}.tsv", sep="\t")
        for name in ("masked", "headless")
    )
    keys = ["relation", "direction", "layer", "head"]
    both = differences.merge(a.merge(b, on=keys), on=keys)
    assert len(both) == len(differences) > 0
    assert list(both["difference"]) == pytest.approx(
        list(both["depacc_x"] - both["depacc_y"]), abs=2e-3
    )


def test_the_page_alone_answers_four_questions_and_keeps_its_downloads(study, browse, tmp_path):
    page = browse(shutil.copy(study / "results/report.html", tmp_path))
    page.set_viewport_size({"width": 1280, "height": 800})
    assert page.locator(".subject").all_inner_texts() == [
        "masked in German",
        "headless in German",
        "masked in French",
    ]
    ours, headless = (page.locator(".answers").nth(n) for n in (0, 1))
    assert ours.locator("svg").count() == 4 and "a trained probe" in ours.inner_text()
    assert headless.inner_text().count("has no language-model head") == 2
    for address in page.eval_on_selector_all(".answer a", "all => all.map(a => a.hash)"):
        assert page.locator(address).count() == 1
    with page.expect_download() as download:
        page.click("#judge_agreement a:text('TSV')")
    assert (
        download.value.path().read_text()
        == (study / "results/tables/judge_agreement.tsv").read_text()
    )
    hidden = (
        "all => all.filter(e => e.scrollWidth > e.clientWidth + 1 || e.scrollHeight > "
        "e.clientHeight + 1).length"
    )
    assert page.eval_on_selector_all(".scroll", hidden) == 0
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 700, "height": 800})
    assert page.eval_on_selector_all(".scroll", hidden) == 0


def test_each_example_is_what_it_is_called(study, browse):
    page = browse(study / "results/report.html")
    examples = page.evaluate("[...cells.values()].flatMap((cell) => Object.entries(cell.examples))")
    assert {kind for kind, _ in examples} == {"hit", "miss"}
    for kind, example in examples:
        shares = example["shares"]
        rival = max(
            s for n, s in enumerate(shares) if n not in (example["reader"], example["target"])
        )
        assert (shares[example["target"]] - rival) * (1 if kind == "hit" else -1) >= 0


def test_the_methods_name_what_ran_and_each_paper_has_its_entry(study):
    page = (study / "results/report.html").read_text()
    methods, bibtex = re.search(
        r'id="methods">.*?<p>(.*?)</p>.*?<pre>(.*?)</pre>', page, re.DOTALL
    ).groups()
    cited = re.findall(r"(\w+)(?: et al\.| and \w+),? \(?(\d{4})", methods)
    assert len(cited) >= 5 and "untrained" not in re.sub(r'data:[^"]*', "", page)
    assert all(
        any(name in entry and year in entry for entry in bibtex.split("@")) for name, year in cited
    )


def test_a_table_goes_into_a_paper_as_it_is(study, tmp_path):
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not installed")
    inputs = "".join(rf"\input{{{path}}}\clearpage" for path in study.glob("results/tables/*.tex"))
    opening = r"\documentclass[twocolumn]{article}\usepackage{booktabs,graphicx}\begin{document}"
    (tmp_path / "p.tex").write_text(opening + inputs + r"\end{document}")
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "p.tex"], cwd=tmp_path, capture_output=True, input=b""
    )
    assert done.returncode == 0 and not re.search(
        rb"Overfull \\hbox \(\d\d|too large", done.stdout
    ), done.stdout[-2000:]
    assert "tab:study_trees" in (tmp_path / "p.aux").read_text()
