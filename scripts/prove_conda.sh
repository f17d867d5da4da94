#!/usr/bin/env bash
# Run the demo in the environments of envs/. Needs conda on the PATH.
source "$(dirname "$0")/proof_common.sh"

treelens run --profile demo --sdm conda --quiet rules

# A job can also import from Snakemake's own environment, which would hide a missing package.
imports_alone() {
    local environment=$1
    shift
    for recipe in .snakemake/conda/*.yaml; do
        if cmp -s "$recipe" "$repository/envs/$environment.yaml"; then
            PYTHONPATH="$repository/src" "${recipe%.yaml}/bin/python" -s -c "$(printf 'import treelens.%s\n' jobs.runner "$@")"
            return
        fi
    done
    return 1
}
imports_alone model jobs.{fetch,extraction,deletion}
imports_alone analysis jobs.{fetch,treebanks,modification,position,selection,depacc,diagnosis,reducibility,presets} trees.projective
imports_alone report jobs.{collection,rendering} report.page report.figures.{attention,trees,maps,reducibility} report.tables.{beyond,ensembles}
same_tables_as_the_local_demo conda
