# The checked config, as `settings`, and the plan that follows from it: `grid` and `layout`.

from treelens.errors import TreelensError
from treelens.plan import catalogue
from treelens.plan.grid import Grid
from treelens.plan.home import share_source_with_jobs
from treelens.plan.layout import Layout
from treelens.plan.settings import load_settings, read_yaml

share_source_with_jobs()

try:
    own_file = Path("config.yaml")
    own = read_yaml(own_file) if IS_MAIN and own_file.is_file() else {}
    settings = load_settings(own, config)
    grid = Grid(settings)
    layout = Layout(grid)
    for treebank in layout.all_treebanks():
        layout.sources(*treebank)
except TreelensError as error:
    sys.exit(f"error: {error}")

RESULTS = layout.root
# `snakemake --report` shows `config`, so it gets the merged one.
config.clear()
config.update(settings)


wildcard_constraints:
    language=r"[\w.-]+",
    model=r"[\w.-]+",
    method=r"[a-z0-9-]+",
    role="selection|evaluation|reducibility",
    size=r"\d+",
    heads=r"\d+",
    seed=r"\d+",
    shard=r"\d+",
    shards=r"\d+",
    decoder="recorded|mst|projective",
    root="gold|free",
    item="|".join(catalogue.ITEMS),
