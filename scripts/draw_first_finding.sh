#!/usr/bin/env bash
# The README's first three commands, on a run's downloads: `draw_first_finding.sh RESULTS`.
set -euo pipefail
repository=$(cd "$(dirname "$0")/.." && pwd)
mkdir -p "$1/first-finding"
cd "$1/first-finding"
ln -sf ../agreement/downloads/r2.6/UD_German-GSD/de_gsd-ud-{dev,test}.conllu .
sed -n '/^treelens pairs/,/^treelens trace/p' "$repository/README.md" | bash -e
cp causes.png "$repository/docs/figures"
