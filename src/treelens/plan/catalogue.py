"""Every table and figure: its name, its caption, its inputs, and what a run needs to have it."""

from collections.abc import Callable
from typing import NamedTuple

from treelens.plan import analyses
from treelens.plan import item_inputs as reads
from treelens.plan.grid import Grid
from treelens.plan.layout import Layout

Inputs = Callable[[Layout], list[str]]


class Item(NamedTuple):
    """`name` is the file's name, and that of the function in `treelens.report.<module>`."""

    name: str
    module: str
    title: str
    caption: str
    needs: tuple[str, ...]
    inputs: Inputs

    @property
    def is_table(self) -> bool:
        return self.module.startswith("tables.")


def _items(module: str, needs: str, inputs: Inputs, *entries: tuple[str, str, str]) -> list[Item]:
    conditions = tuple(needs.split())
    return [Item(name, module, title, text, conditions, inputs) for name, title, text in entries]


# fmt: off
SECTIONS: dict[str, list[Item]] = {
    "Models and controls": [
        *_items("tables.study", "own", reads.scores,
            ("study_trees", "Trees",
             "UAS counts words with the right parent, and LAS those with the right label too; "
             "punctuation is scored. The chain and the controls have the gold root exactly where "
             "the method has it. The controls run the same method on an untrained copy of the "
             "model, and on heads that know only position, masked as the model is."),
            ("study_depacc", "Dependency accuracy",
             "How often an ensemble's strongest attention falls on the other end of an arc: the "
             "mean over the relations, with both directions together. The baseline guesses each "
             "relation's commonest offset. Compare models by their gain over their own baseline.")),
        *_items("tables.study", "own rivals", reads.scores,
            ("study_differences", "Differences between models",
             "A less B on the same sentences, with a paired 95% interval and a two-sided p, not "
             "corrected for multiple tests; 0.002 is the smallest possible. An interval that holds "
             "0 is a tie.")),
        *_items("figures.models", "own", reads.head_tables,
            ("study_by_layer", "DepAcc by layer",
             "In each layer, the best head for each relation and direction is chosen on the "
             "selection data and scored on the test data. The line is their mean over the "
             "relations, and its dashed twin the positional baseline.")),
        *_items("tables.study", "own", reads.head_tables,
            ("study_heads", "The best head for each relation",
             "Chosen on the selection data and scored on the test data, for the commonest "
             "relations as the treebank has them. Layers and heads count from 0. In d2p the "
             "dependent attends to its parent, and in p2d the reverse.")),
    ],
    "Published and ours": _items("tables.published", "papers", reads.published,
        ("comparison_published", "Published figures beside ours",
         "Percentages, with 95% bootstrap intervals over sentences. LAS is counted as the paper "
         "counts it, and the positional baseline on the evaluation treebank. A figure is close "
         "if it is within 1.5 points of the published one."),
    ),
    "Head ensembles": [
        *_items("tables.ensembles", "papers", reads.modifications,
            ("ensembles_table1_modifications", "Table 1: the three UD modifications",
             "The converter's output on three model-labelled sentences. Only changed arcs are "
             "listed, as label(parent, dependent).")),
        *_items("figures.trees", "papers", reads.modifications,
            ("ensembles_table1_modifications_drawn", "Table 1, drawn",
             "UD above each sentence, and the converter's output below. Changed arcs are orange "
             "and dashed.")),
        *_items("tables.depacc", "papers ud", reads.scores,
            ("ensembles_table2_depacc", "Table 2: dependency accuracy",
             "DepAcc on modified UD for {focus}. A mean is over the labels and both directions.")),
        *_items("tables.ensembles", "papers", reads.published,
            ("ensembles_table3_trees", "Table 3: trees",
             "Trees for {focus}, with the gold root, scored on unmodified UD. Single heads are "
             "chosen on the selection data. A small selection shows the mean of its seeds, "
             "and its interval takes in their spread."),
            ("ensembles_table4_languages", "Table 4: languages",
             "Non-clausal DepAcc on modified UD, and trees with the gold root on unmodified UD. "
             "The chain is the better of left and right.")),
        *_items("tables.depacc", "papers ud", reads.scores,
            ("ensembles_table5_original_ud", "Table 5: original and modified UD",
             "DepAcc for {focus}, selected and scored under each scheme. The baseline is on "
             "original UD.")),
        *_items("tables.ensembles", "papers", reads.scores,
            ("ensembles_paired_tests", "Paired tests against the baselines",
             "Differences with 95% intervals, and two-sided p-values from 1,000 paired "
             "resamples; 0.002 is the smallest possible. They are not corrected for multiple "
             "tests.")),
        *_items("figures.attention", "papers ud", reads.examples,
            ("ensembles_figure1_heads", "Figure 1: two heads and their ensemble",
             "Attention of {focus}. Rows attend to columns, and crosses mark gold arcs of "
             "modified UD. Layers and heads count from 0.")),
        *_items("figures.curves", "papers ud", reads.scores,
            ("ensembles_figure2_selection_size", "Figure 2: selection size",
             "Mean DepAcc for {focus}. Dots are seeded samples, and the line is their mean. "
             "Each is over the labels that its sample holds, counted in the lower panels.")),
        *_items("figures.trees", "papers", reads.examples,
            ("ensembles_figure3_trees", "Figure 3: gold and extracted trees",
             "Gold above, extracted below; wrong parents are orange and dashed. Each is the "
             "short sentence whose UAS is nearest to its language's.")),
        *_items("figures.maps", "papers multilingual", reads.examples,
            ("ensembles_figure4_shared_heads", "Figure 4: shared heads",
             "How many heads two ensembles of the multilingual model have in common.")),
        *_items("figures.attention", "papers ud", reads.examples,
            ("ensembles_figure5_multipurpose", "Figure 5: multipurpose heads",
             "The heads of {focus} that serve most of amod (A), aux (X) and det (D): d2p, or in a "
             "causal model the direction that sees most arcs.")),
        *_items("figures.attention", "papers multilingual", reads.examples,
            ("ensembles_figure6_languages", "Figure 6: one head across languages",
             "The head that most of these languages' amod ensembles share. Crosses mark "
             "amod.")),
        *_items("figures.curves", "papers ud", reads.scores,
            ("ensembles_figure7_ensemble_size", "Figure 7: ensemble size",
             "DepAcc for {focus}, by the most heads that an ensemble may hold.")),
        *_items("figures.attention", "papers ud", reads.examples,
            ("ensembles_figure8_ensembles", "Figure 8: four ensembles",
             "Each row is one ensemble of {focus}: its mean, then its heads. Crosses mark gold "
             "arcs.")),
        *_items("figures.head_maps", "papers ud", reads.focus_head_map,
            ("ensembles_head_maps", "DepAcc of every head",
             "Each head of {focus} alone, on the selection data, for each relation and "
             "direction.")),
        *_items("tables.diagnosis", "papers", reads.scores,
            ("ensembles_diagnosis_languages", "Candidate causes of differences between runs",
             "UAS with the gold root: selected on either half of the selection text; without "
             "the sentences that hold an unknown piece; and without the label that wins most "
             "arcs. Neighbour arcs join adjacent words."),
            ("ensembles_diagnosis_one_head", "Variants of the one-head rows",
             "UAS of {focus} with the gold root, under other readings of the method.")),
    ],
    "Reducibility": [
        *_items("tables.reducibility_paper", "reducibility", reads.scores,
            ("reducibility_table1_parsing", "Table 1: parsing",
             "UAS with no gold root. Fallbacks are sentences too long for phrase scoring, which "
             "get Algorithm R's tree."),
            ("reducibility_section3_findings", "Section 3: what a word's score shows",
             "Accuracy of each rule, with its baseline and a paired test against it."),
            ("reducibility_exponent_sweep", "Algorithm D's exponent",
             "UAS by the exponent of span length. The default is the authors'; none is tuned "
             "here.")),
        *_items("figures.parts_of_speech", "reducibility", reads.deletion_trees,
            ("reducibility_figure1_pos", "Figure 1: scores by part of speech",
             "Each dot is a word, and each bar its tag's mean. A low score means more "
             "reducible.")),
    ],
    "Better trees": [
        *_items("tables.beyond", "papers", reads.scores,
            ("beyond_methods", "Methods and controls",
             "Trees for {focus}. The controls run the same method on a randomly initialised "
             "copy of the model, and on heads that know only position. Weighted heads are a "
             "supervised probe. A small selection shows the mean of its seeds."),
            ("beyond_languages", "Methods in each language",
             "UAS, and for weighted heads LAS and the controls. Only ensembles and the chain "
             "before them get the gold root.")),
        *_items("figures.curves", "curves", reads.scores,
            ("beyond_learning_curve", "Learning curve",
             "Scores for {focus}. Dots are seeded samples, and the line is their mean.")),
        *_items("tables.beyond", "papers weighted", reads.weighted_parser,
            ("beyond_carrying_heads", "The heads that carry each relation",
             "The weighted heads of {focus} that favour a label most over the others on its gold "
             "arcs in the selection data: layer-head, direction, and the mean gain in log-odds. "
             "A head counts only on the arcs that it can see.")),
        *_items("figures.maps", "papers transfer", reads.scores,
            ("beyond_transfer", "Transfer between languages",
             "Weighted heads of the multilingual model, with no gold root, selected in the "
             "row's language and scored in the column's.")),
    ],
    "Hidden states": [
        *_items("tables.probes", "probes", reads.probes,
            ("probes_methods", "Probes on hidden states",
             "No gold root. A probe's layer is the block whose output it reads, chosen on held-out "
             "selection sentences. The controls fit the same probe on an untrained copy of the "
             "model, and on the embeddings alone. Weighted heads read only attention.")),
        *_items("figures.probes", "probes", reads.probes,
            ("probes_by_layer", "UAS by layer",
             "Each point is fitted on one layer alone and scored on the test data, with no gold "
             "root: a probe on the block's output, or the block's best heads by the method "
             "`tree`. Bands are 95% intervals. No layer is chosen from this figure.")),
    ],
    "Checkpoints": [
        *_items("tables.checkpoints", "checkpoints", reads.checkpoints,
            ("checkpoints_scores", "Scores through training",
             "Heads are selected anew at each step. DepAcc is that of ensembles, in the mean and "
             "for each relation; ensembles get the gold root, and weighted heads do not.")),
        *_items("figures.checkpoints", "checkpoints", reads.checkpoints,
            ("checkpoints_curves", "DepAcc and UAS against the step",
             "Heads are selected anew at each step. Dashed lines are the positional baseline, or "
             "for UAS the better chain with the same kind of root."),
            ("checkpoints_final_heads", "The final model's best heads, back through training",
             "Each panel follows the one head that is best for the relation in the model that the "
             "series belongs to. Bands are 95% intervals, and dashed lines the baseline.")),
    ],
    "Ablation": [
        *_items("figures.ablation", "ablation", analyses.ablation_scores,
            ("ablation_matrix", "Does the model need the heads?",
             "The change in the mean margin on each paradigm's minimal pairs when a relation's "
             "best heads are removed, as a share of the intact margin. A star marks a loss that "
             "exceeds every control, in which as many random heads of the same layers go.")),
        *_items("tables.ablation", "ablation", analyses.ablation_scores,
            ("ablation_scores", "Minimal pairs with and without the heads",
             "Accuracy in percent / mean margin in nats: intact, without each relation's best "
             "heads, and the range of its controls' margins. A star marks a loss of margin that "
             "exceeds every control, and lies outside their variation.")),
    ],
    "A new language": [
        *_items("tables.few_sentences", "few", analyses.few_scores,
            ("few_sentences_scores", "A new language from twenty sentences",
             "UAS / LAS of weighted heads, with no gold root. Unseen is a parser fitted on the "
             "other languages; alone, one fitted on a sample; from the start, the first moved by "
             "that sample. Held out is the last fifth of the language's own selection treebank. "
             "The calibration error is the mean gap between Confidence and accuracy, in points.")),
        *_items("figures.few_sentences", "few", analyses.few_scores,
            ("few_sentences_curves", "From 5 sentences to 1,000",
             "LAS on the test data, with no gold root, as the mean over samples.")),
    ],
}
COMPARISON = [
    *_items("tables.models", "", reads.compared,
        ("models_comparison", "Models compared",
         "DepAcc is that of ensembles, as in every other table: the mean over the relations, with "
         "both directions together. Read it against its own baseline. Ensembles get the gold root; "
         "weighted heads do not.")),
    *_items("figures.models", "", reads.compared,
        ("models_by_layer", "DepAcc by layer",
         "In each layer, the best head for each relation and direction is chosen on the selection "
         "data and scored on the test data. The line is their mean over the relations, and its "
         "dashed twin the positional baseline.")),
]
# fmt: on
ITEMS = {item.name: item for items in (*SECTIONS.values(), COMPARISON) for item in items}


