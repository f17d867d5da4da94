"""From the config to what a run computes. Light, as every Snakemake start imports it."""
