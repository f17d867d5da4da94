# Shared by the proofs: a scratch folder, and the comparison with the local demo's tables.
set -euo pipefail
repository=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export PATH="$repository/.venv/bin:$PATH"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/run"
cd "$scratch/run"

same_tables_as_the_local_demo() {
    diff -r "${@:2}" "$repository/results/demo/tables" results/demo/tables
    echo "$1: all $(find results/demo/tables -type f | wc -l) table files equal the local demo's."
}
