"""treelens: syntax from a language model's attention and states. See docs/workflow.md."""

import os
import sys
from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")

# In a checkout, jobs use this source tree, also from conda environments that lack treelens.
SOURCE = Path(str(workflow.current_basedir)) / "src"
if SOURCE.is_dir():
    sys.path.insert(0, str(SOURCE))
    os.environ["PYTHONPATH"] = os.pathsep.join(
        filter(None, [str(SOURCE), os.getenv("PYTHONPATH")])
    )

# As a module, we leave the host's config.yaml alone.
IS_MAIN = Path(workflow.basedir) == SOURCE.parent


include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/attention.smk"
include: "workflow/rules/parsers.smk"
include: "workflow/rules/scores.smk"
include: "workflow/rules/reducibility.smk"
include: "workflow/rules/report.smk"


rule all:
    default_target: True
    input:
        f"{RESULTS}/report.html",
        f"{RESULTS}/scores.tsv",
        f"{RESULTS}/summary.txt",
        map(layout.preset, layout.all_presets()),


onsuccess:
    print_summary()
