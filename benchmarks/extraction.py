"""Attention for English PUD, against plain transformers loops and a bare matrix product."""

import tempfile
from pathlib import Path

import torch
from transformers import AutoModel, AutoTokenizer

from bare_product import best_gflops
from common import corpus, model_spec, timed
from treelens.signals.extraction import extract_attention
from treelens.signals.model import load_model
from treelens.signals.store import write_store

spec = model_spec("enbert")
sentences = [sentence.words for sentence in corpus("evaluation").sentences]
model = load_model(spec)
tokenizer = AutoTokenizer.from_pretrained(spec.name, revision=spec.revision)
network = AutoModel.from_pretrained(spec.name, revision=spec.revision, attn_implementation="eager")


def ours() -> None:
    with tempfile.TemporaryDirectory() as folder:
        coverage = model.tokenizer.measure(sentences)
        attention = extract_attention(model, sentences)
        write_store(Path(folder, "store"), model.info, sentences, coverage, attention)


@torch.inference_mode()
def loop(size: int) -> None:
    """The forward passes alone: the baselines neither pool nor store."""
    for start in range(0, len(sentences), size):
        batch = sentences[start : start + size]
        inputs = tokenizer(batch, is_split_into_words=True, padding=True, return_tensors="pt")
        network(**inputs, output_attentions=True)


seconds, _ = timed(ours)
pieces = sum(coverage.pieces + 2 for coverage in model.tokenizer.measure(sentences))
# Only products that are run and read count: no padding, and of the last layer two of twelve.
rate = pieces * 2 * (12 * (model.info.layers - 1) + 2) * model.width**2 / seconds / 1e9
bare = best_gflops(model.width)
print(f"treelens: {seconds:.1f} s, {rate:.0f} GFLOP/s, {rate / bare:.0%} of the bare {bare:.0f}")
for name, size in (("one sentence at a time", 1), ("unsorted batches of 16", 16)):
    theirs, _ = timed(loop, size)
    print(f"{name}: {theirs:.1f} s, {theirs / seconds:.1f} times as long")
