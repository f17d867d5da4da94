channels:
  - conda-forge
  - nodefaults
dependencies:
