"""Where a finished run's CPU time went; a dry run; and the demo's scores on 8 and on 2 cores."""

import csv
import re
import subprocess
import sys
import tempfile
from collections import Counter

from common import RESULTS, timed


def run_in_empty_folder(*arguments: str) -> float:
    command = [sys.executable, "-m", "treelens", "run", *arguments]
    with tempfile.TemporaryDirectory() as folder:
        return timed(subprocess.run, command, cwd=folder, capture_output=True, check=True)[0]


by_rule: Counter[str] = Counter()
in_models = 0.0
for log in (RESULTS / "logs").rglob("*.log"):
    text = log.read_text(encoding="utf-8")
    rule = log.relative_to(RESULTS / "logs").parts[0].removesuffix(".log")
    by_rule[rule] += sum(map(float, re.findall(r"CPU seconds: ([\d.]+)", text)))
    in_models += sum(map(float, re.findall(r"in the model: ([\d.]+)", text)))
total = by_rule.total()
print(f"jobs: {total:.0f} CPU seconds, {1 - in_models / total:.0%} of them outside the models")
print(", ".join(f"{rule} {seconds:.0f}" for rule, seconds in by_rule.most_common(8)))
peaks = []
for path in (RESULTS / "benchmarks").rglob("*.tsv"):
    memory = next(csv.DictReader(path.read_text().splitlines(), delimiter="\t"))["max_rss"]
    peaks.append((0 if memory == "NA" else float(memory), path.stem))
print("largest job: {:.0f} MB ({})".format(*max(peaks)))
print(f"dry run: {run_in_empty_folder('--dry-run'):.1f} s")
for cores in ("8", "2"):
    seconds = run_in_empty_folder("scores", "--profile", "demo", "--cores", cores)
    print(f"the demo's scores, --cores {cores}: {seconds:.0f} s")
