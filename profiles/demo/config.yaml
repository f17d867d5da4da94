configfile: overlay.yaml
