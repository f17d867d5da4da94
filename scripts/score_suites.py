"""BLiMP's and SyntaxGym's totals for the docs: `score_suites.py RESULTS`.

The table goes to RESULTS/tables/suites.md.
"""

import sys
from pathlib import Path

import treelens
from treelens.files import write_text
from treelens.grammar.intake import describe_convention
from treelens.report.table import Table, to_markdown
from treelens.stats.estimate import Estimate

GPT2, BERT = "openai-community/gpt2", "google-bert/bert-base-cased"
RUNS = [
    ("blimp", GPT2, {"pairs": 150}),
    ("blimp", BERT, {"pairs": 15}),
    ("syntaxgym", GPT2, {"start": "none"}),
]

rows = []
for suite, model, options in RUNS:
    (score,) = treelens.judge(suite, model, **options).models
    convention = describe_convention(score.scoring, score.pll, score.start)
    accuracy = Estimate(score.accuracy, score.low, score.high)
    covered = [options.get("pairs", "all"), score.pairs, score.words]
    rows.append([suite, model.rpartition("/")[2], convention, accuracy, *covered])
columns = ["Suite", "Model", "Convention", "Accuracy", "Of each paradigm", "Items", "Words"]
write_text(Path(sys.argv[1], "tables/suites.md"), to_markdown(Table(columns, rows)))
