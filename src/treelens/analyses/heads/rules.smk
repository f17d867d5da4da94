# In: the selection and the test set, with their attention. Out: the table of every head.


rule rank_heads:
    input:
        corpora("selection", "test"),
    output:
        layout.head_table("{language}", "{model}"),
    log:
        log_file("rank_heads/{language}/{model}"),
    benchmark:
        benchmark_file("rank_heads/{language}/{model}")
    conda:
        CPU_ENV
    threads: one_cpu
    resources:
        **READS_A_STORE,
    params:
        step=step("treelens.analyses.heads.steps:rank_heads"),
        size=grid.size,
        scheme=scheme_of,
    script:
        RUN_STEP
