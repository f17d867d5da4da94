# In: the other analyses' results. Out: rows that compare conditions over their seeds.


rule compare_conditions:
    input:
        lambda w: contents.behind_answers(layout),
    output:
        f"{RESULTS}/scores/conditions.json",
    log:
        log_file("compare_conditions"),
    benchmark:
        benchmark_file("compare_conditions")
    localrule: True
    conda:
        REPORT_ENV
    threads: one_cpu
    params:
        code=code_of("compare_conditions"),
        analysis_code=lambda w: code_hash(*(analysis.findings for analysis in layout.analyses)),
        settings=run_settings,
    script:
        "../scripts/compare_conditions.py"
