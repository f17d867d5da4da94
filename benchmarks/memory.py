"""Peak memory: loading a large model, selecting among 1,024 heads, and one long sentence."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from common import LAYOUT, corpus, peak_megabytes
from treelens.models.hub import locate_model
from treelens.models.identity import ModelSpec
from treelens.models.model_files import weight_bytes
from treelens.signals.word_attention import WordAttention
from treelens.store.attention_store import write_store

LARGE = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
IMPORTS = (
    "from treelens.models.model import ModelSpec, load_model; from transformers import LlamaModel"
)
SELECT = """
from treelens.store.corpus import open_corpus
from treelens.parsing.selection import select_parser
from treelens.registry import find_method
corpus = open_corpus({treebank!r}, ["many.attention"])
select_parser(find_method({method!r}), corpus)
"""

imports = peak_megabytes(["-c", IMPORTS])
loading = peak_megabytes(
    ["-c", f"{IMPORTS}; load_model(ModelSpec({LARGE!r}, precision='bfloat16'))"]
)
weights = weight_bytes(locate_model(ModelSpec(LARGE))[0]) / 1e6
print(f"loading: {(loading - imports) / weights:.2f} times {weights:.0f} MB, plus {imports:.0f}")

selection = corpus("selection")
heads = np.arange(1024) % (selection.model.layers * selection.model.heads)
with tempfile.TemporaryDirectory() as folder:
    repeated = (
        WordAttention(a.between[heads], a.to_special[heads], a.from_first[heads])
        for a in selection.features
    )
    model = replace(selection.model, layers=32, heads=32)
    words = [sentence.words for sentence in selection.sentences]
    write_store(
        Path(folder, "many.attention"), model, words, selection.coverage, enumerate(repeated)
    )
    for method in ("weighted", "tree"):
        code = SELECT.format(treebank=LAYOUT.treebank("en", "selection"), method=method)
        print(f"{method} with 1,024 heads: {peak_megabytes(['-c', code], folder):.0f} MB")
    Path(folder, "long").write_text(
        " ".join([word for sentence in words for word in sentence][:1000])
    )
    command = "-m treelens parse long --parser en --tokenized --no-cache"
    print(f"one sentence of 1,000 words: {peak_megabytes(command.split(), folder):.0f} MB")
