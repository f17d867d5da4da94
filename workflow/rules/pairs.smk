# In: a language's two treebanks. Out: the agreement pairs of each, and rows that count them.


rule make_pairs:
    input:
        selection=layout.treebank("{language}", "pairs-selection"),
        evaluation=layout.treebank("{language}", "pairs-evaluation"),
    output:
        layout.yield_file("{language}"),
        folder=directory(layout.pairs_folder("{language}")),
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
        code=code_of("make_pairs"),
    script:
        "../scripts/make_pairs.py"
