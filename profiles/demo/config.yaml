configfile: overlay.yaml
cores: all
