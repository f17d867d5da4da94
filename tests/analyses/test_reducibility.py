from dataclasses import replace

import pytest
import torch
import transformers

import treelens
from helpers import is_tree
from treelens.signals.deletion_shifts import score_deletions
from treelens.signals.deletions import Task, phrase_spans, share_out, word_spans


def all_spans(text):
    words = tuple(text.split())
    return Task(words, word_spans(len(words)) + phrase_spans(len(words)))


@pytest.mark.parametrize("family", ["bert", "xlm-r", "roberta", "modernbert"])
def test_scores_equal_one_deletion_at_a_time(family, tiny, loaded):
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny(family))
    network = transformers.AutoModel.from_pretrained(tiny(family))

    def states(words):
        text = " ".join(words)
        encoded = tokenizer(text, return_offsets_mapping=True)
        owner = torch.tensor([text[:end].count(" ") for _, end in encoded["offset_mapping"][1:-1]])
        with torch.no_grad():
            layers = network(
                torch.tensor([encoded["input_ids"]]), output_hidden_states=True
            ).hidden_states
        mean = (layers[1] + layers[3])[0, 1:-1] / 2
        return torch.stack([mean[owner == word].mean(0) for word in range(len(words))])

    tasks = [all_spans("The kettle unbelievably whistled ."), all_spans("Snow fell again")]
    for task, scores in zip(tasks, score_deletions(loaded(family), tasks, [0, -1]), strict=True):
        whole = states(task.words)
        assert set(scores) == set(task.spans)
        for (a, b), score in scores.items():
            shift = torch.cat([whole[:a], whole[b:]]) - states(task.words[:a] + task.words[b:])
            assert score == pytest.approx(shift.norm(dim=1).mean().item(), abs=1e-3)


def test_identical_remainders_run_once(loaded):
    model, inputs = loaded("bert"), []

    class Counting:
        concurrent = False

        def warm_up(self):
            model.engine.warm_up()

        def states(self, ids, layers):
            inputs.extend(map(tuple, ids.tolist()))
            return model.engine.states(ids, layers)

    tasks = [all_spans("very very old"), all_spans("very old"), all_spans("very old")]
    score_deletions(replace(model, engine=Counting()), tasks, [-1])
    # very very old, very old, very very, very, old
    assert len(inputs) == len(set(inputs)) == 5


def test_shards_cover_every_task_at_similar_cost():
    costs = [n**3 for n in range(1, 41)]
    shards = share_out([Task((str(n),), ()) for n in range(40)], costs, 4)
    loads = [sum(costs[n] for n in shard) for shard in shards]
    assert sorted(n for shard in shards for n in shard) == list(range(40))
    assert max(loads) < 1.05 * min(loads)


@pytest.mark.parametrize("family", ["bert", "t5"])
def test_no_sentence_is_lost(family, tiny, caplog):
    sentences = [["Snow"], ["Snow", "fell", "."], ["old"] * 7, ["old"] * 125]
    one, short, long, beyond = trees = treelens.reducibility(
        sentences, tiny(family), algorithm="d", longest_sentence=6
    )
    assert all(is_tree(tree.heads) for tree in trees) and [t.words for t in trees] == sentences
    assert (one.heads, one.reducibility) == ([0], [None]) and None not in beyond.reducibility
    assert [t.comment("treelens_fallback") for t in (short, long)] == [None, "algorithm R"]
    assert [t.comment("treelens_windowed") for t in (long, beyond)] == [None, "yes"]
    assert "2 of 4 sentences are too long" in caplog.text


def test_a_layer_that_the_model_lacks(tiny):
    with pytest.raises(treelens.TreelensError, match="no layer 3: use 0 to 2"):
        treelens.reducibility(["Snow fell."], tiny("bert"), layers=[3])


def test_a_causal_model_is_refused(tiny):
    with pytest.raises(treelens.TreelensError, match="would measure position"):
        treelens.reducibility(["Owls hunt mice"], tiny("gpt2"))
