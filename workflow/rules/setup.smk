# The checked config, as `settings`, and the plan that follows from it: `grid` and `layout`.

import json
import os

from treelens.errors import TreelensError
from treelens.plan import catalogue
from treelens.plan.disk import describe_disk
from treelens.plan.grid import Grid
from treelens.plan.home import ANNOUNCE, ANNOUNCEMENT, HOME, share_source_with_jobs
from treelens.plan.layout import Layout
from treelens.plan.settings import load_settings, read_yaml

share_source_with_jobs()

try:
    own_file = Path("config.yaml")
    is_overlay = IS_MAIN and own_file.is_file() and not own_file.samefile(HOME / own_file)
    own = read_yaml(own_file) if is_overlay else {}
    settings = load_settings(own, config)
    grid = Grid(settings)
    layout = Layout(grid)
    for treebank in layout.all_treebanks():
        layout.sources(*treebank)
    for language in grid.languages:
        layout.starting_parser(language)
    for key in layout.all_models():
        layout.series(key)
except TreelensError as error:
    sys.exit(f"error: {error}")

RESULTS = layout.root
# `snakemake --report` shows `config`, so it gets the merged one.
config.clear()
config.update(settings)


def builds_everything():
    return "all" in ((workflow.dag_settings and workflow.dag_settings.targets) or ["all"])


if os.environ.pop(ANNOUNCE, None):
    print(
        ANNOUNCEMENT + json.dumps([os.path.abspath(RESULTS), builds_everything()]), file=sys.stderr
    )
if workflow.output_settings.dryrun:
    print(describe_disk(layout), file=sys.stderr)


wildcard_constraints:
    language=r"[\w.-]+",
    model=r"[\w.-]+",
    method=r"[\w-]+",
    role=r"selection|evaluation|reducibility|test-[\w-]+",
    test=r"(\.test-[\w-]+)?",
    size=r"\d+",
    heads=r"\d+",
    seed=r"\d+",
    shard=r"\d+",
    shards=r"\d+",
    decoder="recorded|mst|projective",
    root="gold|free",
    item="|".join(catalogue.ITEMS),
