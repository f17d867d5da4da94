# In: every row of scores. Out: scores.tsv, tables, figures and report.html.


rule collect_scores:
    input:
        lambda w: contents.every_score(layout),
    output:
        table=report(f"{RESULTS}/scores.tsv", category="Scores"),
        summary=f"{RESULTS}/summary.txt",
    log:
        log_file("collect_scores"),
    benchmark:
        benchmark_file("collect_scores")
    localrule: True
    conda:
        REPORT_ENV
    threads: one_cpu
    params:
        step=step("treelens.report.steps:collect_scores"),
        code=lambda w: code_hash(*(analysis.findings for analysis in layout.analyses)),
        settings=run_settings,
    script:
        RUN_STEP


rule render_table:
    input:
        lambda w: contents.all_items()[w.item][1].inputs(layout),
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
        REPORT_ENV
    threads: one_cpu
    resources:
        mem_mb=scaled(1500, 10),
        runtime=scaled(5, 0),
    params:
        step=step("treelens.report.steps:render_item"),
        code=item_code,
        title_and_caption=lambda w: contents.all_items()[w.item][1][1:3],
        # Without the list of analyses, so that adding one draws nothing again.
        settings=settings | {"analyses": None},
    script:
        RUN_STEP


use rule render_table as render_figure with:
    output:
        png=report(f"{RESULTS}/figures/{{item}}.png", category="Figures"),
        pdf=f"{RESULTS}/figures/{{item}}.pdf",
    log:
        log_file("render_figure/{item}"),
    benchmark:
        benchmark_file("render_figure/{item}")


use rule collect_scores as render_report with:
    input:
        lambda w: contents.report_inputs(layout),
        scores=f"{RESULTS}/scores.tsv",
    output:
        page=f"{RESULTS}/report.html",
        config=f"{RESULTS}/config.yaml",
        references=f"{RESULTS}/references.bib",
    log:
        log_file("render_report"),
    benchmark:
        benchmark_file("render_report")
    params:
        step=step("treelens.report.page:render_report"),
        templates=pages_hash(),
        captions=lambda w: [item.caption for analysis in layout.analyses for item in analysis.items],


rule scores:
    input:
        f"{RESULTS}/scores.tsv",
