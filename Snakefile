# treelens: syntax from a language model's attention and states. See docs/workflow.md.

import sys
from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")

# A checkout runs its own source, whatever is installed.
SOURCE = Path(str(workflow.current_basedir)) / "src"
if SOURCE.is_dir():
    sys.path.insert(0, str(SOURCE))

# As a module, we leave the host's config.yaml alone.
IS_MAIN = Path(workflow.basedir) == SOURCE.parent


include: "workflow/rules/setup.smk"
include: "workflow/rules/resources.smk"
include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/stores.smk"
include: "workflow/rules/trees.smk"
include: "workflow/rules/heads.smk"
include: "workflow/rules/papers.smk"
include: "workflow/rules/reducibility.smk"
include: "workflow/rules/probes.smk"
include: "workflow/rules/few_sentences.smk"
include: "workflow/rules/checkpoints.smk"
include: "workflow/rules/pairs.smk"
include: "workflow/rules/judge.smk"
include: "workflow/rules/trace.smk"
include: "workflow/rules/ablation.smk"
include: "workflow/rules/conditions.smk"
include: "workflow/rules/report.smk"


for analysis in all_analyses().values():
    if analysis.rules:  # a plugin brings its own

        include: analysis.rules

    rule:
        name:
            analysis.name
        input:
            lambda w, analysis=analysis: contents.files_of(analysis, layout),
        output:
            touch(contents.target_record(layout, analysis.name)),
        localrule: True


rule all:
    default_target: True
    input:
        whole_run,


onstart:
    check_disk()


onsuccess:
    cancel_timers()
    print_summary()


onerror:
    cancel_timers()
