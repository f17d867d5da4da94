# In: a language's two treebanks. Out: the agreement pairs of each, and rows that count them.

from treelens.analyses.pairs.record import pairs_folder, yield_file


rule make_pairs:
    input:
        selection=layout.treebank("{language}", "pairs-selection"),
        evaluation=layout.treebank("{language}", "pairs-evaluation"),
    output:
        yield_file(layout, "{language}"),
        folder=directory(pairs_folder(layout, "{language}")),
    log:
        log_file("make_pairs/{language}"),
    benchmark:
        benchmark_file("make_pairs/{language}")
    conda:
        CPU_ENV
    threads: one_cpu
    resources:
        mem_mb=scaled(800, 30),
        runtime=scaled(5, 0.1),
    params:
        step=step("treelens.analyses.pairs.steps:make_pairs"),
    script:
        RUN_STEP
