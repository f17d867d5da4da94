from treelens.plan.job import run_step

run_step(snakemake)
