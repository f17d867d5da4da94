# Copy this folder and set your site's partitions. docs/cluster.md explains the rest.
executor: slurm
jobs: 100
# The most that one submitted job, or group of jobs, asks for.
cores: 8
local-cores: 2
# Each rule raises its memory and run time with every attempt.
retries: 2
latency-wait: 60

default-resources:
  mem_mb: 2000
  runtime: 10
  # slurm_partition: short
  # slurm_account: yours

# `gpu=1` becomes --gpus=1. If your site wants --gres, add `gpu: 0` and `gres: "gpu:1"` to each.
set-resources:
  extract_attention:
    slurm_partition: gpu
  extract_signal:
    slurm_partition: gpu
  score_checkpoint:
    slurm_partition: gpu
  ablate_heads:
    slurm_partition: gpu
  judge_pairs:
    slurm_partition: gpu
  trace_heads:
    slurm_partition: gpu
  transfer_heads:
    slurm_partition: gpu
  score_deletions:
    slurm_partition: gpu
# The limit of one GPU holds for each job, not for the whole cluster.
set-resource-scopes:
  gpu: local

# Jobs of a few seconds share a submission.
groups:
  write_positional_attention: position
  fit_parser: selection
  map_heads: selection
  rank_heads: selection
  decode_trees: decoding
  evaluate_trees: scoring
  measure_depacc: scoring
  diagnose_ensembles: scoring
  render_table: rendering
  render_figure: rendering
group-components:
  position: 20
  selection: 16
  decoding: 32
  scoring: 16
  rendering: 32
