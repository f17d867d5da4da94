# In: parsers, trees and gold treebanks. Out: rows of scores, each with its settings.


rule evaluate_trees:
    input:
        unpack(test_inputs),
        parsers=lambda w: [layout.parser(trial.selection) for trial in trials_of(w)],
        trees=lambda w: list(map(layout.trees, trials_of(w))),
    output:
        layout.scores("{language}", "{model}", "trees{test}"),
    log:
        log_file("evaluate_trees/{language}/{model}{test}"),
    benchmark:
        benchmark_file("evaluate_trees/{language}/{model}{test}")
    conda:
        "../../envs/analysis.yaml"
    threads: one_cpu
    resources:
        mem_mb=scaled(800, 0.2),
        runtime=scaled(5, 0.01),
    params:
        columns=test_columns,
        trials=lambda w: [trial.columns for trial in trials_of(w)],
        scheme=scheme_of,
        with_chains=lambda w: pair_of(w) in (*grid.pairs, *grid.compared),
        code=code_hash("jobs.evaluation"),
    script:
        "../scripts/evaluate_trees.py"


rule measure_depacc:
    input:
        tests=lambda w: [treebank_for(w.language, test_role(w), m) for m in measured_methods(w)],
        selections=lambda w: [treebank_for(w.language, "selection", m) for m in measured_methods(w)],
        store=lambda w: test_inputs(w)["store"],
        parsers=lambda w: list(map(layout.parser, ensembles_of(w))),
    output:
        layout.scores("{language}", "{model}", "depacc{test}"),
    log:
        log_file("measure_depacc/{language}/{model}{test}"),
    benchmark:
        benchmark_file("measure_depacc/{language}/{model}{test}")
    conda:
        "../../envs/analysis.yaml"
    threads: one_cpu
    resources:
        mem_mb=scaled(1500, 1.5),
        runtime=scaled(5, 0.02),
    params:
        columns=test_columns,
        runs=lambda w: [
            own._asdict() | {"scheme": trees_of(w.language, own.method)} for own in ensembles_of(w)
        ],
        trees=lambda w: [trees_of(w.language, method) for method in measured_methods(w)],
        size=grid.size,
        scheme=scheme_of,
        with_baseline=lambda w: pair_of(w) in (*grid.pairs, *grid.compared),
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
        selection=lambda w: treebank_for(w.language, "selection", "ensembles"),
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
