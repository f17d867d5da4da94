#!/usr/bin/env bash
# The README's picture, from the atlas's German pairs: `draw_first_finding.sh RESULTS`.
set -euo pipefail
for role in selection evaluation; do
    grep '"UID": "nsubj_Number"' "$1/atlas/agreement/de/$role.jsonl" > "$1/de-$role.jsonl"
done
treelens trace "$1/de-selection.jsonl" --test "$1/de-evaluation.jsonl" --pairs 100 --scoring slot --path \
    --model google-bert/bert-base-multilingual-uncased --precision bfloat16 \
    --plot "$(dirname "$0")/../docs/figures/causes.png"
