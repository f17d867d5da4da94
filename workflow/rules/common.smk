# The inputs and parameters that rules work out from their wildcards.

from treelens.parsers.methods import MODIFIED_METHODS
from treelens.plan.code_hash import code_hash, folder_hash
from treelens.plan.grid import POSITION, RANDOM_SUFFIX, UNLABELLED, Pair
from treelens.plan.home import HOME
from treelens.plan.layout import MULTILINGUAL, SELECTION


def log_file(name):
    return f"{RESULTS}/logs/{name}.log"


def benchmark_file(name):
    return f"{RESULTS}/benchmarks/{name}.tsv"


def pair_of(wildcards):
    return Pair(wildcards.language, wildcards.model)


def store_of(role):
    return lambda wildcards: layout.store(pair_of(wildcards), role)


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
        print("", summary.read_text(encoding="utf-8"), sep="\n", file=sys.stderr)
