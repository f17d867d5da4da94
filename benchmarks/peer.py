"""GPT-2's attention, against TransformerLens: `peer.py RESULTS PYTHON`.

PYTHON belongs to an environment that has transformer-lens, which needs its own transformers.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from common import LAYOUT, corpus, timed
from treelens.models.identity import ModelSpec
from treelens.models.model import load_model
from treelens.store.features import store_signal

# At its best: batches sorted by length, patterns alone, and no unembedding. It does not pool.
THEIRS = """
import json, sys, time, torch
from importlib.metadata import version
from transformer_lens.model_bridge import TransformerBridge
name, revision, texts = json.load(sys.stdin)
model = TransformerBridge.boot_transformers(name, revision=revision, device="cpu")
texts.sort(key=lambda text: len(model.tokenizer(text)["input_ids"]))
only = {"names_filter": lambda key: key.endswith("hook_pattern"), "stop_at_layer": 12}
times = []
for size in (16, 64):
    start = time.perf_counter()
    for first in range(0, len(texts), size):
        with torch.inference_mode():
            _, cache = model.run_with_cache(model.to_tokens(texts[first : first + size]), **only)
    times.append(time.perf_counter() - start)
    assert all(f"blocks.{layer}.attn.hook_pattern" in cache for layer in range(12))
print(version("transformer-lens"), min(times))
"""

gpt2 = LAYOUT.model_settings("gpt2")
sentences = [sentence.words for sentence in corpus("evaluation").sentences[::2]]
model = load_model(ModelSpec(gpt2["name"], gpt2["revision"], device="cpu"))
with tempfile.TemporaryDirectory() as folder:
    ours, _ = timed(store_signal, model, "attention", sentences, [Path(folder, "store")])
given = json.dumps([gpt2["name"], gpt2["revision"], list(map(" ".join, sentences))])
printed = subprocess.check_output([sys.argv[2], "-c", THEIRS], input=given, text=True)
version, theirs = printed.split()[-2:]
print(f"{len(sentences)} sentences, pooled and stored: {ours:.1f} s")
print(f"TransformerLens {version}: {float(theirs):.1f} s, {float(theirs) / ours:.1f} times as long")
