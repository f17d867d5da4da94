"""`trace`, as a count of plain passes over its pairs: `tracing.py DEV.jsonl TEST.jsonl`.

Both files hold one kind of pair. The plain pass is a transformers loop over the same inputs of both
files, sorted and batched.
"""

import sys

import torch
import transformers

import treelens
from common import timed
from treelens.grammar.pair_files import read_pairs
from treelens.grammar.terms import plan_pair
from treelens.interventions.trial import PairTrial
from treelens.models.source import ModelSource
from treelens.options.models import Loading

PAIRS = 50
MODELS = {
    "google-bert/bert-base-uncased": transformers.AutoModelForMaskedLM,
    "openai-community/gpt2": transformers.AutoModelForCausalLM,
}


@torch.inference_mode()
def plain_pass(network: torch.nn.Module, inputs: list[tuple[int, ...]]) -> None:
    for first in range(0, len(inputs), 8):
        rows = [torch.tensor(ids) for ids in inputs[first : first + 8]]
        ids, mask = (
            torch.nn.utils.rnn.pad_sequence(part, batch_first=True)
            for part in (rows, list(map(torch.ones_like, rows)))
        )
        network(input_ids=ids, attention_mask=mask)


for name, task in MODELS.items():
    with ModelSource(name, Loading(cache=False)).open(with_head=True) as model:
        model.engine.warm_up()
        sides = [
            PairTrial(model, {"": read_pairs(path)}, "word", "swap", PAIRS)
            for path in sys.argv[1:3]
        ]
        plans = [plan_pair(model, pair, "word") for side in sides for pair in side.pairs]
    inputs = sorted({term.ids for plan in plans for term in (*plan.good, *plan.bad)}, key=len)
    network = task.from_pretrained(name)
    plain = min(timed(plain_pass, network, inputs)[0] for _ in range(2))
    options = {"test": sys.argv[2], "pairs": PAIRS, "cache": False}
    ours, with_path = (
        timed(treelens.trace, sys.argv[1], name, path=path, **options)[0] for path in (False, True)
    )
    print(
        f"{name}, {len(plans)} pairs: {ours:.1f} s, {ours / plain:.1f} passes of {plain:.2f} s. "
        f"The path adds {(with_path - ours) / plain:.1f} passes"
    )
