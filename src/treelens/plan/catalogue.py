"""Every table and figure: its name, its caption, and what a run needs in order to have it."""

from typing import NamedTuple

from treelens.plan.grid import Grid


class Item(NamedTuple):
    """`name` is the file's name, and that of the function in `treelens.report.<module>`."""

    name: str
    module: str
    title: str
    caption: str
    needs: str = ""

    @property
    def is_table(self) -> bool:
        return self.module.startswith("tables.")


def _items(module: str, needs: str, *entries: tuple[str, str, str]) -> list[Item]:
    return [Item(name, module, title, caption, needs) for name, title, caption in entries]


# fmt: off
SECTIONS: dict[str, list[Item]] = {
    "Published and ours": _items("tables.published", "",
        ("comparison_published", "Published figures beside ours",
         "Percentages, with 95% bootstrap intervals over sentences. LAS is counted as the paper "
         "counts it, and the positional baseline on the evaluation treebank. A figure is close "
         "if it is within 1.5 points of the published one."),
    ),
    "Head ensembles": [
        *_items("tables.ensembles", "",
            ("ensembles_table1_modifications", "Table 1: the three UD modifications",
             "The converter's output on three model-labelled sentences. Only changed arcs are "
             "listed, as label(parent, dependent).")),
        *_items("figures.trees", "",
            ("ensembles_table1_modifications_drawn", "Table 1, drawn",
             "UD above each sentence, and the converter's output below. Changed arcs are orange "
             "and dashed.")),
        *_items("tables.ensembles", "",
            ("ensembles_table2_depacc", "Table 2: dependency accuracy",
             "DepAcc on modified UD for {focus}. A mean is over the labels and both directions."),
            ("ensembles_table3_trees", "Table 3: trees",
             "Trees for {focus}, with the gold root, scored on unmodified UD. Single heads are "
             "chosen on the selection data. A small selection shows the mean of its seeds."),
            ("ensembles_table4_languages", "Table 4: languages",
             "Non-clausal DepAcc on modified UD, and trees with the gold root on unmodified UD. "
             "The chain is the better of left and right."),
            ("ensembles_table5_original_ud", "Table 5: original and modified UD",
             "DepAcc for {focus}, selected and scored under each scheme. The baseline is on "
             "original UD."),
            ("ensembles_paired_tests", "Paired tests against the baselines",
             "Differences with 95% intervals, and two-sided p-values from 1,000 paired "
             "resamples; 0.002 is the smallest possible. They are not corrected for multiple "
             "tests.")),
        *_items("figures.attention", "",
            ("ensembles_figure1_heads", "Figure 1: two heads and their ensemble",
             "Attention of {focus}. Rows attend to columns, and crosses mark gold arcs of "
             "modified UD. Layers and heads count from 0.")),
        *_items("figures.curves", "",
            ("ensembles_figure2_selection_size", "Figure 2: selection size",
             "Mean DepAcc for {focus}. Dots are seeded samples, and the line is their mean. "
             "Each is over the labels that its sample holds, counted in the lower panels.")),
        *_items("figures.trees", "",
            ("ensembles_figure3_trees", "Figure 3: gold and extracted trees",
             "Gold above, extracted below; wrong parents are orange and dashed. Each is the "
             "short sentence whose UAS is nearest to its language's.")),
        *_items("figures.maps", "multilingual",
            ("ensembles_figure4_shared_heads", "Figure 4: shared heads",
             "How many heads two ensembles of the multilingual model have in common.")),
        *_items("figures.attention", "",
            ("ensembles_figure5_multipurpose", "Figure 5: multipurpose heads",
             "The heads of {focus} that serve most of amod (A), aux (X) and det (D), d2p.")),
        *_items("figures.attention", "multilingual",
            ("ensembles_figure6_languages", "Figure 6: one head across languages",
             "The head that most of these languages' amod d2p ensembles share. Crosses mark "
             "amod.")),
        *_items("figures.curves", "",
            ("ensembles_figure7_ensemble_size", "Figure 7: ensemble size",
             "DepAcc for {focus}, by the most heads that an ensemble may hold.")),
        *_items("figures.attention", "",
            ("ensembles_figure8_ensembles", "Figure 8: four ensembles",
             "Each row is one ensemble of {focus}: its mean, then its heads. Crosses mark gold "
             "arcs.")),
        *_items("figures.maps", "",
            ("ensembles_head_maps", "DepAcc of every head",
             "Each head of {focus} alone, on the selection data, for each relation and "
             "direction.")),
        *_items("tables.diagnosis", "",
            ("ensembles_diagnosis_languages", "Candidate causes of differences between runs",
             "UAS with the gold root: selected on either half of the selection text; without "
             "the sentences that hold an unknown piece; and without the label that wins most "
             "arcs. Neighbour arcs join adjacent words."),
            ("ensembles_diagnosis_one_head", "Variants of the one-head rows",
             "UAS of {focus} with the gold root, under other readings of the method.")),
    ],
    "Reducibility": [
        *_items("tables.reducibility", "reducibility",
            ("reducibility_table1_parsing", "Table 1: parsing",
             "UAS with no gold root. Fallbacks are sentences too long for phrase scoring, which "
             "get Algorithm R's tree."),
            ("reducibility_section3_findings", "Section 3: what a word's score shows",
             "Accuracy of each rule, with its baseline and a paired test against it."),
            ("reducibility_exponent_sweep", "Algorithm D's exponent",
             "UAS by the exponent of span length. The default is the authors'; none is tuned "
             "here.")),
        *_items("figures.reducibility", "reducibility",
            ("reducibility_figure1_pos", "Figure 1: scores by part of speech",
             "Each dot is a word, and each bar its tag's mean. A low score means more "
             "reducible.")),
    ],
    "Better trees": [
        *_items("tables.beyond", "",
            ("beyond_methods", "Methods and controls",
             "Trees for {focus}. The controls run the same method on a randomly initialised "
             "copy of the model, and on heads that know only position. Weighted heads are a "
             "supervised probe."),
            ("beyond_languages", "Methods in each language",
             "UAS, and for weighted heads LAS and the controls. Only ensembles get the gold "
             "root.")),
        *_items("figures.curves", "",
            ("beyond_learning_curve", "Learning curve",
             "Scores for {focus}. Dots are seeded samples, and the line is their mean.")),
        *_items("tables.beyond", "weighted",
            ("beyond_carrying_heads", "The heads that carry each relation",
             "The largest weights of the weighted heads for {focus}, as layer-head, direction "
             "and weight.")),
        *_items("figures.maps", "transfer",
            ("beyond_transfer", "Transfer between languages",
             "Weighted heads of the multilingual model, with no gold root, selected in the "
             "row's language and scored in the column's.")),
    ],
}
COMPARISON = [
    *_items("tables.models", "",
        ("models_comparison", "Models compared",
         "DepAcc is the non-clausal mean, in each relation's better direction; in a causal "
         "model, each arc is read in the direction that exists, against earlier words only, which "
         "is easier. Ensembles get the gold root; weighted heads do not.")),
    *_items("figures.models", "",
        ("models_by_layer", "DepAcc by layer",
         "The layer's best head for each non-clausal relation, on the selection data, averaged.")),
]
# fmt: on
ITEMS = {item.name: item for items in (*SECTIONS.values(), COMPARISON) for item in items}


def why_left_out(item: Item, grid: Grid) -> str | None:
    unmet = {
        "multilingual": (len(grid.multilingual) < 2, "two languages with the multilingual model"),
        "reducibility": (not grid.reducibility, "a language and a model under `reducibility`"),
        "weighted": ("weighted" not in grid.methods, "the method `weighted`"),
        "transfer": (not grid.transfer_sources, "`weighted`, and two languages that share a model"),
    }
    missing, what = unmet.get(item.needs, (False, ""))
    return f"it needs {what}" if missing else None


def available(grid: Grid) -> list[Item]:
    return [item for items in SECTIONS.values() for item in items if not why_left_out(item, grid)]
