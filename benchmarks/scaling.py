"""Time and peak memory for 10,000 sentences against 1,000, each in a process of its own.

The model is small, so that its weights do not hide memory that grows with the text.
"""

import subprocess
import sys
import tempfile

import treelens
from common import LAYOUT, corpus, timed
from treelens.jobs.fetch import fetch_model
from treelens.treebank.writer import write_conllu

EXTRACT = """
from treelens.jobs.extraction import extract_shard
extract_shard("model.json", False, "text.conllu", 1, 1, "store")
"""
DECODE = """
from treelens.jobs.corpus import open_corpus
from treelens.jobs.decoding import decode_trees
decode_trees("parser.json", open_corpus("text.conllu", ["store"]), "recorded", "free", "out")
"""
PARSE = "treelens parse text.conllu --parser parser.json -o out"
COMMANDS = {
    "extraction": ["-c", EXTRACT],
    "treelens parse": ["-m", *PARSE.split()],
    "parsing from the store": ["-c", DECODE],
}


def peak_megabytes(arguments: list[str], folder: str) -> float:
    """By GNU time, since a direct child's peak would start at this process's."""
    command = ["time", "--format=%M", sys.executable, *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, check=True)
    return int(done.stderr.split()[-1]) / 1e3


model = LAYOUT.grid.settings["models"]["t5"]
sentences = corpus("evaluation").sentences
results = {}
with tempfile.TemporaryDirectory() as folder:
    fetch_model(model, f"{folder}/model.json")
    selection = corpus("selection").sentences[:100]
    parser = treelens.select(
        selection, model["name"], revision=model["revision"], method="weighted"
    )
    parser.save(f"{folder}/parser.json")
    for copies in (1, 10):
        write_conllu(f"{folder}/text.conllu", sentences * copies)
        results[copies] = {
            name: timed(peak_megabytes, own, folder) for name, own in COMMANDS.items()
        }
for name in COMMANDS:
    (small_time, small_memory), (time, memory) = results[1][name], results[10][name]
    print(
        f"{name}: {small_time:.1f} s and {small_memory:.0f} MB; for ten times the text, "
        f"{time / small_time:.1f} times the time and {memory / small_memory:.2f} times the memory"
    )
