# In: treebanks and their attention. Out: parsers as JSON, and their trees as CoNLL-U.


rule select_heads:
    input:
        treebank=lambda w: treebank_for(w.language, "selection", w.method),
        store=lambda w: layout.store(pair_of(w), "selection", method_of(w.method).signal),
        start=starting_parser,
    output:
        layout.parser(),
    log:
        log_file(f"select_heads/{SELECTION}"),
    benchmark:
        benchmark_file(f"select_heads/{SELECTION}")
    conda:
        "../../envs/analysis.yaml"
    threads: one_cpu
    resources:
        mem_mb=scaled(800, 5),
        runtime=scaled(5, 0.02),
    params:
        headline_size=grid.size,
        selection=lambda w: selection_of(w)._asdict(),
        scheme=scheme_of,
        code=lambda w: code_hash("jobs.selection", "parsers.storage")
        + registered_hash(method_of(w.method)),
    script:
        "../scripts/select_heads.py"


rule select_multilingual:
    input:
        treebanks=[layout.treebank(p.language, "selection") for p in grid.transfer_sources],
        stores=[layout.store(pair, "selection") for pair in grid.transfer_sources],
    output:
        layout.multilingual_parser(),
    log:
        log_file("select_multilingual"),
    benchmark:
        benchmark_file("select_multilingual")
    conda:
        "../../envs/analysis.yaml"
    threads: one_cpu
    resources:
        mem_mb=scaled(1000, 3),
        runtime=scaled(10, 0.02),
    params:
        stores=[layout.store(pair, "selection") for pair in grid.transfer_sources],
        size=grid.size,
        code=code_hash("jobs.selection", "parsers.storage", "methods.weighted"),
    script:
        "../scripts/select_multilingual.py"


rule map_heads:
    input:
        treebank=lambda w: treebank_for(w.language, "selection", "ensembles"),
        store=store_of("selection"),
    output:
        layout.head_map("{language}", "{model}"),
    log:
        log_file("map_heads/{language}/{model}"),
    benchmark:
        benchmark_file("map_heads/{language}/{model}")
    conda:
        "../../envs/analysis.yaml"
    threads: one_cpu
    resources:
        mem_mb=scaled(800, 5),
        runtime=scaled(5, 0.02),
    params:
        size=grid.size,
        scheme=scheme_of,
        code=code_hash("jobs.head_maps"),
    script:
        "../scripts/map_heads.py"


rule rank_heads:
    input:
        selection=layout.treebank("{language}", "selection"),
        selection_store=store_of("selection"),
        treebank=layout.treebank("{language}", "evaluation"),
        store=store_of("evaluation"),
    output:
        layout.head_table("{language}", "{model}"),
    log:
        log_file("rank_heads/{language}/{model}"),
    benchmark:
        benchmark_file("rank_heads/{language}/{model}")
    conda:
        "../../envs/analysis.yaml"
    threads: one_cpu
    resources:
        mem_mb=scaled(800, 0.3),
        runtime=scaled(5, 0.02),
    params:
        size=grid.size,
        scheme=scheme_of,
        code=code_hash("jobs.head_maps", "scores.frame"),
    script:
        "../scripts/rank_heads.py"


rule decode_trees:
    input:
        unpack(lambda w: test_inputs(w, method_of(w.method).signal)),
        parser=layout.parser(),
    output:
        layout.trees(),
    log:
        log_file(f"decode_trees/{SELECTION}/{{decoder}}-{{root}}{{test}}"),
    benchmark:
        benchmark_file(f"decode_trees/{SELECTION}/{{decoder}}-{{root}}{{test}}")
    conda:
        "../../envs/analysis.yaml"
    threads: one_cpu
    resources:
        mem_mb=scaled(800, 0.2),
        runtime=scaled(5, 0.01),
    params:
        code=code_hash("jobs.corpus", "parsers.storage", "treebank.writer"),
    script:
        "../scripts/decode_trees.py"


rule build_preset:
    input:
        unpack(preset_inputs),
    output:
        layout.preset("{name}"),
    log:
        log_file("build_preset/{name}"),
    benchmark:
        benchmark_file("build_preset/{name}")
    localrule: True
    conda:
        "../../envs/analysis.yaml"
    threads: one_cpu
    params:
        rows=preset_rows,
        code=code_hash("jobs.presets"),
    script:
        "../scripts/build_preset.py"


rule presets:
    input:
        list(map(layout.preset, layout.all_presets())),
