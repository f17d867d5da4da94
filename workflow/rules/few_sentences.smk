# In: each language's attention. Out: parsers that never saw a language, and rows of scores from them.


use rule select_multilingual as select_without_language with:
    input:
        treebanks=lambda w: [layout.treebank(p.language, "selection") for p in other_sources(w)],
        stores=lambda w: [path for p in other_sources(w) for path in layout.store(p, "selection")],
    output:
        f"{RESULTS}/parsers/without-{{language}}.json",
    log:
        log_file("select_without_language/{language}"),
    benchmark:
        benchmark_file("select_without_language/{language}")
    params:
        stores=lambda w: [layout.store(pair, "selection") for pair in other_sources(w)],
        size=settings["few_sentences"]["start_sentences"],
        code=code_hash("jobs.selection", "parsers.storage", "methods.weighted"),


rule learn_from_few:
    input:
        start=f"{RESULTS}/parsers/without-{{language}}.json",
        selection=layout.treebank("{language}", "selection"),
        selection_store=store_of("selection"),
        treebank=layout.treebank("{language}", "evaluation"),
        store=store_of("evaluation"),
    output:
        layout.scores("{language}", "{model}", "few"),
    log:
        log_file("learn_from_few/{language}/{model}"),
    benchmark:
        benchmark_file("learn_from_few/{language}/{model}")
    conda:
        "../../envs/analysis.yaml"
    threads: one_cpu
    resources:
        mem_mb=scaled(800, 2),
        runtime=scaled(10, 0.05),
    params:
        settings=settings["few_sentences"],
        code=code_hash("jobs.few_sentences", "methods.weighted"),
    script:
        "../scripts/learn_from_few.py"


rule few_sentences:
    input:
        section_files("A new language", analyses.few_scores, "two `multilingual.sources`"),
