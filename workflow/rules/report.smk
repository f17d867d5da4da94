# In: every row of scores. Out: scores.tsv, tables, figures and report.html.


rule collect_scores:
    input:
        item_inputs.every_score(layout),
    output:
        table=report(f"{RESULTS}/scores.tsv", category="Scores"),
        summary=f"{RESULTS}/summary.txt",
    log:
        log_file("collect_scores"),
    benchmark:
        benchmark_file("collect_scores")
    localrule: True
    conda:
        "../../envs/report.yaml"
    threads: one_cpu
    params:
        settings=settings,
        code=code_hash("report.summary"),
    script:
        "../scripts/collect_scores.py"


rule render_table:
    input:
        lambda w: catalogue.ITEMS[w.item].inputs(layout),
    output:
        tsv=report(f"{RESULTS}/tables/{{item}}.tsv", category="Tables"),
        markdown=f"{RESULTS}/tables/{{item}}.md",
        latex=f"{RESULTS}/tables/{{item}}.tex",
        html=f"{RESULTS}/fragments/{{item}}.html",
    log:
        log_file("render_table/{item}"),
    benchmark:
        benchmark_file("render_table/{item}")
    conda:
        "../../envs/report.yaml"
    threads: one_cpu
    resources:
        mem_mb=scaled(1000, 10),
        runtime=scaled(5, 0),
    params:
        settings=settings,
        code=item_code,
    script:
        "../scripts/render_table.py"


rule render_figure:
    input:
        lambda w: catalogue.ITEMS[w.item].inputs(layout),
    output:
        png=report(f"{RESULTS}/figures/{{item}}.png", category="Figures"),
        pdf=f"{RESULTS}/figures/{{item}}.pdf",
    log:
        log_file("render_figure/{item}"),
    benchmark:
        benchmark_file("render_figure/{item}")
    conda:
        "../../envs/report.yaml"
    threads: one_cpu
    resources:
        mem_mb=scaled(1500, 10),
        runtime=scaled(5, 0),
    params:
        settings=settings,
        code=item_code,
    script:
        "../scripts/render_figure.py"


rule render_report:
    input:
        item_files(catalogue.available(layout)),
        item_inputs.report(layout),
    output:
        page=f"{RESULTS}/report.html",
        config=f"{RESULTS}/config.yaml",
        references=f"{RESULTS}/references.bib",
    log:
        log_file("render_report"),
    benchmark:
        benchmark_file("render_report")
    localrule: True
    conda:
        "../../envs/report.yaml"
    threads: one_cpu
    params:
        settings=settings,
        shown=[item.name for item in catalogue.available(layout)],
        code=code_hash("report.page") + folder_hash("report/templates"),
    script:
        "../scripts/render_report.py"


rule compare_models:
    input:
        item_files(catalogue.COMPARISON),
