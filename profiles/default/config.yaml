# `gpu` is only a counter: without a limit, every GPU rule would start at once.
resources:
  gpu: 1
# After a kill, repeat the interrupted job and keep the finished ones.
rerun-incomplete: true
# The default scheduler solves an integer program after every job, which costs more than most jobs.
scheduler: greedy
