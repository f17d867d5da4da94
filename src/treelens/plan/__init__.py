"""From the config to the list of what a run computes. Light, as every Snakemake start imports it."""
