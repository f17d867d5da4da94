import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import all_trees, is_projective, is_tree, sentence, tree_score
from treelens.analyses.reducibility.algorithms import (
    algorithm_d,
    algorithm_r,
    is_punctuation,
    reducibility_tree,
)
from treelens.parsing.decoding.chains import SIDES, chain
from treelens.parsing.decoding.decoders import decode
from treelens.parsing.decoding.projective import projective_tree, projective_trees
from treelens.signals.deletions import phrase_spans, word_spans


@pytest.mark.parametrize("decoder", ["mst", "projective"])
@pytest.mark.parametrize("n", range(1, 6))
def test_decoders_equal_enumeration(decoder, n):
    generator = np.random.default_rng(n)
    allowed = [t for t in all_trees(n) if decoder == "mst" or is_projective(t)]
    for trial in range(30):
        # Small integers give many ties.
        scores = (
            generator.integers(-2, 3, (n, n)) * 1.0 if trial % 2 else generator.normal(size=(n, n))
        )
        scores += np.eye(n) * (trial % 3) * 10
        untouched = scores.copy()
        for root in (None, trial % n):
            options = [t for t in allowed if root is None or t[root] == 0]
            found = tuple(decode(scores, decoder, root))
            assert found in options
            assert tree_score(scores, found) == pytest.approx(
                max(tree_score(scores, t) for t in options)
            )
        assert (scores == untouched).all()


@pytest.mark.parametrize("seed", range(5))
def test_spanning_trees_equal_networkx(seed):
    scores = np.random.default_rng(seed).random((18, 18)) * (1 - np.eye(18))
    graph = nx.from_numpy_array(scores.T, create_using=nx.DiGraph)
    graph.remove_edges_from(list(graph.in_edges(seed)))
    best = nx.maximum_spanning_arborescence(graph).size("weight")
    assert tree_score(scores, decode(scores, "mst", seed)) == pytest.approx(best)


def test_decoding_many_at_once_equals_one_by_one():
    matrices = [np.random.default_rng(n).random((n, n)) for n in (4, 1, 9)]
    together = projective_trees(np.concatenate([m.ravel() for m in matrices]), np.array([4, 1, 9]))
    assert together.tolist() == [head for m in matrices for head in projective_tree(m)]


@pytest.mark.parametrize("side", SIDES)
def test_every_chain_is_a_tree(side):
    for n in range(1, 6):
        for root in (None, *range(n)):
            for end_on_root in (False, True):
                heads = chain(n, side, root, end_on_root=end_on_root)
                assert is_tree(heads) and (root is None or heads[root] == 0)


@given(st.lists(st.integers(0, 4), min_size=1, max_size=12))
def test_algorithm_r_follows_its_definition(scores):
    root = scores.index(max(scores))
    later = [[j for j in range(i + 1, len(scores)) if scores[j] > s] for i, s in enumerate(scores)]
    expected = [0 if i == root else [*higher, root][0] + 1 for i, higher in enumerate(later)]
    assert algorithm_r(scores).tolist() == expected
    assert is_tree(expected)


@given(
    st.integers(1, 12), st.integers(), st.sampled_from([0, 0.3, 1]), st.sampled_from([None, 1, 3])
)
def test_algorithm_d_gives_one_projective_tree(n, seed, exponent, longest):
    generator = np.random.default_rng(abs(seed))
    scores = {s: float(generator.integers(5)) for s in word_spans(n) + phrase_spans(n, longest)}
    heads = algorithm_d(n, scores, exponent).tolist()
    assert is_tree(heads) and is_projective(heads)


def test_algorithm_d_brackets_the_most_reducible_spans():
    scores = dict.fromkeys(word_spans(4) + phrase_spans(4), 9.0) | {
        (0, 2): 1,
        (0, 1): 2,
        (1, 3): 3,
        (3, 4): 4,
    }
    assert algorithm_d(4, scores, 0).tolist() == [2, 3, 0, 3]


@pytest.mark.parametrize("algorithm", "rd")
@pytest.mark.parametrize("mark", ".。")
def test_reducible_punctuation_without_upos(algorithm, mark):
    gold, scores = sentence(f"go {mark}"), {(0, 1): 1.0, (1, 2): 5.0}
    assert is_punctuation(sentence("a $ « …")) == [False, False, True, True]
    assert reducibility_tree(gold, scores, algorithm).tolist() == [2, 0]
    assert reducibility_tree(gold, scores, algorithm, reducible_punct=True).tolist() == [0, 1]


def test_ties_break_as_in_the_decoder_that_stored_parsers_were_made_with():
    ufal = pytest.importorskip("ufal.chu_liu_edmonds", reason="it has no wheel for this Python")
    generator = np.random.default_rng(0)
    for n in generator.integers(2, 20, 300):
        scores = generator.integers(0, 5, (n, n)) / 7.3
        graph = np.pad(scores, (1, 0), constant_values=np.nan)
        np.fill_diagonal(graph, np.nan)
        graph[n] = [0, *[np.nan] * n]
        assert decode(scores, "mst", n - 1).tolist() == ufal.chu_liu_edmonds(graph)[0][1:]
