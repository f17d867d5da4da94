# In: parsers, trees and gold treebanks. Out: rows of scores, each with its settings.


rule evaluate_trees:
    input:
        treebank=layout.treebank("{language}", "evaluation"),
        store=store_of("evaluation"),
        selection=layout.treebank("{language}", "selection"),
        parsers=lambda w: [layout.parser(d.selection) for d in grid.decodings(pair_of(w))],
        trees=lambda w: list(map(layout.trees, grid.decodings(pair_of(w)))),
    output:
        layout.scores("{language}", "{model}", "trees"),
    log:
        log_file("evaluate_trees/{language}/{model}"),
    benchmark:
        benchmark_file("evaluate_trees/{language}/{model}")
    conda:
        "../../envs/analysis.yaml"
    threads: one_cpu
    resources:
        mem_mb=scaled(800, 0.2),
        runtime=scaled(5, 0.01),
    params:
        runs=lambda w: [
            d.selection._asdict() | {"decoder": d.decoder, "root": d.root}
            for d in grid.decodings(pair_of(w))
        ],
        with_chains=lambda w: pair_of(w) in grid.pairs,
        code=code_hash("jobs.evaluation"),
    script:
        "../scripts/evaluate_trees.py"


rule measure_depacc:
    input:
        evaluation=[
            layout.treebank("{language}", "evaluation"),
            layout.treebank("{language}", "evaluation", "modified.conllu"),
        ],
        selection=[
            layout.treebank("{language}", "selection"),
            layout.treebank("{language}", "selection", "modified.conllu"),
        ],
        store=store_of("evaluation"),
        parsers=lambda w: list(map(layout.parser, grid.ensembles(pair_of(w)))),
    output:
        layout.scores("{language}", "{model}", "depacc"),
    log:
        log_file("measure_depacc/{language}/{model}"),
    benchmark:
        benchmark_file("measure_depacc/{language}/{model}")
    conda:
        "../../envs/analysis.yaml"
    threads: one_cpu
    resources:
        mem_mb=scaled(1500, 1.5),
        runtime=scaled(5, 0.02),
    params:
        runs=lambda w: [selection._asdict() for selection in grid.ensembles(pair_of(w))],
        code=code_hash("jobs.depacc"),
    script:
        "../scripts/measure_depacc.py"


rule evaluate_transfer:
    input:
        treebank=layout.treebank("{language}", "evaluation"),
        store=store_of("evaluation"),
        parsers=lambda w: list(transfer_parsers(w).values()),
    output:
        layout.scores("{language}", "{model}", "transfer"),
    log:
        log_file("evaluate_transfer/{language}/{model}"),
    benchmark:
        benchmark_file("evaluate_transfer/{language}/{model}")
    conda:
        "../../envs/analysis.yaml"
    threads: one_cpu
    resources:
        mem_mb=scaled(800, 0.2),
        runtime=scaled(5, 0.03),
    params:
        sources=lambda w: list(transfer_parsers(w)),
        code=code_hash("jobs.evaluation"),
    script:
        "../scripts/evaluate_transfer.py"


rule diagnose_ensembles:
    input:
        treebank=layout.treebank("{language}", "evaluation"),
        store=store_of("evaluation"),
        selection=layout.treebank("{language}", "selection", "modified.conllu"),
        selection_store=store_of("selection"),
        parsers=lambda w: [
            layout.parser(grid.headline(pair_of(w), "ensembles", heads))
            for heads in ([grid.heads, 1] if pair_of(w) == grid.focus else [grid.heads])
        ],
    output:
        layout.scores("{language}", "{model}", "diagnosis"),
    log:
        log_file("diagnose_ensembles/{language}/{model}"),
    benchmark:
        benchmark_file("diagnose_ensembles/{language}/{model}")
    conda:
        "../../envs/analysis.yaml"
    threads: one_cpu
    resources:
        mem_mb=scaled(800, 2),
        runtime=scaled(5, 0.02),
    params:
        heads=grid.heads,
        code=code_hash("jobs.diagnosis"),
    script:
        "../scripts/diagnose_ensembles.py"


rule scores:
    input:
        f"{RESULTS}/scores.tsv",
