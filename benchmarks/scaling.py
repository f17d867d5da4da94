"""Time and peak memory for 10,000 sentences against 1,000, each in a process of its own.

The model is small, so that its weights do not hide memory that grows with the text.
"""

import tempfile

import treelens
from common import corpus, peak_megabytes, timed

MODEL = "EleutherAI/pythia-70m"
COMMANDS = {
    "heads": f"heads text.conllu --model {MODEL} --no-cache",
    "parse": "parse text.conllu --parser parser.json -o out --no-cache",
}

results = {}
with tempfile.TemporaryDirectory() as folder:
    parser = treelens.select(corpus("selection").sentences[:100], MODEL, method="weighted")
    parser.save(f"{folder}/parser.json")
    for copies in (1, 10):
        treelens.write(f"{folder}/text.conllu", corpus("evaluation").sentences * copies)
        results[copies] = {
            name: timed(peak_megabytes, ["-m", "treelens", *command.split()], folder)
            for name, command in COMMANDS.items()
        }
for name in COMMANDS:
    (small_time, small_memory), (time, memory) = results[1][name], results[10][name]
    print(
        f"{name}: {small_time:.1f} s and {small_memory:.0f} MB; for ten times the text, "
        f"{time / small_time:.1f} times the time and {memory / small_memory:.2f} times the memory"
    )