def caption_of(item: Item, grid: Grid) -> str:
    return item.caption.format(focus=f"{grid.focus.language} with {grid.focus.model}")


def files_of(item: Item, root: str) -> list[str]:
    if item.is_table:
        plain = [f"{root}/tables/{item.name}.{extension}" for extension in ("tsv", "md", "tex")]
        return [*plain, f"{root}/fragments/{item.name}.html"]
    return [f"{root}/figures/{item.name}.{extension}" for extension in ("png", "pdf")]


def unmet_needs(item: Item, layout: Layout) -> list[str]:
    grid = layout.grid
    has = {
        "papers": grid.is_papers,
        "own": not grid.is_papers or any(len(grid.tests(code)) > 1 for code in grid.languages),
        "rivals": len(grid.pairs) > len(grid.languages),
        "curves": grid.is_papers or bool(grid.settings["curves"]["selection_sizes"]),
        "ud": grid.scheme(grid.focus.language) == "ud",
        "multilingual": len(grid.multilingual) > 1,
        "reducibility": bool(grid.reducibility),
        "weighted": "weighted" in grid.methods,
        "transfer": bool(grid.transfer_sources),
    }
    met = {need for need, is_met in has.items() if is_met}.union(analyses.included(layout))
    return [need for need in item.needs if need not in met]


def why_left_out(item: Item, layout: Layout) -> str | None:
    """Only the papers' own items are missed when they are absent."""
    reasons = {
        "ud": "UD's labels in the first language",
        "multilingual": "two languages with the multilingual model",
        "reducibility": "a language and a model under `reducibility`",
        "weighted": "the method `weighted`",
        "transfer": "`weighted`, and two languages that share a model",
    }
    unmet = unmet_needs(item, layout)
    if layout.grid.is_papers and unmet and set(unmet) <= set(reasons):
        return f"it needs {reasons[unmet[0]]}"
    return None


def available(layout: Layout) -> list[Item]:
    return [item for items in SECTIONS.values() for item in items if not unmet_needs(item, layout)]
