# In: the selection and the test set, with their attention. Out: the table of every head, and the
# differences between a language's models.

from itertools import chain

from treelens.analyses.heads.record import compared_corpora, differences_file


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
        code=code_of("rank_heads"),
        size=grid.size,
        scheme=scheme_of,
    script:
        "../scripts/rank_heads.py"


rule compare_heads:
    input:
        lambda w: files_of(chain(*compared_corpora(layout, w.language).values())),
    output:
        differences_file(layout, "{language}"),
    log:
        log_file("compare_heads/{language}"),
    benchmark:
        benchmark_file("compare_heads/{language}")
    conda:
        CPU_ENV
    threads: one_cpu
    resources:
        mem_mb=scaled(2000, 1),
        runtime=scaled(10, 0.03),
    params:
        code=code_of("compare_heads"),
        corpora=lambda w: compared_corpora(layout, w.language),
        size=grid.size,
        scheme=scheme_of,
    script:
        "../scripts/compare_heads.py"
