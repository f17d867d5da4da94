#!/usr/bin/env bash
# Run the demo in the environments of envs/. Needs conda on the PATH.
source "$(dirname "$0")/proof_common.sh"

treelens run --profile demo --sdm conda --quiet rules

# A job can also import from Snakemake's own environment, which would hide a missing package.
imports_alone() {
    local environment=$1 modules
    shift
    # What the scripts of this environment's rules import, and the packages that load on demand.
    modules=$(
        cd "$repository"
        grep -ohE 'envs/\w+\.yaml|scripts/\w+\.py' workflow/rules/*.smk |
            grep -A1 "envs/$environment" | grep scripts/ | sed 's|^|workflow/|' |
            xargs grep -ohE '^from treelens[.a-z_]+' | cut -d' ' -f2
        cd src
        find "${@/#/treelens/}" -name '[a-z]*.py' | sed 's/\.py$//; s|/|.|g'
    )
    for recipe in .snakemake/conda/*.yaml; do
        if cmp -s "$recipe" "$repository/envs/$environment.yaml"; then
            PYTHONPATH="$repository/src" "${recipe%.yaml}/bin/python" -s -c "$(printf 'import %s\n' $modules)"
            echo "$environment: $(sort -u <<<"$modules" | wc -l) modules import without Snakemake's environment."
            return
        fi
    done
    return 1
}
imports_alone model signals
imports_alone analysis methods trees
imports_alone report report/figures report/tables
same_tables_as_the_local_demo conda
