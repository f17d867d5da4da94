# In: ensembles, treebanks and attention. Out: each head's DepAcc, and rows that test causes.

from treelens.analyses.papers.record import head_map


rule map_heads:
    input:
        corpora("selection"),
    output:
        head_map(layout, Pair("{language}", "{model}")),
    log:
        log_file("map_heads/{language}/{model}"),
    benchmark:
        benchmark_file("map_heads/{language}/{model}")
    conda:
        CPU_ENV
    threads: one_cpu
    resources:
        **HOLDS_A_STORE,
    params:
        step=step("treelens.analyses.papers.steps:map_heads"),
        size=grid.size,
        scheme=scheme_of,
    script:
        RUN_STEP


use rule map_heads as diagnose_ensembles with:
    input:
        corpora("selection", "test"),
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
    params:
        step=step("treelens.analyses.papers.steps:diagnose_ensembles"),
        heads=grid.heads,
