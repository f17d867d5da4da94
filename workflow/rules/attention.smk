# In: a checked treebank and a model. Out: the attention store, in shards.


rule extract_attention:
    input:
        model=lambda w: layout.model(w.model),
        treebank=layout.treebank("{language}", "{role}"),
    output:
        layout.store_shard("{language}", "{model}", "{role}", "{shard}", "{shards}"),
    log:
        log_file("extract_attention/{language}/{model}/{role}-{shard}of{shards}"),
    benchmark:
        benchmark_file("extract_attention/{language}/{model}/{role}-{shard}of{shards}")
    wildcard_constraints:
        model=f"(?!{POSITION}/)[^/]+",
    conda:
        "../../envs/model.yaml"
    threads: model_cpus
    resources:
        gpu=1,
        mem_mb=scaled(4000, 20),
        runtime=scaled(15, 2),
    params:
        untrained=lambda w: w.model.endswith(RANDOM_SUFFIX),
        code=code_hash("jobs.extraction"),
    script:
        "../scripts/extract_attention.py"


rule write_positional_attention:
    input:
        layout.treebank("{language}", "{role}"),
    output:
        layout.store_shard("{language}", POSITION, "{role}", "{shard}", "{shards}"),
    log:
        log_file("write_positional_attention/{language}/{role}-{shard}of{shards}"),
    benchmark:
        benchmark_file("write_positional_attention/{language}/{role}-{shard}of{shards}")
    conda:
        "../../envs/analysis.yaml"
    threads: one_cpu
    resources:
        mem_mb=scaled(500, 20),
        runtime=scaled(5, 0.2),
    params:
        code=code_hash("jobs.position"),
    script:
        "../scripts/write_positional_attention.py"


rule attention:
    input:
        [layout.store(pair, role) for pair in grid.pairs for role in ("selection", "evaluation")],
