"""A new study of two languages and two tiny models, from `init` to the report in a browser."""

import re
import shutil

import pandas as pd
import pytest
import transformers as hf
import yaml

import agreeing
import tiny_models
import treelens
from helpers import treelens_command
from programs import compile_in_a_paper
from treelens.analyses.judge.sentences import describe_effect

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
    config["judge"] = {
        "suites": "mine.csv",
        "pairs": None,
        "order_pairs": None,
        "nonce_items": 12,
        "attraction_items": 12,
    }
    config |= {"trace": {"top": 2, "pairs": 200}, "only_languages": ["de", "fr"]}
    (folder / "config.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
    command(folder, "run")
    return folder


def one_line(text):
    return " ".join(text.split())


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
    scores = treelens.read_scores(study / "results").query(
        f"{ours} and experiment == 'judge' and subset == 'agreement' and method == 'model'"
    )
    assert "all" not in set(scores["paradigm"])
    for score in (*judged.models[0].phenomena, *judged.models[0].paradigms):
        (row,) = scores[scores["paradigm"] == score.name].itertuples()
        expected = (*score, score.pairs, score.words)
        assert (row.value, row.low, row.high, row.items, row.words) == pytest.approx(
            expected, abs=1e-3
        )
    summary = one_line((study / "results/summary.txt").read_text())
    sentence = one_line(str(judged)).partition("Agreement:")[2].partition(" points.")[0]
    assert sentence and sentence in summary
    again = treelens.judge(
        study / "results/judgements/de/masked/agreement.tsv", study / "masked", scoring="word"
    )
    assert sentence in one_line(str(again))
    senseless = study / "results/judgements/de/masked/nonce.tsv"
    effect = treelens.judge(senseless, study / "masked", scoring="word").effects[0]
    assert one_line(describe_effect(effect)) in summary
    traced = treelens.trace(dev, study / "masked", test=test, top=2)
    margin = ours.replace("accuracy", "margin") + " and paradigm == 'nsubj_Number'"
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
        "Compared",
        "Each model alone",
        "masked in French",
        "masked in German",
        "headless in German",
    ]
    ours = page.locator(".answers").nth(1)
    assert ours.locator("svg").count() >= 3 and "A probe on its attention" in ours.inner_text()
    assert page.locator(".notice", has_text="has no language-model head").count() == 1
    for address in page.eval_on_selector_all(".answer a", "all => all.map(a => a.hash)"):
        assert page.locator(f"{address}, [data-cell='{address[1:]}']").count() == 1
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
    compile_in_a_paper(sorted(study.glob("results/tables/*.tex")), tmp_path)
    assert "tab:study_trees" in (tmp_path / "paper.aux").read_text()


def test_the_overview_sorts_and_leads_to_each_cells_own_evidence(study, browse):
    page = browse(study / "results/report.html")
    page.keyboard.press("Tab")
    assert page.evaluate("document.activeElement.className") == "skip"
    german = page.locator("#overview tbody tr").nth(1)
    german.locator("td").nth(4).locator("a").click()
    page.wait_for_selector("#behind h3:has-text('nsubj in German with masked')")
    german.get_by_text("senseless words").click()
    assert page.locator("#judge_effects tr.linked", has_text="senseless words").count() == 1
    german.locator("td").nth(5).locator("a").first.click()
    assert "of 64" in page.locator("#judge_agreement tr.linked").first.inner_text()
    assert "/ *" in page.locator("#judge_failures tbody tr").first.text_content()
    with page.expect_download() as download:
        page.click("#judge_failures a:has-text('all-wrong-pairs')")
    assert download.value.path().stat().st_size > 100
    assert "Not asked" in page.locator("#overview tbody tr").nth(2).inner_text()
    page.click("#overview th:nth-child(4) button")
    values = page.eval_on_selector_all(
        "#overview td:nth-child(4)", "all => all.map(e => +e.dataset.value)"
    )
    assert values == sorted(values)
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert str(study) not in page.inner_text("#methods + p")


def test_skipping_a_language_says_so_and_repeats_no_other_trace(study):
    """It changes the study, so it stands after the tests that read it."""
    config = yaml.safe_load((study / "config.yaml").read_text())
    config["trace"]["skip_languages"] = "fr"
    (study / "config.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
    german, french = (f"results/traces/{code}/masked.json" for code in ("de", "fr"))
    before = (study / german).stat().st_mtime_ns
    command(study, "run", german, french)
    assert "`trace.skip_languages` leaves" in (study / french).read_text()
    assert (study / german).stat().st_mtime_ns == before


def test_seeds_are_compared_as_conditions_on_every_question(tmp_path):
    treelens.write(tmp_path / "train.conllu", agreeing.treebank(["box"]))
    treelens.write(tmp_path / "test.conllu", agreeing.treebank(["hen"]))
    models = []
    for seed, label in enumerate("AABB"):
        tiny_models.save(
            "bert", tmp_path / f"{label}/seed{seed % 2}", seed, hf.AutoModelForMaskedLM
        )
        models += ["--model", f"{label}=./{label}/seed{seed % 2}"]
    command(
        tmp_path,
        "init",
        *models,
        "--language",
        "xx",
        "--selection",
        "train.conllu",
        "--test",
        "test.conllu",
    )
    config = yaml.safe_load((tmp_path / "config.yaml").read_text())
    for model in config["models"].values():
        model["checkpoints"] = [{"name": model["name"], "step": 5}]
    config["judge"] = {"order_pairs": None, "attraction_items": 0, "nonce_items": 0}
    config |= {"controls": [], "methods": [], "trace": {"top": 2, "other_pairs": 0, "path": False}}
    config["selection_draws"] = 0
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(config))
    command(tmp_path, "run")
    scores = treelens.read_scores(tmp_path / "results")
    gaps = scores.query(
        "experiment == 'conditions' and method == 'difference' and metric == 'percent'"
    )
    assert set(gaps.loc[gaps["step"].notna(), "subset"]) < set(gaps["subset"])
    seeds = {label: [tmp_path / f"{label}/seed{n}" for n in (0, 1)] for label in "AB"}
    pairs = tmp_path / "results/agreement/xx/evaluation.jsonl"
    judged = treelens.judge(pairs, seeds, scoring="word")
    summary = one_line((tmp_path / "results/summary.txt").read_text())
    assert "right-chain" not in summary  # no table of single seeds
    tests = [test for test in judged.condition_tests if test.headline]
    assert tests and all(text in summary for text in judged.describe_comparisons())
    final = scores[scores["step"].isna()].query("method == 'difference'")
    for test in tests:
        size, p = final[final["subset"] == test.headline].itertuples()
        found = size.value, size.low, size.high, p.value
        assert found == pytest.approx((*test, test.p), abs=1e-3, nan_ok=True)
        assert size.verdict == test.verdict
    page = (tmp_path / "results/report.html").read_text()
    assert all(f"{label}/seed{n} (file digest" in page for label in "AB" for n in (0, 1))
    compile_in_a_paper(sorted(tmp_path.glob("results/tables/*.tex")), tmp_path)
