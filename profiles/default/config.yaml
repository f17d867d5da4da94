__use_yte__: true
__definitions__:
  - import os, sys

# After a kill, repeat the interrupted job and keep the finished ones.
rerun-incomplete: true
# The default scheduler solves an integer program after every job, which costs more than most jobs.
scheduler: greedy
# Snakemake's own rate, over a longer span. Every finished job leaves a timer that wakes the
# scheduler once a span, and at one second a few hundred take a quarter of a CPU from the models.
# The Snakefile cancels the last timers, which would delay the exit by a span.
# This file is applied last, so it leaves the limit of a user's profile alone.
? >-
  ?if not os.environ.get("SNAKEMAKE_PROFILE") and "--profile" not in " ".join(sys.argv)
:
  max-jobs-per-timespan: 6000/60s
