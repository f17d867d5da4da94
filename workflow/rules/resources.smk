# How many threads, how much memory and how much time a job asks for.

import math
import os
import threading

from treelens.files import read_json
from treelens.machine import has_gpu, usable_cpus
from treelens.plan.disk import require_disk
from treelens.models.model_files import count_weights


def one_cpu(wildcards):
    """Snakemake trusts --cores, so a job claims enough of them to stand for one real CPU."""
    if workflow.non_local_exec or workflow.remote_exec:
        return 1
    return math.ceil(workflow.cores / usable_cpus())


def model_cpus(wildcards):
    """On a CPU, a model runs alone: its threads wait for each other if one is interrupted."""
    if workflow.non_local_exec or workflow.remote_exec:
        return 4
    return one_cpu(wildcards) if has_gpu() and device_of(wildcards) != "cpu" else workflow.cores


def megabytes(paths):
    return sum(os.path.getsize(path) for path in paths if os.path.isfile(path)) / 1e6


def scaled(base, per_input_mb):
    """A resource that grows with the input, and with each retry."""
    return lambda wildcards, input, attempt: attempt * int(base + per_input_mb * megabytes(input))


def for_model(base, per_input_mb, per_million_weights):
    """As `scaled`, and growing with the model, whose size shows once it is on this machine."""

    def amount(wildcards, input, attempt):
        folder = Path(layout.model_settings(wildcards.model)["name"]).expanduser()
        weights = count_weights(folder) if (folder / "config.json").is_file() else 0
        if os.path.isfile(input.model):
            weights = read_json(input.model).get("parameters", weights)
        for_input = scaled(base, per_input_mb)(wildcards, input, attempt)
        return for_input + attempt * int(per_million_weights(wildcards, input) * weights / 1e6)

    return amount


def megabytes_held(wildcards, input):
    """For a million weights, with a quarter to spare. An untrained copy is drawn in float32."""
    precision = layout.model_settings(wildcards.model).get("precision")
    is_half = precision in ("float16", "bfloat16") and not wildcards.model.endswith(RANDOM_SUFFIX)
    return 2.5 if is_half else 7 if precision == "int8" else 5


def minutes_taken(per_text_mb):
    """For a million weights on four CPU cores: to load them, and to read the text."""
    return lambda wildcards, input: 0.002 + per_text_mb * megabytes(input)


def device_of(wildcards):
    """A resource, not a parameter: where a model runs must not repeat its work."""
    return layout.model_settings(wildcards.model).get("device", "auto")


def check_disk():
    if "all" in targets():
        try:
            require_disk(layout)
        except TreelensError as error:
            sys.exit(f"error: {error}")


def cancel_timers():
    """Those of the rate limit, which Python would wait for. profiles/default says more."""
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer):
            thread.cancel()


def running_a_model(mb, mb_per_input_mb, minutes, minutes_per_input_mb, per_text_mb):
    return {
        "gpu": lambda wildcards: int(device_of(wildcards) != "cpu"),
        "device": device_of,
        "mem_mb": for_model(mb, mb_per_input_mb, megabytes_held),
        "runtime": for_model(minutes, minutes_per_input_mb, minutes_taken(per_text_mb)),
    }


READS_A_STORE = {"mem_mb": scaled(800, 0.3), "runtime": scaled(5, 0.03)}
HOLDS_A_STORE = {"mem_mb": scaled(1000, 3), "runtime": scaled(10, 0.05)}

# `gpu` is only a counter: without a limit, every GPU rule would start at once. It is not in the
# default profile, whose `resources` would replace those of the user's profile whole.
# It also caps each job's share, so it is raised to the most that --set-resources gives a rule.
by_rule = workflow.resource_settings._parsed_overwrite_resources
if "gpu" not in workflow.global_resources:
    shares = [resources["gpu"] for resources in by_rule.values() if "gpu" in resources]
    workflow.register_resource("gpu", max([1, *(s.value for s in shares if not s.is_evaluable())]))
