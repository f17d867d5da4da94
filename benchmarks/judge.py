"""`judge` against minicons, on the same pairs: `judge.py PYTHON`.

PYTHON belongs to an environment that has minicons. Neither side's time includes loading the model.
"""

import json
import subprocess
import sys

import numpy as np

import treelens
from common import peak_megabytes, timed

# At its best: sorted by length, at the fastest of several batch sizes.
THEIRS = """
import json, sys, time
from minicons import scorer
name, is_masked, texts, sizes = json.load(sys.stdin)
model = (scorer.MaskedLMScorer if is_masked else scorer.IncrementalLMScorer)(name, "cpu")
options = {"PLL_metric": "within_word_l2r"} if is_masked else {"bos_token": True}
order = sorted(range(len(texts)), key=lambda n: len(model.tokenizer(texts[n])["input_ids"]))
times = {}
for size in sizes:
    start, scores = time.perf_counter(), {}
    for first in range(0, len(texts), size):
        batch = order[first : first + size]
        given = [texts[n] for n in batch]
        found = model.sequence_score(given, lambda x: x.sum(0).item(), **options)
        scores |= zip(batch, found)
    times[size] = time.perf_counter() - start
print(json.dumps([times, [scores[n] for n in range(len(texts))]]))
"""
PARADIGMS = ["anaphor_gender_agreement", "passive_1", "wh_questions_object_gap"]
# The model, whether it is masked, the pairs of each paradigm, and minicons's batch sizes.
WORK = [
    ("openai-community/gpt2", False, 100, [16, 64]),
    ("google-bert/bert-base-cased", True, 12, [2, 8]),
]

for name, is_masked, pairs, sizes in WORK:
    treelens.judge([("It loads.", "It load.")], name, cache=False)
    ours, judgement = timed(treelens.judge, PARADIGMS, name, pairs=pairs, cache=False)
    texts = judgement.frame[["sentence_good", "sentence_bad"]].to_numpy().ravel().tolist()
    given = json.dumps([name, is_masked, texts, sizes])
    printed = subprocess.check_output([sys.argv[1], "-c", THEIRS], input=given, text=True)
    times, scores = json.loads(printed.splitlines()[-1])
    gap = abs(
        judgement.frame[["logprob_good", "logprob_bad"]].to_numpy().ravel() - np.array(scores)
    )
    print(
        f"{name}, {len(texts) // 2} pairs: {ours:.1f} s, {min(times.values()) / ours:.2f} times as "
        f"fast as minicons ({times}); scores within {gap.max():.4f}"
    )

command = ["-m", "treelens", "judge", *PARADIGMS, "--model", "EleutherAI/pythia-70m", "--no-cache"]
few, many = (peak_megabytes([*command, "--pairs", pairs]) for pairs in ("100", "1000"))
print(f"300 pairs take {few:.0f} MB, and 3,000 take {many / few:.2f} times that")
