# In: a checked treebank and a model. Out: the store of a signal, in shards.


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
        model=f"(?!({POSITION}|{CAUSAL_POSITION})/)[^/]+",
    conda:
        "../../envs/model.yaml"
    threads: model_cpus
    resources:
        gpu=1,
        device=device_of,
        mem_mb=for_model(3500, 20, megabytes_held),
        runtime=for_model(10, 1, minutes_taken(0.015)),
    params:
        signal="attention",
        untrained=lambda w: w.model.endswith(RANDOM_SUFFIX),
        code=code_hash("jobs.extraction") + registered_hash(find_signal("attention")),
    script:
        "../scripts/extract_signal.py"


use rule extract_attention as extract_signal with:
    output:
        layout.store_shard("{language}", "{model}", "{role}", "{shard}", "{shards}", "{signal}"),
    log:
        log_file("extract_signal/{signal}/{language}/{model}/{role}-{shard}of{shards}"),
    benchmark:
        benchmark_file("extract_signal/{signal}/{language}/{model}/{role}-{shard}of{shards}")
    wildcard_constraints:
        signal=r"(?!attention/|reducibility/)[\w-]+",
    params:
        signal=lambda w: w.signal,
        untrained=lambda w: w.model.endswith(RANDOM_SUFFIX),
        code=lambda w: code_hash("jobs.extraction") + registered_hash(find_signal(w.signal)),


rule write_positional_attention:
    input:
        layout.treebank("{language}", "{role}"),
    output:
        layout.store_shard("{language}", "{model}", "{role}", "{shard}", "{shards}"),
    log:
        log_file("write_positional_attention/{language}/{model}/{role}-{shard}of{shards}"),
    benchmark:
        benchmark_file("write_positional_attention/{language}/{model}/{role}-{shard}of{shards}")
    wildcard_constraints:
        model=f"{POSITION}|{CAUSAL_POSITION}",
    conda:
        "../../envs/analysis.yaml"
    threads: one_cpu
    resources:
        mem_mb=scaled(500, 20),
        runtime=scaled(5, 0.2),
    params:
        causal=lambda w: w.model == CAUSAL_POSITION,
        code=code_hash("jobs.extraction"),
    script:
        "../scripts/write_positional_attention.py"


rule attention:
    input:
        [layout.store(pair, role) for pair in grid.pairs for role in layout.roles(pair.language)],
