"""Verdicts on the published figures."""

import pytest

from helpers import findings_with
from treelens.analyses.papers.published import comparison_published, reproductions
from treelens.plan.trials import Setup
from treelens.report.findings import warnings_of

ROW = {"causal": False, "sentences": 1000, "words": 9, "metric": "uas", "value": 52.0}
ROW |= {"experiment": "trees", "method": "ensembles", "root": "gold", "decoder": "mst"}
ROW |= {"size": 1000, "heads": 4}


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
    run = findings_with("papers", tmp_path, [ROW], overlay)
    assert [figure.verdict for figure in reproductions(run)] == [verdict]


def test_a_papers_headline_is_its_best_parser_and_not_a_baseline(tmp_path):
    row = ROW | {"experiment": "reducibility", "model": "bert-large", "subset": "first"}
    rows = [row | {"method": "left-chain", "value": 6.8}, row | {"method": "r-punct", "value": 40}]
    (paragraph,) = findings_with("papers", tmp_path, rows).answer()
    assert paragraph.endswith("reducible punctuation in English (Table 1), 40.0 against 40.6.")


@pytest.mark.parametrize(("language", "quoted"), [("en", 1), ("fr", 0)])
def test_the_quoted_figure_stays_with_english(tmp_path, language, quoted):
    run = findings_with("papers", tmp_path, [ROW], {"only_languages": language})
    assert sum("quoted, not run" in row for row in comparison_published(run).rows) == quoted


def test_reducibility_on_different_sentences_says_so_and_a_misspelt_column_is_an_error(tmp_path):
    row = ROW | {"experiment": "reducibility", "method": "r", "subset": "first"}
    rows = [row | {"text": "a"}, row | {"model": "mbert", "text": "b"}]
    run = findings_with("reducibility", tmp_path, rows)
    assert "keeps different sentences" in warnings_of(run)[0]
    with pytest.raises(KeyError, match="metrik"):
        run.find(Setup("en", "enbert"), metrik="uas")
