"""Time and peak memory for 10,000 sentences against 1,000, each in a process of its own."""

import os
import subprocess
import sys
import tempfile
import time

from common import ENGLISH, LAYOUT, corpus
from treelens.treebank.writer import write_conllu

EXTRACT = """
from treelens.jobs.extraction import extract_shard
extract_shard({model!r}, False, "text.conllu", 1, 1, "store")
"""
DECODE = """
from treelens.jobs.corpus import open_corpus
from treelens.jobs.decoding import decode_trees
decode_trees({parser!r}, open_corpus("text.conllu", ["store"]), "recorded", "free", "out.conllu")
"""
FILES = {"model": LAYOUT.model("enbert"), "parser": LAYOUT.preset(ENGLISH.language)}
COMMANDS = {
    "extraction": ["-c", EXTRACT.format(**FILES)],
    "parsing": ["-c", DECODE.format(**FILES)],
}


def measure(arguments: list[str], folder: str) -> tuple[float, float]:
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *arguments], cwd=folder, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {arguments}")
    return time.perf_counter() - start, usage.ru_maxrss / 1e3


sentences = corpus("evaluation").sentences
results = {}
with tempfile.TemporaryDirectory() as folder:
    for copies in (1, 10):
        write_conllu(f"{folder}/text.conllu", sentences * copies)
        results[copies] = {name: measure(command, folder) for name, command in COMMANDS.items()}
for name in COMMANDS:
    (small_time, small_memory), (time_, memory) = results[1][name], results[10][name]
    print(
        f"{name}: {small_time:.1f} s and {small_memory:.0f} MB; for ten times the text, "
        f"{time_ / small_time:.1f} times the time and {memory / small_memory:.2f} times the memory"
    )
