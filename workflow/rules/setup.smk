# The checked config, as `settings`, and the plan that follows from it: `grid` and `layout`.

from snakemake.logging import logger

from treelens.errors import TreelensError
from treelens.plan import contents
from treelens.plan.disk import describe_disk
from treelens.plan.grid import Grid
from treelens.plan.home import HOME, share_source_with_jobs
from treelens.plan.layout import Layout
from treelens.plan.settings import load_settings, read_yaml
from treelens.registry import all_analyses

share_source_with_jobs()
TARGETS = (workflow.dag_settings and workflow.dag_settings.targets) or ["all"]

try:
    local_config = Path("config.yaml")
    is_overlay = IS_MAIN and local_config.is_file()
    is_overlay = is_overlay and not local_config.samefile(HOME / local_config)
    settings = load_settings(read_yaml(local_config) if is_overlay else {}, config)
    settings["analyses"] = contents.asked_for(Layout(Grid(settings)), TARGETS)
    grid = Grid(settings)
    layout = Layout(grid)
    running = [analysis.name for analysis in layout.analyses]
    KEPT_TARGETS = [name for name in contents.kept_targets(layout) if name in running]
    for treebank in layout.all_treebanks():
        layout.sources(*treebank)
    contents.report_inputs(layout)
except TreelensError as error:
    sys.exit(f"error: {error}")

RESULTS = layout.root
# `snakemake --report` shows `config`, so it gets the merged one.
config.clear()
config.update(settings)

logger.info(f"Results go to {RESULTS}.", extra={"results": RESULTS, "whole": "all" in TARGETS})
if workflow.output_settings.dryrun:
    print(describe_disk(layout), file=sys.stderr)

analysis_roles = [name for name, analysis in all_analyses().items() if analysis.has_treebank]


wildcard_constraints:
    language=r"[\w.-]+",
    model=r"[\w.-]+",
    method=r"[\w-]+",
    role="|".join(["selection", "evaluation", r"test-[\w-]+", *analysis_roles]),
    test=r"(\.test-[\w-]+)?",
    size=r"\d+",
    heads=r"\d+",
    seed=r"\d+",
    shard=r"\d+",
    shards=r"\d+",
    decoder="recorded|mst|projective",
    root="gold|free",
    item="|".join(contents.all_items()),
