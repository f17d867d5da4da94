# In: each language's attention. Out: parsers that never saw a language, and rows of scores from them.

other_corpora = lambda w: [
    layout.corpus(setup, "selection")
    for setup in grid.transfer_sources
    if setup.language != w.language
]


use rule select_multilingual as select_without_language with:
    input:
        lambda w: [path for treebank, store in other_corpora(w) for path in (treebank, *store)],
    output:
        f"{RESULTS}/parsers/without-{{language}}.json",
    log:
        log_file("select_without_language/{language}"),
    benchmark:
        benchmark_file("select_without_language/{language}")
    params:
        corpora=other_corpora,
        size=settings["few_sentences"]["start_sentences"],


rule learn_from_few:
    input:
        corpora("selection", "test"),
        start=f"{RESULTS}/parsers/without-{{language}}.json",
    output:
        layout.scores("{language}", "{model}", "few"),
    log:
        log_file("learn_from_few/{language}/{model}"),
    benchmark:
        benchmark_file("learn_from_few/{language}/{model}")
    conda:
        CPU_ENV
    threads: one_cpu
    resources:
        **HOLDS_A_STORE,
    params:
        code=code_of("learn_from_few"),
        settings=settings["few_sentences"],
    script:
        "../scripts/learn_from_few.py"
