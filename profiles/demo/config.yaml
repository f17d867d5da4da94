configfile: overlay.yaml
cores: all
# The default profile says why.
max-jobs-per-timespan: 6000/60s
