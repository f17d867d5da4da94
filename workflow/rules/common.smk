# The inputs and parameters that rules work out from their wildcards.

from treelens.plan import analyses, item_inputs, studies
from treelens.plan.checkpoints import checkpoint_key
from treelens.plan.paradigms import known_paradigms
from treelens.plan.code_hash import code_hash, folder_hash, registered_hash
from treelens.plan.layout import MULTILINGUAL, SELECTION, test_of_suffix
from treelens.plan.trials import CAUSAL_POSITION, POSITION, RANDOM_SUFFIX, Pair, Selection
from treelens.plan.trials import method_of, role_of
from treelens.registry import find_signal


def log_file(name):
    return f"{RESULTS}/logs/{name}.log"


def benchmark_file(name):
    return f"{RESULTS}/benchmarks/{name}.tsv"


def pair_of(wildcards):
    return Pair(wildcards.language, wildcards.model)


def store_of(role, signal="attention"):
    return lambda wildcards: layout.store(pair_of(wildcards), role, signal)


def scheme_of(wildcards):
    return grid.scheme(wildcards.language)


def treebank_for(language, role, method):
    """With the trees that the method selects on."""
    kind = "modified.conllu" if grid.is_modified(language, method) else "conllu"
    return layout.treebank(language, role, kind)


def selection_of(wildcards):
    numbers = (int(wildcards[key]) for key in ("size", "heads", "seed"))
    return Selection(*pair_of(wildcards), wildcards.method, *numbers)


def test_role(wildcards):
    return role_of(test_of_suffix(wildcards.test))


def test_inputs(wildcards, signal="attention"):
    return {
        "treebank": layout.treebank(wildcards.language, test_role(wildcards)),
        "store": layout.store(pair_of(wildcards), test_role(wildcards), signal),
    }


def test_columns(wildcards):
    return pair_of(wildcards)._asdict() | {"test": test_of_suffix(wildcards.test)}


def trials_of(wildcards):
    return studies.trials(grid, pair_of(wildcards), test_of_suffix(wildcards.test))


def starting_parser(wildcards):
    """A language's `from` is for the weighted heads of its first model."""
    first = settings["languages"][wildcards.language]["models"][0]
    is_meant = (wildcards.model, wildcards.method) == (first, "weighted")
    return layout.starting_parser(wildcards.language) if is_meant else []


def other_sources(wildcards):
    return [pair for pair in grid.transfer_sources if pair.language != wildcards.language]


def probe_trials(wildcards):
    return studies.probe_trials(grid, pair_of(wildcards))


def pairs_file(wildcards):
    given = analyses.paradigms(layout)[wildcards.paradigm]
    return f"{RESULTS}/pairs/{given}.jsonl" if given in known_paradigms() else given


def ensembles_of(wildcards):
    return studies.measured_ensembles(grid, pair_of(wildcards), test_of_suffix(wildcards.test))


def trees_of(language, method):
    """The `scheme` column of its DepAcc."""
    scheme = grid.scheme(language)
    return method_of(method).trees if scheme == "ud" else scheme


def measured_methods(wildcards):
    """One for each kind of tree, with the treebank's own first."""
    return sorted({selection.method for selection in ensembles_of(wildcards)}, reverse=True)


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
        "texts": (
            []
            if wildcards.name == MULTILINGUAL
            else ancient(layout.source_paths(wildcards.name, "selection"))
        ),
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
    return [path for item in items for path in catalogue.files_of(item, RESULTS)]


def section_files(section, score_files, needs):
    """For an optional target, which says what it lacks only if it is asked for."""

    def files(wildcards):
        if not score_files(layout):
            sys.exit(f"error: this target needs {needs}")
        return item_files(catalogue.SECTIONS[section])

    return files


def item_code(wildcards):
    return code_hash(f"report.{catalogue.ITEMS[wildcards.item].module}", "jobs.rendering")


def print_summary():
    summary = Path(RESULTS, "summary.txt")
    if summary.is_file() and builds_everything():
        print("", summary.read_text(encoding="utf-8"), sep="\n", file=sys.stderr)
