#!/usr/bin/env bash
# Fill the disk under the demo, then kill it during extraction and during reducibility.
# Needs root, for a small disk in a private mount namespace.
if [ "${1:-}" != --inside ]; then
    exec unshare --mount bash "$0" --inside
fi
source "$(dirname "$0")/proof_common.sh"

mkdir results
mount -t tmpfs -o size=4m proof results
trap 'umount "$scratch/run/results"; rm -rf "$scratch"' EXIT
finished_shards() {
    find results \( -name '*.attention' -o -name 'words-*.json' -o -name 'phrases-*.json' \) \
        -not -name '.*' -printf '%p %T@\n' | sort
}

if treelens run attention --profile demo >"$scratch/full.log" 2>&1; then
    echo "The disk did not fill." && exit 1
fi
grep -m1 -E "No space left on device|and its disk has" "$scratch/full.log"
mount -o remount,size=200m results

kill_during() {
    local rule=$1 target=$2
    finished_shards >>"$scratch/finished"
    touch "$scratch/started"
    setsid treelens run "$target" --profile demo >"$scratch/killed.log" 2>&1 &
    local group=$!
    # A job logs its count of pieces once its model is loaded and the work begins.
    until find "results/demo/logs/$rule" -newer "$scratch/started" -name '*.log' 2>/dev/null | xargs -r grep -l "unknown to the model" | xargs -r grep -L "in the model:" | grep -q .; do
        kill -0 "$group"
        sleep 0.05
    done
    kill -KILL -- "-$group"
    wait "$group" || echo "Killed during $rule."
    treelens run --profile demo --unlock >/dev/null 2>&1
}
kill_during extract_attention attention
kill_during score_deletions reducibility
finished_shards >>"$scratch/finished"

treelens run --profile demo --quiet all
test -z "$(comm -23 <(sort -u "$scratch/finished") <(finished_shards))"
echo "None of the $(sort -u "$scratch/finished" | wc -l) shards that had finished was made again."
same_tables_as_the_local_demo "After the faults"
