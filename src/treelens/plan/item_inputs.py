"""The files that tables and figures read."""

from treelens.plan import analyses
from treelens.plan.home import HOME
from treelens.plan.layout import Layout
from treelens.plan.trials import EVALUATION, Setting

_PUBLISHED = str(HOME / "resources/published.tsv")


def scores(layout: Layout) -> list[str]:
    return layout.all_scores()


def published(layout: Layout) -> list[str]:
    return [*scores(layout), _PUBLISHED]


def modifications(layout: Layout) -> list[str]:
    return [str(HOME / "resources/modifications.conllu")]


def head_tables(layout: Layout) -> list[str]:
    return [*scores(layout), *(layout.head_table(*pair) for pair in layout.grid.pairs)]


def focus_head_map(layout: Layout) -> list[str]:
    return [*scores(layout), layout.head_map(*layout.grid.focus)]


def examples(layout: Layout) -> list[str]:
    """Each model's ensembles, their trees, and the attention of the sentences."""
    files = scores(layout)
    for pair in layout.grid.pairs:
        (trial,) = layout.grid.trials_of(pair, Setting("ensembles"))
        files += [layout.parser(trial.selection), layout.trees(trial)]
        files += layout.store(pair, EVALUATION)
    return files


def weighted_parser(layout: Layout) -> list[str]:
    focus = layout.grid.focus
    parser = layout.parser(layout.grid.headline(focus, "weighted"))
    treebank = layout.treebank(focus.language, "selection")
    return [*scores(layout), parser, treebank, *layout.store(focus, "selection")]


def deletion_trees(layout: Layout) -> list[str]:
    trees = (layout.reducibility_trees(*pair, "r") for pair in layout.grid.reducibility)
    return [*scores(layout), *trees]


def compared(layout: Layout) -> list[str]:
    pairs = layout.grid.compared
    files = [layout.scores(*pair, kind) for pair in pairs for kind in ("trees", "depacc")]
    return files + [layout.head_table(*pair) for pair in pairs]


def probes(layout: Layout) -> list[str]:
    return [*scores(layout), *analyses.probe_scores(layout)]


def checkpoints(layout: Layout) -> list[str]:
    steps = analyses.checkpoint_steps(layout)
    heads = [layout.checkpoint_heads(*pair, step) for pair, step in steps]
    final = [layout.head_table(*pair) for pair in dict(steps)]
    return [*analyses.checkpoint_scores(layout), *heads, *final]


def every_score(layout: Layout) -> list[str]:
    return [*scores(layout), *(path for own in analyses.included(layout).values() for path in own)]


def report(layout: Layout) -> list[str]:
    """Beside its items: for the answer, the grid of heads, and the methods."""
    stores = (path for pair in layout.grid.pairs for path in layout.store(pair, EVALUATION))
    provenance = (layout.treebank(*treebank, "json") for treebank in layout.all_treebanks())
    models = map(layout.model, layout.all_models())
    return [*every_score(layout), *head_tables(layout), _PUBLISHED, *stores, *provenance, *models]
