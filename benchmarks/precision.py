"""What lower precision gains in speed and costs in UAS, on English PUD."""

import torch

import treelens
from common import ENGLISH, LAYOUT, corpus, timed

gold = corpus("evaluation").sentences
for method in ("ensembles", "weighted"):
    for precision in ("float32", "float16" if torch.cuda.is_available() else "bfloat16"):
        parser = treelens.load(
            LAYOUT.parser(LAYOUT.grid.headline(ENGLISH, method)), precision=precision
        )
        parser.parse("Load the model.")
        gold_root = method == "ensembles"
        seconds, trees = timed(
            lambda own=parser, root=gold_root: own.parse_all(gold, gold_root=root)
        )
        print(
            f"{method}, {precision}: {seconds:.1f} s, UAS {treelens.evaluate(gold, trees).uas:.2f}"
        )
