#!/usr/bin/env bash
# Run the demo in the environments of envs/. Needs conda on the PATH.
source "$(dirname "$0")/proof_common.sh"

treelens run --profile demo --sdm conda --quiet rules
same_tables_as_the_local_demo conda

# A job can also import from Snakemake's own environment, which would hide a missing package.
imports_alone() {
    local environment=$1 modules
    shift
    modules=$(find "$@" -name '[a-z]*.py' | sed 's/\.py$//; s|/|.|g; s/^/treelens./')
    for recipe in "$scratch"/run/.snakemake/conda/*.yaml; do
        if cmp -s "$recipe" "$repository/envs/$environment.yaml"; then
            PYTHONPATH="$repository/src" "${recipe%.yaml}/bin/python" -P -s -c "$(printf 'import %s\n' $modules)"
            echo "$environment: $(sort -u <<<"$modules" | wc -l) modules import without Snakemake's environment."
            return
        fi
    done
    return 1
}
cd "$repository/src/treelens"
imports_alone model models signals store plan/*_steps.py \
    analyses/{ablation,checkpoints,judge,reducibility,trace}/*step*.py
imports_alone analysis parsing plan/*_steps.py \
    analyses/{few_sentences,heads,judge,pairs,papers,probes,trees}/*steps.py
imports_alone report report analyses/*/{*tables,*figures,findings}.py
