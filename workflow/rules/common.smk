"""The checked config, the plan, and the helpers that the rules share."""

import math

from snakemake.exceptions import WorkflowError

from treelens.errors import TreelensError
from treelens.machine import has_gpu, usable_cpus
from treelens.parsers.methods import MODIFIED_METHODS
from treelens.plan import catalogue
from treelens.plan.code_hash import code_hash, folder_hash
from treelens.plan.grid import POSITION, RANDOM_SUFFIX, UNLABELLED, Grid, Pair
from treelens.plan.home import HOME
from treelens.plan.layout import MULTILINGUAL, SELECTION, Layout
from treelens.plan.settings import load_settings, read_yaml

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
    language=r"[^/]+",
    model=r"[^/]+",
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


def log_file(name):
    return f"{RESULTS}/logs/{name}.log"


def benchmark_file(name):
    return f"{RESULTS}/benchmarks/{name}.tsv"


def pair_of(wildcards):
    return Pair(wildcards.language, wildcards.model)


def store_of(role):
    return lambda wildcards: layout.store(pair_of(wildcards), role)


def one_cpu(wildcards):
    """Snakemake trusts --cores, so a job claims enough of them to stand for one real CPU."""
    if workflow.non_local_exec or workflow.remote_exec:
        return 1
    return math.ceil(workflow.cores / usable_cpus())


def model_cpus(wildcards):
    """On a CPU, a model runs alone: its threads wait for each other if one is interrupted."""
    if workflow.non_local_exec or workflow.remote_exec:
        return 4
    return one_cpu(wildcards) if has_gpu() else workflow.cores


def scaled(base, per_input_mb):
    """A resource that grows with the input, and with each retry."""
    return lambda wildcards, input, attempt: attempt * int(
        base + per_input_mb * sum(os.path.getsize(p) for p in input if os.path.isfile(p)) / 1e6
    )


def selection_treebank(wildcards):
    modified = wildcards.method in (*MODIFIED_METHODS, UNLABELLED)
    kind = "modified.conllu" if modified else "conllu"
    return layout.treebank(wildcards.language, "selection", kind)


def transfer_parsers(wildcards):
    parsers = {
        pair.language: layout.parser(grid.headline(pair, "weighted"))
        for pair in grid.transfer_sources
    }
    return parsers | {MULTILINGUAL: layout.multilingual_parser()}


def preset_inputs(wildcards):
    if wildcards.name == MULTILINGUAL:
        pairs, experiment = grid.transfer_sources, "transfer"
        parser = layout.multilingual_parser()
    else:
        pairs, experiment = [grid.first_pair(wildcards.name)], "trees"
        parser = layout.parser(grid.headline(pairs[0], "weighted"))
    return {
        "parser": parser,
        "selections": [layout.treebank(p.language, "selection", "json") for p in pairs],
        "evaluations": [layout.treebank(p.language, "evaluation", "json") for p in pairs],
        "scores": [layout.scores(*pair, experiment) for pair in pairs],
    }


def preset_rows(wildcards):
    if wildcards.name == MULTILINGUAL:
        return {"source": MULTILINGUAL}
    return {"method": "weighted", "size": grid.size}


def deletion_settings(wildcards):
    """Only what this kind of span depends on, so that no other setting repeats the work."""
    own = settings["reducibility"]
    keys = ["layers", "filter", "shards"]
    if wildcards.kind == "phrases":
        return {k: own[k] for k in [*keys, "sentences", "longest_phrase", "longest_sentence"]}
    limits = [own["word_sentences"], own["sentences"]]
    return {k: own[k] for k in keys} | {"sentences": None if None in limits else max(limits)}


def item_files(items):
    return [
        f"{RESULTS}/{'tables' if item.is_table else 'figures'}/{item.name}.{extension}"
        for item in items
        for extension in (("tsv", "md", "tex") if item.is_table else ("png", "pdf"))
    ]


def item_code(wildcards):
    return code_hash(f"report.{catalogue.ITEMS[wildcards.item].module}", "jobs.rendering")


def item_inputs(wildcards):
    if catalogue.ITEMS[wildcards.item] in catalogue.COMPARISON:
        scores = [layout.scores(*p, e) for p in grid.compared for e in ("trees", "depacc")]
        return scores + [layout.head_map(*pair) for pair in grid.compared]
    return [*layout.all_scores(), layout.head_map(*grid.focus), *resource_files()]


def resource_files():
    return [str(HOME / "resources" / n) for n in ("published.tsv", "modifications.conllu")]


def print_summary():
    summary = Path(RESULTS, "summary.txt")
    if summary.is_file() and "all" in (workflow.dag_settings.targets or ["all"]):
        print("\n" + summary.read_text(encoding="utf-8"), file=sys.stderr)
