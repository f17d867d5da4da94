"""Conditions with seeds, and items in a design, against scipy."""

import json

import numpy as np
import pandas as pd
import pytest
import scipy.stats
import transformers as hf

import tiny_models
import treelens
from helpers import call


def model(seed):
    return tiny_models.build("gpt2", seed, hf.AutoModelForCausalLM)


DESIGN = pd.DataFrame(
    {
        "Item": item,
        "number": number,
        "attractor": attractor,
        "sentence_good": f"{start} {number} near {attractor} is here.",
        "sentence_bad": f"{start} {number} near {attractor} are here.",
    }
    for item, start in enumerate(["The", "A", "My", "Our", "One", "That", "Her", "No"])
    for number in ("dog", "cats")
    for attractor in ("tree", "trees")
)


def test_crossed_groups_and_their_contrasts_equal_scipys():
    judged = treelens.judge(DESIGN, model(0), by=["number", "attractor"], item="item")
    cells = judged.frame.pivot(index="Item", columns=["number", "attractor"], values="margin")
    groups = judged.models[0].groups
    assert [group.name for group in groups] == [f"{a} × {b}" for a, b in cells.columns]
    interval = scipy.stats.ttest_1samp(cells["dog", "tree"], 0).confidence_interval()
    assert (groups[0].margin_low, groups[0].margin_high) == pytest.approx(tuple(interval))
    first, *_, interaction = judged.contrasts
    expected = scipy.stats.ttest_rel(cells["dog", "tree"], cells["dog", "trees"])
    assert (first.t, first.p, first.items) == pytest.approx(
        (expected.statistic, expected.pvalue, 8)
    )
    expected = scipy.stats.ttest_rel(
        *(cells[n, "tree"] - cells[n, "trees"] for n in ("dog", "cats"))
    )
    assert (interaction.kind, interaction.p) == ("interaction", pytest.approx(expected.pvalue))
    assert "(interaction)" in str(judged)


def test_the_limit_is_for_each_group():
    judged = treelens.judge(DESIGN.sort_values("number"), model(0), by="number", pairs=2)
    assert [group.pairs for group in judged.models[0].groups] == [2, 2]


def test_labelled_models_are_seeds_and_the_output_fits_a_screen(tmp_path):
    DESIGN.to_csv(tmp_path / "p.csv", index=False)
    command = ["judge", tmp_path / "p.csv"]
    for number, label in enumerate("AAABBB"):
        folder = tiny_models.save(
            "gpt2", tmp_path / label / f"seed{number % 3}", number, hf.AutoModelForCausalLM
        )
        command += ["--model", f"{label}={folder}"]
    printed = call(
        *command,
        "-o",
        tmp_path / "t.tex",
        "--table",
        tmp_path / "t.tsv",
        "--plot",
        tmp_path / "p.pdf",
    )
    assert len(printed.splitlines()) < 25 and "both the seeds (3 and 3)" in " ".join(
        printed.split()
    )
    assert r"\toprule" in (tmp_path / "t.tex").read_text()
    result = json.loads(call(*command, "--json"))
    a, b = np.reshape([each["accuracy"] for each in result["models"]], (2, 3))
    assert result["conditions"][1]["models"] == ["B/seed0", "B/seed1", "B/seed2"]
    assert result["conditions"][0]["seeds"] == pytest.approx(list(a))
    assert list(pd.read_csv(tmp_path / "t.tsv", sep="\t")["Accuracy"]) == pytest.approx(
        [a.mean(), b.mean()], abs=0.06
    )
    (gap,) = result["condition_differences"]
    assert gap["difference"] == pytest.approx(a.mean() - b.mean())
    assert gap["p"] >= scipy.stats.ttest_ind(a, b).pvalue


def test_one_model_on_each_side_says_nothing_of_recipes():
    (gap,) = treelens.judge(DESIGN, {"A": model(0), "B": model(1)}).condition_differences
    assert "about these two models, not their recipes" in gap.verdict
