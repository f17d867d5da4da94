#!/usr/bin/env bash
# Run the demo in the environments of envs/. Needs conda on the PATH.
source "$(dirname "$0")/proof_common.sh"

treelens run --profile demo --sdm conda --quiet rules
# conda's numpy has another BLAS, whose last digits can move a probe that is fitted on 20 sentences.
same_tables_as_the_local_demo conda --ignore-matching-lines 'Weighted[ |&	]*no[ |&	]*20[ |&	]'

# A job can also import from Snakemake's own environment, which would hide a missing package.
imports_alone() {
    local environment=$1 variable=$2 scripts
    scripts=$(awk -v wanted="$variable" '/_ENV$/ {env = $1} /\.\.\/scripts/ && env == wanted {print $1}' \
        rules/*.smk | tr -d '"' | sed 's|^\.\./||')
    for recipe in "$scratch"/run/.snakemake/conda/*.yaml; do
        if cmp -s "$recipe" "$repository/envs/$environment.yaml"; then
            for script in $scripts; do
                sed '/^with running/,$d' "$script" | PYTHONPATH="$repository/src" "${recipe%.yaml}/bin/python" -P -s -
            done
            echo "$environment: $(wc -w <<<"$scripts") scripts import without Snakemake's environment."
            return
        fi
    done
    return 1
}
cd "$repository/workflow"
imports_alone model MODEL_ENV
imports_alone analysis CPU_ENV
imports_alone report REPORT_ENV
