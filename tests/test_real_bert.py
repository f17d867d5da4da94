import pytest

import treelens
from helpers import BERT

pytestmark = pytest.mark.end_to_end


def test_real_bert_has_the_papers_adjective_head():
    attention = treelens.attention("The old dog chased a small cat.", BERT)
    assert attention.shape == (12, 12, 8, 8)
    assert attention[7, 10, [1, 5]].argmax(1).tolist() == [2, 6]


def test_real_bert_reproduces_the_check_figure(ud):
    parser = treelens.select(ud("r2.6", "en_ewt-ud-dev"), BERT, method="ensembles")
    gold = treelens.read(ud("r2.6", "en_pud-ud-test"))
    scores = treelens.evaluate(gold, parser.parse_all(gold, gold_root=True))
    assert (scores.sentences, scores.words) == (1000, 21176)
    assert scores.uas == pytest.approx(52.0, abs=0.3)
